"""The frames that a DICOM scan was read from. Structures are drawn on them, and results refer to them."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np


@dataclass(frozen=True)
class FrameSource:
    file: Path
    instance: str  # its SOP instance UID
    index: int  # within the file


@dataclass(frozen=True)
class Slices:
    """Arrays on the frames are indexed (frame, row, column). Points are in DICOM's LPS millimetres."""

    sources: tuple[FrameSource, ...]  # in the order of the stack
    frame_shape: tuple[int, int]
    series: str
    frame_of_reference: str
    is_placed: bool  # whether the files give `positions` and `steps`; otherwise those are assumed
    positions: np.ndarray  # (frame, 3): each frame's first pixel
    steps: np.ndarray  # (2, 3): to the next row, and to the next column
    depths: np.ndarray  # each frame's distance from the first, along the normal
    grid_depths: np.ndarray  # the depths of the image's slices. Equal to `depths` unless the frames were resampled

    def empty(self) -> np.ndarray:
        return np.zeros((len(self.sources), *self.frame_shape), bool)

    def to_grid(self, frames: np.ndarray) -> np.ndarray:
        """Rearrange an array on the frames to the image's axes: (column, row, slice), or (row, column) in 2D."""
        return frames[0] if len(frames) == 1 else frames[nearest_indices(self.depths, self.grid_depths)].T

    def from_grid(self, array: np.ndarray) -> np.ndarray:
        """The inverse of `to_grid`."""
        return array[None] if array.ndim == 2 else array.T[nearest_indices(self.grid_depths, self.depths)]

    def locate(self, points: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """For each point: its nearest frame, its (row, column) there, and its distance from that frame in slices."""
        normal = np.cross(self.steps[1], self.steps[0])
        normal /= np.linalg.norm(normal)
        if (self.positions[-1] - self.positions[0]) @ normal < 0:  # SPECT may have a negative slice spacing
            normal = -normal
        heights = self.positions @ normal
        frames = nearest_indices(heights, points @ normal)
        offsets = points - self.positions[frames]
        step = np.diff(heights).min() if len(heights) > 1 else 1.0
        return frames, offsets @ np.linalg.pinv(self.steps), np.abs(offsets @ normal) / step


def nearest_indices(rising: np.ndarray, wanted: np.ndarray) -> np.ndarray:
    """For each wanted value, the index of the nearest one in the sorted array `rising`."""
    return np.searchsorted((rising[1:] + rising[:-1]) / 2, wanted)
