import shutil

import imagecodecs
import numpy as np
import pydicom
import pytest
from pydicom import uid
from pydicom.encaps import encapsulate
from samples import item, oblique_affine, read_slices, write_dicom, write_frames

from scanloom.errors import InputError
from scanloom.imaging.io.dicom.series import Choice
from scanloom.imaging.io.files import read_image
from scanloom.planning.scan import Scan

VOLUME = np.random.default_rng(0).integers(-900, 900, (7, 6, 8))


def ramp(depths):
    return np.broadcast_to(np.multiply(depths, 10), (4, 4, len(depths)))


@pytest.mark.parametrize(
    ("depths", "thicknesses"),
    [
        ([0, 1, 2, 3.5, 5.5, 7.5], [1, 1, 1, 2, 2, 2]),
        ([0, 1, 2, 3, 5, 7, 9], [1] * 7),
        ([0, 4, 5, 12, 19], [4, 4, 7, 7, 7]),
    ],
)
def test_a_change_of_thickness_is_resampled_and_noted(tmp_path, depths, thicknesses):
    write_dicom(tmp_path, ramp(depths), np.eye(4), depths=depths, each=lambda n: {"SliceThickness": thicknesses[n]})
    image = read_image(tmp_path)
    np.testing.assert_allclose(image.array[0, 0, 0], 10 * np.linspace(0, depths[-1], image.shape[2]), atol=1e-3)
    assert image.spacing[2] * (image.shape[2] - 1) == pytest.approx(depths[-1])
    assert "resampled" in image.notes[0]


@pytest.mark.parametrize(
    ("depths", "thicknesses"),
    [
        ([0, 2, 3, 4], [1] * 4),
        ([0, 1, 2, 4, 6, 7, 8], [1] * 7),
        ([0, 1, 2, 5.5, 7.5], [1, 1, 1, 2, 2]),
        ([0, 1, 2.5, 4.5, 8.5, 10.5], [1, 1, 2, 2, 2, 2]),
        ([0, 2, 5, 7, 10, 12], [5] * 6),
    ],
)
def test_no_missing_slice_passes_for_a_change_of_thickness(tmp_path, depths, thicknesses):
    write_dicom(tmp_path, ramp(depths), np.eye(4), depths=depths, each=lambda n: {"SliceThickness": thicknesses[n]})
    with pytest.raises(InputError, match="a gap of"):
        read_image(tmp_path)


def test_a_tilted_gantry_stays_in_the_affine_and_the_network_sees_a_ball_as_a_ball(tmp_path):
    affine = np.array([[1, 0, 0, 0], [0, 1, 0.7, 0], [0, 0, 2, 0], [0, 0, 0, 1]])
    points = np.moveaxis(np.indices((30, 44, 15)), 0, -1) @ affine[:3, :3].T
    ball = np.linalg.norm(points - [15, 26, 14], axis=-1) < 11
    image = read_image(write_dicom(tmp_path, 100 * ball, affine))
    np.testing.assert_allclose(image.affine, affine, atol=1e-5)
    scan = Scan.of(image)
    straight = scan.straight()
    assert straight.spacing == pytest.approx((1, 1, 2))
    covariance = np.cov(np.argwhere(straight.array[0] > 50).T * np.array(straight.spacing)[:, None])
    np.testing.assert_allclose(covariance, np.eye(3) * 11**2 / 5, atol=1.5)
    assert ((scan.shear.restore(straight.array, order=1)[0] > 50) != ball).sum() < 0.02 * ball.sum()


def test_a_series_is_picked_by_modality_number_or_description(tmp_path):
    write_dicom(tmp_path, VOLUME, np.eye(4), SeriesDescription="Liver arterial", SeriesNumber=12)
    write_dicom(tmp_path, -VOLUME, np.eye(4), SeriesDescription="PET CT venous", SeriesNumber=1, Modality="PT")
    with pytest.raises(InputError, match=r"2 series.*CT 12 Liver arterial.*data\.series"):
        read_image(tmp_path)
    for pattern, sign in ("ARTERIAL", 1), ("ct", 1), ("1", -1), ("pet*ven", -1):
        np.testing.assert_array_equal(read_image(tmp_path, choice=Choice(series=pattern)).array[0], sign * VOLUME)
    with pytest.raises(InputError, match="matches 'late'"):
        read_image(tmp_path, choice=Choice(series="late"))


