"""An export, run by its own script under onnxruntime, against the model that it was made from."""

import json
import runpy
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
import torch
from samples import read_array, tiny_encoder, write_2d_dataset, write_2d_image, write_nifti, write_sheet
from sklearn.linear_model import LogisticRegression

import scanloom
from scanloom.data.phantoms import make_phantom
from scanloom.inference.export.folder import export_model
from scanloom.planning.scan import Scan
from scanloom.portable import tiling
from scanloom.portable.postprocess import StrayLimit
from scanloom.tasks.calibration import Inference
from scanloom.tasks.masks.segment import segment_and_map

MAX_DIFFERING = 1e-4


def exported(model, folder):
    export_model(model, folder)
    return runpy.run_path(folder / "apply.py")["ExportedModel"]()


@torch.no_grad()
def seed_weights(model):
    """In place of training, disturb every weight and solve for the last layer on one phantom.

    A random last layer would leave many voxels close to a tie, which rounding then decides.
    """
    (network,), random, features = model.networks, torch.Generator().manual_seed(0), []
    for weight in *network.parameters(), *model.generator.parameters():
        weight += 0.02 * torch.randn(weight.shape, generator=random).to(weight.device)
    patch = model.spec.plan.patch
    scan, label = make_phantom(tuple(side for side in patch if side > 1), np.random.default_rng(0))
    batch = torch.tensor((scan - scan.mean()) / scan.std(), dtype=torch.float32).reshape(1, 1, *patch)
    with network.head.register_forward_pre_hook(lambda _, given: features.append(given[0][0].flatten(1).T.cpu())):
        model.device.forward(network, batch)
    solved = LogisticRegression(max_iter=1000).fit(features[0], label.ravel())
    network.head.weight.copy_(torch.tensor(solved.coef_).reshape(network.head.weight.shape))
    network.head.bias.copy_(torch.tensor(solved.intercept_))
    model.spec.stray_limits = []  # they were chosen for the weights that these replace


def segment(model, scan):
    return segment_and_map(model, scan, with_maps=False)[0].segmentation


def assert_same_masks(model, folder, scans):
    ported = exported(model, folder)
    own = np.concatenate([(segment(model, scan).values.clip(max=len(model.spec.labels))).ravel() for scan in scans])
    theirs = np.concatenate([ported.predict(scan.array, scan.spacing).ravel() for scan in scans])
    own = own > 0 if model.spec.architecture.for_regions else own
    assert 0.05 < (own > 0).mean() < 0.7 and own.size > 20_000
    assert (own != theirs).mean() <= MAX_DIFFERING


def run_example(folder):
    """As the export's README has it, where neither scanloom nor torch can be imported."""
    example = (folder / "README.md").read_text().split("```")[1].removeprefix("python")
    script = f"import sys; sys.modules.update(scanloom=None, torch=None)\n{example}"
    subprocess.run([sys.executable, "-c", script], cwd=folder, check=True)


def phantom(shape, seed=99):
    return make_phantom(shape, np.random.default_rng(seed))[0][None].astype(np.float32)


@pytest.mark.slow
def test_pictures_through_srgan_morphology_and_searched_cells(cli, tmp_path):
    data, options = write_2d_dataset(tmp_path / "ported", "abcdefgh"), ["--preset", "full", "--steps", "100"]
    for each in "search.nodes=1", "morphology.size=3", "plan.depth=2", "super_resolution.shrink_back=true":
        options += "--set", each
    cli("run", data, "--out", tmp_path / "run", *options)
    model = scanloom.load_model(tmp_path / "run")
    model.spec.inference = Inference(in_windows=True, flip_axes=(1,))
    scans = [Scan(phantom((40 + seed, 47), seed), None) for seed in range(10)] + [Scan(phantom((20, 27)), None)]
    assert_same_masks(model, tmp_path / "onnx", scans)

    scan = write_2d_image(tmp_path / "onnx/scan.png", read_array(data / "images/a.png"))
    run_example(scan.parent)
    np.testing.assert_array_equal(read_array(tmp_path / "onnx/mask.png"), model.predict(scan).array[0])
    assert b"site-packages" not in (tmp_path / "onnx/model.onnx").read_bytes()
    assert "holds an export" in cli("export", tmp_path / "run", "--out", tmp_path / "onnx", status=2).err
    assert "is not an export" in cli("export", tmp_path / "run", "--out", data, "--overwrite", status=2).err


@pytest.mark.slow
@pytest.mark.parametrize(("method", "shape"), [("edsr", (24, 20, 8)), ("wdsr", (40, 30)), ("bicubic", (32, 32, 1))])
def test_enlarged_scans_through_searched_cells_on_whole_tiles(tmp_path, method, shape):
    rows = []
    for number in range(6):
        write, suffix = (write_nifti, "nii") if len(shape) == 3 else (write_2d_image, "png")
        scan, label = make_phantom(tuple(side for side in shape if side > 1), np.random.default_rng(number))
        files = {"image": scan.reshape(shape), "label": label.reshape(shape)}
        rows.append({part: write(tmp_path / part / f"{number}.{suffix}", array) for part, array in files.items()})
    settings = {"super_resolution.method": method, "search.enabled": True, "search.method": "random"}
    settings |= {"search.trial": False, "search.nodes": 1, "plan.depth": 2}
    if len(shape) == 2:
        rows, settings = [row | {"spacing": 0.1} for row in rows], settings | {"plan.spacing": [0.08, 0.07]}
        settings["plan.pooling"] = [1, 2]
    scanloom.run(write_sheet(tmp_path / "cases.csv", rows), tmp_path / "run", steps=2, settings=settings)
    model = scanloom.load_model(tmp_path / "run")
    model.spec.inference = Inference(in_windows=False)
    scans = [Scan(phantom((300, 70)), None), Scan(phantom((41, 33)), (0.11, 0.09))]
    if len(shape) == 3:
        scans = [Scan(phantom((45, 41, 13)) if shape[2] > 1 else phantom((150, 141))[..., None], (1, 1, 1))]
    seed_weights(model)
    if len(shape) == 2:  # a picture with no spacing has that of the training scans, and not that of the plan
        unknown, known = (segment(model, replace(scans[1], spacing=mm)).values for mm in (None, (0.1, 0.1)))
        np.testing.assert_array_equal(unknown, known)
    assert_same_masks(model, tmp_path / "onnx", scans)


