"""What the columns of a case sheet mean. A patient or split column that was passed over would leak."""

import re
from collections.abc import Sequence
from difflib import get_close_matches

from scanloom.data.settings import RATED_BY
from scanloom.data.sources import SplitName
from scanloom.data.tables import plain_text
from scanloom.errors import raise_problems
from scanloom.imaging.io.files import suffix_of

COLUMNS = (
    *("image", "label", "class", "unlabelled", "case", "patient", "site", "split", "volume"),
    *("spacing", "spacing_row", "spacing_column"),
)
ALIASES = {
    **dict.fromkeys(("image_path", "image_file"), "image"),
    **dict.fromkeys(("mask", "mask_path", "mask_file", "label_path", "label_file"), "label"),
    "case_id": "case",
    "unlabeled": "unlabelled",
}
PATIENT = re.compile(r"(patient|pat|subject|subj|participant)[_.-]*(id|no\.?|nr|number|name|code|#)?|pid|mrn")
SPLIT_NAMES: dict[str, SplitName] = {
    "train": "train",
    "training": "train",
    "validation": "validation",
    "val": "validation",
    "valid": "validation",
    "test": "test",
    "testing": "test",
}


def column_of(cell: str) -> str:
    name = "_".join(plain_text(cell).lower().split())
    return ALIASES.get(name, name)


def settle_columns(written: Sequence[str], rows: Sequence[Sequence[str]]) -> list[str]:
    """The header under scanloom's names, with "" for a column that is about something else."""
    header, problems = list(written), []
    values = [{row[place].lower() for row in rows if place < len(row)} - {""} for place in range(len(header))]
    stand_ins = {
        "patient": [place for place, column in enumerate(header) if PATIENT.fullmatch(column)],
        "split": [place for place, cells in enumerate(values) if len(cells) > 1 and cells <= SPLIT_NAMES.keys()],
    }
    for meaning, places in stand_ins.items():
        if meaning not in written and len(places) > 1:
            names = " and ".join(repr(written[place]) for place in places)
            problems.append(f"the columns {names} could each be the {meaning}. Rename one to {meaning!r}.")
        elif meaning not in written and places:
            header[places[0]] = meaning
    for place, column in enumerate(header):
        is_beside_plain = _family(column) in written
        if is_beside_plain and _family(column) and not any(suffix_of(cell) or "/" in cell for cell in values[place]):
            header[place] = ""
    raise_problems(problems + _unclear(header))
    return header


def _family(column: str) -> str:
    return column.partition("_")[0] if column.startswith(("image_", "label_")) else ""


def _unclear(header: Sequence[str]) -> list[str]:
    absent = [column for column in COLUMNS if column not in (*header, "unlabelled")]
    problems = []
    for column in dict.fromkeys(filter(None, header)):
        family = _family(column)
        if header.count(column) > 1 and (family or column in COLUMNS):
            problems.append(f"two columns mean {column!r}. Remove one.")
        elif family and not column.partition("_")[2].partition(RATED_BY)[0]:
            problems.append(f"column {column!r} has no name after the underscore. Give it one.")
        elif family and (family in header or (family == "image" and not re.fullmatch(r"[\w.+-]+", column))):
            problems.append(f"column {column!r} is unclear. Use {family} alone, or {family}_<name> with plain names.")
        elif column not in COLUMNS and not family and (meant := get_close_matches(column, absent, 1, 0.8)):
            problems.append(f"column {column!r} is unknown. Rename it to {meant[0]!r}, or to something unlike it.")
    return problems
