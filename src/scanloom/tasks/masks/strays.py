"""Learning from the validation cases which stray components are false, by their size and confidence."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from scanloom.portable.components import Components
from scanloom.portable.postprocess import CONFIDENT, StrayLimit

# A limit keeps this far from every true lesion that validation found, since the next one may be smaller or fainter.
SIZE_MARGIN = 2
CONFIDENCE_MARGIN = 0.05
FOUND_SHARE = 0.1  # a component that covers less of a true lesion has not found it
MAX_CANDIDATES = 32  # of the size, and of the confidence


@dataclass(frozen=True)
class LabelOutcome:
    """One label's prediction in one validation case. Each array has an entry for each predicted component."""

    shared: int  # the voxels in both masks
    total: int  # the sum of both masks' voxels
    sizes: np.ndarray
    confidences: np.ndarray
    scored_voxels: np.ndarray
    true_voxels: np.ndarray
    is_stray: np.ndarray  # every component but the largest
    is_finding: np.ndarray  # the components that best match a true lesion. Its other fragments are no findings

    @classmethod
    def of(
        cls,
        components: Components,
        confidences: np.ndarray,
        *,
        real: np.ndarray,
        predicted: np.ndarray,
        counted: np.ndarray,
        voxel_size: float,
    ) -> Self:
        return cls(
            shared=int(np.count_nonzero(real & predicted)),
            total=int(np.count_nonzero(real) + np.count_nonzero(predicted)),
            sizes=components.voxels * voxel_size,
            confidences=confidences,
            scored_voxels=np.rint(components.means(counted) * components.voxels),
            true_voxels=np.rint(components.means(real) * components.voxels),
            is_stray=components.all_but_largest(),
            is_finding=components.best_matches(real, FOUND_SHARE),
        )

    @property
    def is_false(self) -> np.ndarray:
        return self.is_stray & (self.true_voxels == 0) & (self.scored_voxels > 0)

    def dice(self, limits: Sequence[StrayLimit] = ()) -> float:
        erased = np.zeros(len(self.sizes), bool)
        for limit in limits:
            erased |= self.is_stray & limit.covers(self.sizes, self.confidences)
        shared = self.shared - self.true_voxels[erased].sum()
        return float(2 * shared / max(self.total - self.scored_voxels[erased].sum(), 1))


def mean_dice(outcomes: Sequence[LabelOutcome], limits: Sequence[StrayLimit] = ()) -> float:
    return float(np.mean([outcome.dice(limits) for outcome in outcomes]))


def spares_lesions(limit: StrayLimit, lesion_size: float) -> bool:
    """Whether the limit keeps every component that is both confident and lesion-sized."""
    return limit.size < lesion_size or limit.confidence < CONFIDENT


def choose_limits(label: int, outcomes: Sequence[LabelOutcome], lesion_size: float) -> list[StrayLimit]:
    """The limits that raise validation Dice most: at most one for small strays, and one for faint ones.

    No limit goes beyond the false components that were seen. So if none was seen, nothing is removed.
    """
    sizes = np.concatenate([each.sizes[each.is_false] for each in outcomes])
    confidences = np.concatenate([each.confidences[each.is_false] for each in outcomes])
    true_sizes = np.concatenate([each.sizes[each.is_finding] for each in outcomes]) / SIZE_MARGIN
    true_confidences = np.concatenate([each.confidences[each.is_finding] for each in outcomes]) - CONFIDENCE_MARGIN
    chosen: list[StrayLimit] = []
    best = mean_dice(outcomes)
    for group in sizes < lesion_size, confidences < CONFIDENT:
        earlier = chosen
        for size in _candidates(sizes[group]):
            for confidence in _candidates(confidences[group & (sizes <= size)]):
                limit = StrayLimit(label, size, confidence)
                if limit.covers(true_sizes, true_confidences).any():
                    break
                score = mean_dice(outcomes, [*earlier, limit])
                if score > best:  # of equally good limits, the tightest comes first
                    best, chosen = score, [*earlier, limit]
    return chosen


def _candidates(values: np.ndarray) -> list[float]:
    """Some of the values, in rising order, with the lowest and the highest."""
    values = np.unique(values)
    picks = np.linspace(0, len(values) - 1, min(len(values), MAX_CANDIDATES)).round().astype(int)
    return values[picks].tolist()
