"""Mask files as arrays of codes: a label's value, or `COLOUR` plus its packed red, green and blue."""

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from scanloom.errors import InputError, about
from scanloom.imaging.image import Image
from scanloom.imaging.io.files import JPEG, RASTER_SUFFIXES, files_of, read_image, suffix_of
from scanloom.imaging.slices import Slices

COLOUR = 1 << 24
LARGEST_VALUE = 65535
IGNORED_CODE = LARGEST_VALUE
WHITE = 255
MAX_LABELS_IN_A_2D_MASK = 64
ROUNDING_TOLERANCE = 0.1
# A grey value below this is a label's number, not a share of raters.
FAINTEST_AGREEMENT = 16
MAX_RATERS = 12  # with more raters, almost any grey value would look like a share of them


def colour_of(code: int) -> tuple[int, int, int]:
    return (code >> 16 & 255, code >> 8 & 255, code & 255) if code >= COLOUR else (code, code, code)


def describe_code(code: int) -> str:
    return f"#{code - COLOUR:06x}" if code >= COLOUR else str(code)


def read_label_map(path: Path, scan: Image | None, *, ignore: int | None = None) -> Image:
    """Read a mask's codes on its own grid. The value `ignore` becomes `IGNORED_CODE`.

    `scan` is needed only if `path` is a folder of 2D masks.
    """
    slice_masks = [file for file in files_of(path) if suffix_of(file.name) in RASTER_SUFFIXES]
    if path.is_dir() and slice_masks:
        slice_masks.sort(key=_in_name_order)
        planes = [read_label_map(file, None, ignore=ignore).array[0] for file in slice_masks]
        with about(path):
            return _stack_on(planes, scan)
    mask = read_image(path, is_mask=True)
    with about(path):
        codes = _codes(mask, path, ignore)
        if mask.affine is None:
            _require_few_values(codes)
    return replace(mask, array=codes[None])


def _require_few_values(codes: np.ndarray) -> None:
    count = len(np.unique(codes))
    if count > MAX_LABELS_IN_A_2D_MASK:
        raise InputError(
            f"the mask has {count} values, so it is smoothed or is not a mask.",
            fix="Save it with one value for each label.",
        )


def read_region(path: Path) -> Image:
    """The share of raters who marked each voxel, from 0 to 255."""
    mask = read_image(path, is_mask=True)
    values = mask.array
    with about(path):
        if values.dtype.kind == "f" and mask.channels == 1 and -1e-3 < values.min() <= values.max() < 1 + 1e-3:
            return replace(mask, array=np.rint(values.clip(0, 1) * WHITE).astype(np.uint8))
        codes = _codes(mask, path, None)
        levels = np.unique(codes[codes > 0])
        if len(levels) and _are_agreements(levels):
            return replace(mask, array=codes[None].astype(np.uint8))
        if len(levels) > 1:
            raise InputError(
                f"a region's mask holds {len(levels)} labels or counts.",
                fix="Save it as 0 and 1, or as greys up to 255.",
            )
    return replace(mask, array=(codes > 0)[None] * np.uint8(WHITE))


def _are_agreements(levels: np.ndarray) -> bool:
    """Whether the mask's non-zero values are shares of raters.

    A single value below mid-grey counts only if it matches a vote, such as 85 for one rater in three.
    Without this rule, a binary mask of 0 and 100 would be read as empty.
    """
    if len(levels) > 1 or levels[0] > WHITE // 2:
        return bool(FAINTEST_AGREEMENT <= levels[-1] <= WHITE)
    shares = [WHITE * votes / raters for raters in range(2, MAX_RATERS + 1) for votes in range(1, raters)]
    return bool(np.abs(np.subtract(shares, levels[0], dtype=float)).min() < 1)


def mask_image(classes: np.ndarray, codes: Sequence[int], scan: Image) -> Image:
    """Paint class n with `codes[n]`, on the scan's grid."""
    if max(codes) >= COLOUR:
        return scan.like(np.moveaxis(np.array([colour_of(code) for code in codes], np.uint8)[classes], -1, 0))
    return scan.like(np.array(codes, np.min_scalar_type(max(codes)))[classes][None])


