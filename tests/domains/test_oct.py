"""Layered labels: their order, their thickness, and the two OCT presets."""

import json
from functools import partial
from itertools import combinations_with_replacement
from types import SimpleNamespace

import numpy as np
import pytest
import torch
from samples import (
    FLUID,
    STACK,
    read_array,
    retina,
    rows_of,
    write_2d_image,
    write_nifti,
    write_sheet,
    write_vol,
)

import scanloom
from scanloom.domains.oct.layer_errors import measure_layers
from scanloom.errors import InputError
from scanloom.imaging.layers import Layers, axial_micrometres, find_layers, sample_columns
from scanloom.imaging.resampling import resize_labels
from scanloom.imaging.segmentation import IGNORED, Segmentation
from scanloom.planning.case_stats import CaseStats
from scanloom.planning.mirroring import safe_mirror_axes
from scanloom.planning.planner import make_plan
from scanloom.planning.settings import PlanSettings
from scanloom.portable import tiling
from scanloom.portable.layer_order import decode_in_order
from scanloom.training.layer_deformation import deform_layers, deformation_margin


@pytest.fixture(scope="module")
def layered(tmp_path_factory):
    root, rows = tmp_path_factory.mktemp("layered"), []
    for seed in range(10):
        for part, array in zip(("images", "labels"), retina(seed), strict=False):
            write_2d_image(root / f"data/{part}/{seed}.png", array)
        rows.append({"image": f"images/{seed}.png", "label": f"labels/{seed}.png", "patient": f"p{seed}"})
    write_sheet(root / "data/cases.csv", [row | {"spacing_row": 0.004, "spacing_column": 0.011} for row in rows])
    scanloom.run(root / "data", root / "run", name="layered", preset="oct-layers", steps=500)
    return SimpleNamespace(data=root / "data", run=root / "run")


@pytest.mark.parametrize("axis", [0, 1, 2])
def test_the_axis_and_the_order_are_learnt_from_the_labels(axis):
    volumes = [np.moveaxis(np.stack([retina(seed)[1]] * 5, axis=-1), 0, axis) for seed in range(4)]
    assert find_layers(map(sample_columns, volumes), is_enforced=True) == Layers(axis, STACK, True)


def test_background_may_lie_between_layers_and_a_nested_organ_is_no_stack():
    parted = [np.where(np.isin(label := retina(seed)[1], (1, FLUID)), 0, label) for seed in range(4)]
    assert find_layers(map(sample_columns, parted), is_enforced=True).stack == (0, 3, 0, 2, 0)
    nested = np.pad(np.pad(np.full((20, 20), 2), 1, constant_values=1), 3)
    with pytest.raises(InputError, match="not layers"):
        find_layers([sample_columns(nested)], is_enforced=True)


def test_gaps_in_the_lines_lose_no_layer():
    labels = [retina(seed)[1] for seed in range(4)]
    for label in labels:
        label[:, 30:][np.isin(label[:, 30:], (1, 2))] = IGNORED
    assert find_layers(map(sample_columns, labels), is_enforced=True).stack == STACK


def test_a_spacing_that_was_only_assumed_gives_no_micrometres():
    assert [axial_micrometres(each, 1) for each in (None, (1, 1, 0.12), (0.011, 0.004, 1))] == [None, None, 4]


def test_columns_out_of_order_are_counted():
    columns = [[0, 3, 1, 4, 1, 2], [0, 0, 0, 0, 0, 0], [3, 3, 2, 2, 0, 0], [0, 1, 3, 2, 0, 0], [3, 0, 1, 2, 0, 0]]
    assert Layers(1, STACK, True).share_in_order(np.array(columns)) == 3 / 5


@pytest.mark.parametrize("seed", range(5))
def test_decoding_finds_the_best_of_all_ordered_columns(seed):
    torch.manual_seed(seed)
    probabilities, layers = (2 * torch.randn(5, 7, 6)).softmax(0), Layers(0, STACK, True)
    decoded = decode_in_order(probabilities.numpy(), layers.axis, layers.stack)
    assert layers.share_in_order(decoded[0]) == 1
    for maps, labels in zip(probabilities.permute(2, 1, 0).tolist(), decoded[0].T.tolist(), strict=True):
        best = max(
            sum(max(p[STACK[entry]], p[FLUID] * (0 < entry < 4)) for p, entry in zip(maps, entries, strict=True))
            for entries in combinations_with_replacement(range(5), 7)
        )
        assert sum(p[label] for p, label in zip(maps, labels, strict=True)) == pytest.approx(best)


def test_tiles_never_cut_a_column():
    noise = np.random.default_rng(0).random((5, 90, 30), np.float32)
    decode = partial(decode_in_order, axis=0, stack=STACK)
    network = tiling.TileNetwork(np.copy, (8, 8), in_windows=False, multiples=(1, 1))
    found = tiling.predict_by_tiles(noise, (90, 30), network, decode, tile_voxels=300, uncut_axis=0)
    np.testing.assert_array_equal(found, decode(noise))


