"""Choosing a segmentation model's inference and post-processing on the validation patients."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache

import numpy as np

from scanloom.portable.postprocess import StrayLimit
from scanloom.tasks.calibration import Calibration, Inference
from scanloom.tasks.cases import Cases, SplitCase
from scanloom.tasks.masks.label_priors import ReadTruth
from scanloom.tasks.masks.segment import decode_scan, domains_of
from scanloom.tasks.masks.strays import LabelOutcome, choose_limits, mean_dice
from scanloom.tasks.predictor import Predictor

WORTH_WINDOWS = 0.0005  # the gain in Dice that justifies sliding windows on large scans
CLEAR_LOSS = 0.005  # the loss in Dice that rules out mirroring, or windows on small scans
PATCHES_IN_A_SMALL_SCAN = 2


@dataclass(frozen=True)
class Validation:
    """Tries the choices on each fold's validation cases, with that fold's networks."""

    model: Predictor
    cases: Cases
    read_truth: ReadTruth
    read_prepared: Callable[[SplitCase], np.ndarray]

    def calibrate(self) -> tuple[Calibration, float | None]:
        """The best calibration, and its Dice."""
        outcome = cache(self._choose_limits)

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
        limits, score = outcome(chosen)
        return replace(self.model.spec.calibration, inference=chosen, stray_limits=limits), score

    def _are_scans_small(self) -> bool:
        plan = self.model.spec.plan
        shapes = [plan.resampling().shape_for(case.shape, case.spacing) for case in self.cases]
        return bool(np.median(np.prod(shapes, axis=1)) <= PATCHES_IN_A_SMALL_SCAN * np.prod(plan.patch))

    def _choose_limits(self, inference: Inference) -> tuple[list[StrayLimit], float | None]:
        """The limits up to which stray components are removed, and the Dice with them."""
        spec = self.model.spec
        allows_removal = all(domain.allows_removal for domain in domains_of(spec))
        limits, dices = [], []
        for label, outcomes in sorted(self._outcomes(inference).items()):
            own = choose_limits(label, outcomes, spec.calibration.lesion_sizes[label - 1]) if allows_removal else []
            limits += own
            dices.append(mean_dice(outcomes, own))
        return limits, float(np.mean(dices)) if dices else None

    def _outcomes(self, inference: Inference) -> dict[int, list[LabelOutcome]]:
        """By label: an outcome for each case in which either mask has that label."""
        model = self.model.with_calibration(replace(self.model.spec.calibration, inference=inference, stray_limits=[]))
        rules = model.spec.postprocessing
        outcomes = defaultdict(list)
        for fold, case in self.cases.held_out():
            scan, truth = self.cases.read_scan(case), self.read_truth(case)
            decoded = decode_scan(model.of_fold(fold), scan, self.read_prepared(case), with_evidence=True)
            # Strays are removed before a region is extended, so their sizes are measured before that too.
            raw = decoded.segmentation.values.copy()
            rules.apply(decoded.segmentation.values, decoded.evidence, scan.spacing)
            counted = truth.counted
            for label in range(1, len(self.cases.labels) + 1):
                real, predicted = truth.against(decoded.segmentation, label)
                if not (real.any() or predicted.any()):
                    continue
                components = rules.components(raw, label)
                outcome = LabelOutcome.of(
                    components,
                    rules.confidences(components, decoded.evidence, label),
                    real=real,
                    predicted=predicted,
                    counted=counted,
                    voxel_size=rules.voxel_size(case.shape, scan.spacing),
                )
                outcomes[label].append(outcome)
        return outcomes
