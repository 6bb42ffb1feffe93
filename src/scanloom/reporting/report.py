"""The report: one HTML page that needs no other file."""

from dataclasses import dataclass

from scanloom.evaluation.fidelity import Fidelity
from scanloom.evaluation.scores import FEW_PATIENTS, POOR_SCORE, Scores
from scanloom.evaluation.sites import SiteScores
from scanloom.rendering.pages import render_page
from scanloom.reporting.overlays import Slides


@dataclass(frozen=True)
class Overlay:
    caption: str
    slides: Slides


@dataclass(frozen=True)
class Weakest:
    """The label with the lowest score, which a mean would hide."""

    name: str
    measure: str
    score: float

    @classmethod
    def of(cls, scores: Scores) -> Weakest | None:
        figures = {label.name: getattr(label, scores.label_metric) for label in scores.labels}
        scored = [cls(name, scores.label_measure, figure) for name, figure in figures.items() if figure is not None]
        return min(scored, key=lambda each: each.score, default=None)

    @property
    def is_poor(self) -> bool:
        return self.score < POOR_SCORE


@dataclass(frozen=True)
class Report:
    name: str
    version: int
    is_champion: bool
    had_champion: bool
    task: str
    training: str
    gate: list[str]
    network: str
    scores: Scores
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
        template, task_values = self.scores.page()
        return render_page(template, **values, **task_values)
