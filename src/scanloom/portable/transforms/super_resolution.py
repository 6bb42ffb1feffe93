"""Enlarging each slice with a super-resolution network."""

from dataclasses import dataclass
from itertools import product

import numpy as np

from .normalisation import mean_and_deviation
from .transform import Network, ScanArray, describe_slices, map_slices

TILE_SIDE = 256


@dataclass(frozen=True)
class SuperResolve:
    network: Network
    scale: int
    reach: int  # how many pixels away an input pixel can affect the output
    slice_axis: int | None

    def __call__(self, scan: ScanArray) -> ScanArray:
        channels = []
        for channel in scan.array:
            mean, deviation = mean_and_deviation(channel)
            enlarged = map_slices(self.enlarge_slice, (channel - mean) / deviation, self.slice_axis)
            channels.append(enlarged * deviation + mean)
        return ScanArray(np.stack(channels), enlarged_spacing(scan.spacing, self.scale, self.slice_axis))

    def enlarge_slice(self, small: np.ndarray) -> np.ndarray:
        """Enlarge a slice tile by tile, to save memory. Each tile has a margin of `reach`, so there are no seams."""
        scale, reach = self.scale, self.reach
        large = np.empty([size * scale for size in small.shape], np.float32)
        for corner in product(*(range(0, size, TILE_SIDE) for size in small.shape)):
            given = tuple(slice(max(start - reach, 0), start + TILE_SIDE + reach) for start in corner)
            margins = [min(start, reach) for start in corner]
            kept = tuple(slice(scale * margin, scale * (margin + TILE_SIDE)) for margin in margins)
            written = tuple(slice(scale * start, scale * (start + TILE_SIDE)) for start in corner)
            large[written] = self.network(small[given][None, None])[0, 0][kept]
        return large

    def describe(self) -> list[str]:
        return [
            "Give each channel a mean of 0 and a standard deviation of 1. "
            f"Enlarge {describe_slices(self.slice_axis)} {self.scale} times with super_resolution.onnx. "
            "Then restore the channel's mean and standard deviation."
        ]


def enlarged_spacing(
    spacing: tuple[float, ...] | None, scale: float, slice_axis: int | None
) -> tuple[float, ...] | None:
    if spacing is None:
        return None
    return tuple(step if axis == slice_axis else step / scale for axis, step in enumerate(spacing))
