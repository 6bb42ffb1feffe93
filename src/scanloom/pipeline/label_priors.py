"""What holds in all training and validation labels, and so may be asked of a prediction."""

from itertools import permutations

import numpy as np

from scanloom.imaging.segmentation import FULL_AGREEMENT
from scanloom.pipeline.cohort import Split
from scanloom.pipeline.run_folder import Run
from scanloom.transforms.postprocess import largest_component

# Of a label's voxels: in its largest component for it to be one piece, and in another region for it to lie inside.
NEARLY_ALL = 0.95
FEWEST_ENCLOSED = 5  # cases


def single_component_labels(run: Run, split: Split, labels: list[int]) -> list[int]:
    """A few validation patients can hide that a label, such as a lesion, comes in several pieces."""
    for case in split.fitting if labels else ():
        truth = split.read_truth(run, case)
        labels = [label for label in labels if _is_within(mask := truth.mask(label), largest_component(mask))]
    return labels


def find_enclosures(run: Run, split: Split) -> list[tuple[int, int]]:
    """Pairs of regions, counted from 1, of which the first lies inside the second."""
    pairs = list(permutations(range(1, len(split.labels) + 1), 2)) if split.as_regions else []
    if split.task == "nested":
        return [(inner, outer) for inner, outer in pairs if inner > outer]
    seen = dict.fromkeys(pairs, 0)
    for case in (case for case in split.fitting if seen):
        truth = split.read_truth(run, case)
        masks = {label: truth.mask(label) for label in set().union(*seen) - set(truth.unknown)}
        for inner, outer in [pair for pair in seen if masks.keys() >= set(pair)]:
            seen[inner, outer] += bool(masks[inner].any())
            if not _is_within(masks[inner], masks[outer]):
                del seen[inner, outer]
    return [pair for pair, cases in seen.items() if cases >= FEWEST_ENCLOSED]


def majority_thresholds(run: Run, split: Split) -> tuple[float, ...]:
    """By region, half-way between the most agreement that is no majority and the least that is: 5/8 for four raters."""
    levels, half = [{0, FULL_AGREEMENT} for _ in split.labels], FULL_AGREEMENT // 2
    for case in split.fitting if split.as_regions else ():
        if any(each.is_soft for each in (case.legend.structures or {}).values()):
            for seen, agreement in zip(levels, split.read_truth(run, case).values, strict=True):
                seen.update(np.unique(agreement).tolist())
    sums = [max(n for n in seen if n <= half) + min(n for n in seen if n > half) for seen in levels]
    return tuple(each / 2 / FULL_AGREEMENT for each in sums)


def class_shares(split: Split) -> list[float]:
    """A class with no case counts as half of one."""
    if split.task != "classes":
        return []
    counts = np.bincount([split.class_of(case) for case in split.fitting], minlength=len(split.labels)).clip(0.5)
    return (counts / counts.sum()).tolist()


def _is_within(mask: np.ndarray, other: np.ndarray) -> bool:
    return bool(np.count_nonzero(mask & other) >= NEARLY_ALL * np.count_nonzero(mask))
