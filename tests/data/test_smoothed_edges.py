"""Blends along a mask's edges are no labels, while grey classes stay what they are."""

import numpy as np
import PIL.Image
import pytest
from samples import write_2d_image, write_nifti
from scipy import ndimage
from test_background import BLACK, BLUE, GREEN, RED, WHITE, audited, converted, painted, write_data

from scanloom.errors import InputError
from scanloom.imaging.io.masks import read_region
from scanloom.imaging.smoothed_edges import sharpen

FILTERS = [PIL.Image.Resampling[name] for name in ("BILINEAR", "BICUBIC", "LANCZOS")]


def shapes(seed, size):
    """An ellipse, 1, that touches a box, 2."""
    rng = np.random.default_rng(seed)
    rows, columns = (np.indices((size, size)) + 0.5) / size
    classes = np.uint8(np.hypot((rows - 0.5) / rng.uniform(0.2, 0.35), (columns - 0.4) / rng.uniform(0.2, 0.3)) < 1)
    classes[(np.abs(rows - 0.5) < rng.uniform(0.1, 0.4)) & (np.abs(columns - 0.7) < 0.15)] = 2
    return classes


def resized(array, size, resampling):
    return np.array(PIL.Image.fromarray(array).resize((size, size), resampling))


@pytest.mark.parametrize("resampling", FILTERS)
@pytest.mark.parametrize(("before", "after"), [(200, 64), (96, 48), (64, 70), (32, 64), (24, 192)])
@pytest.mark.parametrize("is_inverted", [False, True])
def test_a_resized_binary_mask_is_cut_at_one_half(tmp_path, resampling, before, after, is_inverted):
    greys = np.array([resized(np.uint8(255 * (shapes(seed, before) > 0)), after, resampling) for seed in range(3)])
    found = converted(write_data(tmp_path / "data", 255 - greys if is_inverted else greys))
    np.testing.assert_array_equal(found, greys >= 128)


@pytest.mark.parametrize("suffix", [".png", ".gif"])
def test_blurred_lesions_and_thin_vessels_are_cut_at_one_half(tmp_path, suffix):
    rows, columns = np.indices((256, 256))
    vessels = resized(np.uint8(255 * (np.abs(rows - 128 - 60 * np.sin(columns / 30)) < 4)), 64, FILTERS[0])
    lesion = ndimage.gaussian_filter(np.uint8(255 * (shapes(0, 64) > 0)), 2)
    speck = ndimage.gaussian_filter(np.pad(np.full((4, 4), 255, np.uint8), 30), 1.5)
    greys = np.array([vessels, lesion, speck])
    np.testing.assert_array_equal(converted(write_data(tmp_path / "data", greys, suffix)), greys >= 128)


def test_three_greys_along_the_edges_of_every_mask_are_blends(tmp_path):
    fine = [np.uint8(255 * (shapes(seed, 96) > 0)) for seed in range(3)]
    greys = np.array([np.array(PIL.Image.fromarray(each).reduce(2)) for each in fine])
    assert np.unique(greys).tolist() == [0, 64, 128, 191, 255]
    np.testing.assert_array_equal(converted(write_data(tmp_path / "data", greys)), greys >= 128)


@pytest.mark.parametrize("resampling", FILTERS)
@pytest.mark.parametrize(("before", "after"), [(200, 64), (40, 100)])
@pytest.mark.parametrize(
    ("colours", "numbers"),
    [
        ([BLACK, GREEN, RED], [0, 1, 2]),
        ([WHITE, BLUE, RED], [0, 1, 2]),
        ([(68, 1, 84), (32, 144, 140), (253, 231, 36)], [0, 1, 2]),
        ([0, 128, 255], [0, 128, 255]),
    ],
)
def test_each_blend_of_several_labels_goes_to_one_that_it_is_made_of(
    tmp_path, resampling, before, after, colours, numbers
):
    classes = [shapes(seed, before) for seed in range(3)]
    found = converted(write_data(tmp_path / "data", [resized(m, after, resampling) for m in painted(colours, classes)]))
    assert np.unique(found).tolist() == numbers
    for mask, each in zip(found, classes, strict=True):
        shares = [resized(np.float32(each == label), after, resampling) for label in range(3)]
        expected = np.uint8(numbers)[np.argmax(shares, axis=0)]
        is_clear = np.max(shares, axis=0) > 0.6
        if np.ndim(colours) == 1:  # where three greys meet, a grey does not say which of them it is made of
            is_clear &= ~np.all([ndimage.maximum_filter(expected == number, 13) for number in numbers], axis=0)
        np.testing.assert_array_equal(mask[is_clear], expected[is_clear])


@pytest.mark.parametrize("seed", range(3))
def test_the_neighbours_decide_where_three_greys_meet(seed):
    classes, greys = shapes(seed, 24), np.uint8([0, 128, 255])
    sharp = sharpen(resized(greys[classes], 120, FILTERS[0]))
    shares = [resized(np.float32(classes == label), 120, FILTERS[0]) for label in range(3)]
    is_wrong = (sharp != greys[np.argmax(shares, axis=0)]) & (np.max(shares, axis=0) > 0.6)
    assert is_wrong.mean() < 0.002


