"""Results as tables, on standard output."""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from pydantic_core import to_json
from rich.console import Console
from rich.table import Table

from scanloom.errors import displayed

if TYPE_CHECKING:
    from scanloom.evaluation.scores import PrintableScores
    from scanloom.registry.versions import Version


def print_scores(scores: PrintableScores) -> None:
    for index, table in enumerate(scores.tables()):
        if index:
            print()
        print_table(table.headings, table.rows)
        if table.note:
            print(table.note)


def print_versions(versions: Sequence[Version]) -> None:
    rows = []
    for version in versions:
        scores = [f"{score:.3f}" for score in (version.dice, version.accuracy) if score is not None]
        scores += [f"{score:.3f} ({metric})" for metric, score in version.other_scores.items()]
        shown_score = ", ".join(scores) or "n/a"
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
