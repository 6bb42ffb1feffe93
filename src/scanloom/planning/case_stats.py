"""Statistics of the training cases, and the preprocessing that follows from them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from scanloom.imaging.layers import SPANS
from scanloom.planning.plan import Window
from scanloom.planning.sides import Sides, find_sides

SAMPLES_PER_CASE = 2000
# In Hounsfield units. Air and lung lie between the first two.
BELOW_AIR = -1100
BELOW_TISSUE = -500
BIN_WIDTH = 100
MAX_STRAY_SHARE = 0.1
MIN_LAYERS = 3
MAX_EDGES = 3  # a layer's mean edges per column. It has two, or more where a lesion lies within it


@dataclass(frozen=True)
class CaseStats:
    """What the planner needs to know of one training case."""

    shape: tuple[int, ...]
    spacing: tuple[float, ...] | None
    lowest: np.ndarray  # the lowest value of each channel
    highest: np.ndarray
    shows_air: list[bool]  # by channel: whether its low values are those of air in CT
    is_stated_ct: Sequence[bool | None]  # by channel. None if nothing states the modality
    foreground: np.ndarray  # (channel, sample): values of random labelled voxels
    boundaries: np.ndarray  # by axis: how often the label changes from one voxel to the next
    widths: dict[int, np.ndarray]  # by class: the mean length of its runs along each axis, in voxels
    spans: dict[int, np.ndarray]  # by class: whether nearly every column along each axis crosses it once
    sides: dict[int, Sides]  # by class

    @classmethod
    def of(
        cls,
        image: np.ndarray,
        spacing: tuple[float, ...] | None,
        classes: np.ndarray,
        is_stated_ct: Sequence[bool | None] = (),
    ) -> "CaseStats":
        """`image` is (channel, *axes), and `classes` is on its grid."""
        marked = np.flatnonzero(classes)
        picks = np.random.default_rng(0).choice(marked, SAMPLES_PER_CASE) if len(marked) else marked
        flat = image.reshape(len(image), -1)
        spans = {index: _spans(classes == index) for index in np.unique(classes).tolist() if index}
        return cls(
            shape=classes.shape,
            spacing=spacing,
            lowest=flat.min(axis=1),
            highest=flat.max(axis=1),
            shows_air=[_shows_air(values) for values in flat],
            is_stated_ct=is_stated_ct or [None] * len(image),
            foreground=flat[:, picks],
            boundaries=np.array([np.count_nonzero(np.diff(classes, axis=axis)) for axis in range(classes.ndim)]),
            widths=_widths(classes),
            spans=spans,
            sides=find_sides(image, classes),
        )


def target_spacing(cases: Sequence[CaseStats]) -> tuple[float, ...] | None:
    """The median spacing. An axis that is over three times coarser than the others gets its 10th percentile."""
    known = np.array([case.spacing for case in cases if case.spacing])
    if not len(known):
        return None
    spacing = np.median(known, axis=0)
    coarse = spacing > 3 * np.sort(spacing)[-2]
    return tuple(float(f"{step:.5g}") for step in np.where(coarse, np.percentile(known, 10, axis=0), spacing))


def ct_window(cases: Sequence[CaseStats], channel: int, limits: tuple[float, float] | None = None) -> Window:
    values = np.concatenate([case.foreground[channel] for case in cases])
    low, high = np.percentile(values, [0.5, 99.5])
    # A target of one value, such as air, must not clip the whole scan to a constant.
    low, high = limits or (min(low, values.mean() - 10), max(high, values.mean() + 10))
    return Window(float(low), float(high), mean=float(values.mean()), deviation=float(max(values.std(), 5)))


def find_layer_axis(cases: Sequence[CaseStats]) -> int | None:
    """The axis across the layers, if several labels run across most scans as layers do."""
    classes = {index for case in cases for index in case.spans}
    absent = np.zeros(len(cases[0].shape), bool)
    bands = np.zeros(len(absent), int)  # by axis: how many labels are layers across it
    for index in classes:
        bands += np.mean([case.spans.get(index, absent) for case in cases], axis=0) > 0.5
    return int(bands.argmax()) if bands.max() >= MIN_LAYERS else None


def _shows_air(values: np.ndarray) -> bool:
    """Whether the values below all tissue gather at air. In subtraction MRI they tail off, or run far below air."""
    edges = np.arange(BELOW_AIR, BELOW_TISSUE + 2 * BIN_WIDTH, BIN_WIDTH)
    low = values[values < edges[-1]]
    low = low[:: 1 + len(low) // 100_000]
    *air, between = np.histogram(low, edges)[0]
    _, repeats = np.unique(low[low < BELOW_AIR], return_counts=True)
    padding = repeats.max(initial=0)  # a scanner fills the corners of its slices with one value
    stray = repeats.sum() - padding
    return bool(max(*air, padding) > between and stray <= MAX_STRAY_SHARE * (sum(air) + padding))


def _widths(classes: np.ndarray) -> dict[int, np.ndarray]:
    voxels, runs = np.bincount(classes[classes > 0], minlength=256), []
    for axis in range(classes.ndim):
        runs.append(np.bincount(classes[np.diff(classes, axis=axis, prepend=np.uint8(0)) != 0], minlength=256))
    return {int(index): voxels[index] / np.array(runs)[:, index] for index in np.flatnonzero(voxels)}


def _spans(mask: np.ndarray) -> np.ndarray:
    """For each axis, whether nearly every column crosses the label just once. A scattered label fails this."""
    spans = []
    for axis in range(mask.ndim):
        crossed = mask.any(axis)
        spans.append(crossed.mean() >= SPANS and np.diff(mask, axis=axis).sum() <= MAX_EDGES * crossed.sum())
    return np.array(spans)
