"""The tasks `regions` and `nested`."""

from collections.abc import Sequence
from itertools import permutations

import numpy as np

from scanloom.data.annotations.mask import Legend
from scanloom.data.labels import Label
from scanloom.imaging.segmentation import FULL_AGREEMENT, Segmentation
from scanloom.tasks.calibration import Calibration
from scanloom.tasks.cases import Cases
from scanloom.tasks.masks.label_priors import is_within
from scanloom.tasks.masks.task import MaskTask
from scanloom.tasks.predictor import Spec

MIN_CASES_ENCLOSED = 5


class RegionsTask(MaskTask):
    def describe_labels(self, labels: Sequence[Label], legends: Sequence[Legend]) -> str:
        names = ", ".join(label.name for label in labels)
        if self.kind.is_nested:
            return f"the regions {names}, each of which holds the later ones"
        text = f"the regions {names}, which may overlap"
        if any(map(_is_soft, legends)):
            text += "; grey is the share of raters who agree"
        return text

    def label_priors(self, cases: Cases) -> Calibration:
        """Find each region's threshold, and which regions lie inside others. Each mask is read at most once."""
        pairs = list(permutations(range(1, len(cases.labels) + 1), 2))
        # The number of cases that confirm each (inner, outer) pair. One contradicting case removes the pair.
        # Nested regions enclose each other by definition, so their pairs are not counted.
        confirmations = {} if self.kind.is_nested else dict.fromkeys(pairs, 0)
        levels = [{0, FULL_AGREEMENT} for _ in cases.labels]  # by region, the levels of agreement that occur
        for case in cases:
            is_soft = _is_soft(case.legend)
            if not is_soft and not confirmations:
                continue
            truth = self.read_truth(cases, case)
            _check_enclosures(truth, confirmations)
            if is_soft:
                for seen, agreement in zip(levels, truth.values, strict=True):
                    seen.update(np.unique(agreement).tolist())
        if self.kind.is_nested:
            enclosures = [(inner, outer) for inner, outer in pairs if inner > outer]
        else:
            enclosures = [pair for pair, count in confirmations.items() if count >= MIN_CASES_ENCLOSED]
        return Calibration(thresholds=tuple(map(_majority_threshold, levels)), enclosures=enclosures)

    def describe_prediction(self, spec: Spec) -> dict[str, str]:
        rows = super().describe_prediction(spec)
        thresholds = ", ".join(f"{each:g}" for each in spec.calibration.thresholds)
        rows["prediction"] += f"; regions from a probability of {thresholds}"
        return rows


def _check_enclosures(truth: Segmentation, confirmations: dict[tuple[int, int], int]) -> None:
    """Count the (inner, outer) pairs of regions that this case confirms, and remove those that it contradicts."""
    masks = {label: truth.mask(label) for label in set().union(*confirmations) - set(truth.unknown)}
    for inner, outer in list(confirmations):
        if inner not in masks or outer not in masks:
            continue
        if not is_within(masks[inner], masks[outer]):
            del confirmations[inner, outer]
        elif masks[inner].any():
            confirmations[inner, outer] += 1


def _majority_threshold(levels: set[int]) -> float:
    """The threshold for a majority vote. With four raters, it is 5/8: between two votes and three."""
    largest_minority = max(level for level in levels if level <= FULL_AGREEMENT // 2)
    smallest_majority = min(level for level in levels if level > FULL_AGREEMENT // 2)
    return (largest_minority + smallest_majority) / 2 / FULL_AGREEMENT


def _is_soft(legend: Legend) -> bool:
    return any(structure.is_soft for structure in (legend.structures or {}).values())


TASK = RegionsTask
