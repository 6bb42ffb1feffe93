"""What is ignored or unknown counts in neither the loss nor the scores."""

import json

import numpy as np
import pytest
import torch
from monai.losses import DiceCELoss, DiceLoss
from samples import read_array, rows_of, write_2d_dataset, write_2d_image, write_nifti, write_sheet

from scanloom.data.phantoms import make_phantom
from scanloom.imaging.segmentation import IGNORED
from scanloom.tasks.label_map.criterion import LabelMapCriterion
from scanloom.tasks.regions.criterion import RegionsCriterion

ALL_KNOWN = torch.ones(2, 3, dtype=torch.bool)


def batch(outputs, channels, largest):
    torch.manual_seed(0)
    return torch.randn(2, outputs, 6, 5, requires_grad=True), torch.randint(largest + 1, (2, channels, 6, 5)).byte()


def test_the_label_map_loss_is_monais():
    logits, targets = batch(4, 1, 3)
    expected = DiceCELoss(include_background=False, to_onehot_y=True, softmax=True, batch=True)(logits, targets.long())
    torch.testing.assert_close(LabelMapCriterion().loss(logits, targets, ALL_KNOWN), expected)


@pytest.mark.parametrize(("task", "sizes"), [(LabelMapCriterion(), (4, 1, 3)), (RegionsCriterion(), (3, 3, 100))])
def test_ignored_voxels_are_as_if_cut_away(task, sizes):
    logits, targets = batch(*sizes)
    targets[:, :, 4:] = IGNORED
    for measure in task.loss, task.tally:
        torch.testing.assert_close(
            measure(logits, targets, ALL_KNOWN), measure(logits[:, :, :4], targets[:, :, :4], ALL_KNOWN)
        )
    assert task.loss(logits, torch.full_like(targets, IGNORED), ALL_KNOWN) == 0


def test_an_unknown_label_may_lie_anywhere_in_the_background():
    logits, targets = batch(4, 1, 2)
    known = torch.tensor([[True, True, False]] * 2)
    loss = LabelMapCriterion().loss(logits, targets, known)
    torch.testing.assert_close(LabelMapCriterion().loss(logits[:, [3, 1, 2, 0]], targets, known), loss)
    assert torch.autograd.grad(loss, logits)[0].isfinite().all()
    assert [counts[2] for counts in LabelMapCriterion().tally(logits, targets, known)["dice"]] == [0, 0]


def test_an_unknown_region_gets_no_gradient_and_a_soft_one_is_best_matched_exactly():
    logits, targets = batch(3, 3, 100)
    known = torch.tensor([[True, False, True], [True, True, True]])
    (gradient,) = torch.autograd.grad(RegionsCriterion().loss(logits, targets, known), logits)
    assert torch.equal(gradient.abs().sum((2, 3)) > 0, known)
    best = (targets / 100).logit(1e-6).requires_grad_()
    assert torch.autograd.grad(RegionsCriterion().loss(best, targets, known), best)[0].abs().max() < 1e-6


@pytest.mark.parametrize(("value", "option"), [(2, ()), (-1, ("--set", "data.ignore_label=-1"))])
def test_scores_leave_out_the_ignore_label_also_after_converting(tmp_path, cli, value, option):
    truth, prediction = np.zeros((2, 10, 4, 4), np.int16)
    truth[:2], truth[6:], prediction[1:3], prediction[7:] = 1, value, 1, 1
    write_nifti(tmp_path / "data/imagesTr/a_0000.nii.gz", truth)
    write_nifti(tmp_path / "data/labelsTr/a.nii.gz", truth)
    write_nifti(tmp_path / "predictions/a.nii.gz", prediction)
    labels = {"background": 0, "organ": 1} | ({} if option else {"ignore": 2})
    (tmp_path / "data/dataset.json").write_text(json.dumps({"labels": labels, "channel_names": {"0": "CT"}}))
    cli("convert", tmp_path / "data", "--out", tmp_path / "out", *option)
    for data, options in ("data", option), ("out", ()):
        (label,) = json.loads(cli("evaluate", tmp_path / data, tmp_path / "predictions", "--json", *options).out)[
            "labels"
        ]
        assert (label["name"], label["dice"], label["specificity"]) == ("organ", 0.5, 0.75)


