"""CT is known by its stated modality, and by its values only where nothing states one."""

import json

import numpy as np
import pytest
from samples import oblique_affine, write_dicom, write_nifti

from scanloom.planning.case_stats import CaseStats
from scanloom.planning.modality import is_in_hounsfield_units, says_ct, stated_ct

CLASSES = np.pad(np.ones((6, 6, 4), np.uint8), [(9, 9), (9, 9), (4, 4)])
BODY = np.pad(np.ones((18, 18, 12), bool), [(3, 3), (3, 3), (0, 0)])


def scan_of(kind, seed):
    random = np.random.default_rng(seed)
    tissue = random.normal(40, 20, CLASSES.shape) + 60 * CLASSES
    with_air = np.where(BODY, tissue, tissue - 1040)
    padded = with_air.copy()
    padded[0] = -3024
    return {
        "ct": with_air,
        "padded ct": padded,
        "clipped ct": with_air.clip(-600),
        "cropped ct": tissue,
        "8-bit ct": (2 * with_air + 60).clip(0, 255),
        "normalised ct": with_air / 500,
        "mri": np.abs(tissue) * 12,
        "subtraction": random.laplace(0, 150, CLASSES.shape) + 900.0 * CLASSES,
        "strong subtraction": random.normal(0, 2000, CLASSES.shape),
    }[kind].astype(np.float32)


def is_ct(*groups):
    cases = [
        CaseStats.of(scan_of(kind, seed)[None], None, CLASSES, [stated]) for kind, stated in groups for seed in range(4)
    ]
    return is_in_hounsfield_units(cases, 0)


def test_names_and_modalities_are_read_by_their_words():
    assert {says_ct(name) for name in ("CT", "ct_venous", "CTA", "CECT", "CTres", "low-dose CT")} == {True}
    assert {says_ct(name) for name in ("MR", "T2", "cT1", "PT", "SUV", "OCT", "SPECT", "noNorm", "zscore")} == {False}
    assert {says_ct(name) for name in ("", "image", "OT", "venous", "PET/CT", "CBCT", "subtracted")} == {None}


def test_each_channel_has_its_own_modality():
    assert stated_ct({"a": 1, "b": 1}, ["PT", "CT"], []) == [False, True]
    assert stated_ct({"image": 2}, [""], ["ct", "pet"]) == [True, False]
    assert stated_ct({"pet": 1, "venous": 1}, ["", ""], ["venous", "pet"]) == [False, None]
    assert stated_ct({"image": 1}, ["MR"], ["ct"]) == [False]


def test_values_decide_where_nothing_states_the_modality():
    for kind in "ct", "padded ct", "clipped ct":
        assert is_ct((kind, None)), kind
    for kind in "cropped ct", "mri", "subtraction", "strong subtraction":
        assert not is_ct((kind, None)), kind


def test_a_stated_modality_decides_unless_the_units_are_lost():
    assert is_ct(("cropped ct", True))
    assert not is_ct(("ct", False))
    assert not is_ct(("8-bit ct", True))
    assert not is_ct(("normalised ct", True))


def test_a_mix_of_modalities_gets_a_z_score():
    assert not is_ct(("ct", True), ("ct", True), ("mri", False))
    assert not is_ct(("ct", None), ("ct", None), ("mri", None))
    assert not is_ct(("ct", True), ("mri", None))
    assert is_ct(("cropped ct", True), ("cropped ct", None), ("cropped ct", None))


def normalisation(cli, data):
    said = cli("run", data, "--out", f"{data}-run", "--name", data.name, "--steps", "10", "--plan-only").err
    return next(line.split()[1] for line in said.splitlines() if "normalisation" in line)


@pytest.mark.parametrize(("modality", "kind", "method"), [("CT", "cropped ct", "ct"), ("MR", "ct", "zscore")])
@pytest.mark.parametrize("source", ["dicom", "converted", "modality", "channel_names"])
def test_a_run_takes_the_modality_from_the_data(cli, tmp_path, source, modality, kind, method):
    data = tmp_path / f"{source}-{modality}"
    for seed in range(6):
        scan = scan_of(kind, seed).astype(np.int16)
        scan[:, :, seed : seed + 2] += np.random.default_rng(seed).integers(
            -50, 900, (24, 24, 1), dtype=np.int16
        )  # no two alike
        write_nifti(data / f"labels/case{seed}.nii.gz", CLASSES, oblique_affine())
        if source in ("dicom", "converted"):
            write_dicom(data / f"images/case{seed}", scan, oblique_affine(), patient=f"P{seed}", Modality=modality)
        else:
            write_nifti(data / f"images/case{seed}.nii.gz", scan, oblique_affine())
            (data / "dataset.json").write_text(json.dumps({source: {"0": modality}}))
    if source == "converted":
        cli("convert", data, "--out", tmp_path / f"nifti-{modality}")
        data = tmp_path / f"nifti-{modality}"
    assert normalisation(cli, data) == method
