"""A case sheet: a CSV or XLSX file with a row for each case."""

import math
import re
import unicodedata
from collections import Counter
from contextlib import suppress
from pathlib import Path

from scanloom.data.layouts.columns import column_of, is_known, possible_patient_columns, resolve_columns
from scanloom.data.layouts.dataset_json import description_files, read_description
from scanloom.data.layouts.dicom_files import may_be_dicom
from scanloom.data.layouts.layout import DataTree, Layout
from scanloom.data.layouts.words import SPLIT_NAMES
from scanloom.data.paths import PathFinder, case_name
from scanloom.data.settings import ONLY_CHANNEL, RATED_BY
from scanloom.data.sources import DataSet, Source
from scanloom.data.tables import Table, plain_text, read_tables
from scanloom.errors import InputError, Problem, about, collecting
from scanloom.imaging.io.files import without_suffix

SHEET_NAMES = ("cases.csv", "cases.xlsx")
SHEET_SUFFIXES = (".csv", ".tsv", ".xlsx")
UNREADABLE_SUFFIXES = (".xls", ".ods", ".txt", ".numbers")
SPREADSHEET_ERROR = re.compile(r"#(N/A|REF!|VALUE!|NAME\?|DIV/0!|NUM!|UNCALCULATED)")
# A spreadsheet rounds a long number to this form, so that two ids can become the same.
ROUNDED_ID = re.compile(r"\d([.,]\d+)?E\+\d\d", re.IGNORECASE)
MISSING_CLASS = ("na", "n/a", "nan", "null", "?")
MISSING_ID = (*MISSING_CLASS, "none", "-", "unknown")

Row = dict[str, str]


def _sheets(tree: DataTree) -> list[Path]:
    in_folder = [entry for entry in tree.entries if entry.name.lower() in SHEET_NAMES]
    if not in_folder and tree.path.suffix.lower() in (*SHEET_SUFFIXES, *UNREADABLE_SUFFIXES):
        return [tree.path]
    return in_folder


def _list_cases(tree: DataTree) -> DataSet:
    sheets = _sheets(tree)
    if len(sheets) > 1:
        raise InputError(f"{tree.path} holds {len(sheets)} case sheets.", fix="Name the one to use.")
    (path,) = sheets
    if path.suffix.lower() in UNREADABLE_SUFFIXES:
        raise InputError(
            f"{path}: a case sheet in this format cannot be read.", fix="Save it as CSV UTF-8, or as XLSX."
        )
    with about(path):
        header, rows = _read_rows(path, tree.settings.patient_column)
    data = DataSet(root=path.parent, sources=[], label_names=read_description(path.parent).label_names)
    if not data.label_names and not tree.settings.structures:
        data.label_names = _region_names(header)
    finder = PathFinder(path.parent)
    id_like = [] if tree.settings.patient_column else possible_patient_columns(header, list(rows.values()))
    for number, cells in rows.items():
        row = dict.fromkeys(header, "") | dict(zip(header, cells, strict=False))
        source = _source(row, finder, with_labels=tree.with_labels)
        source.possible_patients = {column: row[column] for column in id_like if row[column]}
        if any(cells[len(header) :]):
            source.problems = [
                Problem("it has more cells than the header.", fix="Put quotes around cells that hold commas.")
            ]
        source.problems = [problem.about(f"{path}, row {number}") for problem in source.problems]
        if source.images:
            data.sources.append(source)
        else:
            data.problems += source.problems
    _name_by_file([source for source in data.sources if not source.name], path.parent)
    return data


def _read_rows(path: Path, patient_column: str | None) -> tuple[list[str], dict[int, list[str]]]:
    """The columns, and the cells of each case by its row number."""
    is_workbook = path.suffix.lower() == ".xlsx"
    header_row, written, table = _find_header(read_tables(path), is_workbook=is_workbook)
    rows = {}
    for number, raw_cells in enumerate(table[header_row:], header_row + 1):
        cells = list(map(plain_text, raw_cells))
        is_header_again = list(map(column_of, cells)) == written  # as in sheets that were concatenated
        if any(cells) and not is_header_again:
            rows[number] = cells
    if not is_workbook:
        _refuse_unclosed_quotes(rows, len(written))
    return resolve_columns(written, list(rows.values()), patient_column), rows


