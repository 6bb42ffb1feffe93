"""The task `classes`."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import cycle, islice
from typing import TYPE_CHECKING, ClassVar

import numpy as np
from torch import Tensor

from scanloom.data.annotations.mask import Legend
from scanloom.data.case import Case
from scanloom.data.labels import Label, class_legend, find_labels
from scanloom.data.settings import name_key
from scanloom.errors import InputError
from scanloom.evaluation.gate import CaseResult
from scanloom.evaluation.label_changes import cross_classes
from scanloom.imaging.image import Image
from scanloom.imaging.segmentation import Segmentation
from scanloom.planning.scan import Scan
from scanloom.reporting.overlays import Slides
from scanloom.tasks.calibration import Calibration
from scanloom.tasks.cases import Cases, SplitCase
from scanloom.tasks.classes.prediction import PREDICTIONS_FILE, PROBABILITY, Classification, class_probabilities
from scanloom.tasks.classes.scores import ClassCase, ClassScores, summarise_classes
from scanloom.tasks.predictor import Predictor, Spec
from scanloom.tasks.task import Arrays, Example, Task

if TYPE_CHECKING:
    from scanloom.evaluation.predictions import FileScorer

FORMATS = ("mask", "probabilities", "saliency")  # "mask" is the default. Each format writes the probability table
CLASSES_SHOWN = 4


class ClassesTask(Task[int, ClassScores]):
    """A case's truth is the index of its class among the labels, counted from 0."""

    scores_type = ClassScores
    python_method = "classify"
    served_columns: ClassVar = {"class": "string", "probabilities": "string"}
    protected_columns: ClassVar = {PREDICTIONS_FILE: "class"}

    def find_labels(self, cases: Sequence[Case], names: Mapping[int, str], known: Sequence[Label]) -> list[Label]:
        return find_labels([class_legend({case.class_name for case in cases})], names={}, known=known)

    def describe(self, labels: Sequence[Label], legends: Sequence[Legend], channels: str) -> str:
        return f"classification of {channels} into the classes {', '.join(label.name for label in labels)}"

    def check_training_cases(self, cases: Sequence[SplitCase], labels: Sequence[Label]) -> None:
        if any(len(case.shape) > 2 for case in cases):
            raise InputError("its scans are volumes, but only 2D images can be classified. Give masks.")
        if len({_class_of(case, labels) for case in cases}) < 2:
            raise InputError("all training cases are of one class. Add patients of the others.")

    def read_truth(self, cases: Cases, case: SplitCase) -> int:
        return _class_of(case, cases.labels)

    def read_target(self, cases: Cases, case: SplitCase, shape: tuple[int, ...], rater: str | None) -> Segmentation:
        return Segmentation(np.full((1, *shape), 1 + self.read_truth(cases, case), np.uint8))

    def cases_to_draw(self, cases: Sequence[Case]) -> list[Case]:
        """The rarer classes' cases are repeated, so that all classes are drawn equally often."""
        groups = defaultdict(list)
        for case in cases:
            groups[name_key(case.class_name)].append(case)
        most = max(map(len, groups.values()))
        return [case for group in groups.values() for case in islice(cycle(group), most)]

    def label_priors(self, cases: Cases) -> Calibration:
        counts = np.bincount([self.read_truth(cases, case) for case in cases], minlength=len(cases.labels))
        counts = counts.clip(0.5)  # a class without a case counts as half a case
        return replace(super().label_priors(cases), class_shares=(counts / counts.sum()).tolist())

    def calibrate(
        self, model: Predictor, cases: Cases, read_prepared: Callable[[SplitCase], np.ndarray]
    ) -> tuple[Calibration, float]:
        """There is nothing to tune, so this only measures the accuracy."""
        are_right = []
        for fold, case in cases.held_out():
            classification = self.classify(model.of_fold(fold), cases.read_scan(case))
            are_right.append(classification.probabilities.argmax() == self.read_truth(cases, case))
        return model.spec.calibration, float(np.mean(are_right))

    def classify(self, model: Predictor, scan: Scan) -> Classification:
        maps = model.forward_whole(model.prepare(scan))
        probabilities = class_probabilities(maps, model.spec.calibration.class_shares)[0].numpy()
        return Classification(model.spec.labels, probabilities, evidence=maps.mean(dim=0)[0].numpy(), image=scan.array)

    def check_format(self, file_format: str) -> None:
        if file_format not in FORMATS:
            raise InputError(f"The model gives classes, so it cannot write {file_format}. Leave that option out.")

    def predict(self, model: Predictor, images: Sequence[Image], file_format: str) -> Classification:
        classification = self.classify(model, Scan.of(model.join(images)))
        return replace(classification, warnings=tuple(model.warnings(images)))

    def table_columns(self, spec: Spec) -> dict[str, list[str]]:
        return {PREDICTIONS_FILE: ["case", "class", *(PROBABILITY + label.name for label in spec.labels), "warnings"]}

    def exported_probabilities(self, model: Predictor, batch: Tensor) -> Tensor:
        return class_probabilities(model.logits(batch), model.spec.calibration.class_shares).float()

    def predict_arrays(self, model: Predictor, scan: Scan, truth: int | None) -> Arrays:
        classification = self.classify(model, scan)
        return {"probabilities": classification.probabilities, "evidence": classification.evidence}

    def score(self, spec: Spec, cases: Cases, results: Iterable[tuple[SplitCase, int, Arrays]]) -> ClassScores:
        scored = [
            ClassCase(case=case.name, patient=case.patient, truth=truth, probabilities=arrays["probabilities"].tolist())
            for case, truth, arrays in results
        ]
        return summarise_classes(scored, cases.labels)

    def gate_result(self, cases: Cases, case: SplitCase, truth: int, arrays: Arrays) -> CaseResult:
        scores: list[float | None] = [None] * len(cases.labels)
        predicted = int(arrays["probabilities"].argmax())
        scores[truth] = float(predicted == truth)
        return CaseResult(scores, cross_scores=cross_classes(truth, predicted, len(cases.labels)))

    def examples(self, scores: ClassScores, cases: Cases, read_arrays: Callable[[SplitCase], Arrays]) -> list[Example]:
        """For each of the first few classes, the cases with the highest and the lowest probability of that class."""
        examples = []
        for index, label in enumerate(cases.labels[:CLASSES_SHOWN]):
            ranked = [(score, case) for score, case in zip(scores.cases, cases, strict=True) if score.truth == index]
            ranked.sort(key=lambda pair: -pair[0].probabilities[pair[0].truth])
            if len(ranked) > 2:
                ranked = [ranked[0], ranked[-1]]
            for score, case in ranked:
                arrays, image = read_arrays(case), cases.read_scan(case).array
                classification = Classification(cases.labels, arrays["probabilities"], arrays["evidence"], image)
                caption = f"{label.name}, called {classification.name} at {max(score.probabilities):.3f}"
                examples.append(Example(caption, case, Slides([classification.saliency()])))
        return examples

    def file_scorer(self) -> type[FileScorer]:
        from scanloom.tasks.classes.score_table import TableScorer  # imports scanloom.progress

        return TableScorer


def _class_of(case: SplitCase, labels: Sequence[Label]) -> int:
    return next(index for index, label in enumerate(labels) if label.voxels(case.legend))


TASK = ClassesTask
