"""The masks of TIFF stacks, and 2D masks of scans that have one slice."""

import numpy as np
import PIL.Image
import pytest
import SimpleITK
import tifffile
from samples import write_2d_image, write_sheet
from test_background import converted

from scanloom.errors import InputError

STACK = np.random.default_rng(0).integers(255, size=(6, 12, 14), dtype=np.uint8)
MARKED = np.pad(np.ones((3, 5, 4), bool), [(1, 2), (2, 5), (7, 3)])


@pytest.fixture
def data(tmp_path):
    for folder in "images", "labels":
        (tmp_path / "data" / folder).mkdir(parents=True)
    tifffile.imwrite(tmp_path / "data/images/a.tif", STACK)
    return tmp_path / "data"


def write_pages(path, pages):
    pages[0].save(path, save_all=True, append_images=pages[1:])


@pytest.mark.parametrize("mask", [MARKED[1:], MARKED[:, ::2, ::2]])
def test_a_mask_with_fewer_pages_or_pixels_is_refused(data, mask):
    tifffile.imwrite(data / "labels/a.tif", np.uint8(mask))
    with pytest.raises(InputError, match="but the scan's is 14 x 12 x 6"):
        converted(data)


def test_a_mask_that_was_cropped_is_placed_by_its_origin(data):
    SimpleITK.WriteImage(SimpleITK.GetImageFromArray(np.uint8(MARKED))[6:12, 1:8, 1:5], data / "labels/a.nrrd")
    np.testing.assert_array_equal(converted(data), [MARKED.T])


@pytest.mark.parametrize("column", ["label", "label_cell"])
@pytest.mark.parametrize("pages", [MARKED, ~MARKED, np.uint8(~MARKED) * 255])
def test_a_mask_may_be_black_on_white(data, column, pages):
    write_pages(data / "labels/a.tif", [PIL.Image.fromarray(page) for page in pages])
    write_sheet(data / "cases.csv", [{"image": "images/a.tif", column: "labels/a.tif"}])
    np.testing.assert_array_equal(converted(data, column), [MARKED.T])


def test_masks_that_only_their_colours_tell_apart_are_refused(data):
    colours = np.uint8([[(0, 0, 0), (255, 50 * page, 0)] for page in range(6)])
    pages = [PIL.Image.fromarray(own[np.uint8(marked)]) for own, marked in zip(colours, MARKED, strict=True)]
    write_pages(data / "labels/a.tif", pages)
    with pytest.raises(InputError, match="in colour"):
        converted(data)
    write_pages(data / "labels/a.tif", [page.quantize() for page in pages])
    with pytest.raises(InputError, match="palettes differ"):
        converted(data)


@pytest.mark.parametrize("suffix", [".tif", ".mhd"])
def test_a_scan_of_one_slice_takes_a_2d_mask(data, suffix):
    (data / "images/a.tif").unlink()
    if suffix == ".tif":
        tifffile.imwrite(data / "images/a.tif", STACK[:2], imagej=True, metadata={"axes": "CYX"})
    else:
        SimpleITK.WriteImage(SimpleITK.GetImageFromArray(STACK[0]), data / "images/a.mhd")
    write_2d_image(data / "labels/a.png", np.uint8(MARKED[2]))
    np.testing.assert_array_equal(converted(data), [MARKED[2].T])