def _region_names(header: list[str]) -> dict[int, str]:
    """The regions of the `label_<name>` columns, numbered from 1."""
    columns = [column.removeprefix("label_") for column in header if column.startswith("label_")]
    regions = dict.fromkeys(column.partition(RATED_BY)[0] for column in columns)
    return dict(enumerate(regions, 1))


def _name_by_file(sources: list[Source], root: Path) -> None:
    """Name each case after its first image file. Where file names repeat, the name includes the folders."""
    counts = Counter(without_suffix(source.first_image.name) for source in sources)
    for source in sources:
        stem = without_suffix(source.first_image.name)
        source.name = stem if counts[stem] == 1 else case_name(source.first_image, root)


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
        raise InputError("it has no column named image or image_<channel>.", fix="Add a header row.")
    if is_workbook and len(found) > 1:
        raise InputError(f"the worksheets {', '.join(found)} all list images.", fix="Keep one, with a split column.")
    return max(found.values(), key=lambda reading: sum(map(bool, reading[1])))


def _refuse_unclosed_quotes(rows: dict[int, list[str]], width: int) -> None:
    for number, cells in rows.items():
        later_lines = [line for cell in cells for line in cell.splitlines()[1:]]
        if any(line.count(mark) >= width - 1 for line in later_lines for mark in ",;\t"):
            raise InputError(
                f"row {number} has a quote that is not closed, so the rows below are read as one cell.",
                fix="Remove it.",
            )


def _source(row: Row, finder: PathFinder, *, with_labels: bool) -> Source:
    source = Source(name=row.get("case", ""), images={})
    for column, cell in row.items():
        with collecting(source.problems), about(column):
            is_label = column in ("label", "class", "unlabelled") or column.startswith("label_")
            if is_known(column) and (with_labels or not is_label):
                _read_cell(source, column, cell, finder)
    label = row.get("label", "")
    if not with_labels and label and may_be_dicom(Path(label)):
        with suppress(InputError):  # a SEG or RTSTRUCT still says which series is meant
            source.labels = [finder.find(label)]
    with collecting(source.problems):
        source.pixel_spacing = _spacing(row)
    return source


def _read_cell(source: Source, column: str, cell: str, finder: PathFinder) -> None:
    # A no-break space must not make a second person, or a second class.
    words = unicodedata.normalize("NFC", " ".join(cell.split()))
    if SPREADSHEET_ERROR.fullmatch(cell):
        raise InputError(
            f"its formula has no value ({cell}).", fix="Correct it, and save the sheet from a spreadsheet program."
        )
    if column in ("case", "patient", "volume") and (ROUNDED_ID.fullmatch(cell) or cell.lower() in MISSING_ID):
        raise InputError(
            f"{cell} is not an id, or is one that a spreadsheet has rounded.", fix="Enter the id, as text."
        )
    if column == "class" and cell.lower() in MISSING_CLASS:
        raise InputError(f"{cell} stands for a missing value.", fix="Enter the class, or remove the row.")
    if column in ("case", "patient", "volume", "site", "class") and any(map(_is_invisible, words)):
        raise InputError(
            f"{cell!r} holds a control character, so it differs from what it looks like.", fix="Type it again."
        )
    if column == ONLY_CHANNEL or column.startswith("image_"):
        if not cell:
            raise InputError("it is empty.", fix="Fill it in, or remove the row.")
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
            raise InputError(f"{cell!r} is not a split.", fix="Use train, validation or test.")
        source.side = SPLIT_NAMES[cell.lower()]
    elif column == "class":
        source.class_name = re.sub(r"^(-?\d+)\.0$", r"\1", words)  # as pandas saves whole numbers
    elif column in ("patient", "site", "volume"):
        setattr(source, column, words)


def _is_invisible(character: str) -> bool:
    """Whether this is a control or format character. The two zero-width joiners are allowed: some scripts need them."""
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
        raise InputError(
            f"the spacing is {cells[0]!r} by {cells[1]!r}.", fix="Give millimetres above 0 for rows and columns."
        )
    return spacing


LAYOUT = Layout(
    title="a case sheet",
    labelled_title="a case sheet with a label or class column",
    recognises=lambda tree: bool(_sheets(tree)),
    list_cases=_list_cases,
    side_files=lambda tree: [*_sheets(tree), *description_files(tree)],
    file_suffixes=SHEET_SUFFIXES,
    lists_its_files=True,
)
