"""The base class of the segmentation tasks."""

import math
from abc import abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, ClassVar

import numpy as np
from torch import Tensor

from scanloom.data.annotations.mask import Legend
from scanloom.data.case import Case
from scanloom.data.labels import Label, find_labels, to_segmentation, unknown_labels
from scanloom.data.settings import DataSettings
from scanloom.domains.domain import Comparison
from scanloom.errors import InputError
from scanloom.evaluation.gate import CaseResult
from scanloom.evaluation.label_changes import cross_dice
from scanloom.imaging.image import Image
from scanloom.imaging.resampling import resize_segmentation
from scanloom.imaging.segmentation import Segmentation
from scanloom.metrics.segmentation import dice
from scanloom.planning.scan import Scan
from scanloom.reporting.overlays import draw_overlay
from scanloom.tasks.calibration import Calibration
from scanloom.tasks.cases import Cases, SplitCase
from scanloom.tasks.masks.calibration import Validation
from scanloom.tasks.masks.label_priors import with_label_sizes
from scanloom.tasks.masks.prediction import MAP_FORMATS, VOLUMES_COLUMNS, VOLUMES_FILE, Prediction
from scanloom.tasks.masks.scores import MaskScores, score_masks
from scanloom.tasks.masks.segment import domain_decoding, domains_of, predict_images, segment_and_map
from scanloom.tasks.masks.strays import spares_lesions
from scanloom.tasks.predictor import Predictor, Spec
from scanloom.tasks.task import Arrays, Example, Task

if TYPE_CHECKING:
    from scanloom.evaluation.predictions import FileScorer


