"""TIFF stacks. A TIFF that holds one 2D image is read by `raster`."""

import json
import logging
import math
import re
from contextlib import suppress
from html import unescape
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from scanloom.errors import InputError
from scanloom.imaging.image import LPS_TO_RAS, Image
from scanloom.imaging.io.limits import MAX_FILES_IN_A_SCAN, require_size
from scanloom.imaging.io.nifti import TOO_MANY_AXES, geometry_of
from scanloom.imaging.io.units import millimetres_in

if TYPE_CHECKING:
    from tifffile import TiffFile, TiffPageSeries

TIFF = (".tif", ".tiff")
LONGEST_SPACING_FILE = 4096
NO_SPACING = "it is a TIFF stack with no spacing, so its volumes and distances are not in real units"
NO_ORIENTATION = "it is a TIFF stack, which has no orientation, so its pages are taken as axial slices"
# tifffile's letters for axes. Any letter that is not listed here counts as the slices' axis.
CHANNEL_AXES = "CST"  # channels, colour samples and time
WHITE_IS_ZERO, RGB, PALETTE = 0, 2, 3  # photometric interpretations

logging.getLogger("tifffile").disabled = True  # it logs file names and the content of tags


def is_stack(path: Path) -> bool:
    """Whether the TIFF has several pages of full size. Previews and a pyramid's levels do not count."""
    with path.open("rb") as stream:
        if stream.read(2) not in (b"II", b"MM"):  # Pillow also reads a PNG or JPEG with this suffix
            return False
    with _open(path) as file:
        _require_all_pages(file)
        if not (file.pages.is_multipage or file.is_imagej):  # ImageJ lists only the first page of a large stack
            return False
        series = _full_size_series(file)
        return len(series) > 1 or series[0].size > series[0].keyframe.size


def time_points(path: Path) -> int:
    if not is_stack(path):
        return 1
    with _open(path) as file:
        return _sizes(_full_size_series(file)).get("T", 1)


def read_stack(path: Path, *, is_mask: bool) -> Image:
    with _open(path) as file:
        series = _full_size_series(file)
        sizes = _sizes(series)
        require_size(list(sizes.values()), series[0].dtype.itemsize)
        if series[0].dtype.kind not in "buif":
            raise InputError(f"its voxels are of type {series[0].dtype}.", fix="Export real numbers.")
        is_partial = series[0].kind == "generic" and (file.is_ome or file.is_imagej)  # tifffile gave up on its axes
        if is_partial or any(page is None for each in series for page in each):
            raise InputError("some of its pages are missing, or are in other files.", fix="Export it as one file.")
        stored = series[0].asarray() if len(series) == 1 else np.stack([each.asarray() for each in series])
        array = _as_displayed(_as_channels(stored.reshape(list(sizes.values())), list(sizes)), series[0], is_mask)
        if is_mask:
            _require_label_numbers(array, series)
        spacing = _spacing_beside(path) or _ome_spacing(file) or _imagej_spacing(file)
    affine = LPS_TO_RAS @ np.diag([*(spacing or (1, 1, 1)), 1])
    return Image(
        array,
        affine,
        is_flat_file=array.shape[-1] == 1,
        is_placed=False,
        is_spacing_assumed=spacing is None,
        nifti_geometry=geometry_of(affine),
        notes=() if is_mask else (NO_ORIENTATION if spacing else NO_SPACING,),
    )


def spacing_file(path: Path) -> Path | None:
    """The JSON file in which nnU-Net keeps a stack's spacing: `<case>.json` for `<case>.tif` or `<case>_0000.tif`."""
    stems = dict.fromkeys([path.stem, re.sub(r"_\d{4}$", "", path.stem)])
    return next(filter(Path.is_file, (path.with_name(f"{stem}.json") for stem in stems)), None)


def stated_spacing(file: Path) -> object:
    """The `spacing` of a JSON file. None if the file is about something else."""
    with suppress(OSError, ValueError, KeyError, TypeError, RecursionError):
        if file.stat().st_size <= LONGEST_SPACING_FILE:
            return json.loads(file.read_bytes())["spacing"]
    return None


def _open(path: Path) -> TiffFile:
    from tifffile import TiffFile  # slow to import

    # An OME-TIFF may name other files for its pages, and those must not be opened.
    return TiffFile(path, _multifile=False, is_mmstack=False, is_ndtiff=False)


def _require_all_pages(file: TiffFile) -> None:
    """tifffile takes a page that points beyond the file's end for the last one."""
    if len(file.pages) > MAX_FILES_IN_A_SCAN:
        raise InputError(f"it has {len(file.pages):,} pages; the limit is {MAX_FILES_IN_A_SCAN:,}.", fix="Crop it.")
    file.filehandle.seek(file.pages.next_page_offset or 0)
    if any(file.filehandle.read(file.tiff.offsetsize)):
        raise InputError("some of its pages are missing: it is cut short or damaged.", fix="Export it again.")


