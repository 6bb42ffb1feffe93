"""The interface of a domain: the measurements and post-processing for one kind of imaging, such as OCT."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np
from torch import Tensor

from scanloom.evaluation.case_scores import CaseScore
from scanloom.imaging.image import Image
from scanloom.imaging.segmentation import Segmentation


@dataclass(frozen=True)
class Comparison:
    """One case's prediction beside its truth."""

    truth: Segmentation
    prediction: Segmentation
    spacing: tuple[float, ...] | None
    maps: np.ndarray | None = None  # (label, *axes): probabilities from 0 to 255


@dataclass(frozen=True)
class Decoding:
    """A domain's own decoding. It replaces the task's decoding."""

    decode: Callable[[Tensor], Tensor]
    uncut_axis: int  # tiles must span the scan along this axis
    description: str


class Measurement(Protocol):
    """What `predict` writes beside one case's mask."""

    def tables(self) -> dict[str, list[dict[str, str]]]: ...

    def files(self, case: str) -> dict[str, bytes]: ...


class Domain:
    """Hooks into prediction and scoring. Each does nothing unless a domain overrides it."""

    allows_removal = True

    def decoding(self) -> Decoding | None:
        return None

    def table_columns(self) -> dict[str, list[str]]:
        """The CSV files that the domain adds to the output of `predict`."""
        return {}

    def measure(self, prediction: Segmentation, scan: Image, own_axes: Sequence[int]) -> Measurement | None:
        """Take the domain's measurements of a predicted mask.

        `prediction` is in the scan's own layout. `own_axes` gives the index of each model axis in that layout.
        """
        return None

    def needs_maps(self, truth: Segmentation) -> bool:
        """Whether `score` needs the probabilities."""
        return False

    def score(self, comparison: Comparison, score: CaseScore) -> object:
        """Add to the case's `score`. Return whatever `summarise` needs of this case."""

    def summarise(self, cases: list[Any]) -> dict[str, Any]:
        """The fields to set in `MaskScores`. `cases` holds what `score` returned for each case."""
        return {}
