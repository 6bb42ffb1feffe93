"""The tasks `regions` and `nested`."""

from collections.abc import Sequence
from itertools import permutations

import numpy as np

from scanloom.data.annotations.mask import Legend
from scanloom.data.labels import Label
from scanloom.imaging.segmentation import FULL_AGREEMENT
from scanloom.tasks.calibration import Calibration
from scanloom.tasks.cases import Cases
from scanloom.tasks.masks.label_priors import is_within
from scanloom.tasks.masks.task import MaskTask
from scanloom.tasks.predictor import Spec

FEWEST_CASES_ENCLOSED = 5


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
        return Calibration(thresholds=self._majority_thresholds(cases), enclosures=self._enclosures(cases))

    def describe_prediction(self, spec: Spec) -> dict[str, str]:
        rows = super().describe_prediction(spec)
        thresholds = ", ".join(f"{each:g}" for each in spec.calibration.thresholds)
        rows["prediction"] += f"; regions from a probability of {thresholds}"
        return rows

    def _enclosures(self, cases: Cases) -> list[tuple[int, int]]:
        """Pairs of regions, counted from 1, of which the first always lies inside the second."""
        pairs = list(permutations(range(1, len(cases.labels) + 1), 2))
        if self.kind.is_nested:
            return [(inner, outer) for inner, outer in pairs if inner > outer]
        confirmations = dict.fromkeys(pairs, 0)  # of the pairs that no case has contradicted
        for case in cases:
            if not confirmations:
                break
            truth = self.read_truth(cases, case)
            masks = {label: truth.mask(label) for label in set().union(*confirmations) - set(truth.unknown)}
            for inner, outer in list(confirmations):
                if inner not in masks or outer not in masks:
                    continue
                if not is_within(masks[inner], masks[outer]):
                    del confirmations[inner, outer]
                elif masks[inner].any():
                    confirmations[inner, outer] += 1
        return [pair for pair, count in confirmations.items() if count >= FEWEST_CASES_ENCLOSED]

    def _majority_thresholds(self, cases: Cases) -> tuple[float, ...]:
        """One for each region. With four raters, the threshold is 5/8: between two votes and three."""
        levels = [{0, FULL_AGREEMENT} for _ in cases.labels]
        for case in cases:
            if _is_soft(case.legend):
                for seen, agreement in zip(levels, self.read_truth(cases, case).values, strict=True):
                    seen.update(np.unique(agreement).tolist())
        thresholds = []
        for seen in levels:
            largest_minority = max(level for level in seen if level <= FULL_AGREEMENT // 2)
            smallest_majority = min(level for level in seen if level > FULL_AGREEMENT // 2)
            thresholds.append((largest_minority + smallest_majority) / 2 / FULL_AGREEMENT)
        return tuple(thresholds)


def _is_soft(legend: Legend) -> bool:
    return any(structure.is_soft for structure in (legend.structures or {}).values())


TASK = RegionsTask
