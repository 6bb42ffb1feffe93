"""What the columns of a case sheet mean. A split column that went unnoticed would cause leakage."""

import re
from collections.abc import Sequence
from difflib import get_close_matches

from scanloom.data.layouts.patient_column import choose_patient_column, could_hold_patients
from scanloom.data.layouts.words import SPLIT_NAMES
from scanloom.data.settings import RATED_BY
from scanloom.data.tables import plain_text
from scanloom.errors import Problem, raise_problems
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


def column_of(cell: str) -> str:
    """scanloom's name for the column with this heading."""
    name = "_".join(plain_text(cell).lower().split())
    return ALIASES.get(name, name)


def resolve_columns(written: Sequence[str], rows: Sequence[Sequence[str]], patient_column: str | None) -> list[str]:
    """The header in scanloom's column names.

    If there is an `image` column, a column such as `image_quality` that holds no paths gets an empty name.
    The same goes for `label`.
    """
    header = list(written)
    problems = []
    values = [{row[index].lower() for row in rows if index < len(row)} - {""} for index in range(len(header))]
    patient = choose_patient_column(written, patient_column and column_of(patient_column))
    if patient_column:  # it overrules a column that is named `patient`
        header = ["" if column == "patient" else column for column in header]
    if patient is not None:
        header[patient] = "patient"
    splits = [index for index, cells in enumerate(values) if len(cells) > 1 and cells <= SPLIT_NAMES.keys()]
    if "split" not in written and len(splits) > 1:
        names = " and ".join(repr(written[index]) for index in splits)
        problems.append(Problem(f"the columns {names} could each be the split.", fix="Rename one to 'split'."))
    elif "split" not in written and splits:
        header[splits[0]] = "split"
    for index, column in enumerate(header):
        prefix = _prefix(column)
        holds_paths = prefix and any(suffix_of(cell) or "/" in cell for cell in values[index])
        if prefix and prefix in written and not holds_paths:
            header[index] = ""
    raise_problems(problems + _header_problems(header))
    return header


def possible_patient_columns(header: Sequence[str], rows: Sequence[Sequence[str]]) -> list[str]:
    """In a sheet with no patient column, the unknown columns that could be one."""
    found = []
    for index, column in enumerate(header):
        cells = [row[index] for row in rows if index < len(row)]
        if column and not is_known(column) and "patient" not in header and could_hold_patients(column, cells):
            found.append(column)
    return found


def is_known(column: str) -> bool:
    return column in COLUMNS or bool(_prefix(column))


def _prefix(column: str) -> str:
    """The word before the underscore of `image_<channel>` or `label_<name>`. Empty for any other column."""
    return column.partition("_")[0] if column.startswith(("image_", "label_")) else ""


def _header_problems(header: Sequence[str]) -> list[Problem]:
    absent = [column for column in COLUMNS if column not in (*header, "unlabelled")]
    problems = []
    for column in dict.fromkeys(filter(None, header)):
        prefix = _prefix(column)
        has_odd_channel = prefix == "image" and not re.fullmatch(r"[\w.+-]+", column)
        if is_known(column) and header.count(column) > 1:
            problems.append(Problem(f"two columns mean {column!r}.", fix="Remove one."))
        elif prefix and not column.partition("_")[2].partition(RATED_BY)[0]:
            problems.append(Problem(f"column {column!r} has no name after the underscore.", fix="Give it one."))
        elif prefix and (prefix in header or has_odd_channel):
            problems.append(
                Problem(
                    f"column {column!r} is unclear.", fix=f"Use {prefix} alone, or {prefix}_<name> with plain names."
                )
            )
        elif not is_known(column):
            similar = get_close_matches(column, absent, n=1, cutoff=0.8)
            if similar:
                problems.append(
                    Problem(
                        f"column {column!r} is unknown.", fix=f"Rename it to {similar[0]!r}, or to something unlike it."
                    )
                )
    return problems
