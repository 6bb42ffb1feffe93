"""A case's mask that comes as several files: a file for each lesion, or for each structure."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from scanloom.data.annotations.mask import Mask
from scanloom.data.audit.findings import some
from scanloom.errors import InputError
from scanloom.imaging.io.masks import IGNORED_CODE, as_shown
from scanloom.imaging.smoothed_edges import find_thin_codes


def add_up(parts: Sequence[Mask], paths: Sequence[Path]) -> Mask:
    """One label map with the marks of all parts. Their background is the value that fills most of them."""
    if any(part.legend.structures is not None for part in parts):
        raise InputError(f"{some(map(str, paths))} are several segmentations of one scan.", fix="Keep one.")
    palettes = [part.legend.palette for part in parts]
    stack = np.stack(
        [as_shown(part.codes, own) if own else part.codes for part, own in zip(parts, palettes, strict=True)]
    )
    values, counts = np.unique(stack, return_counts=True)
    background = values[counts.argmax()]
    codes = stack[0]
    for other in stack[1:]:
        codes = np.where(codes == background, other, codes)
    for part in parts:
        if part.ignored is not None:
            codes = np.where(part.ignored, np.uint32(IGNORED_CODE), codes)
    mask = Mask.of_label_map(codes, parts[0].legend.ignored_value)
    mask.legend.was_smoothed = any(part.legend.was_smoothed for part in parts)
    mask.legend.thin_codes, mask.legend.edge_codes = find_thin_codes(codes)
    mask.notes = [*(note for part in parts for note in part.notes), "its mask files were added up"]
    return mask


def needs_regions(mask: Mask) -> bool:
    """Whether a label map could not hold the structures: they overlap, have grey values, or come from raters."""
    overlap = (np.count_nonzero(mask.agreements, axis=1) > 1).any()
    is_soft = any(structure.is_soft for structure in (mask.legend.structures or {}).values())
    return bool(overlap or is_soft or mask.legend.rated)
