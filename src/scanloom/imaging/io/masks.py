"""Mask files as arrays of codes: a label's value, or `COLOUR` plus its packed red, green and blue."""

import re
import zlib
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from scanloom.errors import InputError, about
from scanloom.imaging.background import FAINTEST_GREY, Border, find_background
from scanloom.imaging.image import CineFrame, Image
from scanloom.imaging.io.files import JPEG, RASTER_SUFFIXES, files_of, read_image, suffix_of
from scanloom.imaging.palette import (
    BLACK,
    COLOUR,
    Palette,
    agree,
    colour_of,
    indices_are_labels,
    shown_background,
)
from scanloom.imaging.slices import Slices
from scanloom.imaging.smoothed_edges import FEWEST_BLENDS, sharpen

LARGEST_VALUE = 65535
IGNORED_CODE = LARGEST_VALUE
WHITE = 255
MAX_LABELS_IN_A_2D_MASK = 64
ROUNDING_TOLERANCE = 0.1
MAX_RATERS = 12  # with more raters, almost any grey value would look like a share of them
SMOOTHED = "its edges are smoothed, and are cut at one half"
ON_WHITE = "it is drawn in a colour on white"
COLOUR_MAPS = ("viridis", "plasma", "inferno", "magma", "cividis", "turbo", "jet")


def recode(codes: np.ndarray, recoding: Mapping[int, int]) -> np.ndarray:
    """The array with each key of `recoding` replaced by its value."""
    recoded = codes.astype(np.min_scalar_type(max([int(codes.max()), *recoding.values()])))
    for old, new in recoding.items():
        recoded[codes == old] = new
    return recoded


def describe_code(code: int) -> str:
    return f"#{code - COLOUR:06x}" if code >= COLOUR else str(code)


def read_label_map(path: Path, scan: Image | None, *, ignore: int | None = None) -> Image:
    """Read a mask's codes on its own grid. The value `ignore` becomes `IGNORED_CODE`.

    An indexed mask gives its indices and its palette, because only the whole data set shows what they mean.
    `scan` is needed only if `path` is a folder of 2D masks.
    """
    slice_masks = [file for file in files_of(path) if suffix_of(file.name) in RASTER_SUFFIXES]
    if path.is_dir() and slice_masks:
        slice_masks.sort(key=_in_name_order)
        planes = [read_label_map(file, None, ignore=ignore) for file in slice_masks]
        with about(path):
            arrays, palette = _with_one_palette(planes)
            notes = tuple(dict.fromkeys(note for plane in planes for note in plane.notes))
            return replace(_stack_on(arrays, scan), palette=palette, notes=notes)
    mask = read_image(path, is_mask=True, frame=scan.frame if scan else None)
    with about(path):
        codes = _codes(mask, path, ignore)
        sharp = _sharpened(codes, mask.palette, ignore)
        if sharp is not None:
            codes = sharp
            mask = replace(mask, palette=None, notes=(*mask.notes, SMOOTHED))
        if mask.affine is None:
            _require_few_values(codes)
    palette = mask.palette
    if palette and ignore in palette.colours:
        palette = replace(palette, colours={index: each for index, each in palette.colours.items() if index != ignore})
    return replace(mask, array=codes[None], palette=palette)


def _sharpened(codes: np.ndarray, palette: Palette | None, ignore: int | None) -> np.ndarray | None:
    """A smoothed mask's codes without the blends, or None for any other mask. Indices are read as their colours."""
    has_ignored = ignore is not None and (codes == IGNORED_CODE).any()
    if has_ignored or (palette and len(palette.colours) <= FEWEST_BLENDS):
        return None
    return sharpen(recode(codes, palette.codes) if palette else codes)


