"""Statistics of the training cases, and the preprocessing that follows from them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from scanloom.imaging.layers import SPANS, Layers
from scanloom.planning.plan import Window

SAMPLES_PER_CASE = 2000
PROFILE_BINS = 16
SIDED_NAME = re.compile(r"left|right|(?<![a-z])[lr]t?(?![a-z])", re.IGNORECASE)
# Air is at -1000 HU, and no other modality has values that low.
CT_BELOW = -500
MIN_LAYERS = 3
MAX_EDGES = 3  # a layer's mean edges per column. It has two, or more where a lesion lies within it


@dataclass(frozen=True)
class CaseStats:
    """What the planner needs to know of one training case."""

    shape: tuple[int, ...]
    spacing: tuple[float, ...] | None
    lowest: np.ndarray  # the lowest value of each channel
    foreground: np.ndarray  # (channel, sample): values of random labelled voxels
    boundaries: np.ndarray  # by axis: how often the label changes from one voxel to the next
    widths: dict[int, np.ndarray]  # by class: the mean length of its runs along each axis, in voxels
    spans: dict[int, np.ndarray]  # by class: whether nearly every column along each axis crosses it once
    profiles: dict[int, np.ndarray]  # by class: how its voxels are distributed from left to right

    @classmethod
    def of(cls, image: np.ndarray, spacing: tuple[float, ...] | None, classes: np.ndarray) -> "CaseStats":
        """`image` is (channel, *axes), and `classes` is on its grid."""
        marked = np.flatnonzero(classes)
        picks = np.random.default_rng(0).choice(marked, SAMPLES_PER_CASE) if len(marked) else marked
        flat = image.reshape(len(image), -1)
        spans, profiles = {}, {}
        for index in filter(None, np.unique(classes).tolist()):
            mask = classes == index
            spans[index], profiles[index] = _spans(mask), _profile(mask)
        return cls(
            shape=classes.shape,
            spacing=spacing,
            lowest=flat.min(axis=1),
            foreground=flat[:, picks],
            boundaries=np.array([np.count_nonzero(np.diff(classes, axis=axis)) for axis in range(classes.ndim)]),
            widths=_widths(classes),
            spans=spans,
            profiles=profiles,
        )


def target_spacing(cases: Sequence[CaseStats]) -> tuple[float, ...] | None:
    """The median spacing. An axis that is over three times coarser than the others gets its 10th percentile."""
    known = np.array([case.spacing for case in cases if case.spacing])
    if not len(known):
        return None
    spacing = np.median(known, axis=0)
    coarse = spacing > 3 * np.sort(spacing)[-2]
    return tuple(float(f"{step:.5g}") for step in np.where(coarse, np.percentile(known, 10, axis=0), spacing))


def looks_like_ct(cases: Sequence[CaseStats], channel: int) -> bool:
    return bool(np.median([case.lowest[channel] for case in cases]) < CT_BELOW)


def ct_window(cases: Sequence[CaseStats], channel: int, limits: tuple[float, float] | None = None) -> Window:
    values = np.concatenate([case.foreground[channel] for case in cases])
    low, high = np.percentile(values, [0.5, 99.5])
    # A target of one value, such as air, must not clip the whole scan to a constant.
    low, high = limits or (min(low, values.mean() - 10), max(high, values.mean() + 10))
    return Window(float(low), float(high), mean=float(values.mean()), deviation=float(max(values.std(), 5)))


def safe_mirror_axes(
    cases: Sequence[CaseStats], label_names: Sequence[str], layers: Layers | None = None
) -> tuple[int, ...]:
    """The axes to mirror: left-right, or none if a label's name or position depends on the side of the body."""
    if any(SIDED_NAME.search(name) for name in label_names):
        return ()
    sideways = _sideways(len(cases[0].shape))
    if layers:  # skip the checks below: with few patients, fluid may lie on one side by chance
        return () if layers.axis == sideways else (sideways,)
    classes = sorted({index for case in cases for index in case.profiles})
    for index in classes:
        usual = np.mean([_binned(case.profiles[index]) for case in cases if index in case.profiles], axis=0)
        if np.minimum(usual, usual[::-1]).sum() < 0.6:  # the label lies mostly on one side
            return ()
    for one, other in combinations(classes, 2):
        both = [case.profiles for case in cases if one in case.profiles and other in case.profiles]
        # Labels that never occur together may be the left and right of one organ, each in an image of its own.
        leads = [np.cumsum(profiles[one] - profiles[other]) for profiles in both]
        sides = [np.sign(lead.sum()) if np.abs(lead).max() > 0.5 else 0 for lead in leads]
        if not sides or abs(np.mean(sides)) > 0.5:
            return ()
    return (sideways,)


def find_layer_axis(cases: Sequence[CaseStats]) -> int | None:
    """The axis across the layers, if several labels run across most scans as layers do."""
    classes = {index for case in cases for index in case.spans}
    absent = np.zeros(len(cases[0].shape), bool)
    bands = np.zeros(len(absent), int)  # by axis: how many labels are layers across it
    for index in classes:
        bands += np.mean([case.spans.get(index, absent) for case in cases], axis=0) > 0.5
    return int(bands.argmax()) if bands.max() >= MIN_LAYERS else None


def _sideways(axes: int) -> int:
    return 1 if axes == 2 else 0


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


def _profile(mask: np.ndarray) -> np.ndarray:
    counts = mask.sum(axis=tuple(axis for axis in range(mask.ndim) if axis != _sideways(mask.ndim)))
    return counts / counts.sum()


def _binned(profile: np.ndarray) -> np.ndarray:
    centres = (np.arange(len(profile)) + 0.5) / len(profile)
    return np.histogram(centres, PROFILE_BINS, (0, 1), weights=profile)[0]
