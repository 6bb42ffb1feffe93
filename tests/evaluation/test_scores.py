import json

import numpy as np
import pytest
from samples import write_2d_image, write_sheet

from scanloom.data.labels import Label
from scanloom.evaluation.case_scores import CaseScore
from scanloom.metrics.segmentation import METRICS, compare_masks
from scanloom.tasks.masks.scores import summarise

LABELS = [Label(number=1, name="a", codes=[1])]


def square(top):
    mask = np.zeros((20, 20), bool)
    mask[top : top + 10, 5:15] = True
    return mask


def test_metrics_of_a_shifted_square():
    figures = compare_masks(square(2), square(5), spacing=(2, 1), tolerance=0.5)
    # Each outline has 36 pixels, and the two share 7 on either side.
    expected = [0.7, 70 / 130, 0.7, 270 / 300, 6, 14 / 36]
    assert figures == pytest.approx(dict(zip(METRICS, expected, strict=True)))
    assert compare_masks(square(2)[..., None], square(5)[..., None], spacing=(2, 1, 9), tolerance=0.5) == figures


def test_empty_masks():
    empty, options = np.zeros((20, 20), bool), {"spacing": (1, 1), "tolerance": 1}
    assert list(compare_masks(square(2), empty, **options).values()) == [0, 0, 0, 1, None, 0]
    assert list(compare_masks(empty, empty, **options).values()) == [None, None, None, 1, None, None]


def interval(values, patients):
    cases = [
        CaseScore(case="", patient=str(patient), labels={1: dict.fromkeys(METRICS, value)})
        for value, patient in zip(values, patients, strict=True)
    ]
    return summarise(cases, LABELS, in_millimetres=True).summary.intervals["dice"]


def test_intervals_resample_patients_not_slices():
    values = np.random.default_rng(0).uniform(0.5, 1, 40)
    half = 1.96 * values.std() / np.sqrt(40)
    assert interval(values, range(40)) == pytest.approx((values.mean() - half, values.mean() + half), abs=0.005)
    assert interval(values.repeat(9), np.arange(40).repeat(9)) == pytest.approx(interval(values, range(40)))
    assert interval(values, [0] * 40) is None


def test_evaluate_scores_the_test_rows(tmp_path, cli):
    for name in "abc":
        write_2d_image(tmp_path / f"{name}.png", square(2) * np.uint8(255))
    rows = [
        {"image": f"{n}.png", "label": f"{n}.png", "split": s}
        for n, s in zip("abc", ("test", "test", "train"), strict=True)
    ]
    sheet = write_sheet(tmp_path / "cases.csv", rows)
    write_2d_image(tmp_path / "predictions/a.png", square(5).astype(np.uint8))
    assert "0 predictions for b" in cli("evaluate", sheet, tmp_path / "predictions", status=2).err

    write_2d_image(tmp_path / "predictions/b.png", np.zeros((20, 20), np.uint8))
    scores = json.loads(cli("evaluate", sheet, tmp_path / "predictions", "--json").out)
    assert scores["summary"]["dice"] == pytest.approx(0.35)
    assert [(label["number"], label["unmatched"]) for label in scores["labels"]] == [(1, 1)]
    assert "0.350" in cli("evaluate", sheet, tmp_path / "predictions").out
