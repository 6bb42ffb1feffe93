"""CSV and XLSX files as rows of text."""

import csv
import io
import re
import warnings
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any
from zipfile import ZipFile

from scanloom.errors import InputError

LARGEST_TABLE_BYTES = 256 << 20
# Spreadsheets would run a cell that starts like this, unless an apostrophe comes first.
FORMULA = r"'*[=+\-@\t\r]"

Table = list[list[str]]


def read_tables(path: Path) -> dict[str, Table]:
    """Each possible reading of the file: a table for each worksheet, or for each usual delimiter."""
    try:
        if path.suffix.lower() == ".xlsx":
            return _worksheets(path)
        _require_size(path.stat().st_size)
        text = path.read_text(encoding="utf-8-sig")
        return {mark: list(csv.reader(io.StringIO(text), delimiter=mark, skipinitialspace=True)) for mark in ",;\t"}
    except InputError:
        raise
    except Exception as error:  # openpyxl has many errors for a damaged file
        raise InputError(f"it cannot be read ({error}).", fix="Save it as CSV UTF-8, or as XLSX.") from error


def plain_text(cell: str) -> str:
    """The cell without surrounding spaces, and without the apostrophe that `format_table` put in front."""
    return re.sub(f"^'(?={FORMULA})", "", re.sub("[\u200b\ufeff]", "", cell).strip())


def format_table(rows: Sequence[Mapping[str, object]], columns: Sequence[str]) -> str:
    """CSV text in which no cell can run as a formula."""
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(columns)
    for row in rows:
        cells = [row.get(column, "") for column in columns]
        writer.writerow(f"'{cell}" if isinstance(cell, str) and re.match(FORMULA, cell) else cell for cell in cells)
    return text.getvalue()


def _require_size(size: int) -> None:
    if size > LARGEST_TABLE_BYTES:
        raise InputError(
            f"it unpacks to over {LARGEST_TABLE_BYTES >> 20} MiB, the limit.", fix="Keep only the cases in it."
        )


def _worksheets(path: Path) -> dict[str, Table]:
    import openpyxl  # slow to import

    with ZipFile(path) as archive:
        _require_size(sum(member.file_size for member in archive.infolist()))
    with warnings.catch_warnings(action="ignore"):  # openpyxl warns of styles and extensions that it drops
        shown = openpyxl.load_workbook(io.BytesIO(path.read_bytes()), read_only=True, data_only=True)
        typed = openpyxl.load_workbook(path)
        return {
            each.title: _table(shown[each.title], each) for each in typed.worksheets if each.sheet_state == "visible"
        }


def _table(shown: Any, typed: Any) -> Table:  # noqa: ANN401
    """A worksheet as rows of text. `shown` has the formulas' stored values, and `typed` has the formulas."""
    shown.reset_dimensions()  # one formatted cell in the far corner would make a billion empty ones
    table = [[_cell_text(cell, typed) for cell in row] for row in shown]
    for merged in typed.merged_cells.ranges:  # a merged cell applies to each of its rows
        column = merged.min_col - 1
        rows = table[merged.min_row - 1 : merged.max_row]
        for row in filter(any, rows):
            row += [""] * (column + 1 - len(row))
            row[column] = "".join(rows[0][column : column + 1])
    return table


def _cell_text(shown: Any, typed: Any) -> str:  # noqa: ANN401
    if shown.value is None:
        is_formula = hasattr(shown, "row") and typed.cell(shown.row, shown.column).data_type == "f"
        return "#UNCALCULATED" if is_formula and shown.data_type != "str" else ""
    if isinstance(shown.value, int | float) and shown.value % 1 == 0:
        digits = str(int(shown.value))
        if re.fullmatch("0+", shown.number_format or ""):  # 7, shown as 007
            return digits.zfill(len(shown.number_format))
        return digits
    return str(shown.value)
