"""Probability maps, and Inf-Net's protocol for scoring them."""

import json

import numpy as np
import pytest
from samples import read_array, rows_of, write_2d_image, write_nifti, write_sheet

from scanloom.data.phantoms import make_phantom
from scanloom.metrics.maps import MAP_METRICS, compare_map

SQUARE = np.pad(np.ones((4, 4), bool), 2)
GREYS = SQUARE * np.uint8(200) + np.arange(64, dtype=np.uint8).reshape(8, 8) // 2


def test_a_perfect_map_is_wrong_only_at_the_threshold_that_marks_all():
    perfect = 255 / 256
    expected = [perfect + 0.4 / 256, perfect + 0.25 / 256, 1, perfect, 1, 64 / 63 * (perfect + 0.25 / 256), 0]
    assert list(compare_map(SQUARE, 0.3 + 0.1 * SQUARE).values()) == pytest.approx(expected)


def test_empty_and_full_truths():
    flat, empty = np.full((8, 8), 0.2), np.zeros((8, 8), bool)
    marked = 52 / 256
    assert list(compare_map(empty, flat).values()) == pytest.approx([0, 0, 0, 0, 0.8, (1 - marked) * 64 / 63, 0.2])
    assert list(compare_map(~empty, flat).values()) == pytest.approx([*[marked] * 4, 0.2, marked * 64 / 63, 0.8])


@pytest.mark.parametrize("seed", range(10))
def test_counting_by_histogram_equals_going_through_the_thresholds(seed):
    random = np.random.default_rng(seed)
    truth, greys = random.random((5, 7)) < 0.3, random.integers(256, size=(5, 7))
    truth[-1, -1], truth[0, 0], greys[1, :2] = True, False, (0, 255)
    rows = []
    for marked in greys >= np.arange(256)[:, None, None]:
        hits, one, other = (marked & truth).sum(), marked - marked.mean(), truth - truth.mean()
        alignment = np.sum((1 + 2 * one * other / (one**2 + other**2)) ** 2 / 4) / 34
        rows.append([2 * hits / (marked.sum() + truth.sum()), (~marked)[~truth].mean() * (hits > 0), alignment])
    found = compare_map(truth, greys / 255)
    assert [found["dice"], found["specificity"], found["e_measure"]] == pytest.approx(np.mean(rows, axis=0))


def test_structure_of_a_half_right_map():
    truth, prediction = np.array([[1, 0], [0, 0]], bool), np.array([[1.0, 1], [0, 0]])
    background = 2 * (2 / 3) / (4 / 9 + 1 + np.sqrt(1 / 3))
    # Each quarter is one pixel, and so flat.
    assert compare_map(truth, prediction)["s_measure"] == pytest.approx((0.25 + 0.75 * background + 1) / 2)
    assert compare_map(truth[::-1, ::-1], truth[::-1, ::-1] * 1.0)["s_measure"] == pytest.approx(1)


def sheet_of(folder, label):
    write_2d_image(folder / "a.png", GREYS)
    write_2d_image(folder / "a-label.png", label.astype(np.uint8))
    return write_sheet(folder / "cases.csv", [{"image": "a.png", "label": "a-label.png"}])


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("a.png", GREYS),
        ("a.png", np.dstack([GREYS] * 3)),
        ("a.png", GREYS * np.uint16(257)),
        ("1/a.tif", GREYS / np.float32(255)),
    ],
)
def test_a_map_scores_the_same_however_it_is_saved(tmp_path, cli, name, values):
    write_2d_image(tmp_path / "maps" / name, values)
    command = "evaluate", sheet_of(tmp_path, SQUARE * 255), tmp_path / "maps", "--protocol", "inf-net"
    summary = json.loads(cli(*command, "--json").out)["summary"]
    assert {metric: summary[metric] for metric in MAP_METRICS} == pytest.approx(compare_map(SQUARE, GREYS / 255))
    assert "Mean Dice" in cli(*command).out