@pytest.mark.parametrize(("shape", "axis"), [((64, 48), 0), ((48, 64), 1), ((48, 64, 1), 1), ((5, 48, 64), 2)])
def test_bent_layers_change_their_shape_and_keep_their_order_and_their_greys(shape, axis):
    column = np.repeat(np.uint8(STACK), (38, 6, 12, 8, 38))
    window = shape + 2 * deformation_margin(shape, axis)
    label = np.moveaxis(np.broadcast_to(column[: window[axis]], (*np.delete(window, axis), window[axis])), -1, axis)
    targets = torch.tensor(np.stack([label[None]] * 16))
    images, bent = deform_layers((targets == 1).float(), targets, shape, axis, np.random.default_rng(0))
    assert bent.shape[2:] == shape and (images - (bent == 1).float()).abs().max() <= 0.5 + 1e-4
    assert Layers(axis + 2, STACK, True).share_in_order(bent.numpy()) == 1
    thickness = (bent == 1).sum(axis + 2).float()
    assert thickness.mean() == pytest.approx(12, abs=1.5) and 1 < thickness.std() < 4


def plan_for(labels, spacing=None, **settings):
    surveys = [CaseStats.of(label[None].astype(np.float32), spacing, label) for label in labels]
    return make_plan(surveys, "abcd", PlanSettings(**settings), on_gpu=False, steps_affordable=lambda _: 9)[0]


@pytest.mark.parametrize(("times", "pooling"), [(3, 2), (20, 4)])
def test_layers_are_found_unasked_and_pooled_as_far_as_the_narrowest_label_allows(times, pooling):
    labels = [retina(seed)[1].repeat(times, axis=1) for seed in range(3)]
    upright, turned = plan_for(labels), plan_for([label.T for label in labels])
    assert (upright.layer_axis, upright.pooling, turned.layer_axis, turned.pooling) == (
        0,
        (1, pooling),
        1,
        (pooling, 1),
    )
    assert upright.layers is None and plan_for(labels, suit_layers=False).pooling is None


def test_neither_narrow_labels_nor_b_scans_nor_a_given_patch_are_pooled():
    wide = retina(0)[1].repeat(3, axis=1)
    assert plan_for([retina(0)[1]]).pooling is None and plan_for([wide], patch=(32, 32)).pooling is None
    assert plan_for([np.stack([wide.T] * 40, axis=-1)], spacing=(0.011, 0.004, 0.12), depth=2).pooling == (2, 1, 1)


def test_organs_and_scattered_tissues_are_no_layers():
    nested = np.pad(np.pad(np.pad(np.full((9, 9), 3), 9, constant_values=2), 9, constant_values=1), 1)
    scattered = np.random.default_rng(0).integers(1, 4, (12, 12)).repeat(4, 0).repeat(4, 1)
    for label in nested, scattered, np.pad(retina(0)[1], [(0, 0), (30, 30)]):
        assert plan_for([label.astype(np.uint8)]).layer_axis is None
    with pytest.raises(InputError, match="not layers"):
        plan_for([nested.astype(np.uint8)], suit_layers=True)


def test_halving_an_axis_favours_no_label():
    slope = (np.arange(40)[:, None] > np.abs(np.arange(60) - 29.5)).astype(np.uint8)
    assert resize_labels(slope, (40, 30)).mean() == slope.mean()


def test_a_pooled_model_predicts_on_the_scans_own_grid(layered, tmp_path):
    scanloom.run(
        layered.data, tmp_path, name="pooled", preset="oct-layers", steps=150, settings={"plan.pooling": "1,2"}
    )
    greys, label, _ = retina(99, width=51)
    model = scanloom.load_model(tmp_path)
    assert model.spec.plan.patch == (64, 24)
    assert (model.predict(write_2d_image(tmp_path / "new.png", greys)).array[0] == label).mean() > 0.93


def test_errors_of_known_layers():
    truth = np.array([[0, 1, 1, 2, 2, 0], [0, 1, 1, 2, 2, 0], [0, 1, IGNORED, 2, 2, 0], [0] * 6], np.uint8)
    prediction = np.array([[0, 1, 1, 1, 2, 0], [0, 0, 0, 2, 2, 0], [1] * 6, [2] * 6], np.uint8)
    figures = measure_layers(Segmentation(truth[None]), Segmentation(prediction[None]), Layers(1, (0, 1, 2, 0), True))
    assert (4 * figures).tolist() == [[8, 6, 2, -2], [8, 2, 1, -2]]