def _codes(mask: Image, path: Path, ignore: int | None) -> np.ndarray:
    if suffix_of(path.name) in JPEG:
        codes = _threshold(mask.array)
    elif mask.affine is None and mask.channels == 3:
        red, green, blue = _whole_numbers(mask.array, largest=255).astype(np.uint32)
        codes = np.where((red == green) & (red == blue), red, COLOUR | red << 16 | green << 8 | blue)
        if ignore is not None:
            codes = np.where(codes == ignore, IGNORED_CODE, codes)
    elif mask.channels > 1:
        raise InputError(
            f"the mask has {mask.channels} channels.", fix="Give each as a file, in a label_<name> column."
        )
    elif ignore is None:
        codes = _whole_numbers(mask.array[0])
    else:
        is_ignored = np.abs(mask.array[0] - np.float32(ignore)) <= ROUNDING_TOLERANCE
        codes = np.where(is_ignored, np.uint16(IGNORED_CODE), _whole_numbers(mask.array[0] * ~is_ignored))
    return codes.astype(np.min_scalar_type(int(codes.max())), copy=False)


def _whole_numbers(values: np.ndarray, largest: int = LARGEST_VALUE) -> np.ndarray:
    if values.dtype.kind == "f":
        rounded = np.rint(values)
        if not (np.isfinite(values).all() and (np.abs(values - rounded) <= ROUNDING_TOLERANCE).all()):
            raise InputError("the mask's values are not whole numbers.", fix="Resample labels by nearest neighbour.")
        values = rounded
    if values.min() < 0 or values.max() > largest:
        raise InputError(
            f"the mask's values run from {values.min()} to {values.max()}.",
            fix=f"Use 0 to {largest}, or name the value to ignore in data.ignore_label.",
        )
    return values


def _threshold(pixels: np.ndarray) -> np.ndarray:
    """Threshold a JPEG mask to black and white. JPEG blurs values, so other labels cannot be told apart."""
    marked = pixels.min(axis=0) >= 128
    unclear = (pixels.max(axis=0) > 64) & (pixels.min(axis=0) < 192)
    if unclear.sum() > 0.1 * marked.sum() or (pixels.any() and not marked.any()):
        raise InputError("a JPEG mask must be black and white.", fix="Export the labels again, as PNG.")
    return marked * np.uint8(WHITE)


def _stack_on(planes: list[np.ndarray], scan: Image | None) -> Image:
    """Stack 2D masks on a DICOM series. Masks and slices are matched in the order of their file names."""
    if scan is None or scan.slices is None:
        raise InputError(
            "a folder of 2D masks can label only a DICOM series that has been read.", fix="Give one mask file."
        )
    slices = scan.slices
    if len(planes) != len(slices.sources) or {plane.shape for plane in planes} != {slices.frame_shape}:
        raise InputError(
            f"its {len(planes)} files do not match the scan's {len(slices.sources)} slices in number or size.",
            fix="Give one for each slice.",
        )
    return scan.like(slices.to_grid(in_slice_order(np.stack(planes), slices))[None])


def in_slice_order(planes: np.ndarray, slices: Slices) -> np.ndarray:
    """Put planes into the stack's order. They must come sorted by DICOM file name, and then by frame number."""
    names = [(_in_name_order(source.file), source.index) for source in slices.sources]
    if names not in (sorted(names), sorted(names, reverse=True)):
        raise InputError(
            "the scan's file names are not in slice order, so no label can be matched.", fix="Give a volume."
        )
    return planes if names == sorted(names) else planes[::-1]


def _in_name_order(path: Path) -> list[tuple[str, int]]:
    """A key for natural sorting, in which slice2 comes before slice10."""
    return [(text.casefold(), int(number or -1)) for text, number in re.findall(r"(\D*)(\d*)", path.name)]
