"""The report: one HTML page that needs no other file."""

from dataclasses import dataclass

from scanloom.evaluation.classes import ClassScores
from scanloom.evaluation.extra_metrics import EXTRA_METRIC_HEADINGS
from scanloom.evaluation.fidelity import Fidelity
from scanloom.evaluation.scores import FEW_PATIENTS, POOR_SCORE, Scores
from scanloom.evaluation.sites import SiteScores
from scanloom.metrics.classes import CLASS_METRICS
from scanloom.metrics.maps import MAP_METRICS
from scanloom.metrics.segmentation import METRICS
from scanloom.rendering.pages import render_page
from scanloom.reporting.figures import draw_roc
from scanloom.reporting.overlays import Slides

HEADINGS = dict(
    zip(METRICS, ("Dice", "IoU", "Sensitivity", "Specificity", "95% Hausdorff", "Surface Dice"), strict=True)
)
CLASS_HEADINGS = dict(
    zip(CLASS_METRICS, ("Accuracy", "Sensitivity", "Specificity", "AUC", "Calibration error", "Brier"), strict=True)
)
MAP_HEADINGS = dict(
    zip(
        MAP_METRICS,
        ("Mean Dice", "Mean IoU", "Mean TPR", "Mean TNR", "S-measure", "Mean E-measure", "MAE"),
        strict=True,
    )
)


@dataclass(frozen=True)
class Overlay:
    caption: str
    slides: Slides


@dataclass(frozen=True)
class Weakest:
    """The label that a mean would hide."""

    name: str
    measure: str
    score: float

    @classmethod
    def of(cls, scores: Scores | ClassScores) -> "Weakest | None":
        if isinstance(scores, ClassScores):
            measure, figures = "sensitivity", {label.name: label.sensitivity for label in scores.labels}
        else:
            measure, figures = "Dice", {label.name: label.dice for label in scores.labels}
        scored = [cls(name, measure, figure) for name, figure in figures.items() if figure is not None]
        return min(scored, key=lambda each: each.score, default=None)

    @property
    def is_poor(self) -> bool:
        return self.score < POOR_SCORE


@dataclass(frozen=True)
class Report:
    name: str
    version: int
    is_champion: bool
    task: str
    training: str
    gate: list[str]
    network: str
    scores: Scores | ClassScores
    sites: list[SiteScores]
    methods: dict[str, str]
    curves: dict[str, str]  # SVG, by title
    cells: str | None  # SVG
    overlays: list[Overlay]
    fidelity: Fidelity | None
    restored: bytes | None  # PNG
    epochs: list[tuple[float, ...]]  # the epoch, then pixel accuracy, mean IoU and Dice
    findings: list[str]
    shortcuts: list[str]  # the findings that put the score in doubt
    left_out: int
    warnings: int

    def html(self) -> str:
        values = vars(self) | {
            "has_few_patients": self.scores.patients < FEW_PATIENTS,
            "weakest": Weakest.of(self.scores),
        }
        if isinstance(self.scores, ClassScores):
            return render_page("classes.html", **values, class_headings=CLASS_HEADINGS, roc=draw_roc(self.scores))
        return render_page("report.html", **values, headings=HEADINGS, extra_metric_headings=EXTRA_METRIC_HEADINGS)
