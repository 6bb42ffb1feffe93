"""What an indexed mask shows: the colour of each index, and which colour is the background."""

import zlib
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from scanloom.errors import InputError

Colour = tuple[int, int, int]

BLACK = (0, 0, 0)
WHITE = (255, 255, 255)
# Shares of the masks' borders.
NEARLY_ALL = 0.9
MOST = 0.5
SOME = 0.25
LITTLE = 0.1


@dataclass(frozen=True)
class Palette:
    colours: dict[int, Colour]  # of the indices that the mask uses. A transparent background counts as black
    border: dict[int, int]  # by index: its pixels on the image's border
    digest: int  # of all entries, used or not
    has_spare_colours: bool  # as a palette has that was chosen for a set of labels, and not for this one image

    @classmethod
    def of(cls, indices: np.ndarray, entries: np.ndarray) -> Self:
        """`indices` is (row, column), and `entries` has the red, green, blue and alpha of all 256 indices."""
        used = np.flatnonzero(np.bincount(indices.ravel())).tolist()
        edge = np.concatenate([indices[0], indices[-1], indices[:, 0], indices[:, -1]])
        border = np.bincount(edge, minlength=len(entries))
        colours = {index: (red, green, blue) for index, (red, green, blue, _) in enumerate(entries.tolist())}
        clear = [index for index in used if not entries[index, 3]]
        black = [index for index in used if entries[index, 3] and colours[index] == BLACK]
        if clear and border[clear].sum() >= border[black].sum():
            ink = black_as_label([colours[index] for index in used if index not in clear])
            colours |= dict.fromkeys(black, ink) | dict.fromkeys(clear, BLACK)
        shown = {index: colours[index] for index in used}
        spare = {colour for index, colour in colours.items() if index == 0 or colour != BLACK} - set(shown.values())
        return cls(shown, {index: int(border[index]) for index in used}, zlib.crc32(entries.tobytes()), bool(spare))


def black_as_label(labels: Sequence[Colour]) -> Colour:
    """The colour that stands for a black label. Black itself is the background of every mask that is written."""
    return (1, 1, 1) if WHITE in labels else WHITE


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
    first = _first_colour(palettes)
    shares = _border_shares(palettes)
    is_chosen = all(palette.has_spare_colours for palette in palettes)
    if first is None:  # every pixel has a label, unless the background has another index
        return shares.get(BLACK, 0) < LITTLE and (is_chosen or shares.get(WHITE, 0) < NEARLY_ALL)
    if first == BLACK and (is_chosen or trusts_black):
        return True
    return find_background(palettes) == first


def find_background(palettes: Sequence[Palette]) -> Colour:
    """The masks' background: black, unless their borders show that it is another colour."""
    shares = _border_shares(palettes)
    first = _first_colour(palettes) if agree(palettes) else None
    if shares.get(WHITE, 0) >= NEARLY_ALL:
        return WHITE
    if first and shares[first] >= SOME and shares.get(BLACK, 0) < LITTLE:
        return first
    if BLACK in shares:
        return BLACK
    usual = max(shares, key=shares.__getitem__)
    if shares[usual] >= MOST:
        return usual
    if first:
        return first
    raise InputError(
        "The masks' palettes differ, and no colour fills their borders, so the background is unclear.",
        fix="Save the masks with a black background.",
    )


def _first_colour(palettes: Sequence[Palette]) -> Colour | None:
    return next((palette.colours[0] for palette in palettes if 0 in palette.colours), None)


def _border_shares(palettes: Sequence[Palette]) -> dict[Colour, float]:
    """Each colour that the masks show, with its share of their borders."""
    pixels: Counter[Colour] = Counter()
    for palette in palettes:
        for index, colour in palette.colours.items():
            pixels[colour] += palette.border[index]
    return {colour: count / (pixels.total() or 1) for colour, count in pixels.items()}