class MaskTask(Task[Segmentation, MaskScores]):
    scores_type = MaskScores
    python_method = "predict"
    served_columns: ClassVar = {
        "mask": "binary",
        "filename": "string",
        "geometry": "string",
        "labels": "string",
        "removed": "string",
    }

    def find_labels(self, cases: Sequence[Case], names: Mapping[int, str], known: Sequence[Label]) -> list[Label]:
        return find_labels([case.legend for case in cases if case.legend], names=names, known=known)

    def describe(self, labels: Sequence[Label], legends: Sequence[Legend], channels: str) -> str:
        text = f"segmentation of {channels} into {self.describe_labels(labels, legends)}"
        if any(legend.ignored_voxels for legend in legends):
            text += "; voxels with the ignore label are left out"
        return text

    @abstractmethod
    def describe_labels(self, labels: Sequence[Label], legends: Sequence[Legend]) -> str:
        """Describe the labels, for example as "the labels liver, tumour"."""

    def check_training_cases(self, cases: Sequence[SplitCase], labels: Sequence[Label]) -> None:
        if all(case.legend.is_empty for case in cases):
            raise InputError("every training mask is empty, so there is nothing to learn. Check the labels.")

    def read_truth(self, cases: Cases, case: SplitCase, rater: str | None = None) -> Segmentation:
        mask = cases.read_mask(case)
        unknown = case.unknown
        if rater:
            mask = mask.by_rater(rater)
            unknown = unknown_labels(mask.legend, cases.labels, DataSettings())
        return to_segmentation(mask, cases.labels, self.kind.name, unknown)

    def read_target(self, cases: Cases, case: SplitCase, shape: tuple[int, ...], rater: str | None) -> Segmentation:
        truth = self.read_truth(cases, case, rater)
        if case.shear:
            truth = replace(truth, values=case.shear.straighten(truth.values, order=0))
        return resize_segmentation(truth, shape)

    def calibrate(
        self, model: Predictor, cases: Cases, read_prepared: Callable[[SplitCase], np.ndarray]
    ) -> tuple[Calibration, float | None]:
        read_truth = partial(self.read_truth, cases)
        model = model.with_calibration(with_label_sizes(model.spec, cases, read_truth))
        return Validation(model, cases, read_truth, read_prepared).calibrate()

    def inherit_calibration(self, spec: Spec, parent: Calibration, cases: Cases) -> Calibration:
        own = with_label_sizes(spec, cases, partial(self.read_truth, cases))
        limits = [limit for limit in parent.stray_limits if spares_lesions(limit, own.lesion_sizes[limit.label - 1])]
        return replace(own, inference=parent.inference, stray_limits=limits)

    def check_format(self, file_format: str) -> None:
        if file_format == "saliency":
            raise InputError(
                "This is a segmentation model, and saliency maps are only for classifiers. Try --uncertainty."
            )

    def predict(self, model: Predictor, images: Sequence[Image], file_format: str) -> Prediction:
        prediction = predict_images(model, images, with_maps=file_format in MAP_FORMATS)
        return replace(prediction, is_nested=self.kind.is_nested)

    def table_columns(self, spec: Spec) -> dict[str, list[str]]:
        tables = {VOLUMES_FILE: VOLUMES_COLUMNS}
        for domain in domains_of(spec):
            tables |= domain.table_columns()
        return tables

    def describe_prediction(self, spec: Spec) -> dict[str, str]:
        calibration = spec.calibration
        decoding = domain_decoding(spec)
        names = {index: label.name for index, label in enumerate(spec.labels, 1)}
        steps = []
        if decoding:
            steps.append(decoding.description)
        unit = "pixels"
        if calibration.usual_voxel_size and not spec.plan.resize:
            unit = "mm³" if len(spec.plan.patch) == 3 else "mm²"
        steps += [
            f"stray components of {names[limit.label]} are removed up to {limit.size:.4g} {unit} "
            f"and a confidence of {limit.confidence:.2f}"
            for limit in calibration.stray_limits
        ]
        steps += [f"{names[outer]} is extended to include {names[inner]}" for inner, outer in calibration.enclosures]
        return {"prediction": calibration.inference.describe(), "post-processing": "; ".join(steps) or "none"}

    def exported_probabilities(self, model: Predictor, batch: Tensor) -> Tensor:
        return model.mean_probabilities(batch)

    def takes_windows(self, spec: Spec) -> bool:
        return spec.calibration.inference.in_windows

    def predict_arrays(self, model: Predictor, scan: Scan, truth: Segmentation | None) -> Arrays:
        decoded, _ = segment_and_map(model, scan, with_maps=_needs_maps(model.spec, truth))
        arrays = {"values": decoded.segmentation.values}
        if decoded.maps is not None:
            arrays["maps"] = decoded.maps
        return arrays

    def score(self, spec: Spec, cases: Cases, results: Iterable[tuple[SplitCase, Segmentation, Arrays]]) -> MaskScores:
        comparisons = (
            (case.name, case.patient, Comparison(truth, self._segmentation(arrays), case.spacing, arrays.get("maps")))
            for case, truth, arrays in results
        )
        in_millimetres = all(case.spacing and not case.traits.is_spacing_assumed for case in cases)
        return score_masks(comparisons, cases.labels, domains_of(spec), in_millimetres=in_millimetres)

    def gate_result(self, cases: Cases, case: SplitCase, truth: Segmentation, arrays: Arrays) -> CaseResult:
        prediction = self._segmentation(arrays)
        dices, voxels = [], 0
        for label in range(1, len(cases.labels) + 1):
            real, predicted = truth.against(prediction, label)
            dices.append(dice(real, predicted))
            voxels += int(np.count_nonzero(predicted))
        cross_scores = cross_dice(truth, prediction, len(cases.labels))
        return CaseResult(dices, marked_volume=voxels * math.prod(case.spacing or ()), cross_scores=cross_scores)

    def examples(self, scores: MaskScores, cases: Cases, read_arrays: Callable[[SplitCase], Arrays]) -> list[Example]:
        """The cases with the best, the median and the worst Dice."""
        scored = [(score.dice, case) for score, case in zip(scores.cases, cases, strict=True) if score.dice is not None]
        if not scored:
            return []
        scored.sort(key=lambda pair: -pair[0])
        examples = []
        for title, rank in ("Best", 0), ("Median", len(scored) // 2), ("Worst", -1):
            score, case = scored[rank]
            truth, prediction = self.read_truth(cases, case), self._segmentation(read_arrays(case))
            slides = draw_overlay(cases.read_scan(case), truth.flat(), prediction.flat(), cases.slice_axis)
            examples.append(Example(f"{title}: Dice {score:.3f}", case, slides))
        return examples

    def file_scorer(self) -> type[FileScorer]:
        from scanloom.tasks.masks.score_masks import MaskScorer  # imports scanloom.progress

        return MaskScorer

    def _segmentation(self, arrays: Arrays) -> Segmentation:
        return Segmentation(arrays["values"], self.kind.for_regions)


def _needs_maps(spec: Spec, truth: Segmentation | None) -> bool:
    """Whether the scores need the probabilities. Soft Dice does, and so do some domains' scores."""
    if truth is None:
        return False
    is_soft = any(truth.is_soft(label) for label in range(1, len(spec.labels) + 1))
    return is_soft or any(domain.needs_maps(truth) for domain in domains_of(spec))
