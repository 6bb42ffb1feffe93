"""The vertical cup-to-disc ratio of a fundus photograph."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from scanloom.data.labels import Label
from scanloom.imaging.segmentation import Segmentation
from scanloom.transforms.postprocess import largest_component

RATIOS_FILE = "cup_to_disc.csv"


class OpticDisc(NamedTuple):
    """Its two labels, counted from 1."""

    disc: int
    cup: int

    @classmethod
    def among(cls, labels: Sequence[Label], axes: int) -> "OpticDisc | None":
        def places(word: str) -> list[int]:
            return [n for n, label in enumerate(labels, 1) if re.fullmatch(f"(optic.?)?{word}", label.name.lower())]

        discs, cups = places("dis[ck]"), places("cup")
        return cls(discs[0], cups[0]) if axes == 2 and discs and cups else None

    def ratio(self, masks: Segmentation) -> float | None:
        """None without a disc. In a label map, the disc's own label is only its rim."""
        cup = masks.mask(self.cup)
        disc_rows, cup_rows = (largest_component(each).any(axis=1).sum() for each in (masks.mask(self.disc) | cup, cup))
        return float(cup_rows / disc_rows) if np.any(masks.mask(self.disc)) else None
