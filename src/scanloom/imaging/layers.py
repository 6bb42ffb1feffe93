"""Labels that are stacked and span the scan, such as the retina's layers.

A column is a line of voxels that runs across the layers, such as an OCT A-scan.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from scanloom.errors import InputError
from scanloom.imaging.segmentation import IGNORED

SPANS = 0.8  # a label is a layer if it is in this share of the labelled columns
IN_ORDER = 0.8  # this share of the columns must keep the order; not all, since masks have stray pixels


@dataclass(frozen=True)
class Layers:
    """The order in which the layers lie along one axis."""

    axis: int  # one of the standard axes
    stack: tuple[
        int, ...
    ]  # the labels in order, with 0 wherever background may lie; any other label lies inside a layer
    is_enforced: bool  # whether predictions are forced into this order

    @property
    def labels(self) -> list[int]:
        """The layers' labels, in their order along the axis."""
        return [label for label in self.stack if label]

    def share_in_order(self, classes: np.ndarray) -> float:
        """The share of all columns whose labels follow the stack."""
        return float(_is_in_order(_columns(classes, self.axis), self.stack).mean())


def sample_columns(classes: np.ndarray, count: int = 64) -> list[np.ndarray]:
    """For each axis, some labelled columns along it, as (column, position)."""
    samples = []
    for axis in range(classes.ndim):
        columns = _columns(classes, axis)
        marked = np.flatnonzero(((columns != 0) & (columns != IGNORED)).any(axis=1))
        samples.append(columns[np.random.default_rng(0).permutation(marked)[:count]])
    return samples


def find_layers(samples: Iterable[list[np.ndarray]], *, is_enforced: bool) -> Layers:
    """Find the layers from each training case's `sample_columns`.

    The chosen axis is the one that crosses the most layers. A tie goes to the axis along which they are thinnest.
    """
    found = []
    for axis, parts in enumerate(zip(*samples, strict=True)):
        longest = max(part.shape[1] for part in parts)
        columns = np.concatenate([np.pad(part, [(0, 0), (0, longest - part.shape[1])]) for part in parts])
        is_whole = (columns != IGNORED).all(axis=1)  # in other columns, a layer may be hidden by ignored voxels
        if is_whole.any():
            columns = columns[is_whole]
        stack = _stack(columns)
        if stack and _is_in_order(columns, stack).mean() >= IN_ORDER:
            found.append((np.count_nonzero(stack), -np.count_nonzero(columns) / columns.size, axis, stack))
    if not found:
        raise InputError(
            "plan.layers is set, but the labels are not layers that lie on one another in one order.",
            fix="Check the labels, or set plan.layers=off.",
        )
    *_, axis, stack = max(found)
    return Layers(axis, stack, is_enforced)


def axial_micrometres(spacing: tuple[float, ...] | None, axis: int) -> float | None:
    """The spacing along `axis` in micrometres. None if it is unknown or 1 mm, the default for a missing spacing."""
    return None if spacing is None or np.isclose(spacing[axis], 1) else 1000 * spacing[axis]


def edges(mask: np.ndarray, axis: int) -> np.ndarray:
    """Where the mask begins and ends in each column, as (2, *other axes). NaN for a column with no mask."""
    ends = np.stack([mask.argmax(axis), mask.shape[axis] - np.flip(mask, axis).argmax(axis)])
    return np.where(mask.any(axis), ends, np.nan)


def _columns(classes: np.ndarray, axis: int) -> np.ndarray:
    return np.moveaxis(classes, axis, -1).reshape(-1, classes.shape[axis])


def _stack(columns: np.ndarray) -> tuple[int, ...]:
    """The `Layers.stack` that these columns show. Empty if no label spans enough of them."""
    ends = {int(label): edges(columns == label, 1) for label in np.unique(columns) if label not in (0, IGNORED)}
    layers = [label for label in ends if np.isfinite(ends[label][0]).mean() >= SPANS]
    # Rank the layers within each column, since a layer's depth varies more between scans than its order.
    middles = np.array([ends[label].mean(axis=0) for label in layers])
    layers = [layers[index] for index in np.argsort([(middle > middles).sum() for middle in middles])]
    stack = [0, *layers[:1]]
    depths = np.arange(columns.shape[1])
    for upper, lower in pairwise(layers):
        between = (depths >= ends[upper][1][:, None]) & (depths < ends[lower][0][:, None])
        has_background_between = (between & (columns == 0)).any(axis=1).mean() > 1 - IN_ORDER
        stack += [0, lower] if has_background_between else [lower]
    return (*stack, 0) if layers else ()


def _is_in_order(columns: np.ndarray, stack: tuple[int, ...]) -> np.ndarray:
    """Whether each column's labels come in the order of `stack`. Labels that are not in `stack` are skipped."""
    is_consumed = ~np.isin(columns, stack)
    for label in stack:
        is_consumed |= np.logical_and.accumulate(is_consumed | (columns == label), axis=1)
    return np.asarray(is_consumed.all(axis=1))
