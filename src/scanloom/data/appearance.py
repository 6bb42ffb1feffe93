"""Recognising inverted contrast, and flipped or swapped axes, from where the training scans are bright on average.

A change is suspected if undoing it makes a scan much more like that average. How much is learnt from the training
scans themselves. So where they have no common layout, or come in any orientation, no scan is suspected.
"""

from collections.abc import Iterator, Sequence
from functools import cache
from itertools import permutations, product
from typing import NamedTuple

import numpy as np
from pydantic import BaseModel

from scanloom.data.prediction_bound import MIN_PATIENTS, prediction_bound
from scanloom.data.scan_stats import ScanStats

CHANCE = 0.001  # that an ordinary scan passes the bound for one change
MIN_GAIN = 0.05  # in correlation
MAX_GAIN = 2
MIN_FIT = 0.3  # the correlation with the average that the training scans need, and a scan once the change is undone
FIT_MARGIN = 0.15  # and how far that correlation may then be below the training scans'
MIN_SKEW = 0.05


class Orientation(NamedTuple):
    order: tuple[int, ...]
    flipped: tuple[int, ...]

    def apply(self, grids: np.ndarray) -> np.ndarray:
        """`grids` is (input, *axes)."""
        swapped = grids.transpose(0, *(axis + 1 for axis in self.order))
        return np.flip(swapped, tuple(axis + 1 for axis in self.flipped))

    def is_mirroring(self, mirror_axes: Sequence[int]) -> bool:
        return list(self.order) == sorted(self.order) and set(self.flipped) <= set(mirror_axes)


class Appearance(BaseModel):
    """Statistics over all training scans. A scan's fit is the correlation of its grid with their mean grid."""

    mean_grids: list[list[float]]  # for each input, flattened
    gain_bounds: list[float]  # for each of `orientations`: how much it may improve an ordinary scan's fit
    usual_fit: float  # nine in ten training scans fit better
    fit_bounds: list[float]  # for each input: the lowest fit of an ordinary scan
    skew_bounds: list[tuple[float, float]]  # for each input

    @classmethod
    def of(cls, scans: Sequence[ScanStats], patients: int) -> Appearance | None:
        if patients < MIN_PATIENTS:
            return None
        grids = [scan.read_grids() for scan in scans]
        total = np.sum(grids, axis=0)
        # Each scan is compared with the mean of the others, as a new scan will be.
        fits = np.array([_fits(each, total - each) for each in grids])
        overall = fits.mean(axis=2)
        skews = np.array([scan.skews for scan in scans])
        return cls(
            mean_grids=(total / len(scans)).reshape(len(total), -1).round(4).tolist(),
            gain_bounds=_gain_bounds(overall - overall[:, :1]).round(3).tolist(),
            usual_fit=round(float(np.percentile(overall[:, 0], 10)), 3),
            fit_bounds=(-_upper_bound(-fits[:, 0])).round(3).tolist(),
            skew_bounds=np.transpose([-_upper_bound(-skews), _upper_bound(skews)]).round(3).tolist(),
        )

    def warnings(self, scan: ScanStats, mirror_axes: Sequence[int]) -> Iterator[str]:
        grids = scan.read_grids()
        fits = _fits(grids, np.reshape(self.mean_grids, grids.shape))
        if self._is_turned(fits.mean(axis=1), orientations(len(scan.shape)), mirror_axes):
            yield "its axes look flipped or swapped, compared with the training scans'"
        elif any(self._is_inverted(channel, fits[0, channel], skew) for channel, skew in enumerate(scan.skews)):
            yield "its contrast looks inverted, compared with the training scans'"

    def _is_turned(self, fits: np.ndarray, changes: Sequence[Orientation], mirror_axes: Sequence[int]) -> bool:
        if self.usual_fit < MIN_FIT:  # the training scans have no common layout
            return False
        # The network was trained on mirrored scans too, so those are as good as the scan itself.
        own = max(fit for fit, change in zip(fits, changes, strict=True) if change.is_mirroring(mirror_axes))
        is_better = fits - own > np.maximum(self.gain_bounds, MIN_GAIN)
        fits_well = fits >= max(MIN_FIT, self.usual_fit - FIT_MARGIN)
        return bool((is_better & fits_well).any())

    def _is_inverted(self, channel: int, fit: float, skew: float) -> bool:
        """Whether the layout or the histogram is unlike the training scans', and points the opposite way."""
        low, high = self.skew_bounds[channel]
        by_layout = self.usual_fit >= MIN_FIT and fit < min(self.fit_bounds[channel], -MIN_FIT)
        by_histogram = abs(skew) > MIN_SKEW and not low <= skew <= high and skew * (low + high) < 0 and fit < MIN_FIT
        return by_layout or by_histogram


@cache
def orientations(axes: int) -> list[Orientation]:
    """Every way to swap and flip the axes. The first changes nothing."""
    flips = [tuple(np.flatnonzero(chosen).tolist()) for chosen in product((False, True), repeat=axes)]
    return [Orientation(order, flipped) for order in permutations(range(axes)) for flipped in flips]


def _fits(grids: np.ndarray, mean_grids: np.ndarray) -> np.ndarray:
    """The correlation with the mean, as (orientation, input)."""
    means = mean_grids.reshape(len(grids), -1)
    turned = np.array([each.apply(grids).reshape(means.shape) for each in orientations(grids.ndim - 1)])
    return (turned * means).sum(axis=2) / np.linalg.norm(means, axis=1).clip(min=1e-9)


def _gain_bounds(gains: np.ndarray) -> np.ndarray:
    """A changed scan gains about what an ordinary one loses. A change is never suspected if that is too little.

    Otherwise a few patients who lie to one side by chance would make all those on the other side look flipped.
    """
    bounds = _upper_bound(gains)
    return np.where(-gains.mean(axis=0) > bounds, bounds, MAX_GAIN)


def _upper_bound(values: np.ndarray) -> np.ndarray:
    return np.maximum(values.max(axis=0), prediction_bound(values, CHANCE, len(values)))
