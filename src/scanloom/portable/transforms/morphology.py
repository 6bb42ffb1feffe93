"""Grey-level morphology with a square kernel, slice by slice."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from .transform import ScanArray, describe_slices, map_slices


@dataclass(frozen=True)
class GreyMorphology:
    operations: Sequence[str]  # each is erosion, closing, opening or dilation
    size: int
    slice_axis: int | None

    def __call__(self, scan: ScanArray) -> ScanArray:
        channels = [map_slices(self._filter, channel, self.slice_axis) for channel in scan.array]
        return ScanArray(np.stack(channels), scan.spacing)

    def _filter(self, image: np.ndarray) -> np.ndarray:
        from scipy import ndimage  # slow to import

        for operation in self.operations:
            image = getattr(ndimage, f"grey_{operation}")(image, self.size)
        return image

    def describe(self) -> list[str]:
        return [
            f"Apply grey {', then '.join(self.operations)} to {describe_slices(self.slice_axis)}, "
            f"with a square of {self.size} pixels and mirrored borders."
        ]
