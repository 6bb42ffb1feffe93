"""Results as tables, on standard output."""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from pydantic_core import to_json
from rich.console import Console
from rich.table import Table

from scanloom.errors import displayed

if TYPE_CHECKING:
    from scanloom.evaluation.classes import ClassScores
    from scanloom.evaluation.maps import MapScores
    from scanloom.evaluation.scores import Scores
    from scanloom.registry.versions import Version


def print_scores(scores: "Scores | MapScores | ClassScores") -> None:
    from scanloom.evaluation.classes import ClassScores

    if isinstance(scores, ClassScores):
        _print_classes(scores)
    else:
        _print_labels(scores)


def _print_labels(scores: "Scores | MapScores") -> None:
    from scanloom.evaluation.extra_metrics import EXTRA_METRIC_HEADINGS
    from scanloom.evaluation.scores import Scores
    from scanloom.rendering.pages import format_figure
    from scanloom.reporting.report import HEADINGS, MAP_HEADINGS

    if isinstance(scores, Scores):
        headings, remark = HEADINGS, f"distances in {scores.distance_unit}"
    else:
        headings, remark = MAP_HEADINGS, "by Inf-Net's protocol, whose means are over 256 thresholds"
    rows = []
    for name, summary in (*((label.name, label) for label in scores.labels), ("mean", scores.summary)):
        interval = " to ".join(map(format_figure, summary.intervals["dice"] or [None]))
        rows.append([name, *(format_figure(getattr(summary, metric)) for metric in headings), interval])
    print_table(["Label", *headings.values(), f"{headings['dice']}, 95% interval"], rows)
    print(f"{len(scores.cases)} case(s) of {scores.patients} patient(s); {remark}.")
    if isinstance(scores, Scores) and scores.further:
        print()
        rows = [[label.name, *map(format_figure, label.figures.values())] for label in scores.further]
        print_table(["Label", *(EXTRA_METRIC_HEADINGS[metric] for metric in scores.further[0].figures)], rows)


def _print_classes(scores: "ClassScores") -> None:
    from scanloom.rendering.pages import format_figure
    from scanloom.reporting.report import CLASS_HEADINGS

    rows = []
    for summary in ({"name": "all", **scores.summary.model_dump()}, *(label.model_dump() for label in scores.labels)):
        for metric, interval in summary["intervals"].items():
            figures = format_figure(summary[metric]), " to ".join(map(format_figure, interval or [None]))
            rows.append([summary["name"], CLASS_HEADINGS[metric], *figures])
    print_table(["Class", "Metric", "Value", "95% interval"], rows)
    print(f"{len(scores.cases)} case(s) of {scores.patients} patient(s).")


def print_versions(versions: "Sequence[Version]") -> None:
    rows = []
    for version in versions:
        score = version.accuracy if version.dice is None else version.dice
        shown_score = "n/a" if score is None else f"{score:.3f}"
        aliases = ", ".join(version.aliases)
        created = f"{version.created:%Y-%m-%d %H:%M}"
        rows.append([version.name, str(version.version), aliases, shown_score, version.network, created])
    print_table(["Name", "Version", "Aliases", "Test Dice or accuracy", "Network", "Created (UTC)"], rows)


def print_table(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    table = Table(*map(displayed, headings), box=None, pad_edge=False)
    for row in rows:
        table.add_row(*map(displayed, row))
    # Wide enough that no cell is ever cut short.
    Console(markup=False, emoji=False, highlight=False, width=400).print(table)


def print_json(value: object) -> None:
    print(to_json(value, indent=1).decode())
