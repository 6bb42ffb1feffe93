"""Intensity normalisation: a fixed window for CT, and a z-score for anything else."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from .transform import ScanArray

CHUNK = 1 << 16


@dataclass(frozen=True)
class Normalise:
    # For each channel, the window's (low, high, mean, deviation). None means a z-score of each scan.
    windows: Sequence[Sequence[float] | None]
    # For each channel, the value of the pixels that the scanner did not measure. A z-score leaves them out.
    paddings: Sequence[float | None] = ()

    def __call__(self, scan: ScanArray) -> ScanArray:
        normalised = np.empty_like(scan.array)
        for channel, window, padding, out in zip(scan.array, self.windows, self._paddings(), normalised, strict=True):
            if window:
                low, high, mean, deviation = window
                channel = channel.clip(low, high, out=out)
            else:
                mean, deviation = mean_and_deviation(_measured(channel, padding))
            np.subtract(channel, mean, out=out)
            out /= deviation
        return ScanArray(normalised, scan.spacing)

    def describe(self) -> list[str]:
        channels = zip(self.windows, self._paddings(), strict=True)
        return [_describe_channel(number, window, padding) for number, (window, padding) in enumerate(channels)]

    def _paddings(self) -> Sequence[float | None]:
        return self.paddings or [None] * len(self.windows)


def _measured(channel: np.ndarray, padding: float | None) -> np.ndarray:
    if padding is None or (channel == padding).all():
        return channel
    return channel[channel != padding]


def _describe_channel(number: int, window: Sequence[float] | None, padding: float | None) -> str:
    if not window:
        text = f"Subtract channel {number}'s own mean, and divide by its own standard deviation."
        return text if padding is None else f"{text} Measure both without the pixels of the value {padding:g}."
    low, high, mean, deviation = window
    return (
        f"Clip channel {number} to the range from {low:g} to {high:g}, subtract {mean:g}, and divide by {deviation:g}."
    )


def mean_and_deviation(channel: np.ndarray) -> tuple[float, float]:
    """The channel's mean and standard deviation. A constant channel gets a deviation of 1."""
    values = channel.ravel("K")
    mean = float(values.mean(dtype=np.float64))
    squares = 0.0
    for start in range(0, len(values), CHUNK):  # NumPy's own std would make a float64 copy of the whole scan
        differences = np.subtract(values[start : start + CHUNK], mean, dtype=np.float64)
        squares += float(np.einsum("i,i", differences, differences))
    return mean, math.sqrt(squares / len(values)) or 1.0
