"""The report: one HTML page that needs no other file."""

from dataclasses import dataclass

from scanloom.evaluation.fidelity import Fidelity
from scanloom.evaluation.pages import render_page
from scanloom.evaluation.scores import Scores
from scanloom.metrics.maps import MAP_METRICS
from scanloom.metrics.segmentation import METRICS

HEADINGS = dict(
    zip(METRICS, ("Dice", "IoU", "Sensitivity", "Specificity", "95% Hausdorff", "Surface Dice"), strict=True)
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
    png: bytes


@dataclass(frozen=True)
class Report:
    name: str
    registration: str
    gate: list[str]
    network: str
    scores: Scores
    methods: dict[str, str]
    curves: dict[str, str]  # SVG, by title
    cells: str | None  # SVG
    overlays: list[Overlay]
    fidelity: Fidelity | None
    restored: bytes | None  # PNG
    epochs: list[tuple[float, ...]]  # the epoch, then pixel accuracy, mean IoU and Dice
    findings: list[str]
    left_out: int

    def html(self) -> str:
        return render_page("report.html", **vars(self), headings=HEADINGS)
