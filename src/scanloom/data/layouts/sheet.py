"""Case sheets."""

import math
import re
import unicodedata
from collections import Counter
from contextlib import suppress
from pathlib import Path

from scanloom.data.layouts.columns import COLUMNS, SPLIT_NAMES, column_of, settle_columns
from scanloom.data.paths import PathFinder, case_name
from scanloom.data.settings import ONLY_CHANNEL, RATED_BY
from scanloom.data.sources import DataSet, Source
from scanloom.data.tables import Table, plain_text, read_tables
from scanloom.errors import InputError, about, collecting
from scanloom.imaging.io.files import LINE_TABLE, suffix_of, without_suffix

SPREADSHEET_ERROR = re.compile(r"#(N/A|REF!|VALUE!|NAME\?|DIV/0!|NUM!|UNCALCULATED)")
# What a spreadsheet makes of a long number, so that two ids can become one.
ROUNDED_ID = re.compile(r"\d([.,]\d+)?E\+\d\d", re.IGNORECASE)
NO_CLASS = ("na", "n/a", "nan", "null", "?")
NO_VALUE = (*NO_CLASS, "none", "-", "unknown")

Row = dict[str, str]


def read_sheet(path: Path, *, with_labels: bool) -> DataSet:
    is_workbook = path.suffix.lower() == ".xlsx"
    with about(path):
        top, written, table = _find_header(read_tables(path), is_workbook=is_workbook)
        rows = {number: list(map(plain_text, cells)) for number, cells in enumerate(table[top:], top + 1)}
        # Joined sheets repeat their header.
        rows = {
            number: cells for number, cells in rows.items() if any(cells) and list(map(column_of, cells)) != written
        }
        if not is_workbook:
            _refuse_swallowed_rows(rows, len(written))
        header = settle_columns(written, list(rows.values()))
    columns = [column.removeprefix("label_") for column in header if column.startswith("label_")]
    regions = dict.fromkeys(column.partition(RATED_BY)[0] for column in columns)
    data = DataSet(root=path.parent, sources=[], label_names=dict(enumerate(regions, 1)))
    finder = PathFinder(path.parent)
    for number, cells in rows.items():
        row = dict.fromkeys(header, "") | dict(zip(header, cells, strict=False))
        source = _source(row, finder, with_labels)
        if any(cells[len(header) :]):
            source.problems = ["it has more cells than the header. Put quotes around cells that hold commas."]
        source.problems = [f"{path}, row {number}: {problem}" for problem in source.problems]
        if source.images:
            data.sources.append(source)
        else:
            data.problems += source.problems
    # Where file names repeat, the folders tell the cases apart.
    repeats = Counter(without_suffix(source.first_image.name) for source in data.sources if not source.name)
    for source in (source for source in data.sources if not source.name):
        stem = without_suffix(source.first_image.name)
        source.name = stem if repeats[stem] == 1 else case_name(source.first_image, path.parent)
    return data


def _find_header(tables: dict[str, Table], *, is_workbook: bool) -> tuple[int, list[str], Table]:
    """The header's row number, its columns, and the table that has it."""
    found = {}
    for name, table in tables.items():
        is_wide = any(any(row[1:]) for row in table)
        for top, cells in enumerate(table, 1):
            header = [column_of(cell) for cell in cells]
            is_title = is_wide and sum(map(bool, header)) == 1 and header[0] != "image"
            if not is_title and any(re.fullmatch(r"image(_[\w.+-]+)?", column) for column in header):
                found[name] = top, header, table
                break
    if not found:
        raise InputError("it has no column named image or image_<channel>. Add a header row.")
    if is_workbook and len(found) > 1:
        raise InputError(f"the worksheets {', '.join(found)} all list images. Keep one, with a split column.")
    return max(found.values(), key=lambda reading: sum(map(bool, reading[1])))


def _refuse_swallowed_rows(rows: dict[int, list[str]], width: int) -> None:
    for number, cells in rows.items():
        later_lines = [line for cell in cells for line in cell.splitlines()[1:]]
        if any(line.count(mark) >= width - 1 for line in later_lines for mark in ",;\t"):
            raise InputError(f"row {number} has a quote that is not closed, and takes in the rows below. Remove it.")


def _source(row: Row, finder: PathFinder, with_labels: bool) -> Source:
    source = Source(name=row.get("case", ""), images={})
    for column, cell in row.items():
        with collecting(source.problems), about(column):
            is_label = column in ("label", "class", "unlabelled") or column.startswith("label_")
            if (column in COLUMNS or column.startswith(("image_", "label_"))) and (with_labels or not is_label):
                _take_cell(source, column, cell, finder)
    label = row.get("label", "")
    if not with_labels and label and suffix_of(label) in ("", ".dcm") and not label.lower().endswith(LINE_TABLE):
        with suppress(InputError):  # a SEG or RTSTRUCT still says which series is meant
            source.labels = [finder.find(label)]
    with collecting(source.problems):
        source.pixel_spacing = _spacing(row)
    return source


def _take_cell(source: Source, column: str, cell: str, finder: PathFinder) -> None:
    # A no-break space must not make a second person, or a second class.
    words = unicodedata.normalize("NFC", " ".join(cell.split()))
    if SPREADSHEET_ERROR.fullmatch(cell):
        raise InputError(f"its formula has no value ({cell}). Mend it, and save the sheet from a spreadsheet program.")
    if column in ("case", "patient", "volume") and (ROUNDED_ID.fullmatch(cell) or cell.lower() in NO_VALUE):
        raise InputError(f"{cell} is no id, or one that a spreadsheet has rounded. Enter the id, as text.")
    if column == "class" and cell.lower() in NO_CLASS:
        raise InputError(f"{cell} stands for a missing value. Enter the class, or remove the row.")
    if column in ("case", "patient", "volume", "site", "class") and any(map(_is_invisible, words)):
        raise InputError(f"{cell!r} holds a control character, so it differs from what it looks like. Type it again.")
    if column == ONLY_CHANNEL or column.startswith("image_"):
        if not cell:
            raise InputError("it is empty. Fill it in, or remove the row.")
        source.images[column.removeprefix("image_")] = finder.find(cell)
    elif not cell:
        return
    elif column == "label":
        source.labels = [finder.find(cell)]
    elif column.startswith("label_"):
        source.regions[column.removeprefix("label_")] = finder.find(cell)
    elif column == "unlabelled":
        source.unlabelled = [name.strip() for name in cell.split("|")]
    elif column == "split":
        if cell.lower() not in SPLIT_NAMES:
            raise InputError(f"{cell!r} is no side. Use train, validation or test.")
        source.side = SPLIT_NAMES[cell.lower()]
    elif column == "class":
        source.class_name = re.sub(r"^(-?\d+)\.0$", r"\1", words)  # as pandas saves whole numbers
    elif column in ("patient", "site", "volume"):
        setattr(source, column, words)


def _is_invisible(character: str) -> bool:
    """But for the two joiners, which some scripts are spelt with."""
    return unicodedata.category(character) in ("Cc", "Cf") and character not in "\u200c\u200d"


def _spacing(row: Row) -> tuple[float, ...] | None:
    cells = [row.get(f"spacing_{axis}") or row.get("spacing", "") for axis in ("row", "column")]
    if not any(cells):
        return None
    try:
        spacing = tuple(float(cell.replace(",", ".").removesuffix("mm")) for cell in cells)
    except ValueError:
        spacing = (math.nan,)
    if not all(0 < step < math.inf for step in spacing):
        raise InputError(f"the spacing is {cells[0]!r} by {cells[1]!r}. Give millimetres above 0 for rows and columns.")
    return spacing
