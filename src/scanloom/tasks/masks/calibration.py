"""Choosing a segmentation model's inference and post-processing on the validation patients."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cache

import numpy as np

from scanloom.metrics.segmentation import dice
from scanloom.portable.postprocess import largest_component
from scanloom.tasks.calibration import Calibration, Inference
from scanloom.tasks.cases import Cases, SplitCase
from scanloom.tasks.masks.label_priors import ReadTruth, single_component_labels
from scanloom.tasks.masks.segment import domains_of, segment
from scanloom.tasks.predictor import Predictor

WORTH_WINDOWS = 0.0005  # the gain in Dice that justifies sliding windows on large scans
CLEAR_LOSS = 0.005  # the loss in Dice that rules out mirroring, or windows on small scans
PATCHES_IN_A_SMALL_SCAN = 2
CASES_TO_SETTLE_A_TIE = 40


@dataclass(frozen=True)
class Validation:
    """Tries the choices on each fold's validation cases, with that fold's networks."""

    model: Predictor
    cases: Cases
    read_truth: ReadTruth
    read_prepared: Callable[[SplitCase], np.ndarray]
    _is_single_component: dict[int, bool] = field(default_factory=dict, init=False)  # by label

    def calibrate(self) -> tuple[Calibration, float | None]:
        """The best calibration, and its Dice."""
        outcome = cache(self._choose_components)

        def gain(one: Inference, other: Inference) -> float:
            return (outcome(one)[1] or 0) - (outcome(other)[1] or 0)

        # Whole tiles are several times faster, but a network may have learnt to rely on the borders of its patches.
        # Sliding windows and mirroring gain too little Dice to measure on a few patients. So mirroring is used
        # unless it clearly lowers Dice. On small scans, where windows are cheap, the same rule applies to windows.
        needed = -CLEAR_LOSS if self._are_scans_small() else WORTH_WINDOWS
        chosen = Inference(in_windows=gain(Inference(), Inference(in_windows=False)) > needed)
        mirrored = replace(chosen, flip_axes=self.model.spec.plan.mirror_axes)
        if gain(mirrored, chosen) > -CLEAR_LOSS:
            chosen = mirrored
        labels, score = outcome(chosen)
        return replace(self.model.spec.calibration, inference=chosen, largest_component=labels), score

    def _are_scans_small(self) -> bool:
        plan = self.model.spec.plan
        shapes = [plan.resampling().shape_for(case.shape, case.spacing) for case in self.cases]
        return bool(np.median(np.prod(shapes, axis=1)) <= PATCHES_IN_A_SMALL_SCAN * np.prod(plan.patch))

    def _choose_components(self, inference: Inference) -> tuple[list[int], float | None]:
        """The labels that should keep only their largest connected component, and the Dice with that choice."""
        plain, filtered = self._mean_dices(inference)
        # A few validation cases may have no stray component by chance. With many cases, keep the filter when Dice ties.
        if len(self.cases) >= CASES_TO_SETTLE_A_TIE:
            improved = [label for label in plain if filtered[label] >= plain[label]]
        else:
            improved = [label for label in plain if filtered[label] > plain[label]]
        chosen = []
        if all(domain.allows_largest_component for domain in domains_of(self.model.spec)):
            chosen = self._single_component_labels(improved)
        final = [filtered[label] if label in chosen else plain[label] for label in plain]
        return chosen, float(np.mean(final)) if final else None

    def _single_component_labels(self, labels: list[int]) -> list[int]:
        """The `labels` that are one connected component in every case. Cached, since the check reads every mask."""
        new = [label for label in labels if label not in self._is_single_component]
        found = single_component_labels(self.cases, self.read_truth, new)
        self._is_single_component.update({label: label in found for label in new})
        return [label for label in labels if self._is_single_component[label]]

    def _mean_dices(self, inference: Inference) -> tuple[dict[int, float], dict[int, float]]:
        """Each label's mean Dice without the largest-component filter, and each label's mean Dice with it."""
        model = self.model.with_calibration(replace(self.model.spec.calibration, inference=inference))
        pairs = defaultdict(list)
        for fold, case in self.cases.held_out():
            prediction = segment(model.of_fold(fold), self.cases.read_scan(case), self.read_prepared(case))
            truth = self.read_truth(case)
            for label in range(1, len(self.cases.labels) + 1):
                real, predicted = truth.against(prediction, label)
                plain = dice(real, predicted)
                if plain is not None:
                    filtered = dice(real, predicted & largest_component(prediction.mask(label)))
                    pairs[label].append((plain, filtered or 0))
        means = {label: np.mean(pairs[label], axis=0) for label in sorted(pairs)}
        return {label: mean[0] for label, mean in means.items()}, {label: mean[1] for label, mean in means.items()}
