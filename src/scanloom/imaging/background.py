"""Telling a mask's background from its labels, by what lies on the mask's border."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

# A grey value below this is a label's number. It is no colour, and no share of raters.
FAINTEST_GREY = 16
# Shares of the masks' borders.
ALL = 0.98
NEARLY_ALL = 0.9
MOST = 0.75
SOME = 0.25
LITTLE = 0.1


@dataclass(frozen=True)
class Border:
    """Where a mask's values lie, or those of several masks together."""

    edge: dict[int, int]  # by value: its pixels on the border
    area: dict[int, int]  # by value: all its pixels
    touched: dict[int, int]  # by value: the sides that it reaches
    sides: int

    @classmethod
    def of(cls, values: np.ndarray, area: Mapping[int, int] | None = None) -> Self:
        """`area` saves counting a large array again. Values that it leaves out are not counted at all."""
        counts = _counts(values) if area is None else {value: count for value, count in area.items() if count}
        values = np.atleast_1d(values.squeeze())
        sides = [
            {value: count for value, count in _counts(np.moveaxis(values, axis, 0)[end]).items() if value in counts}
            for axis in range(values.ndim)
            for end in (0, -1)
        ]
        edge = _sum(pair for side in sides for pair in side.items())
        return cls(edge, counts, _sum((value, 1) for side in sides for value in side), len(sides))

    @classmethod
    def total(cls, borders: Sequence[Self]) -> Self:
        return cls(
            _sum(pair for border in borders for pair in border.edge.items()),
            _sum(pair for border in borders for pair in border.area.items()),
            _sum(pair for border in borders for pair in border.touched.items()),
            sum(border.sides for border in borders),
        )

    def recoded(self, recoding: Mapping[int, int]) -> Self:
        edge, area, touched = (
            _sum((recoding.get(value, value), count) for value, count in counts.items())
            for counts in (self.edge, self.area, self.touched)
        )
        return type(self)(edge, area, touched, self.sides)

    def share(self, value: int) -> float:
        return _share(self.edge, value)

    @property
    def usual(self) -> int:
        """The value that takes most of the border."""
        return max(self.edge, key=self.edge.__getitem__, default=0)

    @property
    def frame(self) -> int | None:
        """The value that fills the border and surrounds other values, if there is one."""
        return self.usual if len(self.area) > 1 and self.share(self.usual) >= ALL else None


def find_background(borders: Sequence[Border], first: int | None = None) -> int | None:
    """The code that is the background of all these masks, or None if that is unclear. Black is 0.

    `first` is the first colour of their palette, if they share one.
    """
    # A mask of one value says nothing: it may be empty, or a tile that lies wholly in a tumour.
    telling = [border for border in borders if len(border.area) > 1]
    whole = Border.total(telling)
    usual = whole.usual
    black = whole.share(0)
    if not telling:
        return first or 0
    if usual < FAINTEST_GREY or (usual < 255 and any(0 < code < FAINTEST_GREY for code in whole.area)):
        return 0  # label numbers
    # Labels may run along the borders, as layers do. Black still reaches most sides of a tight crop, or between cells.
    if black >= SOME or whole.touched.get(0, 0) >= MOST * whole.sides:
        return 0
    if whole.share(usual) >= NEARLY_ALL or sum(border.frame == usual for border in telling) > len(telling) / 2:
        return usual
    # A black label is rarer on the border than inside, and a black background is not.
    if black >= LITTLE and black >= _share(whole.area, 0) / 2:
        return 0
    if first is not None and whole.share(first) >= SOME:
        return first
    return usual if whole.share(usual) >= MOST else None


def _counts(values: np.ndarray) -> dict[int, int]:
    found, counts = np.unique(values, return_counts=True)
    return dict(zip(found.tolist(), counts.tolist(), strict=True))


def _sum(counts: Iterable[tuple[int, int]]) -> dict[int, int]:
    total: Counter[int] = Counter()
    for value, count in counts:
        total[value] += count
    return dict(total)


def _share(counts: Mapping[int, int], value: int) -> float:
    return counts.get(value, 0) / (sum(counts.values()) or 1)
