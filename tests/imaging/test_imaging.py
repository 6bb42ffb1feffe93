from functools import partial

import nibabel
import numpy as np
import PIL.Image
import pytest
import SimpleITK
from nibabel.orientations import axcodes2ornt, io_orientation, ornt_transform
from samples import oblique_affine, write_2d_image, write_dicom, write_nifti

from scanloom.errors import InputError
from scanloom.imaging.geometry import from_standard_axes, place_mask, standard_spacing, to_standard_axes
from scanloom.imaging.io.files import encode_image, read_image
from scanloom.imaging.io.masks import mask_image, read_label_map, read_region
from scanloom.imaging.resampling import resize_labels
from scanloom.imaging.scans import with_finite_values
from scanloom.portable.transforms.morphology import GreyMorphology
from scanloom.portable.transforms.transform import ScanArray

VOLUME = np.random.default_rng(0).integers(-900, 900, (7, 6, 5)).astype(np.int16)
LABELS = (VOLUME % 3).astype(np.uint8)
GREY = np.random.default_rng(0).integers(0, 255, (6, 9), np.uint8)


def read_mask(path, scan):
    return place_mask(read_label_map(path, scan), scan)[0]


def reoriented(array, codes):
    original = nibabel.Nifti1Image(array, oblique_affine())
    turned = original.as_reoriented(ornt_transform(io_orientation(original.affine), axcodes2ornt(codes)))
    return np.asarray(turned.dataobj), turned.affine


def test_a_dicom_series_is_ordered_by_position_and_in_real_units(tmp_path):
    image = read_image(write_dicom(tmp_path, VOLUME, oblique_affine(), patient="P7"))
    np.testing.assert_array_equal(image.array[0], VOLUME)
    np.testing.assert_allclose(image.affine, oblique_affine(), atol=1e-4)
    assert image.patient_id == "P7"


def test_a_localizer_among_the_slices_is_left_out_and_noted(tmp_path):
    write_dicom(tmp_path, VOLUME, np.eye(4))
    write_dicom(tmp_path, VOLUME[..., :1], oblique_affine(), ImageType=["ORIGINAL", "PRIMARY", "LOCALIZER"])
    image = read_image(tmp_path)
    assert (image.shape, image.notes) == (VOLUME.shape, ("1 localizer file left out",))


def test_a_missing_slice_and_a_second_series_are_refused(tmp_path):
    with pytest.raises(InputError, match="gap of 2 mm follows slice 2"):
        read_image(write_dicom(tmp_path, VOLUME, np.eye(4), skip=[2]))
    with pytest.raises(InputError, match="2 series"):
        read_image(write_dicom(tmp_path, VOLUME, np.eye(4)))


@pytest.mark.parametrize("suffix", [".nrrd", ".mha"])
def test_other_volume_formats_match_nifti(tmp_path, suffix):
    nifti = write_nifti(tmp_path / "a.nii.gz", VOLUME, oblique_affine())
    SimpleITK.WriteImage(SimpleITK.ReadImage(nifti), tmp_path / f"a{suffix}")
    image = read_image(tmp_path / f"a{suffix}")
    np.testing.assert_array_equal(image.array[0], VOLUME)
    np.testing.assert_allclose(image.affine, oblique_affine(), atol=1e-4)


@pytest.mark.parametrize("codes", ["RAS", "LPS", "PIL", "SRA", "ILP", "ASL"])
def test_any_axis_order_gives_one_standard_array_and_goes_back(tmp_path, codes):
    image = read_image(write_nifti(tmp_path / "scan.nii", *reoriented(VOLUME, codes)))
    standard = to_standard_axes(image.array, image.affine)
    np.testing.assert_array_equal(standard[0], reoriented(VOLUME, "RAS")[0])
    np.testing.assert_array_equal(from_standard_axes(standard, image.affine), image.array)
    assert standard_spacing(image) == pytest.approx((1.3, 0.8, 2))
    mask = write_nifti(tmp_path / "mask.nii", LABELS, oblique_affine())
    np.testing.assert_array_equal(read_mask(mask, image), reoriented(LABELS, codes)[0])


