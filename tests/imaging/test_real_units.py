"""Spacings and values in real units, and as release 0.1 read them."""

import hashlib

import numpy as np
import pydicom
import pytest
import SimpleITK
from pydicom.uid import DigitalXRayImageStorageForPresentation
from samples import item, write_dicom, write_frames

from scanloom.data.case import describe_case
from scanloom.data.loading import load_case
from scanloom.data.open_data import open_data
from scanloom.data.scan_stats import ScanStats
from scanloom.data.settings import DataSettings
from scanloom.imaging.geometry import place_mask
from scanloom.imaging.io.files import read_image

VOLUME = np.random.default_rng(0).integers(-900, 900, (7, 6, 5)).astype(np.int16)
ACTIVITY = np.abs(VOLUME) * 10
DETECTOR = {"ImagerPixelSpacing": [0.3, 0.15]}
MAGNIFIED = DETECTOR | {"EstimatedRadiographicMagnificationFactor": 1.5}


def region(x, y, *, kind=1, form=1, units=(3, 3)):
    return item(
        RegionSpatialFormat=form,
        RegionDataType=kind,
        PhysicalUnitsXDirection=units[0],
        PhysicalUnitsYDirection=units[1],
        PhysicalDeltaX=x,
        PhysicalDeltaY=y,
    )


def regions(*items):
    return {"SequenceOfUltrasoundRegions": list(items)}


@pytest.mark.parametrize(
    ("tags", "spacing", "earlier", "note"),
    [
        (regions(region(0.02, 0.03)), (0.3, 0.2), None, ""),
        (regions(region(0.004, -1.5, kind=3, form=3, units=(4, 7)), region(0.02, 0.02)), (0.2, 0.2), None, ""),
        (regions(region(0.02, 0.02), region(0.02, 0.02), region(0.05, 0.05, kind=2)), (0.2, 0.2), None, ""),
        (regions(region(0.02, 0.02), region(0.01, 0.01)), None, None, "differ in scale"),
        (regions(region(0.02, 0.02)) | {"PixelSpacing": [1, 1]}, (0.2, 0.2), (1, 1), ""),
        (regions(region(0.02, 0.02)) | {"PixelSpacing": [0.2, 0.2]}, (0.2, 0.2), (0.2, 0.2), ""),
        (DETECTOR, (0.3, 0.15), (0.3, 0.15), ""),
        (MAGNIFIED, (0.2, 0.1), (0.3, 0.15), "magnification"),
        (MAGNIFIED | {"PixelSpacing": [0.3, 0.15]}, (0.2, 0.1), (0.3, 0.15), "magnification"),
        (MAGNIFIED | {"PixelSpacing": [0.25, 0.125]}, (0.25, 0.125), (0.25, 0.125), ""),
        (DETECTOR | {"DistanceSourceToDetector": 900, "DistanceSourceToPatient": 600}, (0.2, 0.1), (0.3, 0.15), "magn"),
        (DETECTOR | {"EstimatedRadiographicMagnificationFactor": 0}, (0.3, 0.15), (0.3, 0.15), ""),
        ({"NominalScannedPixelSpacing": [0.1, 0.1]}, (0.1, 0.1), None, ""),
        ({"PixelAspectRatio": [3, 2]}, (1.5, 1), None, "not in real units"),
        ({"PixelAspectRatio": [1, 1]}, None, None, ""),
    ],
)
def test_a_2d_image_has_its_spacing_in_the_patient(tmp_path, tags, spacing, earlier, note):
    file = write_frames(tmp_path / "a.dcm", ACTIVITY[..., 0], DigitalXRayImageStorageForPresentation, **tags)
    image = read_image(file)
    assert image.spacing == (pytest.approx(spacing) if spacing else None)
    assert [note in each for each in image.notes] == ([True] if note else [])
    assert read_image(file, real_units=False).spacing == earlier
    assert image.is_converted == (spacing != earlier)


@pytest.mark.parametrize(
    ("fields", "unit", "earlier"),
    [
        ('space units: "µm" "µm" "µm"', 1e-3, 1),
        ('space units: "micrometers" "micrometers" "micrometers"', 1e-3, 1),
        ('space units: "nm" "nm" "nm"', 1e-6, 1),
        ('space units: "microns" "microns" "microns"', 1e-3, 1e-3),
        ('space units: "mm" "mm" "mm"', 1, 1),
        ('units: "um" "um" "um"', 1e-3, 1),
    ],
)
def test_nrrd_units_are_followed_and_a_mask_without_them_still_fits(tmp_path, fields, unit, earlier):
    grid = "spacings: 2 3 4"
    if fields.startswith("space"):
        grid = "space: left-posterior-superior\nspace directions: (2,0,0) (0,3,0) (0,0,4)\nspace origin: (50,60,70)"
    header = f"NRRD0004\ntype: short\ndimension: 3\nsizes: 7 6 5\nendian: little\nencoding: raw\n{grid}\n{fields}\n\n"
    (tmp_path / "a.nrrd").write_bytes(header.encode() + VOLUME.T.tobytes())
    image = read_image(tmp_path / "a.nrrd")
    assert image.spacing == pytest.approx(np.multiply((2, 3, 4), unit)) and image.is_converted == (unit != earlier)
    assert read_image(tmp_path / "a.nrrd", real_units=False).spacing == pytest.approx(np.multiply((2, 3, 4), earlier))
    SimpleITK.WriteImage(SimpleITK.ReadImage(tmp_path / "a.nrrd") > 0, tmp_path / "mask.nii")
    np.testing.assert_array_equal(place_mask(read_image(tmp_path / "mask.nii"), image)[0], VOLUME > 0)