@pytest.mark.parametrize("mark", ["AcquisitionNumber", "EchoTime", "TemporalPositionIdentifier"])
def test_phases_of_one_series_are_listed_or_picked(tmp_path, mark):
    def tags(index):
        return {mark: (9, 10)[index // 4], "SOPInstanceUID": "1.2.3"}  # as a careless anonymiser leaves them

    write_dicom(tmp_path, VOLUME, np.eye(4), depths=[0, 1, 2, 3] * 2, each=tags)
    with pytest.raises(InputError, match=r"2 volumes.*1: [a-z ]+ 9.*data\.phase"):
        read_image(tmp_path)
    np.testing.assert_array_equal(read_image(tmp_path, choice=Choice(phase=2)).array[0], VOLUME[..., 4:])


def test_what_is_no_slice_is_left_out_and_noted(tmp_path):
    write_dicom(tmp_path, VOLUME, oblique_affine())
    shutil.copy(next(tmp_path.iterdir()), tmp_path / "copy")
    write_dicom(tmp_path, VOLUME[..., :3], np.eye(4), SeriesDescription="3-plane Localizer")
    write_dicom(tmp_path, VOLUME[..., :1], np.eye(4), ImageType=["DERIVED", "SECONDARY", "SCREEN SAVE"])
    report = pydicom.Dataset()
    report.update({"SOPClassUID": uid.XRayRadiationDoseSRStorage, "SOPInstanceUID": "1.2", "Modality": "SR"})
    report.save_as(tmp_path / "dose", implicit_vr=True, enforce_file_format=True)
    (tmp_path / "VERSION").touch()
    image = read_image(tmp_path)
    np.testing.assert_array_equal(image.array[0], VOLUME)
    assert {note.split(" file")[0] for note in image.notes} == {"1 repeated", "3 localizer", "1 screen capture", "1 SR"}


def test_files_with_no_preamble_are_read(tmp_path):
    for file in read_slices(write_dicom(tmp_path, VOLUME, np.eye(4))):
        file.preamble, file.file_meta = None, pydicom.dataset.FileMetaDataset()
        pydicom.dcmwrite(file.filename, file, implicit_vr=True, little_endian=True)
    np.testing.assert_array_equal(read_image(tmp_path).array[0], VOLUME)


def test_signed_lossless_jpeg_is_exact_and_refused_when_cut_short(tmp_path):
    signed = VOLUME[..., 0].T.astype(np.int16)
    (file,) = read_slices(write_dicom(tmp_path, VOLUME[..., :1], np.eye(4), RescaleIntercept=0))
    stream = imagecodecs.jpeg8_encode(signed.view(np.uint16).copy(), lossless=True, bitspersample=16)
    file.PixelRepresentation, file.file_meta.TransferSyntaxUID = 1, uid.JPEGLosslessSV1
    file.PixelData = encapsulate([stream])
    file.save_as(file.filename)
    np.testing.assert_array_equal(read_image(tmp_path).array[0], signed)
    file.PixelData = encapsulate([stream[:-30]])
    file.save_as(file.filename)
    with pytest.raises(InputError, match="cut short"):
        read_image(tmp_path)


def test_interleaved_phases_and_a_cine_are_taken_apart(tmp_path):
    phases = {"depths": [0, 1, 2, 3, 0.5, 1.5, 2.5, 3.5], "each": lambda n: {"AcquisitionNumber": n // 4}}
    cine = {"depths": [0, 1, 2, 3] * 2, "each": lambda n: {"TriggerTime": n // 4 * (30 + n)}}
    for name, options in ("phases", phases), ("cine", cine):
        series = write_dicom(tmp_path / name, VOLUME, np.eye(4), **options)
        with pytest.raises(InputError, match="2 volumes"):
            read_image(series)
        np.testing.assert_array_equal(read_image(series, choice=Choice(phase=2)).array[0], VOLUME[..., 4:])
    packages = write_dicom(tmp_path / "packages", VOLUME, np.eye(4), each=lambda n: {"AcquisitionNumber": n % 2})
    np.testing.assert_array_equal(read_image(packages).array[0], VOLUME)


def test_spect_is_placed_by_its_detector(tmp_path):
    detector = item(ImagePositionPatient=[4, 5, 6], ImageOrientationPatient=[1, 0, 0, 0, 1, 0])
    tags = {"ImageType": ["ORIGINAL", "PRIMARY", "RECON TOMO"], "PixelSpacing": [2, 2], "SpacingBetweenSlices": -3}
    file = write_frames(
        tmp_path / "a", VOLUME.T, uid.NuclearMedicineImageStorage, DetectorInformationSequence=[detector], **tags
    )
    assert read_image(file).affine[:3].tolist() == [[-2, 0, 0, -4], [0, -2, 0, -5], [0, 0, -3, 6]]
    slices = read_image(file).slices
    frames, _, distances = slices.locate(np.array([[4, 5, 6], [4, 5, 0], [4, 5, -4.0]]))
    assert frames.tolist() == [0, 2, 3] and distances == pytest.approx([0, 0, 1 / 3])


def test_frames_that_are_no_slices_are_not_stacked(tmp_path):
    def along(*lines):
        locations = [item(OphthalmicFrameLocationSequence=[item(ReferenceCoordinates=line)]) for line in lines]
        return {"PerFrameFunctionalGroupsSequence": locations}

    def read(**tags):
        storage = uid.NuclearMedicineImageStorage
        return read_image(write_frames(tmp_path / "a", VOLUME.T[:2], storage, SpacingBetweenSlices=3, **tags))

    assert read(TimeSlotVector=[1, 1], **along([0, 0, 0, 90], [5, 0, 5, 90])).shape == (7, 6, 2)
    with pytest.raises(InputError, match="TimeSlotVector"):
        read(TimeSlotVector=[1, 2])
    with pytest.raises(InputError, match="not parallel"):
        read(**along([45, 0, 45, 90], [0, 45, 90, 45]))


def test_a_table_of_values_comes_before_inverting(tmp_path):
    table = item(LUTDescriptor=[3, 0, 16])
    table.add_new("LUTData", "US", [0, 10, 1000])
    file = pydicom.dcmread(write_frames(tmp_path / "a", [[0, 1, 2]], uid.ComputedRadiographyImageStorage))
    file.PhotometricInterpretation, file.ModalityLUTSequence = "MONOCHROME1", [table]
    file.save_as(tmp_path / "a")
    assert read_image(tmp_path / "a").array.tolist() == [[[65535, 65525, 64535]]]


def test_colours_of_a_jpeg_with_adobes_marker_are_converted_once(tmp_path):
    colour = np.full((8, 8, 3), (200, 40, 90), np.uint8)
    stream = bytes(imagecodecs.jpeg8_encode(colour, level=100))
    marker = b"\xff\xee\x00\x0eAdobe\x00\x64\0\0\0\0\x01"
    file = pydicom.dcmread(write_frames(tmp_path / "a", colour[..., 0], uid.VLPhotographicImageStorage))
    file.set_pixel_data(colour, "RGB", 8)
    file.PhotometricInterpretation, file.file_meta.TransferSyntaxUID = "YBR_FULL_422", uid.JPEGBaseline8Bit
    file.PixelData = encapsulate([stream[:2] + marker + stream[2:] + bytes(64)])
    file["PixelData"].is_undefined_length = True
    file.save_as(tmp_path / "a")
    np.testing.assert_allclose(read_image(tmp_path / "a").array[:, 0, 0], colour[0, 0], atol=2)


def test_big_endian_files_with_no_preamble_are_read(tmp_path):
    for file in read_slices(write_dicom(tmp_path, VOLUME, np.eye(4))):
        swapped = item(**{each.keyword: each.value for each in file})
        swapped.PixelData = file.pixel_array.astype(">u2").tobytes()
        pydicom.dcmwrite(f"{file.filename}.dcm", swapped, implicit_vr=False, little_endian=False)
        (tmp_path / file.filename).unlink()
    np.testing.assert_array_equal(read_image(tmp_path).array[0], VOLUME)
