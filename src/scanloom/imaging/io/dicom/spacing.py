"""Slices that are not evenly spaced: a change of thickness is resampled, and a missing slice is an error."""

from itertools import groupby

import numpy as np

from scanloom.errors import InputError
from scanloom.imaging.io.limits import require_size

# How far a slice may be from its position in an even stack, as a share of the spacing. DICOM positions are rounded.
POSITION_TOLERANCE = 0.1
# This many equal gaps in a row are an intended spacing, not missing slices.
GAPS_IN_A_RUN = 3


def even_depths(depths: np.ndarray, thicknesses: np.ndarray) -> np.ndarray:
    """The positions of the image's slices along the normal: `depths` if it is even, or else a finer even grid."""
    gaps = np.diff(depths)
    if gaps.min() < 1e-4:
        raise InputError("its slices lie side by side, and form no stack.", fix="Export one stack.")
    if np.abs(depths - np.linspace(depths[0], depths[-1], len(depths))).max() <= POSITION_TOLERANCE * np.median(gaps):
        return depths
    is_same_thickness = np.isclose(thicknesses[1:], thicknesses[:-1], rtol=0.01)
    unexplained = _unexplained(gaps, thicknesses, is_same_thickness)
    if unexplained:
        worst = max(unexplained, key=lambda index: gaps[index])
        raise InputError(
            f"its slices are uneven: a gap of {gaps[worst]:.3g} mm follows slice {worst + 1}, where others are "
            f"{np.median(np.delete(gaps, worst)):.3g} mm apart.",
            fix="Export any missing slice, or resample the series and save it as NIfTI.",
        )
    finest = (gaps[is_same_thickness] if is_same_thickness.any() else gaps).min()
    # Use more slices than the original has, so that a mask on the original slices is never taken to be on this grid.
    count = max(round((depths[-1] - depths[0]) / finest), len(depths)) + 1
    require_size([count], bytes_per_voxel=8)
    return np.linspace(depths[0], depths[-1], count)


def resample_slices(frames: np.ndarray, depths: np.ndarray, wanted: np.ndarray) -> np.ndarray:
    """Linear interpolation along the first axis."""
    require_size([len(wanted), *frames.shape[1:]], bytes_per_voxel=4)
    even = np.empty((len(wanted), *frames.shape[1:]), np.float32)
    for index, position in enumerate(np.interp(wanted, depths, np.arange(len(depths)))):
        below = min(int(position), len(depths) - 2)
        even[index] = frames[below] * (below + 1 - position) + frames[below + 1] * (position - below)
    return even


def _unexplained(gaps: np.ndarray, thicknesses: np.ndarray, is_same_thickness: np.ndarray) -> list[int]:
    """The indices of the gaps that neither a change of thickness nor a run of equal gaps explains."""
    runs = np.cumsum([0, *~np.isclose(gaps[1:], gaps[:-1], rtol=POSITION_TOLERANCE)])
    in_a_run = np.bincount(runs)[runs] >= GAPS_IN_A_RUN
    unexplained = []
    for same_thickness, group in groupby(range(len(gaps)), lambda index: is_same_thickness[index]):
        indices = list(group)
        usual = np.quantile(gaps[indices], 0.5, method="lower")
        for index in indices:
            if same_thickness:
                is_explained = in_a_run[index] or np.isclose(gaps[index], usual, rtol=POSITION_TOLERANCE)
            else:
                beside = [gaps[other] for other in (index - 1, index + 1) if 0 <= other < len(gaps)]
                is_explained = gaps[index] <= (1 + POSITION_TOLERANCE) * max(*thicknesses[index : index + 2], *beside)
            if not is_explained:
                unexplained.append(index)
    return unexplained
