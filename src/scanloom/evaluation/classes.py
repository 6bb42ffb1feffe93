"""Scores of a classifier, with intervals over patients."""

from collections.abc import Sequence

import numpy as np
from pydantic import BaseModel

from scanloom.data.labels import Label
from scanloom.evaluation.intervals import patient_weights, with_intervals
from scanloom.metrics.classes import BY_CLASS, compare_classes

MOST_ROC_POINTS = 200

Intervals = dict[str, tuple[float, float] | None]


class ClassCase(BaseModel):
    case: str
    patient: str
    truth: int  # the class's place among the labels, from 0
    probabilities: list[float]

    @property
    def guess(self) -> int:
        return int(np.argmax(self.probabilities))


class ClassSummary(BaseModel):
    """Sensitivity, specificity and AUC are means over the classes."""

    accuracy: float
    sensitivity: float | None
    specificity: float | None
    auc: float | None
    calibration_error: float
    brier: float
    intervals: Intervals


class Roc(BaseModel):
    false_positive_rates: list[float]
    true_positive_rates: list[float]
    thresholds: list[float]


class OneClass(BaseModel):
    """Against all the others."""

    number: int
    name: str
    cases: int
    sensitivity: float | None
    specificity: float | None
    auc: float | None
    intervals: Intervals
    roc: Roc | None


class ClassScores(BaseModel):
    format: int = 1
    patients: int
    summary: ClassSummary
    labels: list[OneClass]
    confusion: list[list[int]]  # a row for each true class
    cases: list[ClassCase]


def summarise_classes(cases: list[ClassCase], labels: Sequence[Label]) -> ClassScores:
    truth, probabilities = np.array([case.truth for case in cases]), np.array([case.probabilities for case in cases])
    patients = [case.patient for case in cases]
    columns = compare_classes(truth, probabilities, patient_weights(patients))
    # A class that the test cases lack has a specificity, but would flatter the mean.
    present = np.unique(truth)
    means = {name: np.ma.masked_invalid(columns[name][:, present]).mean(axis=1).filled(np.nan) for name in BY_CLASS}
    confusion = np.zeros((len(labels), len(labels)), int)
    np.add.at(confusion, (truth, probabilities.argmax(axis=1)), 1)
    by_class = [
        OneClass(
            number=label.number,
            name=label.name,
            cases=confusion[place].sum(),
            roc=_roc(truth == place, probabilities[:, place]),
            **with_intervals({name: columns[name][:, place] for name in BY_CLASS}),
        )
        for place, label in enumerate(labels)
    ]
    summary = ClassSummary(**with_intervals(columns | means))
    return ClassScores(
        patients=len(set(patients)), summary=summary, labels=by_class, confusion=confusion.tolist(), cases=cases
    )


def _roc(is_real: np.ndarray, scores: np.ndarray) -> Roc | None:
    from sklearn.metrics import roc_curve  # slow to import

    if is_real.all() or not is_real.any():
        return None
    points = np.array(roc_curve(is_real, scores)).clip(max=1)  # the first threshold is infinite
    kept = np.unique(np.linspace(0, points.shape[1] - 1, MOST_ROC_POINTS).round().astype(int))
    false, true, thresholds = points[:, kept].tolist()
    return Roc(false_positive_rates=false, true_positive_rates=true, thresholds=thresholds)
