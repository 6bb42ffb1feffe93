"""The vertical cup-to-disc ratio of a fundus photograph."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from scanloom.data.labels import Label
from scanloom.domains.domain import Comparison, Domain
from scanloom.evaluation.case_scores import CaseScore
from scanloom.imaging.image import Image
from scanloom.imaging.segmentation import Segmentation
from scanloom.portable.components import largest_component

RATIOS_FILE = "cup_to_disc.csv"
DISC_NAME = "(optic.?)?dis[ck]"
CUP_NAME = "(optic.?)?cup"


@dataclass(frozen=True)
class CupToDisc:
    ratio: float | None

    def tables(self) -> dict[str, list[dict[str, str]]]:
        return {RATIOS_FILE: [{"vertical_ratio": "" if self.ratio is None else f"{self.ratio:.4f}"}]}

    def files(self, case: str) -> dict[str, bytes]:
        return {}


@dataclass(frozen=True)
class OpticDisc(Domain):
    disc: int  # the label's index, counted from 1
    cup: int
    cup_number: int  # the label's number, under which the ratio's error is reported

    @classmethod
    def among(cls, labels: Sequence[Label], axes: int) -> OpticDisc | None:
        """None unless the images are 2D and the labels are named as a disc and a cup."""
        disc, cup = _index_of(DISC_NAME, labels), _index_of(CUP_NAME, labels)
        if axes != 2 or disc is None or cup is None:
            return None
        return cls(disc, cup, labels[cup - 1].number)

    def ratio(self, masks: Segmentation) -> float | None:
        """The vertical cup-to-disc ratio, or None if the disc is empty."""
        disc, cup = masks.mask(self.disc), masks.mask(self.cup)
        if not disc.any():
            return None
        return _height(cup) / _height(disc | cup)  # in a label map, the disc's own label is only its rim

    def table_columns(self) -> dict[str, list[str]]:
        return {RATIOS_FILE: ["case", "vertical_ratio"]}

    def measure(self, prediction: Segmentation, scan: Image, own_axes: Sequence[int]) -> CupToDisc | None:
        return None if len(prediction.shape) > 2 else CupToDisc(self.ratio(prediction))

    def score(self, comparison: Comparison, score: CaseScore) -> None:
        if len(comparison.truth.shape) > 2 or {self.disc, self.cup} & set(comparison.truth.unknown):
            return
        true_ratio = self.ratio(comparison.truth)
        if true_ratio is not None:
            error = abs((self.ratio(comparison.prediction) or 0) - true_ratio)
            score.further[self.cup_number]["cup_to_disc_error"] = error, 1.0


def _index_of(pattern: str, labels: Sequence[Label]) -> int | None:
    return next((index for index, label in enumerate(labels, 1) if re.fullmatch(pattern, label.name.lower())), None)


def _height(mask: np.ndarray) -> int:
    """The number of rows that the mask's largest connected component spans."""
    return int(largest_component(mask).any(axis=1).sum())
