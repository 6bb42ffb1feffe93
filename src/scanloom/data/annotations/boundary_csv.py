"""Boundary lines in a CSV file: a row for each A-scan, and a column for each line."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np

from scanloom.data.settings import name_key
from scanloom.data.tables import Table, plain_text, read_tables
from scanloom.errors import InputError
from scanloom.imaging.boundaries import Lines

AXES = {"b_scan": re.compile(r"b[_-]?scan|slice|frame"), "x": re.compile(r"x|a[_-]?scan|column")}
ROW_NUMBERS = re.compile(r"|index|unnamed:_0")  # the index column that pandas and R write first
NUMBER = re.compile(r"[+-]?(\d+[.,]?\d*|[.,]\d+)(e[+-]?\d+)?", re.IGNORECASE)
MISSING = ("", "nan", "na", "n/a", "#n/a", "<na>", "null", "none", "inf", "-inf")
LARGEST_POSITION = 1e30  # devices write the largest float for a missing position
# The largest step in which a real line leaves the image, as a share of the scan's height.
STEEPEST_EXIT = 1 / 8

Rows = dict[int, list[str]]  # by their number in the file


def read_lines(path: Path, shape: tuple[int, int, int]) -> Lines:
    """Read the lines of a CSV file. `shape` is the scan's number of B-scans, rows and columns."""
    # The right delimiter gives the most columns.
    header, rows = max(map(_split_at_header, read_tables(path).values()), key=lambda reading: len(reading[0]))
    axes, names = _resolve_columns(header)
    rows = _a_scans(rows, has_axes=bool(axes), width=shape[2])
    if not rows:
        raise InputError("it has no rows below its header.", fix="Give a row for each A-scan.")
    for number, cells in rows.items():
        if any(cells[len(header) :]):
            raise InputError(f"row {number} has more cells than the header.", fix="Name every column.")
    numbers = _needed_axes({axis: _numbers(rows, column, header) for axis, column in axes.items()}, shape[0])
    first = _first_number(numbers, {"b_scan": shape[0], "x": shape[2]})
    indices = _row_locations(
        {axis: values.astype(int) - first for axis, values in numbers.items()}, len(rows), shape[2]
    )
    positions = np.full((len(names), shape[0], shape[2]), np.nan)
    for line, column in zip(positions, names.values(), strict=True):
        line[indices] = _numbers(rows, column, header)
    notes: tuple[str, ...] = ()
    if first == 1:
        notes = ("its numbering starts at 1, but positions are taken from the top edge, which is 0",)
    lines = Lines(list(names), positions, notes)
    _refuse_placeholders(lines, shape[1])
    return lines


def _split_at_header(table: Table) -> tuple[list[str], Rows]:
    """The header, which is the last row of text above the numbers, and the rows below it."""
    rows = {number: list(map(plain_text, cells)) for number, cells in enumerate(table, 1)}
    header_row = 0
    for number, cells in rows.items():
        are_values = [bool(NUMBER.fullmatch(cell)) or cell.lower() in MISSING for cell in cells if cell]
        if sum(are_values) > len(are_values) / 2:
            break
        if are_values:
            header_row = number
    header = list(rows.get(header_row, []))
    while header and not header[-1]:
        header.pop()
    return header, {number: cells for number, cells in rows.items() if number > header_row}


def _resolve_columns(header: Sequence[str]) -> tuple[dict[str, int], dict[str, int]]:
    """The index of each axis's column, and of each line's column."""
    axes = {}
    names = {}
    seen: set[str] = set()
    for column, cell in enumerate(header):
        key = name_key(cell)
        axis = next((axis for axis, pattern in AXES.items() if pattern.fullmatch(key)), "")
        if not seen and ROW_NUMBERS.fullmatch(key):
            continue
        if not key or (axis or key) in seen:
            raise InputError(f"column {column + 1} has no name of its own.", fix="Give it one, or remove it.")
        seen.add(axis or key)
        if axis:
            axes[axis] = column
        else:
            names[" ".join(cell.split())] = column
    if len(names) < 2:
        raise InputError(
            "it has no header that names two or more boundary lines, with numbers below it.",
            fix="Give a column for each line, as in x,ILM,RPE,BM, and a row for each A-scan.",
        )
    return axes, names


