"""Grey-level morphology with a square kernel, slice by slice."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from scanloom.setting import setting

Operation = Literal["erosion", "closing", "opening", "dilation"]


@dataclass(frozen=True)
class Morphology:
    operations: tuple[Operation, ...] = setting(
        (), "Applied in order: erosion, closing, opening, dilation.", public=True
    )
    size: int = setting(5, "The side of the square kernel, in pixels; odd.", ge=3, le=51, public=True)

    def __post_init__(self) -> None:
        if self.size % 2 == 0:
            raise ValueError(f"size must be odd, not {self.size}")

    def apply(self, plane: np.ndarray) -> np.ndarray:
        from scipy import ndimage  # slow to import

        for operation in self.operations:
            plane = getattr(ndimage, f"grey_{operation}")(plane, self.size)
        return plane