def test_a_smoothed_drawing_layer_is_cut_at_half_of_its_opacity(tmp_path):
    alpha = resized(np.uint8(200 * (shapes(0, 200) > 0)), 64, FILTERS[0])
    layer = np.dstack([np.broadcast_to(RED, (64, 64, 3)), alpha])
    np.testing.assert_array_equal(converted(write_data(tmp_path / "data", [layer])), [alpha > 100])


def rings(widths, greys):
    depth = ndimage.distance_transform_cdt(shapes(0, 96) > 0, "chessboard")
    return np.uint8([0, *greys])[np.searchsorted(np.cumsum([0, *widths]), depth)]


SPECK = np.hypot(*np.indices((5, 5)) - 2) <= 2
CLASSES = {
    "an outline": [rings([1], [128, 255])],
    "votes that are thin in only one mask": [rings([1] * 3, [64, 128, 191, 255]), rings([3] * 3, [64, 128, 191, 255])],
    "thin layers": [rings([2] * 7, [32, 64, 96, 128, 160, 192, 224, 255])],
    "thin layers by number": [rings([1] * 7, range(1, 9))],
    "teeth by number": [np.kron(np.arange(1, 33).reshape(2, 16), np.pad(np.ones((20, 5)), 3)).astype(np.uint8)],
    "nuclei by number": [np.kron(np.arange(1, 26).reshape(5, 5), np.pad(np.ones((6, 6)), 5)).astype(np.uint8)],
    "specks by number": [np.kron(np.arange(1, 26).reshape(5, 5), np.pad(SPECK, 5)).astype(np.uint8)],
    "lines": [np.uint8(np.indices((96, 96))[0] % 12 == 6) * np.uint8(np.arange(96) // 12 * 30 + 40)[:, None]],
}


@pytest.mark.parametrize("kind", CLASSES)
def test_grey_classes_stay_what_they_are(tmp_path, kind):
    np.testing.assert_array_equal(converted(write_data(tmp_path / "data", CLASSES[kind])), CLASSES[kind])


def test_thin_greys_that_are_named_are_labels(tmp_path):
    data = write_data(tmp_path, [rings([1, 1], [85, 170, 255])])
    assert list(audited(data)[0][0].codes) == [255]
    (data / "dataset.json").write_text('{"labels": {"outer": 85, "inner": 170, "core": 255}}')
    assert list(audited(data)[0][0].codes) == [85, 170, 255]


def test_a_regions_greys_stay_shares_of_raters(tmp_path):
    votes = rings([1] * 6, [36, 73, 109, 146, 182, 219, 255])
    np.testing.assert_array_equal(read_region(write_2d_image(tmp_path / "a.png", votes)).array[0], votes)


def test_a_photograph_on_black_is_no_mask(tmp_path):
    rows, columns = np.indices((96, 96))
    with pytest.raises(InputError, match="is not a mask"):
        converted(write_data(tmp_path / "data", [(shapes(0, 96) > 0) * (rows + 1.5 * columns)]))


BALL = np.linalg.norm(np.indices((20, 22, 14)).T - [10, 10, 7], axis=-1).T < 4.5


def write_volumes(folder, masks):
    for number, mask in enumerate(masks):
        write_nifti(folder / f"images/{number}.nii", np.random.default_rng(number).normal(size=mask.shape))
        write_nifti(folder / f"labels/{number}.nii", mask)
    return folder


@pytest.mark.parametrize("zoom", [1.5, 0.8, (1, 1, 3.3), (2, 2, 1)])
@pytest.mark.parametrize(("full", "number"), [(255, 1), (65535, 65535), (100, 100)])
def test_a_linearly_resampled_binary_volume_is_cut_at_one_half(tmp_path, zoom, full, number):
    greys = ndimage.zoom(np.uint16(BALL) * full, zoom, order=1)
    (found,) = converted(write_volumes(tmp_path / "data", [greys]))
    is_clear = np.abs(greys / full - 0.5) > 0.005
    np.testing.assert_array_equal(found[is_clear], np.where(greys > full / 2, number, 0)[is_clear])


def test_an_interpolated_volume_in_floats_is_refused(tmp_path):
    with pytest.raises(InputError, match="nearest neighbour"):
        converted(write_volumes(tmp_path / "data", [ndimage.zoom(np.float32(BALL), 1.5, order=1)]))


@pytest.mark.parametrize("step", [1, 2, 17])
def test_a_volume_of_many_touching_labels_stays_what_it_is(tmp_path, step):
    labels = np.pad(np.kron(np.arange(120).reshape(4, 5, 6) * step, np.ones((2, 2, 2))), 2).astype(np.uint16)
    np.testing.assert_array_equal(converted(write_volumes(tmp_path / "data", [labels])), [labels])


def test_a_smoothed_mask_of_16_bits_is_cut_at_one_half(tmp_path):
    greys = ndimage.gaussian_filter(np.uint16(shapes(0, 64) > 0) * 65535, 1.5)
    data = write_data(tmp_path / "data", [greys])
    write_2d_image(data / "labels/case00.png", greys)
    np.testing.assert_array_equal(converted(data), [(greys > 32767) * 65535])
