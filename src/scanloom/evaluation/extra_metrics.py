"""Scores that suit only some labels: lesion detection, overlap with soft labels, and those that a domain adds."""

from collections.abc import Mapping, Sequence

import numpy as np
from pydantic import BaseModel

from scanloom.data.labels import Label
from scanloom.evaluation.intervals import patient_weights, with_intervals
from scanloom.evaluation.scores import Figures, Intervals
from scanloom.imaging.segmentation import FULL_AGREEMENT, Segmentation
from scanloom.metrics.lesions import match_lesions
from scanloom.metrics.segmentation import soft_overlap

EXTRA_METRIC_HEADINGS = {
    "lesion_recall": "Lesion recall",
    "lesion_precision": "Lesion precision",
    "lesion_f1": "Lesion F1",
    "false_lesions": "False lesions per case",
    "soft_dice": "Soft Dice",
    "soft_iou": "Soft IoU",
    "cup_to_disc_error": "Cup-to-disc error",
}
# By metric, a numerator and a denominator. Each is summed over the cases before the division.
Fractions = dict[str, tuple[float, float]]


class ExtraMetrics(BaseModel):
    number: int
    name: str
    figures: Figures
    intervals: Intervals


def score_extra_metrics(
    truth: Segmentation, prediction: Segmentation, soft_prediction: Segmentation, labels: Sequence[Label]
) -> dict[int, Fractions]:
    """One case's extra metrics, by the label's number.

    `soft_prediction` holds the probabilities, or the predicted mask if there are no probabilities.
    """
    scores: dict[int, Fractions] = {label.number: {} for label in labels}
    for index, label in enumerate(labels, 1):
        if index not in truth.unknown:
            scores[label.number] = _of_lesions(*truth.against(prediction, index))
            if truth.is_soft(index):
                shares = (each.values[index - 1][truth.counted] / FULL_AGREEMENT for each in (truth, soft_prediction))
                scores[label.number] |= {name: (value, 1) for name, value in soft_overlap(*shares).items()}
    return scores


def _of_lesions(truth: np.ndarray, prediction: np.ndarray) -> Fractions:
    real, predicted, found = match_lesions(truth, prediction)
    return {
        "lesion_recall": (found, real),
        "lesion_precision": (found, predicted),
        "lesion_f1": (2 * found, real + predicted),
        "false_lesions": (predicted - found, 1),
    }


def summarise_extra_metrics(
    cases: Sequence[Mapping[int, Fractions]], patients: Sequence[str], labels: Sequence[Label]
) -> list[ExtraMetrics]:
    """A summary for each label. Every summary lists the same metrics, with None where a metric does not apply."""
    found = {metric for case in cases for fractions in case.values() for metric in fractions}
    metrics = [metric for metric in EXTRA_METRIC_HEADINGS if metric in found]
    if not metrics:
        return []
    weights = patient_weights(patients)
    summaries = []
    for label in labels:
        table = [[case.get(label.number, {}).get(metric, (0, 0)) for metric in metrics] for case in cases]
        numerators, denominators = np.tensordot(weights, np.array(table, float), 1).T
        with np.errstate(invalid="ignore"):
            figures = with_intervals(dict(zip(metrics, numerators / denominators, strict=True)))
        intervals = figures.pop("intervals")
        summaries.append(ExtraMetrics(number=label.number, name=label.name, figures=figures, intervals=intervals))
    return summaries
