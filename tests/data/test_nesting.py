"""Labels are nested only where the masks show that they lie in one another."""

import json

import numpy as np
import pytest
from samples import write_2d_image, write_nifti, write_sheet

from scanloom.data.annotations.contacts import count_contacts

SHAPE = (40, 32, 24)
APART = "does not lie in it"


def ball(x, radius):
    return radius >= np.linalg.norm(np.indices(SHAPE).T - (x, 16, 12), axis=-1).T


def painted(*masks):
    classes = np.zeros(SHAPE, np.uint8)
    for label, mask in enumerate(masks, 1):
        classes[mask] = label
    return classes


def write_cases(folder, masks):
    for number, classes in enumerate(masks):
        scan = np.random.default_rng(number).normal(0, 100, SHAPE).astype(np.int16)
        write_nifti(folder / f"images/case{number}.nii.gz", scan)
        write_nifti(folder / f"labels/case{number}.nii.gz", classes)
    return folder


LIVER = ball(12, 10)
SPLEEN = ball(31, 5)


def test_contacts_are_counted_in_voxel_faces():
    assert count_contacts(np.uint8([[0, 1, 2], [0, 1, 1]])) == [(0, 1, 2), (1, 2, 2)]


@pytest.mark.parametrize(
    "masks",
    [
        [painted(LIVER, ball(12, 3))] * 2,
        [painted(LIVER, ball(22, 4))] * 2,  # half outside the liver
        [painted(LIVER, ball(12, 9))] * 2,  # larger than the rest of the liver
        [painted(LIVER, ball(12, 3)), painted(LIVER), painted(LIVER)],
        [painted(LIVER, ball(12, 6), ball(12, 6) & ~ball(12, 4))] * 2,  # a rim around a necrosis
    ],
)
def test_a_tumour_in_its_organ_is_nested(cli, tmp_path, masks):
    assert "0 errors" in "".join(cli("check", write_cases(tmp_path, masks), "--set", "data.task=nested"))


@pytest.mark.parametrize(
    "masks",
    [
        [painted(LIVER, SPLEEN)] * 2,
        [painted(LIVER, ball(26, 5))] * 2,  # it touches the liver
        [painted(LIVER, ball(12, 3))] * 8 + [painted(LIVER, SPLEEN)] * 2,
        [painted(ball(12, 7), LIVER & ~ball(12, 7))] * 2,  # the wrong way round
        [painted(LIVER, ball(8, 2), ball(16, 2))] * 2,  # in the liver, but not in the tumour
    ],
)
def test_other_labels_are_not_nested(cli, tmp_path, masks):
    data = write_cases(tmp_path, masks)
    assert APART in "".join(cli("check", data, "--set", "data.task=nested", status=2))
    cli("check", data)


def test_the_liver_preset_neither_trains_nor_scores_a_spleen_as_liver(cli, tmp_path):
    data = write_cases(tmp_path / "data", [painted(LIVER, SPLEEN)] * 5)
    (data / "dataset.json").write_text(json.dumps({"labels": {"liver": 1, "spleen": 2}}))
    said = cli("run", data, "--out", tmp_path / "run", "--preset", "liver", "--plan-only", status=2).err
    assert "label spleen a part of label liver" in said
    assert APART in cli("evaluate", data, data / "labels", "--preset", "liver", status=2).err


@pytest.mark.parametrize(("second", "status"), [(ball(12, 3), 0), (SPLEEN, 2)])
def test_regions_are_judged_as_label_maps_are(cli, tmp_path, second, status):
    write_cases(tmp_path, [LIVER.astype(np.uint8)])
    write_nifti(tmp_path / "second.nii.gz", second.astype(np.uint8))
    row = {"image": "images/case0.nii.gz", "label_liver": "labels/case0.nii.gz", "label_other": "second.nii.gz"}
    write_sheet(tmp_path / "cases.csv", [row])
    said = cli("check", tmp_path / "cases.csv", "--set", "data.task=nested", status=status)
    assert (APART in "".join(said)) == bool(status)


@pytest.mark.parametrize(("unlabelled", "warnings"), [("cup", []), ("", [["b"]])])
def test_only_an_undeclared_gap_gets_a_warning(cli, tmp_path, unlabelled, warnings):
    write_2d_image(tmp_path / "mask.png", np.pad(np.full((4, 4), 255, np.uint8), 4))
    rows = []
    for seed, name in enumerate("ab"):
        write_2d_image(
            tmp_path / f"{name}.png", np.random.default_rng(seed).integers(255, size=(12, 12), dtype=np.uint8)
        )
        rows.append({"image": f"{name}.png", "label_disc": "mask.png", "label_cup": "mask.png", "unlabelled": ""})
    rows[1] |= {"label_cup": "", "unlabelled": unlabelled}
    write_sheet(tmp_path / "cases.csv", rows)
    findings = json.loads(cli("check", tmp_path / "cases.csv", "--json").out)["findings"]
    assert [each["cases"] for each in findings if each["kind"] == "missing structure"] == warnings