def _a_scans(rows: Rows, *, has_axes: bool, width: int) -> Rows:
    """The rows that stand for A-scans. If no column numbers them, a row of empty cells is an A-scan with no lines."""
    kept = [number for number, cells in rows.items() if any(cells) or (len(cells) > 1 and not has_axes)]
    while len(kept) > width and not any(rows[kept[-1]]):
        kept.pop()
    return {number: rows[number] for number in kept}


def _numbers(rows: Rows, column: int, header: Sequence[str]) -> np.ndarray:
    values = np.full(len(rows), np.nan)
    for index, (number, cells) in enumerate(rows.items()):
        if column >= len(cells):
            raise InputError(
                f"row {number} has fewer cells than the header: it may be cut short.", fix="Save it again."
            )
        cell = cells[column]
        if NUMBER.fullmatch(cell):
            values[index] = float(cell.replace(",", "."))
        elif cell.lower() not in MISSING:
            raise InputError(
                f"row {number} has {cell[:40]!r} for {header[column]}.", fix="Give only lines, in pixels or left empty."
            )
    return np.where(np.abs(values) < LARGEST_POSITION, values, np.nan)


def _needed_axes(axes: Mapping[str, np.ndarray], b_scans: int) -> dict[str, np.ndarray]:
    if b_scans > 1 and "b_scan" not in axes:
        raise InputError(
            f"the scan has {b_scans} B-scans, and no column says which one a row belongs to.",
            fix="Add a column b_scan.",
        )
    if b_scans == 1 and len(np.unique(axes.get("b_scan", []))) > 1:
        raise InputError(
            "it has the lines of several B-scans, but the scan is one 2D image.", fix="Give a file for each B-scan."
        )
    return {axis: values for axis, values in axes.items() if axis == "x" or b_scans > 1}


def _first_number(axes: Mapping[str, np.ndarray], sizes: Mapping[str, int]) -> int:
    """Return 0 if the file counts from 0, or 1 if it counts from 1.

    An index of 0 shows the former. An index equal to the scan's size shows the latter.
    """
    for axis, values in axes.items():
        if not np.isin(values, np.arange(sizes[axis] + 1)).all():
            raise InputError(
                f"its {axis} is not always a whole number from 0 to {sizes[axis]}, the scan's size.",
                fix="Number each row on the scan's own grid.",
            )
    from_zero = any(0 in axes[axis] for axis in axes)
    from_one = any(sizes[axis] in axes[axis] for axis in axes)
    if axes and from_zero == from_one:
        axis = next(iter(axes))
        if from_zero:
            fix = "Count them all from 0, on the scan's own grid."
        else:
            fix = f"Add rows with empty lines for {axis} 0, or if they count from 1, for {axis} {sizes[axis]}."
        raise InputError(f"it is unclear whether the numbers in {' and '.join(axes)} count from 0 or from 1.", fix=fix)
    return 1 if from_one else 0


def _row_locations(indices: Mapping[str, np.ndarray], count: int, width: int) -> tuple[np.ndarray, np.ndarray]:
    """Each row's B-scan and column."""
    b_scans = indices.get("b_scan", np.zeros(count, int))
    if "x" in indices:
        if len(np.unique(b_scans * width + indices["x"])) < count:
            raise InputError(
                "two rows describe the same A-scan.", fix="Keep one rater's lines, with a row for each A-scan."
            )
        return b_scans, indices["x"]
    odd = [rows for rows in np.bincount(b_scans).tolist() if rows not in (0, width)]
    if odd:
        raise InputError(
            f"it has {odd[0]} rows for a B-scan of {width} columns.",
            fix="Give a row for each column, or number them in column x.",
        )
    columns = np.empty(count, int)
    columns[np.argsort(b_scans, kind="stable")] = np.arange(count) % width
    return b_scans, columns


def _refuse_placeholders(lines: Lines, rows: int) -> None:
    """Refuse a 0, -1 or 9999 that stands for a missing position. It would stretch a layer to the image's edge."""
    for name, line in zip(lines.names, lines.positions, strict=True):
        # Compare each position with its four neighbours.
        for along in line, line[:, ::-1], line.T, line.T[:, ::-1]:
            here, beside = along[:, 1:], along[:, :-1]
            leaves_image = ((here <= 0) | (here >= rows)) & (beside > 0) & (beside < rows)
            jumps = leaves_image & (np.abs(here - beside) > STEEPEST_EXIT * rows)
            if jumps.any():
                raise InputError(
                    f"{name} jumps from {beside[jumps][0]:g} to {here[jumps][0]:g}, out of the image.",
                    fix="If that stands for a missing position, leave its cell empty.",
                )
