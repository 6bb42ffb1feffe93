"""Refuses a scan whose spacing cannot be right. Only the header is needed, so no memory has been taken yet."""

import math
from collections.abc import Sequence

import numpy as np

from scanloom.errors import InputError
from scanloom.imaging.image import describe_shape
from scanloom.imaging.shear import Shear

# Size alone cannot tell a wrong header from a whole-body CT. So a result above `SMALL_VOXELS` is refused if the scan
# grows by more than `MOST_GROWTH` per axis, or if it at least doubles and is larger than any scanner's field of view.
SMALL_VOXELS = 1 << 24
MOST_GROWTH = 8
LONGEST_MM = 3000
WIDEST_MM = 1000
MOST_VOXELS = 1 << 33
# An axis is refused if it shrinks by this factor, to fewer than `FEWEST_VOXELS`.
MOST_SHRINKAGE = 64
FEWEST_VOXELS = 16


def require_plausible_spacing(
    shape: Sequence[int], spacing: Sequence[float] | None, shear: Shear | None, *, target: Sequence[float] | None
) -> None:
    """Raise if resampling to the `target` spacing would blow the scan up, or leave nothing of it."""
    if not (spacing and target):
        return
    sizes = np.array(shear.straight_shape if shear else shape, float)
    steps = np.array(shear.spacing if shear else spacing, float)
    is_resampled = sizes > 1  # a single slice stays one
    extents = np.where(is_resampled, sizes * steps, 0)
    resampled = np.maximum(extents / target, 1)
    voxels = resampled.prod()
    growth = voxels / math.prod(shape)
    width, length = np.sort(extents)[-2:]
    outgrows_scanners = growth >= 2 and (length > LONGEST_MM or width > WIDEST_MM)
    is_blown_up = voxels > SMALL_VOXELS and (growth > MOST_GROWTH ** is_resampled.sum() or outgrows_scanners)
    collapses = is_resampled & (steps * MOST_SHRINKAGE <= target) & (resampled < FEWEST_VOXELS)
    if is_blown_up or voxels > MOST_VOXELS or collapses.any():
        result = " x ".join(f"{size:.0f}" for size in resampled)
        raise InputError(
            f"its spacing of {describe_shape(tuple(spacing))} mm is implausible: at the usual "
            f"{describe_shape(tuple(target))} mm, its {describe_shape(tuple(shape))} voxels would become {result}.",
            fix="Correct the spacing or its unit in the header or the case sheet, or remove the scan.",
        )