def test_a_cropped_mask_is_placed_and_a_shifted_one_refused(tmp_path):
    scan = read_image(write_nifti(tmp_path / "scan.nii", VOLUME, oblique_affine()))
    nibabel.save(nibabel.Nifti1Image(LABELS, oblique_affine()).slicer[2:], tmp_path / "cropped.nii")
    placed = read_mask(tmp_path / "cropped.nii", scan)
    assert (placed[2:] == LABELS[2:]).all() and not placed[:2].any()
    for shift, rows, cause in (0.5, 7, "does not fit"), (1, 7, "does not fit"), (3, 6, "outside the scan"):
        affine = oblique_affine() @ nibabel.affines.from_matvec(np.eye(3), [shift, 0, 0])
        with pytest.raises(InputError, match=cause):
            read_mask(write_nifti(tmp_path / "shifted.nii", LABELS[:rows], affine), scan)


def test_float_labels_are_rounded_unless_interpolated(tmp_path):
    scan = read_image(write_nifti(tmp_path / "scan.nii", VOLUME))
    np.testing.assert_array_equal(read_mask(write_nifti(tmp_path / "a.nii", LABELS - 0.02), scan), LABELS)
    with pytest.raises(InputError, match="whole numbers"):
        read_mask(write_nifti(tmp_path / "b.nii", LABELS * 0.75), scan)


def test_nan_voxels_are_refused_unless_filled(tmp_path):
    path = write_nifti(tmp_path / "scan.nii", np.where(LABELS == 1, np.nan, 5.0))
    with pytest.raises(InputError, match=r"data\.fill_nan"):
        with_finite_values(read_image(path), None)
    np.testing.assert_array_equal(with_finite_values(read_image(path), -1).array[0], np.where(LABELS == 1, -1, 5))


def test_2d_images_are_read_as_displayed_and_at_their_depth(tmp_path):
    turned = PIL.Image.Exif()
    turned[274] = 6
    files = {
        write_2d_image(tmp_path / "deep.PNG", GREY.astype(np.uint16) * 200): GREY.astype(int) * 200,
        write_2d_image(tmp_path / "rgba.png", np.dstack([GREY] * 3 + [np.full_like(GREY, 255)])): GREY,
        write_2d_image(tmp_path / "turned.png", np.rot90(GREY).copy(), exif=turned): GREY,
    }
    for path, expected in files.items():
        np.testing.assert_array_equal(read_image(path).array, expected[None])


def test_a_colour_mask_comes_back_in_its_colours(tmp_path):
    pixels = np.array([[0, 0, 0], [255, 0, 0], [255, 255, 255]], np.uint8)[GREY % 3]
    scan = read_image(write_2d_image(tmp_path / "scan.png", GREY))
    codes, classes = np.unique(read_mask(write_2d_image(tmp_path / "mask.png", pixels), scan), return_inverse=True)
    np.testing.assert_array_equal(np.moveaxis(mask_image(classes, codes.tolist(), scan).array, 0, -1), pixels)


@pytest.mark.parametrize("shape", [(7, 6), (7, 6, 1), (7, 6, 5, 2)])
def test_nifti_files_keep_their_shape(tmp_path, shape):
    array = np.arange(np.prod(shape), dtype=np.float32).reshape(shape)
    (tmp_path / "b.nii.gz").write_bytes(encode_image(read_image(write_nifti(tmp_path / "a.nii", array)))[1])
    np.testing.assert_array_equal(nibabel.load(tmp_path / "b.nii.gz").dataobj, array)


