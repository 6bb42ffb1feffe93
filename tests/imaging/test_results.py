"""SEG and RTSTRUCT as scanloom writes them."""

import io
import shutil
import subprocess

import highdicom
import numpy as np
import pydicom
import pytest
from pydicom import uid
from samples import item, oblique_affine, read_array, read_slices, rows_of, write_dicom, write_frames, write_nifti

from scanloom.data.labels import Label
from scanloom.errors import InputError
from scanloom.imaging.io.dicom.series import Choice
from scanloom.imaging.io.files import read_image
from scanloom.imaging.segmentation import Segmentation
from scanloom.tasks.masks.prediction import Prediction

NAMES = ["Leber, groß", "=lesion", "nothing"]
CLASSES = np.random.default_rng(0).choice(3, (13, 9, 5), p=[0.2, 0.7, 0.1]).astype(np.uint8)
TILTED = np.array([[1, 0, 0, 0], [0, 1, 0.7, 0], [0, 0, -2, 0], [0, 0, 0, 1]])


def assert_valid(file):
    if not shutil.which("dciodvfy"):
        pytest.skip("dciodvfy, from Debian's dicom3tools, is not installed")
    said = subprocess.run(["dciodvfy", file], capture_output=True, text=True, check=False).stderr
    assert not [line for line in said.splitlines() if line.startswith("Error")], said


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
    assert_valid(file)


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


def enhanced(depths, times):
    shared = item(
        PixelMeasuresSequence=[item(PixelSpacing=[0.5, 0.7], SliceThickness=2)],
        PlaneOrientationSequence=[item(ImageOrientationPatient=[1, 0, 0, 0, 1, 0])],
    )
    groups = [item(FrameContentSequence=[item(TemporalPositionIndex=time)]) for time in times]
    for group, depth in zip(groups, depths, strict=False):
        group.PlanePositionSequence = [item(ImagePositionPatient=[0, 0, depth])]
    return {"SharedFunctionalGroupsSequence": [shared], "PerFrameFunctionalGroupsSequence": groups}


@pytest.mark.parametrize(
    ("frames", "storage", "tags"),
    [
        (CLASSES.T[:4], uid.EnhancedMRImageStorage, {"Modality": "MR", **enhanced([2, 0, 2, 0], [1, 1, 2, 2])}),
        (CLASSES.T, uid.OphthalmicTomographyImageStorage, {"Modality": "OPT", **enhanced([], [1] * 5)}),
        (CLASSES.T[0], uid.DigitalXRayImageStorageForPresentation, {"Modality": "DX"}),
    ],
)
def test_a_seg_for_one_phase_an_oct_or_a_radiograph_finds_its_file_among_others(tmp_path, cli, frames, storage, tags):
    scan = read_image(write_frames(tmp_path / "data/a", frames, storage, **tags), choice=Choice(phase=2))
    labels = [Label(number=n, name=name, codes=[n]) for n, name in enumerate(NAMES, 1)]
    content = Prediction(Segmentation(scan.array.astype(np.uint8)), scan, labels, ()).dicom_file("seg")
    (tmp_path / "data/seg").write_bytes(content)
    shutil.copy(tmp_path / "data/a", tmp_path / "data/copy")
    if frames.ndim == 2:
        write_frames(tmp_path / "data/lateral", 2 - frames, storage, **tags)
    cli("convert", tmp_path / "data", "--out", tmp_path / "out", "--set", "data.phase=2")
    (row,) = rows_of(tmp_path / "out")
    np.testing.assert_array_equal(read_array(tmp_path / "out" / row["label"]), scan.array[0])
    assert_valid(tmp_path / "data/seg")
