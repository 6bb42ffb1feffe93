"""Several raters' masks, MRNet, and the measures of the optic disc."""

import json
from types import SimpleNamespace

import numpy as np
import pytest
import torch
from samples import read_array, rows_of, tiny_encoder, write_2d_image, write_sheet

import scanloom
from scanloom.cli.main import main
from scanloom.data.labels import Label
from scanloom.domains.fundus import OpticDisc
from scanloom.imaging.segmentation import IGNORED, Segmentation
from scanloom.metrics.segmentation import soft_overlap
from scanloom.networks.raters import Raters
from scanloom.planning.scan import Scan

BIASES = {"a": -3, "b": -1, "c": 1, "d": 3}  # pixels that each rater adds to a radius
SIDE = 64


def write_eyes(folder, count):
    rows = []
    for number in range(count):
        random = np.random.default_rng(number)
        distance = np.hypot(*(np.mgrid[:SIDE, :SIDE] - random.uniform(28, 36, (2, 1, 1))))
        radii = {"disc": random.uniform(18, 22), "cup": random.uniform(8, 11)}
        photo = random.normal(60, 5, distance.shape) + sum(70 * (distance < each) for each in radii.values())
        rows.append({"image": write_2d_image(folder / f"eye{number}.png", photo.astype(np.uint8)).name})
        for region, radius in radii.items():
            for rater, bias in BIASES.items():
                mask = (distance < radius + bias) * np.uint8(255)
                file = write_2d_image(folder / f"{region}-{rater}/eye{number}.png", mask)
                rows[-1][f"label_{region}@{rater}"] = "" if (number, rater) == (3, "b") else file
    return write_sheet(folder / "cases.csv", rows)


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    root = tmp_path_factory.mktemp("eyes")
    sheet, options = write_eyes(root / "eyes", 16), ["--preset", "optic-disc", *tiny_encoder(root)]
    options += ["--set", "plan.resize=64,64", "--set", "plan.patch=64,64", "--set", "plan.warped_share=0"]
    assert main(["run", str(sheet), "--out", str(root / "run"), "--steps", "300", *options]) == 0
    return SimpleNamespace(sheet=sheet, run=root / "run", eye=root / "eyes/eye0.png")


@pytest.mark.slow
def test_mrnet_learns_each_raters_bias(trained):
    model = scanloom.load_model(trained.run)
    image = torch.from_numpy(model.prepare(Scan(read_array(trained.eye)[None].astype(np.float32), None)))
    weights = torch.eye(4)[..., None, None].expand(-1, -1, SIDE, SIDE)
    with torch.no_grad():
        logits = model.networks[0](torch.cat([image.expand(4, -1, -1, -1), weights], dim=1))
    for index, rater in enumerate(BIASES):
        drawn = np.count_nonzero(read_array(trained.sheet.parent / f"disc-{rater}/eye0.png"))
        assert np.sqrt(int((logits[index, 0] > 0).sum()) / np.pi) == pytest.approx(np.sqrt(drawn / np.pi), abs=1)


@pytest.mark.slow
def test_the_scores_are_against_the_majority_and_the_cup_stays_in_the_disc(trained):
    spec, scores = scanloom.load_model(trained.run).spec, json.loads((trained.run / "metrics.json").read_text())
    assert spec.enclosures == [(2, 1)] and 0.5 < spec.thresholds[0] < 0.75
    disc, cup = (label["figures"] for label in scores["further"])
    assert scores["summary"]["dice"] > 0.9 and disc["soft_dice"] > 0.9 and cup["cup_to_disc_error"] < 0.06
    assert "Cup-to-disc error" in (trained.run / "report.html").read_text()


@pytest.mark.slow
def test_uncertainty_lies_where_raters_differ(trained, cli, tmp_path):
    cli("predict", trained.run, trained.eye, "--out", tmp_path, "--uncertainty")
    votes = sum(read_array(trained.sheet.parent / f"disc-{rater}/eye0.png") > 0 for rater in BIASES)
    uncertainty = read_array(tmp_path / "disc/eye0.png")
    assert uncertainty[votes == 2].mean() > 220 and uncertainty[votes % 4 == 0].mean() < 60
    assert 0.3 < float(rows_of(tmp_path, "cup_to_disc.csv")[0]["vertical_ratio"]) < 0.6


