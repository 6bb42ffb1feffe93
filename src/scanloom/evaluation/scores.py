"""What reports, the registry and studies ask of any task's scores."""

from abc import abstractmethod
from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple, Self

from pydantic import BaseModel

from scanloom.data.labels import Label
from scanloom.rendering.pages import format_figure
from scanloom.wording import count

FEW_PATIENTS = 10  # below this, bootstrap intervals are too narrow
POOR_SCORE = 0.5

Figures = dict[str, float | None]  # by metric; None where it is undefined
Intervals = dict[str, tuple[float, float] | None]  # 95%, by metric; None with a single patient


class Table(NamedTuple):
    headings: list[str]
    rows: list[list[str]]
    note: str = ""


class PrintableScores(BaseModel):
    """The result of `scanloom evaluate`."""

    @abstractmethod
    def tables(self) -> list[Table]:
        """The tables to print in the terminal."""


class Scores(PrintableScores):
    """What `metrics.json` holds. A subclass declares the fields, since their order is part of that format."""

    if TYPE_CHECKING:
        patients: int
        summary: Any  # has a field for each metric, and `intervals`
        labels: list[Any]  # like `summary`, with `number` and `name`
        cases: list[Any]

    metric: ClassVar[str]  # the field of `summary` by which models are judged; higher is better
    measure: ClassVar[str]  # that metric's name in a sentence
    label_metric: ClassVar[str]  # the field by which a single label is judged
    label_measure: ClassVar[str]  # that metric's name in a sentence
    caption: ClassVar[str]  # names both metrics, above the model card's table

    @property
    def headline(self) -> float | None:
        return getattr(self.summary, self.metric)

    def shortfall(self) -> str | None:
        """Why a model with these scores is of no use, if it is. Such a model does not become the first champion."""
        return None

    @abstractmethod
    def of_cases(self, indices: Sequence[int], labels: Sequence[Label]) -> Scores:
        """The scores over only the cases at `indices`."""

    @abstractmethod
    def shared(self, pseudonyms: Sequence[tuple[str, str]]) -> Self:
        """A copy that may leave the run folder. `pseudonyms` has a (case, patient) pair for each case."""

    @abstractmethod
    def by_case(self, metric: str) -> dict[str, dict[int, float | None]]:
        """The metric by the case's name and the label's number. Studies compare these values."""

    def by_label(self) -> dict[int, Figures]:
        """Each label's metrics, by the label's number."""
        return {label.number: label.model_dump(include=set(label.intervals)) for label in self.labels}

    def unit_of(self, metric: str) -> str:
        return ""

    def lists(self, escape: Callable[[str], str]) -> dict[str, list[str]]:
        """Further results for the Kubeflow UI, as lines of Markdown under a title. `escape` is for labels' names."""
        return {}

    @abstractmethod
    def known_failures(self) -> Iterator[str]:
        """Sentences for the model card."""

    @abstractmethod
    def page(self) -> tuple[str, dict[str, object]]:
        """The report's template, and the values that only this template needs."""


def describe_cases(cases: Sequence[Any]) -> str:
    """For example "4 cases from 3 patients"."""
    return f"{count(len(cases), 'case')} from {count(len({case.patient for case in cases}), 'patient')}"


def format_interval(interval: tuple[float, float] | None) -> str:
    return " to ".join(map(format_figure, interval)) if interval else format_figure(None)
