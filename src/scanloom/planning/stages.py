"""Choosing the patch size, and the kernels and strides of a network that fits it."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from scanloom.errors import InputError
from scanloom.networks.architecture import NetworkChoice
from scanloom.networks.settings import slices_in_a_patch

SMALLEST_FEATURE_MAP = 4
ENCODER_DEPTH = 5


class Stages(NamedTuple):
    patch: tuple[int, ...]
    kernels: tuple[tuple[int, ...], ...]
    strides: tuple[tuple[int, ...], ...]


def lay_out(
    network_choice: NetworkChoice,
    given: tuple[int, ...] | None,
    *,
    shape: np.ndarray,
    proportions: np.ndarray,
    voxels: float,
    spacing: Sequence[float],
    depth: int,
) -> Stages:
    """The stages for the `given` patch. Without one, the patch is cut from `shape` to about `voxels` voxels."""
    slice_axis = network_choice.slice_axis
    slices = slices_in_a_patch(network_choice.neighbours)
    # A 2D network that takes a volume slice by slice has no stages along the slice axis.
    own = [axis for axis in range(len(shape)) if axis != slice_axis]
    steps = [spacing[axis] for axis in own]
    sides = _shrink(shape[own], proportions[own], voxels / slices)
    if network_choice.encoder:
        unit = 2**ENCODER_DEPTH
        patch = [given[axis] for axis in own] if given else [max(round(side / unit), 2) * unit for side in sides]
        if any(side % unit for side in patch):
            raise InputError(f"An encoder takes sides that are multiples of {unit}. Change plan.patch or plan.resize.")
        stages = Stages(tuple(patch), (), ((2, 2),) * ENCODER_DEPTH)
    else:
        patch = [given[axis] for axis in own] if given else list(_round(sides, steps, depth))
        stages = Stages(tuple(patch), *_stages(patch, steps, depth, exactly=True))
    if slice_axis is not None:
        patch.insert(slice_axis, given[slice_axis] if given else slices)
    return stages._replace(patch=tuple(patch))


def _shrink(shape: np.ndarray, proportions: np.ndarray, voxels: float) -> list[float]:
    """Cut the median shape down to `voxels`. An axis of only a few slices is never cut, however thick they are."""
    patch = shape.copy()
    while patch.prod() > voxels:
        relative_lengths = np.where(patch > SMALLEST_FEATURE_MAP, patch / proportions, 0)
        patch[np.argmax(relative_lengths)] *= 0.98
    return patch.tolist()


def _round(patch: Sequence[float], spacing: Sequence[float], depth: int) -> tuple[int, ...]:
    """Round each side to a multiple of the network's total stride along it."""
    _, strides = _stages(patch, spacing, depth, exactly=False)
    units = np.prod(strides, axis=0).tolist()
    return tuple(max(round(side / unit), 1) * unit for side, unit in zip(patch, units, strict=True))


def _stages(
    patch: Sequence[float], spacing: Sequence[float], depth: int, *, exactly: bool
) -> tuple[tuple[tuple[int, ...], ...], tuple[tuple[int, ...], ...]]:
    """Kernels and strides. A coarse axis is neither convolved nor halved until the others are about as coarse."""
    sides, steps = np.array(patch, float), np.array(spacing, float)
    is_convolved = np.zeros(len(patch), bool)
    kernels: list[tuple[int, ...]] = []
    strides: list[tuple[int, ...]] = []
    while True:
        finest = steps[sides > 1].min(initial=np.inf)
        # Once convolved, an axis stays convolved. It may still become the coarsest axis, if the others are too
        # short to halve.
        is_convolved |= (sides > 1) & (steps <= 2 * finest)
        kernels.append(tuple(np.where(is_convolved, 3, 1).tolist()))
        roomy = np.rint(sides / 2) >= SMALLEST_FEATURE_MAP
        if exactly:
            roomy &= sides % 2 == 0
        if len(strides) == depth or (len(strides) >= 2 and not roomy.any()):
            return tuple(kernels), tuple(strides)
        stride = np.where(roomy & (steps < 2 * steps[roomy].min(initial=np.inf)), 2, 1)
        strides.append(tuple(stride.tolist()))
        sides, steps = sides / stride, steps * stride