def test_convert_keeps_each_raters_masks(cli, tmp_path):
    sheet = write_eyes(tmp_path / "eyes", 4)
    cli("convert", sheet, "--out", tmp_path / "out")
    for before, after in zip(rows_of(sheet.parent), rows_of(tmp_path / "out"), strict=True):
        for column, file in before.items():
            if column != "image" and (file or after[column]):
                assert np.array_equal(read_array(sheet.parent / file), read_array(tmp_path / "out" / after[column]))


def test_a_mask_of_no_rater_beside_raters_is_refused(cli, tmp_path):
    rows = rows_of(write_eyes(tmp_path, 2).parent)
    sheet = write_sheet(tmp_path / "cases.csv", [row | {"label_cup": row["label_cup@a"]} for row in rows])
    assert "one with no rater" in cli("check", sheet, status=2).out


@pytest.mark.parametrize("seed", range(10))
def test_the_target_is_the_mean_by_the_drawn_weights_of_those_who_rated(seed):
    random = np.random.default_rng(seed)
    masks = torch.tensor(random.integers(2, size=(8, 3, 5, 5)) * 100, dtype=torch.uint8)
    targets = torch.cat([torch.full((8, 1, 5, 5), 42, dtype=torch.uint8), masks], dim=1)
    targets[..., 0, 0] = IGNORED
    known = torch.tensor([[True, True, False, True]] * 8)
    images, weighed, _ = Raters(1, 3).weigh(torch.zeros(8, 1, 5, 5), targets, known, random)
    assert (weighed[..., 0, 0] == IGNORED).all() and torch.equal(weighed[:, 1:], targets[:, 1:])
    for weights, target, own in zip(images[:, 1:], weighed[:, 0], masks, strict=True):
        is_alike = torch.allclose(weights, torch.tensor(1 / 3))
        wanted = torch.tensor(42.0) if is_alike else (weights * own).sum(0)[1:]
        assert (target[1:] - wanted).abs().max() <= 0.501 and (is_alike or not weights[1].any())


def test_simulated_raters_add_up_to_the_agreement():
    agreement = torch.tensor([0, 25, 50, 75, 100], dtype=torch.uint8).view(1, 1, 1, 5)
    known, random = torch.ones(1, 1, dtype=bool), np.random.default_rng(0)
    masks = Raters(1, 4).weigh(torch.zeros(1, 1, 1, 5), agreement, known, random)[1][:, 1:]
    assert torch.equal(masks.float().mean(1, keepdim=True), agreement.float())


def test_soft_scores_and_the_ratio_have_known_values():
    soft = soft_overlap(np.array([1, 0.5]), np.array([1.0, 0]))
    assert soft == pytest.approx({"soft_dice": (2 * 2 / 3 + 3) / 5, "soft_iou": (2 / 2 + 3) / 5})
    values = np.zeros((2, 20, 20), np.uint8)
    values[0, 8:12, 4:14] = values[0, 0, 0] = values[1, 5:15, 2:18] = 100
    labels = [Label(number=n, name=name, codes=[n]) for n, name in enumerate(("Optic_Cup", "disk"), 1)]
    masks = Segmentation(values, are_regions=True)
    assert OpticDisc.among(labels, 2).ratio(masks) == 0.4


def test_convert_keeps_the_raters_of_regions_that_are_to_be_nested(cli, tmp_path):
    cli("convert", write_eyes(tmp_path / "eyes", 2), "--out", tmp_path / "out", "--set", "data.task=nested")
    kept, given = (read_array(tmp_path / file) for file in ("out/labels/cup@a/eye0.png", "eyes/cup-a/eye0.png"))
    np.testing.assert_array_equal(kept, given)
