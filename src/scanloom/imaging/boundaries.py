"""Boundary lines on B-scans, and the layers between them."""

from dataclasses import dataclass
from itertools import combinations, pairwise

import numpy as np

from scanloom.errors import InputError
from scanloom.imaging.segmentation import IGNORED
from scanloom.wording import count

# In pixels. Lines that meet, as at the fovea, are often traced so that they cross slightly.
CROSSING_TOLERANCE = 1.0
IN_PIXELS = "Give rows in pixels, on the scan's own grid."


@dataclass(frozen=True)
class Lines:
    """The boundary lines of one OCT scan."""

    names: list[str]  # from the top down
    positions: np.ndarray  # (line, B-scan, column): pixels below the top edge, or NaN
    notes: tuple[str, ...] = ()

    @property
    def layers(self) -> list[tuple[str, str]]:
        return list(pairwise(self.names))


def fill_layers(lines: Lines, rows: int) -> tuple[np.ndarray, tuple[str, ...]]:
    """A label map of shape (B-scan, row, column), and notes for the user.

    Layers are numbered from the top. A pixel whose layer the lines do not determine is `IGNORED`.
    """
    _require_pixels(lines, rows)
    crossed = _crossed(lines)
    # An A-scan with no line inside the image was probably not traced, so it does not count as background.
    is_seen = ((lines.positions > 0) & (lines.positions < rows)).any(axis=0)
    positions = np.where(is_seen & ~crossed, lines.positions, np.nan)
    layers = np.stack([_fill_b_scan(each, rows) for each in positions.swapaxes(0, 1)])
    notes = []
    if crossed.any():
        notes.append("where its lines cross, the layers beside them are ignored")
    if np.isnan(positions[~crossed]).any():
        notes.append("where a line is missing, the layers beside it are ignored")
    return layers, (*lines.notes, *notes)


def _fill_b_scan(positions: np.ndarray, rows: int) -> np.ndarray:
    """A pixel's layer is the number of lines above its centre.

    With missing lines, only a lower and an upper bound on that number are known. The pixel is ignored if they differ.
    """
    centres = np.arange(rows)[:, None] + 0.5
    line_count = len(positions)
    fewest = np.zeros((rows, positions.shape[1]), np.uint8)
    most = np.full_like(fewest, line_count)
    for index, line in enumerate(positions):
        fewest[line < centres] = index + 1
    for index, line in reversed(list(enumerate(positions))):
        most[line >= centres] = index
    layers = fewest % line_count  # below the last line is background again
    return np.where(fewest == most, layers, np.uint8(IGNORED))


def _crossed(lines: Lines) -> np.ndarray:
    """Where each line crosses another. Both are marked, since either may be the wrong one."""
    crossed = np.zeros(lines.positions.shape, bool)
    for upper, lower in combinations(range(len(lines.names)), 2):
        gaps = lines.positions[lower] - lines.positions[upper]
        where = gaps < -CROSSING_TOLERANCE
        if where.sum() > np.isfinite(gaps).sum() / 2:
            raise InputError(
                f"{lines.names[upper]} lies below {lines.names[lower]} in most A-scans.",
                fix="Give only lines, in order from the top, with rows counted downwards.",
            )
        crossed[[upper, lower]] |= where
    return crossed


def _require_pixels(lines: Lines, rows: int) -> None:
    if not 2 <= len(lines.names) < IGNORED:
        raise InputError(f"it has {count(len(lines.names), 'boundary line')}.", fix=f"Give from 2 to {IGNORED - 1}.")
    known = lines.positions[np.isfinite(lines.positions)]
    if not known.size:
        raise InputError("its lines have no positions.", fix="Trace them, or remove the case.")
    if np.mean((known < 0) | (known > rows)) > 0.5:
        raise InputError(f"most of its positions lie outside the scan's {rows} rows.", fix=IN_PIXELS)
    depths = lines.positions[-1] - lines.positions[0]
    if np.isfinite(depths).any() and np.nanmax(np.abs(depths)) < 1:
        raise InputError("its lines are less than a pixel apart everywhere.", fix=IN_PIXELS)