def _full_size_series(file: TiffFile) -> list[TiffPageSeries]:
    """The file's one series, or a series for each page if the pages were written one at a time."""
    first, *others = file.series
    others = [each for each in others if not each.keyframe.is_reduced]
    if any(each.shape != first.shape or each.size > each.keyframe.size for each in others):
        raise InputError("it holds several images that form no stack.", fix="Export each image or stack as a file.")
    return [first, *others]


def _sizes(series: list[TiffPageSeries]) -> dict[str, int]:
    """The length of each axis, in the order in which they are stored."""
    axes = [("Z", len(series)), *zip(series[0].axes, series[0].shape, strict=True)]
    long = [(axis if axis in f"XY{CHANNEL_AXES}" else "Z", size) for axis, size in axes if size > 1 or axis in "XY"]
    if len(dict(long)) < len(long) or sum(axis in CHANNEL_AXES for axis, _ in long) > 1:
        raise InputError(f"it has the shape {series[0].shape}, as {series[0].axes}.", fix=TOO_MANY_AXES)
    return dict(long)


def _as_channels(stored: np.ndarray, axes: list[str]) -> np.ndarray:
    """Rearrange to (channel, column, row, slice)."""
    order = [axes.index(axis) for axis in f"{CHANNEL_AXES}XYZ" if axis in axes]
    sizes = dict(zip(axes, stored.shape, strict=True))
    return stored.transpose(order).reshape(-1, sizes["X"], sizes["Y"], sizes.get("Z", 1))


def _as_displayed(array: np.ndarray, series: TiffPageSeries, is_mask: bool) -> np.ndarray:
    """Drop alpha, and keep one channel of grey that is stored as RGB. A palette's indices are kept."""
    page = series.keyframe
    if page.photometric == WHITE_IS_ZERO and array.dtype.kind == "u" and not is_mask:
        array = 2**page.bitspersample - 1 - array
    if page.photometric == RGB:
        array = array[:1] if (array[:3] == array[0]).all() else array[:3]
    if array.dtype == bool:  # a mask of 1 bit is black and white, and either may be its background
        return array * np.uint8(255 if is_mask else 1)
    return array


def _require_label_numbers(array: np.ndarray, series: list[TiffPageSeries]) -> None:
    """Refuse a mask whose labels can be told apart only by their colours."""
    first = series[0].keyframe
    fix = "Save the stack in greys, with a number for each label."
    if first.photometric == RGB and len(array) > 1:
        raise InputError("it is a stack of masks in colour.", fix=fix)
    if first.photometric != PALETTE or len(array) > 1:
        return
    pages = [page.aspage() for each in series for page in each if page is not None]
    shown: dict[int, list[int]] = {}
    for page, plane in zip(pages, np.moveaxis(array[0], -1, 0), strict=False):
        for index in np.unique(plane).tolist() if page.colormap is not None else ():
            colour = np.asarray(page.colormap)[:, index].tolist()
            if shown.setdefault(index, colour) != colour:
                raise InputError("its pages' palettes differ, so its values are no label numbers.", fix=fix)


def _spacing_beside(path: Path) -> list[float] | None:
    file = spacing_file(path)
    stated = stated_spacing(file) if file else None
    if file is None or stated is None:
        return None
    is_three_numbers = isinstance(stated, list) and [isinstance(step, int | float) for step in stated] == [True] * 3
    if not (isinstance(stated, list) and is_three_numbers and all(0 < step < math.inf for step in stated)):
        raise InputError(
            f"the spacing in {file.name} is not three numbers above 0.",
            fix="Give the millimetres between slices, rows and columns.",
        )
    return stated[::-1]


def _ome_spacing(file: TiffFile) -> list[float] | None:
    pixels = re.search(r"<(\w+:)?Pixels\s[^>]*", file.ome_metadata or "")
    if not pixels:
        return None
    fields = {key: unescape(value) for key, value in re.findall(r"(\w+)=[\"']([^\"']*)", pixels[0])}
    steps = [float(fields.get(f"PhysicalSize{axis}", 0)) for axis in "XYZ"]
    return _in_millimetres(steps, [fields.get(f"PhysicalSize{axis}Unit", "um") for axis in "XYZ"])


def _imagej_spacing(file: TiffFile) -> list[float] | None:
    """ImageJ keeps pixels per unit in TIFF's resolution. It leaves out a slice spacing of 1."""
    fields = file.imagej_metadata or {}
    steps = [1 / (pixels or math.inf) for pixels in file.pages.first.resolution]
    units = [str(fields.get(key, fields.get("unit", ""))) for key in ("unit", "yunit", "zunit")]
    return _in_millimetres([*steps, abs(float(fields.get("spacing", 1)))], units)


def _in_millimetres(steps: list[float], units: list[str]) -> list[float] | None:
    spacing = [step * (millimetres_in(unit) or 0) for step, unit in zip(steps, units, strict=True)]
    return spacing if all(0 < step < math.inf for step in spacing) else None