def test_layers_are_mirrored_along_themselves():
    scans = [retina(seed)[:2] for seed in range(10)]
    cases = [CaseStats.of(scan[None].astype(float), None, np.where(label == FLUID, 1, label)) for scan, label in scans]
    assert safe_mirror_axes(cases, "123", Layers(0, STACK, True)) == (1,)


def test_the_report_has_errors_in_micrometres_and_every_column_in_order(layered):
    scores = json.loads((layered.run / "metrics.json").read_text())
    assert (scores["layers"]["unit"], scores["layers"]["share_in_order"]) == ("micrometres", 1)
    top = scores["layers"]["layers"][2]
    assert (top["name"], top["thickness"]) == ("3", pytest.approx(24)) and top["boundary_error"] < 4
    assert scanloom.load_model(layered.run).spec.plan.mirror_axes == (), "the fluid always lies left of the middle"
    assert scores["labels"][FLUID - 1]["dice"] > 0.5
    assert "Layers, in micrometres" in (layered.run / "report.html").read_text()


def test_thickness_follows_each_scans_own_spacing(layered, cli, tmp_path):
    write_2d_image(tmp_path / "in/scan.png", retina(99)[0])
    spaced = {"case": "a", "image": "scan.png", "spacing_row": 0.0042, "spacing_column": 0.011}
    write_sheet(tmp_path / "in/cases.csv", [spaced, {"case": "b", "image": "scan.png"}])
    cli("predict", layered.run, tmp_path / "in", "--out", tmp_path / "out")
    found = {(row["case"], row["label"]): row for row in rows_of(tmp_path / "out", "thickness.csv")}
    for case, unit, step in ("a", "micrometres", 4.2), ("b", "pixels", 1):
        pixels = (read_array(tmp_path / f"out/{case}.png") == 2).sum(axis=0).mean()
        assert (found[case, "2"]["unit"], pixels) == (unit, pytest.approx(8, abs=0.7))
        assert float(found[case, "2"]["mean"]) == pytest.approx(pixels * step, rel=1e-4)


def test_a_2d_model_maps_a_heidelberg_volume(layered, cli, tmp_path):
    greys, labels, _ = map(np.stack, zip(*map(retina, (50, 51, 52)), strict=True))
    for _ in range(2):
        cli("predict", layered.run, write_vol(tmp_path / "in/eye.vol", greys), "--out", tmp_path / "out")
    mask = read_array(tmp_path / "out/eye.nii.gz").T
    assert (mask == labels).mean() > 0.95
    np.testing.assert_allclose(read_array(tmp_path / "out/thickness/eye/3.tif"), 4 * (mask == 3).sum(axis=1), rtol=1e-5)
    assert read_array(tmp_path / "out/thickness/eye/maps.png").any()
    cli("predict", layered.run, tmp_path / "in/eye.vol", "--out", tmp_path / "maps", "--probabilities")
    probabilities = read_array(tmp_path / "maps/3/eye.nii.gz").T
    assert 0.9 < probabilities.max() <= 1 and ((probabilities > 0.5) == (mask == 3)).mean() > 0.99


@pytest.mark.slow
def test_the_papers_preset_runs_on_volumes_labelled_by_their_own_lines(cli, tmp_path):
    for eye in range(5):
        greys, _, lines = map(np.stack, zip(*(retina(3 * eye + n) for n in range(3)), strict=True))
        by_place = dict(zip((0, 2, 3, 1), lines.swapaxes(0, 1), strict=True))
        write_vol(tmp_path / f"data/{eye}.vol", greys, by_place, patient=b"P%d" % eye)
    write_sheet(tmp_path / "data/cases.csv", [{"image": f"{eye}.vol", "label": f"{eye}.vol"} for eye in range(5)])
    small = ["epochs=1", "training.crop=44,44", "plan.patch=48,48", "plan.depth=2", "super_resolution.perceptual=auto"]
    options = "--preset", "oct-paper", "--name", "paper", *(f"--set={each}" for each in small)
    cli("run", tmp_path / "data", "--out", tmp_path / "run", *options)

    spec, page = scanloom.load_model(tmp_path / "run").spec, (tmp_path / "run/report.html").read_text()
    assert (spec.super_resolution.title, len(spec.architecture.genotype.down)) == ("SRGAN x4", 7)
    assert spec.plan.patch == (48, 48, 1) and spec.plan.spacing == pytest.approx((0.011, 0.004, 0.12))
    assert "1.0 for the search and 1.0 for training, at 9 steps an epoch" in page and "Pixel accuracy" in page

    # The layers of a file that stores its axes in another order are still measured across.
    affine = np.diag([0.011, -0.004, 0.12, 1])[:, [2, 0, 1, 3]]
    turned = write_nifti(tmp_path / "in/turned.nii", greys.swapaxes(1, 2), affine)
    prediction = scanloom.load_model("models:/paper/1").predict_case(turned)
    assert prediction.measurements[0].maps.shape == (3, 3, 48)
