"""Resampling a scan to the spacing or the size that the network trains at."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..resampling import resize
from .transform import ScanArray, describe_sizes


@dataclass(frozen=True)
class Resample:
    spacing: Sequence[float] | None = None
    assumed_spacing: Sequence[float] | None = None  # for a 2D image without a spacing
    pooling: Sequence[int] | None = None  # a further downsampling factor for each axis
    size: Sequence[int] | None = None  # if given, every image is resized to this, whatever its spacing

    def __call__(self, scan: ScanArray) -> ScanArray:
        """The result has no spacing, because no later operation needs it."""
        return ScanArray(resize(scan.array, self.shape_for(scan.array.shape[1:], scan.spacing)), None)

    def shape_for(self, shape: Sequence[int], spacing: Sequence[float] | None) -> tuple[int, ...]:
        """The shape after resampling. An axis of a single slice keeps its length, unless `size` is set."""
        if self.size:
            return tuple(self.size)
        spacing = spacing or self.assumed_spacing
        sizes = np.multiply(shape, spacing) / self.spacing if spacing and self.spacing else np.array(shape)
        pooled = sizes / (self.pooling or 1)
        return tuple(max(round(new), 1) if old > 1 else 1 for old, new in zip(shape, pooled, strict=True))

    def describe(self) -> list[str]:
        if self.size:
            return [f"Resize the result to {describe_sizes(self.size)}."]
        if not (self.spacing or self.pooling):
            return []
        shape = f"its shape at a spacing of {describe_sizes(self.spacing)} mm" if self.spacing else "its own shape"
        if self.pooling:
            shape += f", divided by {describe_sizes(self.pooling)}"
        return [f"Resize the result to {shape}, rounded to whole voxels."]