@pytest.mark.parametrize("options", [("folds=2", "plan.patch=16,16,8"), ("data.task=nested", "network.kind=resunet")])
def test_ct_volumes_resampled_and_in_tiles(cli, tmp_path, monkeypatch, options):
    for number in range(6):
        scan, label = make_phantom((24, 20, 10), np.random.default_rng(number))
        for part, array in ("images", 8 * scan.astype(np.int16) - 1000), ("labels", label):
            write_nifti(tmp_path / f"data/{part}/case{number}.nii", array, np.diag([1, 1, 2.5, 1]))
    settings = [part for each in options for part in ("--set", each)]
    cli("run", tmp_path / "data", "--out", tmp_path / "run", "--name", tmp_path.name, "--steps", "80", *settings)
    model = scanloom.load_model(tmp_path / "run")
    model.spec.inference, model.spec.largest_component = Inference(in_windows=model.spec.is_nested), [1]
    model.spec.stray_limits = [StrayLimit(2, size=30, confidence=0.9)]
    monkeypatch.setattr(tiling, "USUAL_VOXELS", 0)
    shapes = {(55, 17, 13): (0.4, 1.2, 2), (45, 41, 23): (1, 1, 2.5)}
    assert_same_masks(model, tmp_path / "onnx", [Scan(8 * phantom(shape) - 1000, mm) for shape, mm in shapes.items()])

    swapped_and_flipped = np.array([[0, -1, 0, 0], [0, 0, 1, 0], [-2.5, 0, 0, 0], [0, 0, 0, 1]])
    scan = write_nifti(tmp_path / "onnx/scan.nii.gz", 8 * phantom((10, 24, 20))[0] - 1000, swapped_and_flipped)
    run_example(scan.parent)
    theirs = sum(map(read_array, scan.parent.glob("mask*")))  # nested ones add up
    assert theirs.any() and np.count_nonzero(theirs != model.predict(scan).array[0]) <= 1


@pytest.mark.slow
@pytest.mark.parametrize("kind", ["inf-net", "mrnet"])
def test_networks_on_an_encoder(cli, tmp_path, kind):
    options = [*tiny_encoder(tmp_path), "--name", kind, "--steps", "30", "--set", f"network.kind={kind}"]
    options += ["--set", "data.task=nested", "--set", "plan.resize=64,64", "--set", "plan.patch=64,64"]
    cli("run", write_2d_dataset(tmp_path / "data", "abcdef"), "--out", tmp_path / "run", *options)
    model = scanloom.load_model(tmp_path / "run")
    model.spec.inference, model.spec.plan.resize = Inference(in_windows=False), (96, 160)
    assert_same_masks(model, tmp_path / "onnx", [Scan(phantom((90, 130)), None)])
    scan = write_2d_image(tmp_path / "onnx/scan.png", phantom((90, 130))[0].astype(np.uint8))
    run_example(scan.parent)
    np.testing.assert_array_equal(read_array(scan.with_name("mask-1.png")) > 0, model.predict(scan).array[0] > 0)


def test_a_classifier_and_its_card(cli, tmp_path):
    data = write_2d_dataset(tmp_path / "sorted", map(str, range(24)))
    rows = [
        {"image": f"images/{n}.png", "class": "ab"[n % 3 > 0], "split": ("train", "test")[n % 2], "site": "NS"[n > 17]}
        for n in range(24)
    ]
    options = *tiny_encoder(tmp_path), "--steps", "4", "--set", "plan.resize=64,64", "--set", "plan.batch=4"
    cli("run", write_sheet(data / "cases.csv", rows), "--out", tmp_path / "run", *options)
    cli("export", "models:/sorted/1", "--out", tmp_path / "onnx")
    classification = scanloom.load_model(tmp_path / "run").classify(data / "images/0.png")
    theirs = runpy.run_path(tmp_path / "onnx/apply.py")["ExportedModel"]().predict(
        read_array(data / "images/0.png")[None]
    )
    np.testing.assert_allclose(theirs, classification.probabilities, atol=1e-5)

    card, scores = (
        (tmp_path / "onnx/model_card.md").read_text(),
        json.loads((tmp_path / "run/metrics.json").read_text()),
    )
    assert card == (tmp_path / "run/model/model_card.md").read_text() and "not a medical device" in card
    north = [np.argmax(case["probabilities"]) == case["truth"] for case in scores["cases"] if int(case["case"]) <= 17]
    assert (
        f"| N | 9 | {np.mean(north):.3f} " in card and f"| all sites | 12 | {scores['summary']['accuracy']:.3f}" in card
    )
    assert next(line for line in card.splitlines() if line.startswith("| S | 3 |")).endswith("| n/a | n/a | n/a |")
    assert "It is version 1 in" in (tmp_path / "onnx/README.md").read_text()
