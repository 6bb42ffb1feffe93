"""The interface that each kind of task implements. Its numerical part is in `criterion.py`.

Each task's package has a `task.py` that names its subclass `TASK`. A served model imports that module, so the module
may import Matplotlib and `scanloom.progress` only inside functions.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from importlib import import_module
from typing import TYPE_CHECKING, Annotated, Any, ClassVar, NamedTuple, Protocol

import numpy as np
from pydantic import PlainSerializer, PlainValidator
from torch import Tensor

from scanloom.data.annotations.mask import Legend
from scanloom.data.case import Case
from scanloom.data.labels import Label
from scanloom.data.settings import DataSettings
from scanloom.evaluation.gate import CaseResult
from scanloom.evaluation.scores import Scores
from scanloom.imaging.image import Image
from scanloom.imaging.segmentation import Segmentation
from scanloom.planning.scan import Scan
from scanloom.reporting.overlays import Slides
from scanloom.task_kinds import TASK_KINDS, TaskKind
from scanloom.tasks.calibration import Calibration
from scanloom.tasks.cases import Cases, SplitCase
from scanloom.tasks.predictor import Predictor, Spec

if TYPE_CHECKING:
    from scanloom.evaluation.predictions import FileScorer

Arrays = Mapping[str, np.ndarray]  # one test case's prediction, as the evaluate step stores it


class Example(NamedTuple):
    """A test case to show in the report."""

    caption: str
    case: SplitCase
    slides: Slides


class CaseOutput(Protocol):
    """One case's prediction, in the forms that users get."""

    @property
    def warnings(self) -> tuple[str, ...]:
        """Reasons to check the prediction."""

    def files(self, case: str, file_format: str) -> dict[str, bytes]:
        """Each file's content, by its path within the output folder."""

    def tables(self) -> dict[str, list[dict[str, str]]]:
        """This case's rows for each of `Task.table_columns`."""

    def served(self, stem: str) -> dict[str, bytes | str]:
        """A value for each of `Task.served_columns`."""


@dataclass(frozen=True)
class Task[Truth, TaskScores: Scores](ABC):
    """Owns the targets, calibration, prediction, scores and output files of one kind of task."""

    kind: TaskKind

    scores_type: ClassVar[type[Scores]]
    python_method: ClassVar[str]  # the documented method of `Model` that gives this task's predictions
    served_columns: ClassVar[dict[str, str]]  # each with its MLflow type
    # Each table's column that users may correct by hand. `predict` changes that column only with --overwrite.
    protected_columns: ClassVar[dict[str, str]] = {}

    # Labels and targets

    @abstractmethod
    def find_labels(self, cases: Sequence[Case], names: Mapping[int, str], known: Sequence[Label]) -> list[Label]:
        """The `known` labels, extended by those of the cases."""

    @abstractmethod
    def describe(self, labels: Sequence[Label], legends: Sequence[Legend], channels: str) -> str:
        """Describe the task, for example as "segmentation of 1 channel into the labels liver, tumour"."""

    def check_training_cases(self, cases: Sequence[SplitCase], labels: Sequence[Label]) -> None:  # noqa: B027
        """Raise an `InputError` if the task cannot be learnt from these cases."""

    @abstractmethod
    def read_truth(self, cases: Cases, case: SplitCase) -> Truth:
        """What the case's prediction is scored against."""

    @abstractmethod
    def read_target(self, cases: Cases, case: SplitCase, shape: tuple[int, ...], rater: str | None) -> Segmentation:
        """The training target, on the grid of the preprocessed scan."""

    def cases_to_draw(self, cases: Sequence[Case]) -> Sequence[Case]:
        """The cases that training samples uniformly. A case that is listed twice is drawn twice as often."""
        return cases

    # Calibration

    def label_priors(self, cases: Cases) -> Calibration:
        """The part of the calibration that needs only the training and validation labels, and no model."""
        return Calibration(thresholds=(0.5,) * len(cases.labels))

    @abstractmethod
    def calibrate(
        self, model: Predictor, cases: Cases, read_prepared: Callable[[SplitCase], np.ndarray]
    ) -> tuple[Calibration, float | None]:
        """Tune the model's calibration on the validation cases. Also return its validation score."""

    def inherit_calibration(self, spec: Spec, parent: Calibration, cases: Cases) -> Calibration:
        """Called in place of `calibrate` after a warm start.

        The parent model may have trained on the validation cases, so nothing can be tuned on them.
        """
        return spec.calibration

    # Prediction

    def check_format(self, file_format: str) -> None:  # noqa: B027
        """Raise an `InputError` if `predict` cannot write this format for the task."""

    @abstractmethod
    def predict(self, model: Predictor, images: Sequence[Image], file_format: str) -> CaseOutput:
        """Predict one case from its raw images."""

    @abstractmethod
    def table_columns(self, spec: Spec) -> dict[str, list[str]]:
        """The CSV files that `predict` writes, by name."""

    def describe_prediction(self, spec: Spec) -> dict[str, str]:
        """Rows for the report's table of methods."""
        return {}

    @abstractmethod
    def exported_probabilities(self, model: Predictor, batch: Tensor) -> Tensor:
        """The probabilities that the exported ONNX graph computes for a batch."""

    def takes_windows(self, spec: Spec) -> bool:
        """Whether the ONNX graph takes only inputs of the patch size."""
        return True

    # Scores

    @abstractmethod
    def predict_arrays(self, model: Predictor, scan: Scan, truth: Truth | None) -> Arrays:
        """Predict a test case.

        `truth` is used only to decide which arrays `score` will need. The promotion gate passes None.
        """

    @abstractmethod
    def score(self, spec: Spec, cases: Cases, results: Iterable[tuple[SplitCase, Truth, Arrays]]) -> TaskScores:
        """Score the test cases. `results` is lazy, so that only one case is in memory."""

    @abstractmethod
    def gate_result(self, cases: Cases, case: SplitCase, truth: Truth, arrays: Arrays) -> CaseResult:
        """One model's scores on one case. The promotion gate compares the challenger's with the champion's."""

    def examples(self, scores: TaskScores, cases: Cases, read_arrays: Callable[[SplitCase], Arrays]) -> list[Example]:
        return []

    @abstractmethod
    def file_scorer(self) -> type[FileScorer]:
        """The class with which `scanloom evaluate` scores this task's prediction files."""


@cache
def task_named(name: str) -> Task:
    kind = TASK_KINDS[name]
    return import_module(f"scanloom.tasks.{kind.package}.task").TASK(kind)


def task_to_score(has_classes: bool, settings: DataSettings) -> Task:
    """For `scanloom evaluate`: the task that the settings name, if the data's labels suit it."""
    if settings.task and settings.asks_for_classes == has_classes:
        return task_named(settings.task)
    return task_named("classes" if has_classes else "labels")


def _dump_scores(scores: Scores) -> dict[str, Any]:
    return {"type": type(scores).__name__, "scores": scores.model_dump(mode="json")}


def _load_scores(stored: Scores | dict[str, Any]) -> Scores:
    if isinstance(stored, Scores):
        return stored
    types = {each.__name__: each for each in (task_named(name).scores_type for name in TASK_KINDS)}
    return types[stored["type"]].model_validate(stored["scores"])


# The type for a manifest's field that holds any task's scores.
AnyScores = Annotated[Scores, PlainValidator(_load_scores), PlainSerializer(_dump_scores)]