@pytest.mark.parametrize(
    ("name", "values", "cause"),
    [
        ("b.png", GREYS, "0 maps"),
        ("a.png", GREYS[1:], "its size is 7 x 8"),
        ("a.png", np.dstack([GREYS, GREYS, ~GREYS]), "in colour"),
        ("a.tif", GREYS - np.float32(9), "not probabilities"),
        ("a.tif", GREYS * np.float32("nan"), "not probabilities"),
    ],
)
def test_a_bad_map_is_refused(tmp_path, cli, name, values, cause):
    write_2d_image(tmp_path / "maps" / name, values)
    assert cause in cli("evaluate", sheet_of(tmp_path, SQUARE), tmp_path / "maps", "--protocol=inf-net", status=2).err


def test_each_label_needs_its_own_map(tmp_path, cli):
    command = "evaluate", sheet_of(tmp_path, 2 - SQUARE), tmp_path / "maps", "--protocol=inf-net", "--json"
    for name in "a.png", "1/a.png":
        write_2d_image(tmp_path / "maps" / name, SQUARE * np.uint8(255))
    assert "2 has 0 maps" in cli(*command, status=2).err
    write_2d_image(tmp_path / "maps/2/a.png", SQUARE * np.uint8(255))
    assert [label["mae"] for label in json.loads(cli(*command).out)["labels"]] == [0, 1]


def test_a_volume_is_refused_or_listed_as_left_out(tmp_path, cli):
    sheet_of(tmp_path, SQUARE)
    write_2d_image(tmp_path / "maps/a.png", GREYS)
    write_nifti(tmp_path / "b.nii", np.ones((4, 4, 4), np.uint8))
    rows = [{"image": "a.png", "label": "a-label.png"}, {"image": "b.nii", "label": "b.nii"}]
    command = "evaluate", write_sheet(tmp_path / "cases.csv", rows), tmp_path / "maps", "--protocol=inf-net", "--json"
    assert "whole 2D images" in cli(*command, status=2).err
    assert json.loads(cli(*command, "--set=data.skip_bad_cases=true").out)["left_out"] == ["b"]


def test_a_study_scores_the_maps_that_predict_writes(tmp_path, cli):
    data, out, rows = tmp_path / "data", tmp_path / "study", []
    for seed in range(10):
        scan, label = make_phantom((32, 32), np.random.default_rng(seed))
        write_2d_image(data / f"images/{seed}.png", scan.clip(0, 255).astype(np.uint8))
        write_2d_image(data / f"labels/{seed}.png", (label > 0) * np.uint8(255))
        rows.append({"image": f"images/{seed}.png", "label": f"labels/{seed}.png", "patient": f"p{seed}"})
    write_sheet(data / "cases.csv", rows)
    options = "--vary=training.optimizer=adabound,apollo", "--steps=40", "--folds=2", "--name=maps"
    for _ in range(2):  # the second time from what was stored
        assert "By Inf-Net's protocol" in cli("compare", data, "--out", out, *options).out
    dice = rows_of(out, "inf_net.csv")[0]
    mean, low, high = (f"{float(dice[column]):.3f}" for column in ("mean", "mean_low", "mean_high"))
    assert f"{mean}<small>{low} to {high}</small>" in (out / "report.html").read_text()

    errors = []
    for fold, fit in enumerate(out.glob("fits/0.0-*/*")):
        cli("predict", fit, data / "cases.csv", "--out", maps := tmp_path / f"maps{fold}", "--probabilities")
        scored = json.loads(cli("evaluate", data, maps, "--protocol=inf-net", "--json").out)["cases"]
        by_case = {case["case"]: case["labels"]["1"] for case in scored}
        for case in json.loads((fit / "metrics.json").read_text())["cases"]:
            assert case["inf_net"] == pytest.approx(by_case[case["case"]])
            errors.append(case["inf_net"]["mae"])
    assert len(np.unique(read_array(maps / "0.png"))) > 20 and np.mean(errors) < 0.3
    assert float(rows_of(out, "inf_net.csv")[MAP_METRICS.index("mae")]["mean"]) == pytest.approx(np.mean(errors))