def write_padded_ct(folder, stored_padding, stated, *, limit=None):
    """Signed pixels with an intercept of -1024. The first two columns are padding."""
    write_dicom(folder, VOLUME, np.eye(4))
    for path in folder.iterdir():
        file = pydicom.dcmread(path)
        pixels = file.pixel_array.astype(np.int16)
        pixels[:, :2] = stored_padding
        file.set_pixel_data(pixels, "MONOCHROME2", 16)
        file.add_new("PixelPaddingValue", "SS" if stated < 0 else "US", stated)
        if limit:
            file.add_new("PixelPaddingRangeLimit", "SS", limit)
        file.save_as(path)
    return folder


@pytest.mark.parametrize(
    ("stored", "stated", "limit"),
    [(-2000, -2000, None), (-2000, 63536, None), (30000, 30000, None), (-1990, -2000, -1500)],
)
def test_padding_becomes_air_and_is_left_out_of_statistics(tmp_path, stored, stated, limit):
    image = read_image(write_padded_ct(tmp_path, stored, stated, limit=limit))
    np.testing.assert_array_equal(image.array[0, 2:], VOLUME[2:])
    stats = ScanStats.of([image])
    assert (image.array[0, :2] == -1024).all() and -900 <= stats.darkest[0] < stats.brightest[0] < 900
    assert stats.is_converted and (read_image(tmp_path, real_units=False).array[0, :2] == stored - 1024).all()


def test_a_padding_value_that_tissue_has_too_is_left_alone(tmp_path):
    image = read_image(write_padded_ct(tmp_path, 1024, 1024))
    assert not image.array[0, :2].any() and not image.is_converted and image.padding is None


def test_a_converted_scan_keeps_the_digest_by_which_ledgers_know_it(tmp_path):
    data = open_data(write_padded_ct(tmp_path, -2000, -2000), DataSettings())
    earlier = np.ascontiguousarray(read_image(tmp_path, real_units=False).array, np.float32)
    case = describe_case(load_case(data, data.sources[0], DataSettings()), 0)
    assert case.traits.is_converted and case.pixel_digest == hashlib.sha256(earlier.data).hexdigest()


def read_pet(folder, drug=(), **tags):
    """70 kg and 350 MBq, scanned one half-life after the injection. So 2,500 Bq/ml is an SUV of 1."""
    drug = {
        "RadionuclideTotalDose": 350e6,
        "RadionuclideHalfLife": 6600,
        "RadiopharmaceuticalStartTime": "101000",
    } | dict(drug)
    usual = {"Modality": "PT", "Units": "BQML", "CorrectedImage": ["DECY", "ATTN"], "DecayCorrection": "START"}
    usual |= {"PatientWeight": 70, "RadiopharmaceuticalInformationSequence": [item(**drug)]}
    usual |= {"SeriesDate": "20200102", "SeriesTime": "120000", "AcquisitionTime": "120300"}
    return read_image(write_dicom(folder, ACTIVITY, np.eye(4), **usual | tags))


@pytest.mark.parametrize(
    ("drug", "tags", "per_suv"),
    [
        ({}, {}, 2500),
        ({}, {"DecayCorrection": "ADMIN"}, 5000),
        ({}, {"SeriesTime": "170000", "AcquisitionTime": "120000.00"}, 2500),  # processed later
        ({"RadiopharmaceuticalStartTime": "231000"}, {"SeriesTime": "010000"}, 2500),
        ({"RadiopharmaceuticalStartDateTime": "20170505101000"}, {}, 2500),  # only the series' date was shifted
        ({"RadiopharmaceuticalStartDateTime": "20191230120000+0100", "RadionuclideHalfLife": 259200}, {}, 2500),
    ],
)
def test_pet_is_read_in_suv(tmp_path, drug, tags, per_suv):
    image = read_pet(tmp_path, drug, **tags)
    np.testing.assert_allclose(image.array[0], ACTIVITY / per_suv, rtol=1e-5)
    np.testing.assert_array_equal(read_image(tmp_path, real_units=False).array[0], ACTIVITY)
    assert image.is_converted


@pytest.mark.parametrize(
    ("drug", "tags", "cause"),
    [
        ({}, {"Units": "GML"}, None),
        ({}, {"Units": "CNTS"}, "not Bq/ml"),
        ({}, {"PatientWeight": None}, "PatientWeight"),
        ({}, {"CorrectedImage": ["DECY"]}, "attenuation"),
        ({}, {"DecayCorrection": "NONE"}, "decay"),
        ({"RadionuclideTotalDose": 350}, {}, "RadionuclideTotalDose"),
        ({"RadionuclideHalfLife": 259200}, {}, "time of injection"),  # the time of day does not tell the day
    ],
)
def test_other_pet_keeps_its_values_and_says_why(tmp_path, drug, tags, cause):
    image = read_pet(tmp_path, drug, **tags)
    np.testing.assert_array_equal(image.array[0], ACTIVITY)
    assert not image.is_converted and [cause in note for note in image.notes] == ([True] if cause else [])