@pytest.mark.parametrize("share", [0, 0.1, 0.5, 0.9])
def test_a_file_cut_short_is_refused_by_name(tmp_path, share):
    series = write_dicom(tmp_path / "series", VOLUME, np.eye(4))
    scans = write_nifti(tmp_path / "a.nii.gz", VOLUME), write_2d_image(tmp_path / "a.png", np.tile(GREY, (9, 9)))
    slices = sorted(series.iterdir())
    for scan, file in (*((scan, scan) for scan in scans), (series, slices[0].rename(series / "slice.dcm"))):
        file.write_bytes(file.read_bytes()[: int(share * 0.9 * file.stat().st_size)])
        with pytest.raises(InputError, match=scan.name):
            read_image(scan)


@pytest.mark.parametrize("operation", ["erosion", "closing", "opening", "dilation"])
def test_morphology_matches_itk(operation):
    plane = np.random.default_rng(0).normal(size=(20, 24)).astype(np.float32)
    itk = {
        "erosion": SimpleITK.GrayscaleErode,
        "dilation": SimpleITK.GrayscaleDilate,
        "closing": partial(SimpleITK.GrayscaleMorphologicalClosing, safeBorder=False),
        "opening": partial(SimpleITK.GrayscaleMorphologicalOpening, safeBorder=False),
    }
    expected = itk[operation](SimpleITK.GetImageFromArray(plane), [2, 2], SimpleITK.sitkBox)
    found = GreyMorphology([operation], size=5, slice_axis=None)(ScanArray(plane[None], None))
    np.testing.assert_array_equal(found.array[0], SimpleITK.GetArrayFromImage(expected))


def test_resized_labels_stay_in_place_and_invent_no_class():
    labels = np.zeros((12, 12), np.uint8)
    labels[2:6], labels[6:10] = 1, 3
    enlarged = resize_labels(labels, (36, 24))
    np.testing.assert_array_equal(enlarged, labels.repeat(3, 0).repeat(2, 1))
    np.testing.assert_array_equal(resize_labels(enlarged, (12, 12)), labels)


@pytest.mark.parametrize("suffix", [".png", ".tif"])
def test_deep_colour_keeps_its_depth(tmp_path, suffix):
    deep = np.dstack([GREY, GREY, GREY // 2]).astype(np.uint16) * 16
    SimpleITK.WriteImage(SimpleITK.GetImageFromArray(deep, isVector=True), tmp_path / f"a{suffix}")
    np.testing.assert_array_equal(read_image(tmp_path / f"a{suffix}").array, np.moveaxis(deep, -1, 0))


def test_a_mask_in_the_alpha_channel_is_refused(tmp_path):
    path = write_2d_image(tmp_path / "a.png", np.dstack([0 * GREY] * 3 + [GREY]))
    with pytest.raises(InputError, match="alpha channel"):
        read_mask(path, read_image(path))


@pytest.mark.parametrize(("written", "named"), [("a.nhdr", "a.nrrd"), ("a.mhd", "a.mha")])
def test_a_header_that_points_to_another_file_is_refused(tmp_path, written, named):
    SimpleITK.WriteImage(SimpleITK.GetImageFromArray(VOLUME), tmp_path / written)
    with pytest.raises(InputError, match="another file"):
        read_image((tmp_path / written).rename(tmp_path / named))


@pytest.mark.parametrize("decoy", [b"Comment = ElementDataFile\n", b"Comment =\nElementDataFile = LOCAL\n"])
def test_a_decoy_does_not_hide_a_header_that_points_to_another_file(tmp_path, decoy):
    SimpleITK.WriteImage(SimpleITK.GetImageFromArray(VOLUME), tmp_path / "a.mhd")
    (tmp_path / "a.mha").write_bytes((tmp_path / "a.mhd").read_bytes().replace(b"ElementType", decoy + b"ElementType"))
    with pytest.raises(InputError, match="another file"):
        read_image(tmp_path / "a.mha")


@pytest.mark.parametrize(("greys", "shares"), [([100], [255]), ([17], [255]), ([26], [26]), ([30, 99], [30, 99])])
def test_a_faint_region_is_binary_unless_its_greys_are_shares_of_raters(tmp_path, greys, shares):
    assert read_region(write_2d_image(tmp_path / "a.png", np.uint8([[0, *greys]]))).array.tolist() == [[[0, *shares]]]
