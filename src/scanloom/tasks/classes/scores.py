"""Scores of a classifier, with intervals over patients."""

from collections.abc import Callable, Iterator, Sequence
from typing import ClassVar, Self

import numpy as np
from pydantic import BaseModel

from scanloom.data.labels import Label
from scanloom.evaluation.first_champion import chance_shortfall
from scanloom.evaluation.intervals import patient_weights, with_intervals
from scanloom.evaluation.scores import Intervals, Scores, Table, describe_cases, format_interval
from scanloom.metrics.classes import BY_CLASS, CLASS_HEADINGS, compare_classes
from scanloom.rendering.pages import format_figure
from scanloom.wording import count

MAX_ROC_POINTS = 200


class ClassCase(BaseModel):
    case: str
    patient: str
    truth: int  # the class's index among the labels, from 0
    probabilities: list[float]

    @property
    def prediction(self) -> int:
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
    """One class, scored against all the others."""

    number: int
    name: str
    cases: int
    sensitivity: float | None
    specificity: float | None
    auc: float | None
    intervals: Intervals
    roc: Roc | None


class ClassScores(Scores):
    format: int = 1
    patients: int
    summary: ClassSummary
    labels: list[OneClass]
    confusion: list[list[int]]  # a row for each true class
    cases: list[ClassCase]

    metric: ClassVar[str] = "accuracy"
    measure: ClassVar[str] = "accuracy"
    label_metric: ClassVar[str] = "sensitivity"
    label_measure: ClassVar[str] = "sensitivity"
    caption: ClassVar[str] = "The accuracy, and each class's sensitivity"

    def shortfall(self) -> str | None:
        return chance_shortfall(self.confusion, self.summary.intervals["sensitivity"])

    def of_cases(self, indices: Sequence[int], labels: Sequence[Label]) -> ClassScores:
        return summarise_classes([self.cases[index] for index in indices], labels)

    def shared(self, pseudonyms: Sequence[tuple[str, str]]) -> Self:
        """Leave out the cases, since a case's class is a diagnosis."""
        return self.model_copy(update={"cases": []})

    def by_case(self, metric: str) -> dict[str, dict[int, float | None]]:
        """A case has a score only for its true class: 1 if that was predicted, and otherwise 0."""
        return {
            case.case: {self.labels[case.truth].number: float(case.prediction == case.truth)} for case in self.cases
        }

    def tables(self) -> list[Table]:
        named: list[tuple[str, ClassSummary | OneClass]] = [("all", self.summary)]
        named += [(label.name, label) for label in self.labels]
        rows = [
            [name, CLASS_HEADINGS[metric], format_figure(getattr(summary, metric)), format_interval(interval)]
            for name, summary in named
            for metric, interval in summary.intervals.items()
        ]
        return [Table(["Class", "Metric", "Value", "95% interval"], rows, f"{describe_cases(self.cases)}.")]

    def lists(self, escape: Callable[[str], str]) -> dict[str, list[str]]:
        names = [escape(label.name) for label in self.labels]
        lines = []
        for name, row in zip(names, self.confusion, strict=True):
            calls = [f"{cases} called {called}" for called, cases in zip(names, row, strict=True) if cases]
            lines.append(f"Truly {name}: {', '.join(calls) or 'no test case'}")
        return {"Confusion matrix": lines}

    def known_failures(self) -> Iterator[str]:
        for index, label in enumerate(self.labels):
            wrong = label.cases - self.confusion[index][index]
            if not label.cases:
                yield f"No test case is {label.name}, so it has not been scored."
            elif wrong:
                yield f"Another class was predicted for {wrong} of {count(label.cases, 'test case')} of {label.name}."

    def page(self) -> tuple[str, dict[str, object]]:
        from scanloom.reporting.figures import draw_roc  # Matplotlib is slow to import

        curves = {
            label.name: (label.roc.false_positive_rates, label.roc.true_positive_rates)
            for label in self.labels
            if label.roc
        }
        return "classes/report.html", {"class_headings": CLASS_HEADINGS, "roc": draw_roc(curves) if curves else None}


def summarise_classes(cases: list[ClassCase], labels: Sequence[Label]) -> ClassScores:
    truth = np.array([case.truth for case in cases])
    probabilities = np.array([case.probabilities for case in cases])
    patients = [case.patient for case in cases]
    columns = compare_classes(truth, probabilities, patient_weights(patients))
    # Average only over the classes in the test set. An absent class's specificity would inflate the mean.
    present = np.unique(truth)
    means = {name: np.ma.masked_invalid(columns[name][:, present]).mean(axis=1).filled(np.nan) for name in BY_CLASS}
    confusion = np.zeros((len(labels), len(labels)), int)
    np.add.at(confusion, (truth, probabilities.argmax(axis=1)), 1)
    by_class = [
        OneClass(
            number=label.number,
            name=label.name,
            cases=confusion[index].sum(),
            roc=_roc(truth == index, probabilities[:, index]),
            **with_intervals({name: columns[name][:, index] for name in BY_CLASS}),
        )
        for index, label in enumerate(labels)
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
    kept = np.unique(np.linspace(0, points.shape[1] - 1, MAX_ROC_POINTS).round().astype(int))
    false, true, thresholds = points[:, kept].tolist()
    return Roc(false_positive_rates=false, true_positive_rates=true, thresholds=thresholds)
