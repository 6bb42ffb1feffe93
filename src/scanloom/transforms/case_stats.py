"""Statistics of the training cases, and the preprocessing that follows from them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from scanloom.imaging.layers import SPANS, Layers
from scanloom.transforms.plan import Window

SAMPLES_A_CASE = 2000
PROFILE_BINS = 16
SIDED_NAME = re.compile(r"left|right|(?<![a-z])[lr]t?(?![a-z])", re.IGNORECASE)
# Air is at -1000 HU, and no other modality has values that low.
CT_BELOW = -500
FEWEST_LAYERS, MOST_EDGES = 3, 3  # a band has two edges in a column, and more where something lies within it


@dataclass(frozen=True)
class CaseStats:
    """Of one case."""

    shape: tuple[int, ...]
    spacing: tuple[float, ...] | None
    lowest: np.ndarray  # by channel
    foreground: np.ndarray  # (channel, samples)
    boundaries: np.ndarray  # by axis: how often the label changes from one voxel to the next
    widths: dict[int, np.ndarray]  # by class: the mean length of its runs along each axis, in voxels
    spans: dict[int, np.ndarray]  # by class: whether nearly every column along each axis crosses it once
    profiles: dict[int, np.ndarray]  # by class: its distribution from side to side

    @classmethod
    def of(cls, image: np.ndarray, spacing: tuple[float, ...] | None, classes: np.ndarray) -> "CaseStats":
        """`image` is (channel, *axes), and `classes` is on its grid."""
        marked = np.flatnonzero(classes)
        picks = np.random.default_rng(0).choice(marked, SAMPLES_A_CASE) if len(marked) else marked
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


def target_spacing(surveys: Sequence[CaseStats]) -> tuple[float, ...] | None:
    """The median, but the 10th percentile along an axis over three times coarser than the others."""
    known = np.array([survey.spacing for survey in surveys if survey.spacing])
    if not len(known):
        return None
    spacing = np.median(known, axis=0)
    coarse = spacing > 3 * np.sort(spacing)[-2]
    return tuple(float(f"{step:.5g}") for step in np.where(coarse, np.percentile(known, 10, axis=0), spacing))


def looks_like_ct(surveys: Sequence[CaseStats], channel: int) -> bool:
    return bool(np.median([survey.lowest[channel] for survey in surveys]) < CT_BELOW)


def ct_window(surveys: Sequence[CaseStats], channel: int, limits: tuple[float, float] | None = None) -> Window:
    values = np.concatenate([survey.foreground[channel] for survey in surveys])
    low, high = np.percentile(values, [0.5, 99.5])
    # A target of one value, such as air, must not clip the whole scan to a constant.
    low, high = limits or (min(low, values.mean() - 10), max(high, values.mean() + 10))
    return Window(float(low), float(high), mean=float(values.mean()), deviation=float(max(values.std(), 5)))


def safe_mirror_axes(
    surveys: Sequence[CaseStats], label_names: Sequence[str], layers: Layers | None = None
) -> tuple[int, ...]:
    """The axis from side to side, if no label depends on a side."""
    if any(SIDED_NAME.search(name) for name in label_names):
        return ()
    sideways = _sideways(len(surveys[0].shape))
    if layers:  # in a few patients, fluid may keep to one side by chance
        return () if layers.axis == sideways else (sideways,)
    classes = sorted({index for survey in surveys for index in survey.profiles})
    for index in classes:
        usual = np.mean([_binned(survey.profiles[index]) for survey in surveys if index in survey.profiles], axis=0)
        if np.minimum(usual, usual[::-1]).sum() < 0.6:  # it keeps to one side
            return ()
    for one, other in combinations(classes, 2):
        both = [survey.profiles for survey in surveys if one in survey.profiles and other in survey.profiles]
        # Labels that never meet may be one organ's two sides, each in a picture of its own.
        leads = [np.cumsum(profiles[one] - profiles[other]) for profiles in both]
        sides = [np.sign(lead.sum()) * (np.abs(lead).max() > 0.5) for lead in leads]
        if not sides or abs(np.mean(sides)) > 0.5:
            return ()
    return (sideways,)


def find_layer_axis(surveys: Sequence[CaseStats]) -> int | None:
    """The axis that crosses several labels which span most scans, as layers do."""
    classes = {index for survey in surveys for index in survey.spans}
    absent = np.zeros(len(surveys[0].shape), bool)
    bands = sum(
        (np.mean([survey.spans.get(index, absent) for survey in surveys], axis=0) > 0.5 for index in classes),
        0 * absent,
    )
    return int(bands.argmax()) if bands.max() >= FEWEST_LAYERS else None


def _sideways(axes: int) -> int:
    return 1 if axes == 2 else 0


def _widths(classes: np.ndarray) -> dict[int, np.ndarray]:
    voxels, runs = np.bincount(classes[classes > 0], minlength=256), []
    for axis in range(classes.ndim):
        runs.append(np.bincount(classes[np.diff(classes, axis=axis, prepend=np.uint8(0)) != 0], minlength=256))
    return {int(index): voxels[index] / np.array(runs)[:, index] for index in np.flatnonzero(voxels)}


def _spans(mask: np.ndarray) -> np.ndarray:
    """A label that is scattered all over the scan is in every column too, but many times."""
    spans = []
    for axis in range(mask.ndim):
        crossed = mask.any(axis)
        spans.append(crossed.mean() >= SPANS and np.diff(mask, axis=axis).sum() <= MOST_EDGES * crossed.sum())
    return np.array(spans)


def _profile(mask: np.ndarray) -> np.ndarray:
    counts = mask.sum(axis=tuple(axis for axis in range(mask.ndim) if axis != _sideways(mask.ndim)))
    return counts / counts.sum()


def _binned(profile: np.ndarray) -> np.ndarray:
    centres = (np.arange(len(profile)) + 0.5) / len(profile)
    return np.histogram(centres, PROFILE_BINS, (0, 1), weights=profile)[0]
