"""The report: one HTML page that needs no other file."""

import base64
from dataclasses import dataclass

from jinja2 import Environment, PackageLoader, StrictUndefined

from scanloom.evaluation.figures import class_colour
from scanloom.evaluation.scores import Scores
from scanloom.metrics.segmentation import METRICS

HEADINGS = dict(
    zip(METRICS, ("Dice", "IoU", "Sensitivity", "Specificity", "95% Hausdorff", "Surface Dice"), strict=True)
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
    notes: list[str]

    def html(self) -> str:
        pages = Environment(loader=PackageLoader("scanloom.evaluation"), autoescape=True, undefined=StrictUndefined)
        pages.filters |= {"figure": format_figure, "source": _data_uri, "colour": class_colour}
        return pages.get_template("report.html").render(**vars(self), headings=HEADINGS)


def format_figure(value: float | None) -> str:
    return "n/a" if value is None else f"{value:.3f}"


def _data_uri(picture: str | bytes) -> str:
    kind, content = ("svg+xml", picture.encode()) if isinstance(picture, str) else ("png", picture)
    return f"data:image/{kind};base64,{base64.b64encode(content).decode()}"