def test_a_run_learns_from_cases_that_are_labelled_in_part(tmp_path, cli):
    data, rows = write_2d_dataset(tmp_path / "in-part", range(16)), []
    for number in range(16):
        label = read_array(path := data / f"labels/{number}.png").copy()
        if number % 4:  # here the organ was not drawn, and half of the image is ignored
            label[label == 1], label[:, : 16 * (number % 2)] = 0, 200
        write_2d_image(path, label)
        row = {"image": f"images/{number}.png", "label": path, "unlabelled": "1" if number % 4 else ""}
        rows.append(row | {"split": "test" if number < 2 else "validation" if number == 2 else "train"})
    options = "--steps", 200, "--set", "search.enabled=false", "--set", "data.ignore_label=200"
    assert "ignore label" in cli("run", write_sheet(data / "cases.csv", rows), "--out", tmp_path / "run", *options).err
    whole, partial = (case["labels"] for case in json.loads((tmp_path / "run/metrics.json").read_text())["cases"])
    assert list(whole) == ["1", "2"] and whole["1"]["dice"] > 0.8
    assert set(partial["1"].values()) == {None}


def test_overlapping_soft_regions_are_trained_predicted_and_scored(tmp_path, cli):
    rows = []
    for number in range(12):
        scan, label = make_phantom((32, 32), np.random.default_rng(number))
        files = {
            "image": scan,
            "label_Disc": np.uint8([0, 191, 255])[label],
            "label_cup": np.uint8([0, 64, 255])[label],
        }
        rows.append(
            {column: write_2d_image(tmp_path / column / f"{number}.png", each) for column, each in files.items()}
        )
    rows[5]["label_cup"] = ""
    sheet = write_sheet(tmp_path / "cases.csv", rows)
    options = "--steps", 200, "--set", "search.enabled=false", "--name", "regions"
    assert "grey is the share of raters" in cli("run", sheet, "--out", tmp_path / "run", *options).err
    cli("predict", tmp_path / "run", sheet, "--out", tmp_path / "masks")
    disc, cup = (read_array(tmp_path / f"masks/{name}/0.png") for name in ("disc", "cup"))
    assert set(np.unique(disc)) == {0, 255} and 0 < (cup & disc).sum() < disc.sum() / 2
    assert rows_of(tmp_path / "masks", "volumes.csv")[0]["voxels"] == str(np.count_nonzero(disc))
    scores, again = (
        json.loads((tmp_path / "run/metrics.json").read_text()),
        cli("evaluate", sheet, tmp_path / "masks", "--json"),
    )
    assert scores["summary"]["dice"] > 0.75
    # Soft scores need the probabilities, which masks lack.
    cli("predict", tmp_path / "run", sheet, "--out", tmp_path / "maps", "--probabilities")
    of_maps = json.loads(cli("evaluate", sheet, tmp_path / "maps", "--json").out)["cases"]
    by_mask, by_map = ({case["case"]: case for case in each} for each in (json.loads(again.out)["cases"], of_maps))
    for case in scores["cases"]:
        assert case | {"further": None} == by_mask[case["case"]] | {"further": None}
        assert case["further"]["2"]["soft_dice"] == by_map[case["case"]]["further"]["2"]["soft_dice"]
    cli("convert", sheet, "--out", tmp_path / "out")
    np.testing.assert_array_equal(read_array(tmp_path / "out/labels/cup/0.png"), read_array(rows[0]["label_cup"]))


def test_regions_are_numbered_by_their_columns_and_no_missing_prediction_is_forgiven(tmp_path, cli):
    for name, value in ("a", 1), ("b", 2):
        write_2d_image(tmp_path / f"{name}.png", np.uint8([[0, 1, 2]]) == value)
        write_2d_image(tmp_path / f"predictions/{name}.png", np.uint8([[0, 1, 2]]))
    rows = [{"image": f"{n}.png", "label_one": one, "label_two": "b.png"} for n, one in (("a", ""), ("b", "a.png"))]
    command = "evaluate", write_sheet(tmp_path / "cases.csv", rows), tmp_path / "predictions", "--json"
    assert json.loads(cli(*command).out)["summary"]["dice"] == 1
    (tmp_path / "predictions/a.png").unlink()
    assert "0 predictions for a" in cli(*command, "--set", "data.skip_bad_cases=true", status=2).err


def test_dice_alone_is_the_mean_over_all_classes():
    torch.manual_seed(0)
    logits, targets = torch.randn(2, 3, 5, 5), torch.randint(3, (2, 1, 5, 5), dtype=torch.uint8)
    expected = DiceLoss(include_background=True, to_onehot_y=True, softmax=True, batch=True)(logits, targets)
    torch.testing.assert_close(LabelMapCriterion(0).loss(logits, targets, torch.ones(2, 2, dtype=bool)), expected)
