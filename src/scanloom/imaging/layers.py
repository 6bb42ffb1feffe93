"""Labels that lie on one another and span the scan, as the retina's layers do. A column runs across them."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from scanloom.errors import InputError
from scanloom.imaging.segmentation import IGNORED

SPANS = 0.8  # a layer is in this share of the labelled columns
IN_ORDER = 0.8  # and this share of them keeps the order. Masks have stray pixels


@dataclass(frozen=True)
class Layers:
    axis: int  # of the standard axes
    stack: tuple[int, ...]  # along it: the labels, with 0 wherever background may lie. Other labels lie within them
    is_enforced: bool  # on predictions

    @property
    def labels(self) -> list[int]:
        """In their order along the axis."""
        return [label for label in self.stack if label]

    def share_in_order(self, classes: np.ndarray) -> float:
        """Of all columns."""
        return float(_is_in_order(_columns(classes, self.axis), self.stack).mean())


def sample_columns(classes: np.ndarray, count: int = 64) -> list[np.ndarray]:
    """For each axis, some labelled columns along it, as (column, place)."""
    samples = []
    for axis in range(classes.ndim):
        columns = _columns(classes, axis)
        marked = np.flatnonzero(((columns != 0) & (columns != IGNORED)).any(axis=1))
        samples.append(columns[np.random.default_rng(0).permutation(marked)[:count]])
    return samples


def find_layers(samples: Iterable[list[np.ndarray]], *, is_enforced: bool) -> Layers:
    """From each training case's `sample_columns`. The axis is the one that crosses most layers, and the thinnest."""
    found = []
    for axis, parts in enumerate(zip(*samples, strict=True)):
        longest = max(part.shape[1] for part in parts)
        columns = np.concatenate([np.pad(part, [(0, 0), (0, longest - part.shape[1])]) for part in parts])
        is_whole = (columns != IGNORED).all(axis=1)  # in the others, a layer may be there and not be marked
        columns = columns[is_whole] if is_whole.any() else columns
        if (stack := _stack(columns)) and _is_in_order(columns, stack).mean() >= IN_ORDER:
            found.append((np.count_nonzero(stack), -np.count_nonzero(columns) / columns.size, axis, stack))
    if not found:
        raise InputError(
            "plan.layers is set, but the labels are not layers that lie on one another in one order.",
            fix="Check the labels, or set plan.layers=off.",
        )
    *_, axis, stack = max(found)
    return Layers(axis, stack, is_enforced)


def axial_micrometres(spacing: tuple[float, ...] | None, axis: int) -> float | None:
    """A file that was given no spacing is read as having 1 mm."""
    return None if spacing is None or np.isclose(spacing[axis], 1) else 1000 * spacing[axis]


def edges(mask: np.ndarray, axis: int) -> np.ndarray:
    """(2, *other axes): where each column's mask begins and ends. NaN where it has none."""
    ends = np.stack([mask.argmax(axis), mask.shape[axis] - np.flip(mask, axis).argmax(axis)])
    return np.where(mask.any(axis), ends, np.nan)


def _columns(classes: np.ndarray, axis: int) -> np.ndarray:
    return np.moveaxis(classes, axis, -1).reshape(-1, classes.shape[axis])


def _stack(columns: np.ndarray) -> tuple[int, ...]:
    ends = {int(label): edges(columns == label, 1) for label in np.unique(columns) if label not in (0, IGNORED)}
    layers = [label for label in ends if np.isfinite(ends[label][0]).mean() >= SPANS]
    # By how many others each one lies beyond, since a layer's place varies more between scans than its order.
    middles = np.array([ends[label].mean(axis=0) for label in layers])
    layers = [layers[place] for place in np.argsort([(middle > middles).sum() for middle in middles])]
    stack, places = [0, *layers[:1]], np.arange(columns.shape[1])
    for upper, lower in pairwise(layers):
        between = (places >= ends[upper][1][:, None]) & (places < ends[lower][0][:, None])
        is_parted = (between & (columns == 0)).any(axis=1).mean() > 1 - IN_ORDER
        stack += [0, lower] if is_parted else [lower]
    return (*stack, 0) if layers else ()


def _is_in_order(columns: np.ndarray, stack: tuple[int, ...]) -> np.ndarray:
    """Each column is read off against the stack, one entry after another. Other labels are passed over."""
    is_read = ~np.isin(columns, stack)
    for label in stack:
        is_read |= np.logical_and.accumulate(is_read | (columns == label), axis=1)
    return np.asarray(is_read.all(axis=1))
