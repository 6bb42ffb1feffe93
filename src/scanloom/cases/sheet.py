"""Case sheets: reading CSV and XLSX, and writing CSV."""

import csv
import io
import math
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from difflib import get_close_matches
from pathlib import Path
from typing import get_args
from zipfile import BadZipFile

from scanloom.cases.sources import ONLY_CHANNEL, DataSet, Side, Source
from scanloom.errors import InputError, about
from scanloom.imaging.files import without_suffix

COLUMNS = ("image", "label", "case", "patient", "site", "split", "volume", "spacing", "spacing_row", "spacing_column")
COLUMN_ALIASES = {"case_id": "case", "mask": "label"} | dict.fromkeys(
    ("patient_id", "patientid", "subject", "subject_id"), "patient"
)
SIDE_ALIASES = {"training": "train", "val": "validation", "valid": "validation", "testing": "test"}
# Spreadsheets would run a cell that starts like this, unless an apostrophe comes first.
FORMULA = r"'*[=+\-@\t\r]"

Row = dict[str, str]


def read_sheet(path: Path, *, with_labels: bool) -> DataSet:
    with about(path):
        rows = _rows(path, with_labels)
    sources, problems = [], []
    for number, row in rows.items():
        try:
            sources.append(_source(row, path.parent, with_labels))
        except InputError as error:
            problems.append(f"{path}, row {number}: {error}")
    # Where file names repeat, the folders tell the cases apart.
    repeats = Counter(without_suffix(source.first_image.name) for source in sources if not source.name)
    for source in (source for source in sources if not source.name):
        stem = without_suffix(source.first_image.name)
        source.name = stem if repeats[stem] == 1 else relative_name(source.first_image, path.parent).replace("/", "_")
    return DataSet(root=path.parent, sources=sources, problems=problems)


def relative_name(path: Path, root: Path) -> str:
    return without_suffix(path.relative_to(root if path.is_relative_to(root) else path.anchor).as_posix())


def format_sheet(rows: Sequence[Mapping[str, str]]) -> str:
    """CSV text, without the columns that are empty throughout."""
    columns = list(dict.fromkeys(column for row in rows for column, cell in row.items() if cell))
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(columns)
    for row in rows:
        cells = [row.get(column, "") for column in columns]
        writer.writerow(f"'{cell}" if re.match(FORMULA, cell) else cell for cell in cells)
    return text.getvalue()


def _tables(path: Path) -> list[list[list[str]]]:
    """Each way to read the file as a table: every worksheet, or every usual delimiter."""
    try:
        if path.suffix.lower() == ".xlsx":
            import openpyxl  # slow to import

            sheets = openpyxl.load_workbook(path, data_only=True).worksheets
            return [[["" if cell is None else str(cell) for cell in row] for row in sheet.values] for sheet in sheets]
        text = path.read_text(encoding="utf-8-sig")
        return [list(csv.reader(io.StringIO(text), delimiter=delimiter)) for delimiter in ",;\t"]
    except (UnicodeError, csv.Error, BadZipFile, KeyError, SyntaxError) as error:
        raise InputError(f"it cannot be read ({error}). Save it as CSV UTF-8, or as XLSX.") from error


def _rows(path: Path, with_labels: bool) -> dict[int, Row]:
    """The rows below the header, by their number in the file."""
    for table in _tables(path):
        for top, cells in enumerate(table, 1):
            header = [_column(cell) for cell in cells]
            is_title = sum(map(bool, header)) == 1 and header[0] != "image" and any(any(row[1:]) for row in table)
            if not is_title and any(re.fullmatch(r"image(_[\w.+-]+)?", column) for column in header):
                _check_header(header, with_labels)
                return {
                    n: _row(header, cells, n) for n, cells in enumerate(table[top:], top + 1) if "".join(cells).strip()
                }
    raise InputError("it has no column named image or image_<channel>. Add a header row.")


def _column(cell: str) -> str:
    name = "_".join(cell.lower().split())
    return COLUMN_ALIASES.get(name, name)


def _check_header(header: list[str], with_labels: bool) -> None:
    absent = [column for column in COLUMNS if column not in header]
    for column in filter(None, header):
        is_channel = column.startswith("image_")
        if header.count(column) > 1 and (is_channel or column in COLUMNS):
            raise InputError(f"two columns mean {column!r}. Remove one.")
        if is_channel and ("image" in header or not re.fullmatch(r"[\w.+-]+", column)):
            raise InputError(f"column {column!r} is unclear. Use image alone, or image_<channel> with plain names.")
        if with_labels and (column.startswith("label_") or (column == "class" and "label" in absent)):
            raise InputError(
                f"column {column!r}: classes and overlapping regions are not supported. Give one label map."
            )
        # A misspelt patient or split column, passed over, would put one person on both sides.
        if column not in COLUMNS and not is_channel and (meant := get_close_matches(column, absent, 1, 0.8)):
            raise InputError(f"column {column!r} is unknown. Rename it to {meant[0]!r}, or to something unlike it.")


def _row(header: list[str], cells: list[str], number: int) -> Row:
    if "".join(cells[len(header) :]).strip():
        raise InputError(f"row {number} has more cells than the header. Put quotes around cells that hold commas.")
    cells = [re.sub(f"^'(?={FORMULA})", "", cell.strip()) for cell in cells]
    return dict.fromkeys(header, "") | dict(zip(header, cells, strict=False))


def _source(row: Row, folder: Path, with_labels: bool) -> Source:
    def path(column: str) -> Path:
        if not row[column]:
            raise InputError(f"{column} is empty. Fill it in, or remove the row.")
        if max(map(len, re.split(rb"[/\\]", row[column].encode()))) > 255 or "\0" in row[column]:
            raise InputError(f"{column} is not a path. Correct it.")
        return folder / row[column].replace("\\", "/")

    side = row.get("split", "").lower()
    side = SIDE_ALIASES.get(side, side)
    if side and side not in get_args(Side):
        raise InputError(f"split is {row['split']!r}. Use train, validation or test.")
    images = [column for column in row if column == ONLY_CHANNEL or column.startswith("image_")]
    return Source(
        name=row.get("case", ""),
        images={column.removeprefix("image_"): path(column) for column in images},
        label=path("label") if with_labels and row.get("label") else None,
        patient=" ".join(row.get("patient", "").split()),  # a no-break space must not make a second person
        volume=row.get("volume", ""),
        site=row.get("site", ""),
        side=side or None,
        pixel_spacing=_spacing(row),
    )


def _spacing(row: Row) -> tuple[float, ...] | None:
    cells = [row.get(f"spacing_{axis}") or row.get("spacing", "") for axis in ("row", "column")]
    if not any(cells):
        return None
    try:
        spacing = tuple(float(cell.replace(",", ".")) for cell in cells)
    except ValueError:
        spacing = (math.nan,)
    if not all(0 < step < math.inf for step in spacing):
        raise InputError(f"the spacing is {cells[0]!r} by {cells[1]!r}. Give millimetres above 0 for rows and columns.")
    return spacing
