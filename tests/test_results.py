"""SEG and RTSTRUCT as scanloom writes them."""

import io
import shutil
import subprocess

import highdicom
import numpy as np
import pydicom
import pytest
from samples import oblique_affine, read_array, read_slices, rows_of, write_dicom, write_nifti

from scanloom.cases.labels import Label
from scanloom.errors import InputError
from scanloom.imaging.files import read_image
from scanloom.imaging.segmentation import Segmentation
from scanloom.model.prediction import Prediction

NAMES = ["Leber, groß", "=lesion", "nothing"]
CLASSES = np.random.default_rng(0).choice(3, (13, 9, 5), p=[0.2, 0.7, 0.1]).astype(np.uint8)
TILTED = np.array([[1, 0, 0, 0], [0, 1, 0.7, 0], [0, 0, -2, 0], [0, 0, 0, 1]])


def predicted(path, values, are_regions=False):
    labels = [Label(number=10 * n, name=name, codes=[10 * n]) for n, name in enumerate(NAMES, 1)]
    return Prediction(Segmentation(values, are_regions), read_image(path), labels, ())


@pytest.mark.parametrize("kind", ["seg", "rtstruct"])
@pytest.mark.parametrize("affine", [oblique_affine(), TILTED])
def test_a_result_reads_back_as_its_mask_and_is_valid(tmp_path, cli, kind, affine):
    series = write_dicom(tmp_path / "data/ct", CLASSES, affine)
    classes = read_image(series).array.astype(np.uint8)
    (file := tmp_path / "data/result").write_bytes(predicted(series, classes).dicom_file(kind))
    assert "does not refer" not in cli("convert", tmp_path / "data", "--out", tmp_path / "out").err
    np.testing.assert_array_equal(read_array(tmp_path / "out" / rows_of(tmp_path / "out")[0]["label"]), classes[0])

    result, first = pydicom.dcmread(file), read_slices(series)[0]
    parts = result.SegmentSequence if kind == "seg" else result.StructureSetROISequence
    assert [part.get("SegmentLabel") or part.ROIName for part in parts] == NAMES
    assert {part.get("SegmentAlgorithmType") or part.ROIGenerationAlgorithm for part in parts} == {"AUTOMATIC"}
    assert (result.PatientID, result.StudyInstanceUID) == (first.PatientID, first.StudyInstanceUID)
    if not shutil.which("dciodvfy"):
        pytest.skip("dciodvfy, from Debian's dicom3tools, is not installed")
    said = subprocess.run(["dciodvfy", file], capture_output=True, text=True, check=False).stderr
    assert not [line for line in said.splitlines() if line.startswith("Error")], said


@pytest.mark.parametrize("slices", [5, 1])
def test_overlapping_regions_stay_whole_in_a_seg(tmp_path, slices):
    series = write_dicom(tmp_path, CLASSES[..., :slices], oblique_affine())
    classes = read_image(series).array[0]
    regions = np.stack([classes > 0, classes == 2, classes == 9]) * np.uint8(100)
    seg = highdicom.seg.segread(io.BytesIO(predicted(series, regions, are_regions=True).dicom_file("seg")))
    found = seg.get_pixels_by_source_instance([file.SOPInstanceUID for file in read_slices(series)]).T
    np.testing.assert_array_equal(found, np.stack([CLASSES > 0, CLASSES == 2, CLASSES == 9])[..., :slices])


@pytest.mark.parametrize("kind", ["seg", "rtstruct"])
def test_an_empty_result_for_an_anonymised_series_is_written(tmp_path, kind):
    for file in read_slices(write_dicom(tmp_path, CLASSES, np.eye(4))):
        del file.PatientName, file.PatientBirthDate, file.StudyDate, file.SliceThickness
        file.save_as(file.filename)
    content = predicted(tmp_path, 0 * CLASSES[None]).dicom_file(kind)
    assert pydicom.dcmread(io.BytesIO(content)).Modality == kind.upper()


def test_volumes_are_in_millilitres_also_under_a_tilt_and_nifti_has_no_seg(tmp_path):
    prediction = predicted(write_nifti(tmp_path / "a.nii", CLASSES, TILTED), CLASSES[None])
    assert [float(row["millilitres"]) for row in prediction.sizes()] == [(n == CLASSES).sum() / 500 for n in (1, 2, 3)]
    with pytest.raises(InputError, match="not DICOM"):
        prediction.dicom_file("seg")