def _with_one_palette(planes: Sequence[Image]) -> tuple[list[np.ndarray], Palette | None]:
    """The arrays of a scan's 2D masks, and the palette that describes them all."""
    arrays = [plane.array[0] for plane in planes]
    palettes = [plane.palette for plane in planes if plane.palette]
    if not palettes:
        return arrays, None
    plain = {code for plane in planes if not plane.palette for code in np.unique(plane.array).tolist()}
    colours = {index: colour for palette in palettes for index, colour in palette.colours.items()}
    are_plain_alike = all(code < FAINTEST_GREY for code in plain) and (not plain or indices_are_labels(palettes))
    if agree(palettes) and are_plain_alike:
        border = Border.total([palette.border for palette in palettes])
        colours = {code: colour_of(code) for code in plain} | colours
        return arrays, replace(palettes[0], colours=colours, border=border)
    if any((array == IGNORED_CODE).any() for array in arrays):
        raise InputError("its files' palettes differ, so the label to ignore is unclear.", fix="Give them one palette.")
    # The files differ in their palettes, so the scan gets a new one, in the order that colours are numbered in.
    shown = sorted({colour for each in palettes for colour in each.colours.values()} | set(map(colour_of, plain)))
    for position, plane in enumerate(planes):
        own = plane.palette.colours if plane.palette else {code: colour_of(code) for code in plain}
        arrays[position] = recode(arrays[position], {value: shown.index(colour) for value, colour in own.items()})
    border = Border.total([Border.of(array) for array in arrays])
    digest = zlib.crc32(np.array(shown, np.uint8).tobytes())
    return arrays, Palette(dict(enumerate(shown)), border, digest, has_spare_colours=False)


def _require_few_values(codes: np.ndarray) -> None:
    count = len(np.unique(codes))
    if count > MAX_LABELS_IN_A_2D_MASK:
        raise InputError(
            f"the mask has {count} values, not only along its edges, so it is blurred or is not a mask.",
            fix="Save it with one value for each label.",
        )


def read_region(path: Path, frame: CineFrame | None = None) -> Image:
    """The share of raters who marked each voxel, from 0 to 255."""
    mask = read_image(path, is_mask=True, frame=frame)
    values = mask.array
    with about(path):
        if values.dtype.kind == "f" and mask.channels == 1 and -1e-3 < values.min() <= values.max() < 1 + 1e-3:
            return replace(mask, array=np.rint(values.clip(0, 1) * WHITE).astype(np.uint8))
        codes = _codes(mask, path, None)
        if mask.palette:
            codes = as_shown(codes, mask.palette)
        if codes.max() >= COLOUR:
            if Border.of(codes).usual == WHITE:
                mask = replace(mask, notes=(*mask.notes, ON_WHITE))
            codes = _coloured_region(codes)
        levels = np.unique(codes[codes > 0])
        if len(levels) and _are_agreements(levels):
            return replace(mask, array=codes[None].astype(np.uint8))
        if len(levels) > 1:
            raise InputError(
                f"a region's mask holds {len(levels)} labels or counts.",
                fix="Save it as 0 and 1, or as greys up to 255.",
            )
    return replace(mask, array=(codes > 0)[None] * np.uint8(WHITE))


def _coloured_region(codes: np.ndarray) -> np.ndarray:
    """A region that is drawn in a colour, without blends and on black. Colours are never shares of raters."""
    sharp = sharpen(codes)
    if sharp is not None:
        codes = sharp
    border = Border.of(codes)
    if len(border.area) == 1:
        return np.zeros_like(codes) if _starts_a_colour_map(border.usual) else codes
    return swap_with_black(codes, find_background([border]) or 0)


def _starts_a_colour_map(code: int) -> bool:
    import matplotlib  # slow to import

    starts = np.array([matplotlib.colormaps[name](0)[:3] for name in COLOUR_MAPS]) * WHITE
    return bool((np.abs(starts - colour_of(code)) <= 1).all(axis=1).any())


def swap_with_black(codes: np.ndarray, background: int) -> np.ndarray:
    return recode(codes, {background: 0, 0: background}) if background else codes


def as_shown(indices: np.ndarray, palette: Palette) -> np.ndarray:
    """The codes of an indexed mask that is read by itself. Greys keep their values, whatever their indices."""
    codes = list(palette.codes.values())
    are_distinct_greys = len(set(codes)) == len(codes) and max(codes) < COLOUR
    if are_distinct_greys and (palette.colours.get(0) == BLACK or WHITE in codes):
        return recode(indices, palette.codes)
    if indices_are_labels([palette], trusts_black=True):
        return indices
    return swap_with_black(recode(indices, palette.codes), shown_background([palette]) or 0)


def _are_agreements(levels: np.ndarray) -> bool:
    """Whether the mask's non-zero values are shares of raters.

    A single value below mid-grey counts only if it matches a vote, such as 85 for one rater in three.
    Without this rule, a binary mask of 0 and 100 would be read as empty.
    """
    if len(levels) > 1 or levels[0] > WHITE // 2:
        return bool(FAINTEST_GREY <= levels[-1] <= WHITE)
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
            f"the mask has {mask.channels} channels.",
            fix="Give each as a file, in a label_<name> column. "
            "If they are a cine's frames, give as many as the scan has, and mark some.",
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
