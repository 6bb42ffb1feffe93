"""Labels on a grid, true or predicted, as training and scoring take them."""

from dataclasses import dataclass

import numpy as np

IGNORED = 255
FULL_AGREEMENT = 100


@dataclass(frozen=True)
class Segmentation:
    """Labels count from 1, in the data set's order. `IGNORED` marks the voxels that nobody labelled.

    `values` is uint8. A label map has the shape (1, *axes), and holds each voxel's label.
    Regions have the shape (label, *axes), and hold the raters' agreement in percent.
    """

    values: np.ndarray
    are_regions: bool = False
    unknown: tuple[int, ...] = ()  # the labels that were not annotated in this case

    @property
    def shape(self) -> tuple[int, ...]:
        return self.values.shape[1:]

    @property
    def counted(self) -> np.ndarray:
        """The voxels that count in the loss and the scores."""
        return self.values[0] != IGNORED

    def mask(self, label: int) -> np.ndarray:
        """The label's binary mask. For a region, these are the voxels that most raters marked."""
        if not self.are_regions:
            return self.values[0] == label
        return (self.values[label - 1] > FULL_AGREEMENT // 2) & self.counted

    def is_soft(self, label: int) -> bool:
        """Whether raters disagree on any voxel of the label."""
        if not self.are_regions:
            return False
        agreement = self.values[label - 1]
        return bool(((agreement > 0) & (agreement < FULL_AGREEMENT)).any())

    def flat(self, *, in_order: bool = False) -> np.ndarray:
        """A label map, with 0 for ignored voxels. Where regions overlap, the smaller one wins, or the later one."""
        if not self.are_regions:
            return self.values[0] * self.counted
        flat = np.zeros(self.shape, np.uint8)
        labels = list(range(1, len(self.values) + 1))
        if not in_order:
            labels.sort(key=lambda label: -np.count_nonzero(self.mask(label)))
        for label in labels:
            flat[self.mask(label)] = label
        return flat

    def against(self, prediction: "Segmentation", label: int) -> tuple[np.ndarray, np.ndarray]:
        """The label's true and predicted masks, both limited to where the truth is known."""
        if label in self.unknown:
            return np.zeros(self.shape, bool), np.zeros(self.shape, bool)
        return self.mask(label), prediction.mask(label) & self.counted
