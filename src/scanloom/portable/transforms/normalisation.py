"""Intensity normalisation: a fixed window for CT, and a z-score for anything else."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch

from .transform import ScanArray


@dataclass(frozen=True)
class Normalise:
    # For each channel, the window's (low, high, mean, deviation). None means a z-score of each scan.
    windows: Sequence[Sequence[float] | None]

    def __call__(self, scan: ScanArray) -> ScanArray:
        normalised = np.empty_like(scan.array)
        for channel, window, out in zip(scan.array, self.windows, normalised, strict=True):
            if window:
                low, high, mean, deviation = window
                channel = channel.clip(low, high, out=out)
            else:
                mean, deviation = mean_and_deviation(channel)
            np.subtract(channel, mean, out=out)
            out /= deviation
        return ScanArray(normalised, scan.spacing)

    def describe(self) -> list[str]:
        return [_describe_channel(number, window) for number, window in enumerate(self.windows)]


def _describe_channel(number: int, window: Sequence[float] | None) -> str:
    if not window:
        return f"Subtract channel {number}'s own mean, and divide by its own standard deviation."
    low, high, mean, deviation = window
    return (
        f"Clip channel {number} to the range from {low:g} to {high:g}, subtract {mean:g}, and divide by {deviation:g}."
    )


def mean_and_deviation(channel: np.ndarray) -> tuple[float, float]:
    """The deviation of a constant channel is given as 1."""
    deviation, mean = torch.std_mean(torch.from_numpy(channel), correction=0)  # NumPy would make a float64 copy
    return float(mean), float(deviation) or 1.0
