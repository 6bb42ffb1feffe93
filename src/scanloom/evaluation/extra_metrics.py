"""Scores that suit some labels alone: of lesions, of raters' agreement, and the cup-to-disc ratio."""

from collections.abc import Mapping, Sequence

import numpy as np
from pydantic import BaseModel

from scanloom.data.labels import Label
from scanloom.domains.fundus import OpticDisc
from scanloom.evaluation.intervals import patient_weights, with_intervals
from scanloom.imaging.segmentation import FULL_AGREEMENT, Segmentation
from scanloom.metrics.lesions import match_lesions
from scanloom.metrics.segmentation import soft_overlap

EXTRA_METRIC_HEADINGS = {
    "lesion_recall": "Pieces found",
    "lesion_precision": "Piece precision",
    "lesion_f1": "Piece F1",
    "false_lesions": "False pieces a case",
    "soft_dice": "Soft Dice",
    "soft_iou": "Soft IoU",
    "cup_to_disc_error": "Cup-to-disc error",
}
# By metric, a part and a whole. Each is summed over the cases before they are divided.
Fractions = dict[str, tuple[float, float]]


class ExtraMetrics(BaseModel):
    number: int
    name: str
    figures: dict[str, float | None]
    intervals: dict[str, tuple[float, float] | None]


def score_extra_metrics(
    truth: Segmentation, prediction: Segmentation, soft_prediction: Segmentation, labels: Sequence[Label]
) -> dict[int, Fractions]:
    """By the label's number. `soft_guess` has the predicted agreement, as far as that is known."""
    scores: dict[int, Fractions] = {label.number: {} for label in labels}
    for place, label in enumerate(labels, 1):
        if place not in truth.unknown:
            scores[label.number] = _of_lesions(*truth.against(prediction, place))
            if truth.is_soft(place):
                shares = (each.values[place - 1][truth.counted] / FULL_AGREEMENT for each in (truth, soft_prediction))
                scores[label.number] |= {name: (value, 1) for name, value in soft_overlap(*shares).items()}
    eye = OpticDisc.among(labels, len(truth.shape))
    if eye and not set(eye) & set(truth.unknown) and (real := eye.ratio(truth)) is not None:
        scores[labels[eye.cup - 1].number]["cup_to_disc_error"] = abs((eye.ratio(prediction) or 0) - real), 1
    return scores


def _of_lesions(truth: np.ndarray, prediction: np.ndarray) -> Fractions:
    real, marked, found = match_lesions(truth, prediction)
    return {
        "lesion_recall": (found, real),
        "lesion_precision": (found, marked),
        "lesion_f1": (2 * found, real + marked),
        "false_lesions": (marked - found, 1),
    }


def summarise_extra_metrics(
    cases: Sequence[Mapping[int, Fractions]], patients: Sequence[str], labels: Sequence[Label]
) -> list[ExtraMetrics]:
    """Every label gets the metrics that any has."""
    found = {metric for case in cases for fractions in case.values() for metric in fractions}
    metrics, weights, summaries = (
        [each for each in EXTRA_METRIC_HEADINGS if each in found],
        patient_weights(patients),
        [],
    )
    for label in labels if metrics else ():
        table = [[case.get(label.number, {}).get(metric, (0, 0)) for metric in metrics] for case in cases]
        parts, wholes = np.tensordot(weights, np.array(table, float), 1).T
        with np.errstate(invalid="ignore"):
            figures = with_intervals(dict(zip(metrics, parts / wholes, strict=True)))
        intervals = figures.pop("intervals")
        summaries.append(ExtraMetrics(number=label.number, name=label.name, figures=figures, intervals=intervals))
    return summaries
