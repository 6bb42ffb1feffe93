"""What a mask shows: its colours as codes, the colour of each index of a palette, and what is transparent."""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from scanloom.imaging.background import LITTLE, NEARLY_ALL, Border, find_background

Colour = tuple[int, int, int]

BLACK = (0, 0, 0)
WHITE = (255, 255, 255)
# A grey's code is its value. Any other colour's code is this plus its packed red, green and blue.
COLOUR = 1 << 24


def colour_of(code: int) -> Colour:
    return (code >> 16 & 255, code >> 8 & 255, code & 255) if code >= COLOUR else (code, code, code)


def code_of(colour: Colour) -> int:
    red, green, blue = colour
    return red if red == green == blue else COLOUR | red << 16 | green << 8 | blue


def parse_code(text: str) -> int:
    """The code of a value such as 255, or of a colour such as #440154, whose # may be left out."""
    if len(text) < 6:
        return int(text)
    red, green, blue = bytes.fromhex(text.removeprefix("#"))
    return code_of((red, green, blue))


@dataclass(frozen=True)
class Palette:
    colours: dict[int, Colour]  # of the indices that the mask uses. A transparent background counts as black
    border: Border  # by index
    digest: int  # of all entries, used or not
    has_spare_colours: bool  # as a palette has that was chosen for a set of labels, and not for this one image

    @classmethod
    def of(cls, indices: np.ndarray, entries: np.ndarray) -> Self:
        """`indices` is (row, column), and `entries` has the red, green, blue and alpha of all 256 indices."""
        border = Border.of(indices)
        used = list(border.area)
        colours = {index: (red, green, blue) for index, (red, green, blue, _) in enumerate(entries.tolist())}
        clear = [index for index in used if not entries[index, 3]]
        black = [index for index in used if entries[index, 3] and colours[index] == BLACK]
        if clear and sum(map(border.share, clear)) >= sum(map(border.share, black)):
            ink = black_as_label(has_white=any(colours[index] == WHITE for index in used if index not in clear))
            colours |= dict.fromkeys(black, ink) | dict.fromkeys(clear, BLACK)
        shown = {index: colours[index] for index in used}
        spare = {colour for index, colour in colours.items() if index == 0 or colour != BLACK} - set(shown.values())
        return cls(shown, border, zlib.crc32(entries.tobytes()), bool(spare))

    @property
    def codes(self) -> dict[int, int]:
        """The code of each index's colour."""
        return {index: code_of(colour) for index, colour in self.colours.items()}


def black_as_label(*, has_white: bool) -> Colour:
    """The colour that stands for black ink on a transparent background, which itself becomes black."""
    return (1, 1, 1) if has_white else WHITE


def agree(palettes: Sequence[Palette]) -> bool:
    """Whether each index means the same in all masks."""
    if len({palette.digest for palette in palettes}) == 1:
        return True
    pairs = {pair for palette in palettes for pair in palette.colours.items()}
    return len(pairs) == len({index for index, _ in pairs}) == len({colour for _, colour in pairs})


def indices_are_labels(palettes: Sequence[Palette], *, trusts_black: bool = False) -> bool:
    """Whether the masks agree on their indices, and no index but 0 is the background.

    With `trusts_black`, a black index 0 is the background even if white fills the borders.
    """
    if not agree(palettes):
        return False
    first = first_code(palettes)
    is_chosen = all(palette.has_spare_colours for palette in palettes)
    if first is None:  # every pixel has a label, unless the background has another index
        whole = Border.total(_shown_borders(palettes))
        return whole.share(0) < LITTLE and (is_chosen or whole.share(code_of(WHITE)) < NEARLY_ALL)
    if first == 0 and (is_chosen or trusts_black):
        return True
    return shown_background(palettes) in (first, None)


def shown_background(palettes: Sequence[Palette]) -> int | None:
    """The code of the colour that is the masks' background, or None if that is unclear."""
    return find_background(_shown_borders(palettes), first_code(palettes))


def first_code(palettes: Sequence[Palette]) -> int | None:
    """The code of the colour of index 0, if the masks agree on it and use it."""
    if not agree(palettes):
        return None
    return next((palette.codes[0] for palette in palettes if 0 in palette.colours), None)


def _shown_borders(palettes: Sequence[Palette]) -> list[Border]:
    return [palette.border.recoded(palette.codes) for palette in palettes]
