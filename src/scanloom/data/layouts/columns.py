"""What the columns of a case sheet mean. A patient or split column that went unnoticed would cause leakage."""

import re
from collections.abc import Sequence
from difflib import get_close_matches

from scanloom.data.settings import RATED_BY
from scanloom.data.sources import SplitName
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
    """scanloom's name for the column with this heading."""
    name = "_".join(plain_text(cell).lower().split())
    return ALIASES.get(name, name)


def resolve_columns(written: Sequence[str], rows: Sequence[Sequence[str]]) -> list[str]:
    """The header in scanloom's column names.

    If there is an `image` column, a column such as `image_quality` that holds no paths gets an empty name.
    The same goes for `label`.
    """
    header = list(written)
    problems = []
    values = [{row[index].lower() for row in rows if index < len(row)} - {""} for index in range(len(header))]
    candidates = {
        "patient": [index for index, column in enumerate(header) if PATIENT.fullmatch(column)],
        "split": [index for index, cells in enumerate(values) if len(cells) > 1 and cells <= SPLIT_NAMES.keys()],
    }
    for meaning, indices in candidates.items():
        if meaning not in written and len(indices) > 1:
            names = " and ".join(repr(written[index]) for index in indices)
            problems.append(
                Problem(f"the columns {names} could each be the {meaning}.", fix=f"Rename one to {meaning!r}.")
            )
        elif meaning not in written and indices:
            header[indices[0]] = meaning
    for index, column in enumerate(header):
        prefix = _prefix(column)
        holds_paths = prefix and any(suffix_of(cell) or "/" in cell for cell in values[index])
        if prefix and prefix in written and not holds_paths:
            header[index] = ""
    raise_problems(problems + _header_problems(header))
    return header


def _prefix(column: str) -> str:
    """The word before the underscore of `image_<channel>` or `label_<name>`. Empty for any other column."""
    return column.partition("_")[0] if column.startswith(("image_", "label_")) else ""


def _header_problems(header: Sequence[str]) -> list[Problem]:
    absent = [column for column in COLUMNS if column not in (*header, "unlabelled")]
    problems = []
    for column in dict.fromkeys(filter(None, header)):
        prefix = _prefix(column)
        is_known = bool(prefix) or column in COLUMNS
        has_odd_channel = prefix == "image" and not re.fullmatch(r"[\w.+-]+", column)
        if is_known and header.count(column) > 1:
            problems.append(Problem(f"two columns mean {column!r}.", fix="Remove one."))
        elif prefix and not column.partition("_")[2].partition(RATED_BY)[0]:
            problems.append(Problem(f"column {column!r} has no name after the underscore.", fix="Give it one."))
        elif prefix and (prefix in header or has_odd_channel):
            problems.append(
                Problem(
                    f"column {column!r} is unclear.", fix=f"Use {prefix} alone, or {prefix}_<name> with plain names."
                )
            )
        elif not is_known:
            similar = get_close_matches(column, absent, n=1, cutoff=0.8)
            if similar:
                problems.append(
                    Problem(
                        f"column {column!r} is unknown.", fix=f"Rename it to {similar[0]!r}, or to something unlike it."
                    )
                )
    return problems
