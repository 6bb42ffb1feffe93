"""Masks as arrays of codes: a label's value, or `COLOUR` plus its packed red, green and blue."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from scanloom.errors import InputError, about
from scanloom.imaging.files import JPEG, read_image, suffix_of
from scanloom.imaging.geometry import place_on
from scanloom.imaging.image import Image

COLOUR = 1 << 24
LARGEST_VALUE = 65535
MOST_LABELS_IN_A_PICTURE = 64
ROUNDING_TOLERANCE = 0.1


def colour_of(code: int) -> tuple[int, int, int]:
    return (code >> 16 & 255, code >> 8 & 255, code & 255) if code >= COLOUR else (code, code, code)


def describe_code(code: int) -> str:
    return f"#{code - COLOUR:06x}" if code >= COLOUR else str(code)


def read_mask(path: Path, scan: Image) -> np.ndarray:
    """The mask's codes on the scan's grid."""
    mask = read_image(path, is_mask=True)
    with about(path):
        if suffix_of(path.name) in JPEG:
            codes = _threshold(mask.array)
        elif mask.affine is None and mask.channels == 3:
            red, green, blue = _whole_numbers(mask.array, largest=255).astype(np.uint32)
            codes = np.where((red == green) & (red == blue), red, COLOUR | red << 16 | green << 8 | blue)
        elif mask.channels == 1:
            codes = _whole_numbers(mask.array[0])
        else:
            raise InputError(f"the mask has {mask.channels} channels. Merge them into one label map.")
        if mask.affine is None and (count := len(np.unique(codes))) > MOST_LABELS_IN_A_PICTURE:
            raise InputError(f"the mask has {count} values, so it is smoothed or is no mask. Save one value a label.")
        codes = codes.astype(np.min_scalar_type(int(codes.max())))
        return place_on(replace(mask, array=codes[None]), scan, is_mask=True).array[0]


def mask_image(classes: np.ndarray, codes: Sequence[int], scan: Image) -> Image:
    """Paint class n with `codes[n]`, on the scan's grid."""
    if max(codes) >= COLOUR:
        array = np.moveaxis(np.array([colour_of(code) for code in codes], np.uint8)[classes], -1, 0)
    else:
        array = np.array(codes, np.min_scalar_type(max(codes)))[classes][None]
    return Image(array, scan.affine, scan.pixel_spacing, is_flat_file=scan.is_flat_file)


def _whole_numbers(values: np.ndarray, largest: int = LARGEST_VALUE) -> np.ndarray:
    if values.dtype.kind == "f":
        rounded = np.rint(values)
        if not (np.abs(values - rounded) <= ROUNDING_TOLERANCE).all():
            raise InputError("the mask's values are not whole numbers. Resample labels by nearest neighbour.")
        values = rounded
    if values.min() < 0 or values.max() > largest:
        raise InputError(f"the mask's values run from {values.min()} to {values.max()}. Use 0 to {largest}.")
    return values


def _threshold(pixels: np.ndarray) -> np.ndarray:
    """JPEG blurs values, so only black and white can be told apart."""
    marked = pixels.min(axis=0) >= 128
    unclear = (pixels.max(axis=0) > 64) & (pixels.min(axis=0) < 192)
    if unclear.sum() > 0.1 * marked.sum() or (pixels.any() and not marked.any()):
        raise InputError("a JPEG mask must be black and white. Export the labels again, as PNG.")
    return marked * np.uint8(255)
