"""Real scanner files against their publishers' references."""

import json

import nibabel
import numpy as np
import pytest
import SimpleITK
from samples import SHARED, read_array, rows_of

from scanloom.errors import InputError
from scanloom.imaging.geometry import place_mask
from scanloom.imaging.io.dicom.series import Choice
from scanloom.imaging.io.files import read_image

PUBLIC = SHARED / "inputs/public"
SARCOMA = SHARED / "data/sarcoma_rtstruct/STS_002"

pytestmark = pytest.mark.skipif(not PUBLIC.is_dir(), reason="SCANLOOM_SHARED does not hold the public files")


def on_grid(reference, image):
    return place_mask(read_image(reference), image)


@pytest.mark.parametrize(
    ("data", "row", "structures", "mask", "image"),
    [
        (PUBLIC / "ct_seg_liver", 0, "liver", "reference/liver_seg.nrrd", None),
        (PUBLIC / "seg_odd_frame_size", 0, "", "reference/label.nrrd", None),
        (PUBLIC / "pet_rtstruct", 0, "", "reference/PET_mask.nii.gz", "reference/PET_image.nii.gz"),
        (SARCOMA, 0, "GTV=GTV*", "CT/nifti/mask/mask.nii.gz", "CT/nifti/image/image.nii.gz"),
        (SARCOMA, 1, "GTV=GTV*", "MR_T1/nifti/mask/mask.nii.gz", "MR_T1/nifti/image/image.nii.gz"),
    ],
)
def test_structures_equal_their_reference(tmp_path, cli, data, row, structures, mask, image):
    cli("convert", data, "--out", tmp_path, "--set", f"data.structures={structures}")
    scan, label = (read_image(tmp_path / rows_of(tmp_path)[row][column]) for column in ("image", "label"))
    np.testing.assert_array_equal(label.array, on_grid(data / mask, label))
    if image:
        np.testing.assert_allclose(scan.array, on_grid(data / image, scan), rtol=1e-3, atol=1e-3)


def test_overlapping_segments_equal_their_references(tmp_path, cli):
    cli("convert", PUBLIC / "ct_seg_liver", "--out", tmp_path)
    (row,) = rows_of(tmp_path)
    found = [read_image(tmp_path / path) for column, path in row.items() if column.startswith("label_")]
    maps = [on_grid(path, found[0]) for path in (PUBLIC / "ct_seg_liver/reference").iterdir()]
    expected = {(each == value).tobytes() for each in maps for value in np.unique(each)[1:]}
    assert {(region.array > 0).tobytes() for region in found} == expected and len(expected) == 6


@pytest.mark.parametrize(
    ("scan", "phase", "reference", "volume"),
    [
        ("mr_sagittal/dicom", None, "mr_sagittal/reference/*.nii", 0),
        ("mr_enhanced_siemens/dicom/6_2.dcm", None, "mr_enhanced_siemens/reference/*.nii", 1),
        ("mr_enhanced_siemens/dicom", 4, "mr_enhanced_siemens/reference/*.nii", 3),
    ],
)
def test_mr_equals_its_reference(scan, phase, reference, volume):
    image = read_image(PUBLIC / scan, choice=Choice(phase=phase))
    np.testing.assert_allclose(
        image.array[0], on_grid(next(PUBLIC.glob(reference)), image)[volume], rtol=1e-5, atol=1e-3
    )


@pytest.mark.parametrize(
    ("name", "cause"), [("mr_enhanced_philips_fieldmap", "2 volumes"), ("mr_mosaic_transfer_syntaxes", "mosaic")]
)
def test_several_volumes_in_one_file_are_refused(name, cause):
    for file in (PUBLIC / name / "dicom").iterdir():
        with pytest.raises(InputError, match=cause):
            read_image(file)


@pytest.mark.parametrize(("phase", "reference"), [(1, "*hz.nii"), (2, "*e1.nii")])
def test_either_volume_of_a_field_map_can_be_picked(phase, reference):
    """The references are scaled by Philips' private factor, and scanloom's values by the standard's."""
    folder = PUBLIC / "mr_enhanced_philips_fieldmap"
    image = read_image(folder / "dicom", choice=Choice(phase=phase))
    expected = on_grid(next(folder.glob(f"reference/{reference}")), image)
    assert np.corrcoef(image.array.ravel(), expected.ravel())[0, 1] == pytest.approx(1, abs=1e-9)


def test_a_tilt_is_kept_and_uneven_slices_are_resampled(tmp_path, cli):
    expected = json.loads((PUBLIC / "ct_gantry_tilt/expected.json").read_text())
    cli("convert", PUBLIC / "ct_gantry_tilt", "--out", tmp_path / "tilt")
    file = nibabel.load(tmp_path / "tilt/images/dicom.nii.gz")
    np.testing.assert_allclose(np.diag([-1, -1, 1, 1]) @ file.affine, expected["affine_xyz_to_lps"], atol=1e-4)
    assert (file.get_fdata() > 300).sum() == expected["labels"]["1"]["voxels"]
    assert "resampled" in cli("convert", PUBLIC / "ct_uneven_spacing", "--out", tmp_path / "uneven").err
    assert read_array(tmp_path / "uneven/images/dicom.nii.gz").shape == (512, 512, 6)


def test_compressed_files_equal_their_twins_or_simpleitks_reading(tmp_path, cli):
    twins = {path.name[:3]: path for path in (PUBLIC / "compressed/reference").iterdir()}
    for file in *(PUBLIC / "compressed/dicom").iterdir(), *(PUBLIC / "ct_enhanced/dicom").iterdir():
        image = read_image(file)
        if file.name[:3] in twins:
            np.testing.assert_array_equal(image.array, read_image(twins[file.name[:3]]).array, file.name)
        elif image.channels == 1:
            found = image.array if image.affine is None else image.array[0].T
            expected = SimpleITK.GetArrayFromImage(SimpleITK.ReadImage(file))
            assert min(np.abs(found - each.astype(int)).max() for each in (expected, expected[::-1])) <= 1, file.name
    assert "10 cases" in cli("convert", PUBLIC / "compressed/dicom", "--out", tmp_path).err


@pytest.mark.slow
def test_the_audit_of_real_data(cli):
    findings = json.loads(cli("check", SHARED / "data/chest_xray", "--json").out)["findings"]
    kinds = {finding["kind"]: finding["cases"] for finding in findings}
    assert kinds["identical images"] == ["00002658_001", "00002658_002"]
    assert {"shortcut: size", "shortcut: colour mode"} <= set(kinds)
    assert json.loads(cli("check", SHARED / "data/hippocampus", "--json").out)["errors"] == 0


def test_inf_nets_own_maps_give_its_published_row(cli):
    data = SHARED / "data/covid_ct"
    printed = cli("evaluate", data, data / "inf_net_predictions", "--protocol", "inf-net", "--json").out
    published = {
        "dice": 0.682,
        "sensitivity": 0.692,
        "specificity": 0.943,
        "s_measure": 0.781,
        "e_measure": 0.838,
        "mae": 0.082,
    }
    assert {metric: json.loads(printed)["summary"][metric] for metric in published} == pytest.approx(
        published, abs=1e-3
    )
