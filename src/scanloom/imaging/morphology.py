"""Grey-level morphology with a square kernel, slice by slice."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from scanloom.setting import setting

Operation = Literal["erosion", "closing", "opening", "dilation"]

_FILTERS = {
    "erosion": "GrayscaleErode",
    "closing": "GrayscaleMorphologicalClosing",
    "opening": "GrayscaleMorphologicalOpening",
    "dilation": "GrayscaleDilate",
}


@dataclass(frozen=True)
class Morphology:
    operations: tuple[Operation, ...] = setting((), "Applied in order: erosion, closing, opening, dilation.")
    size: int = setting(5, "The side of the square kernel, in pixels; odd.", ge=3, le=51)

    def __post_init__(self) -> None:
        if self.size % 2 == 0:
            raise ValueError(f"size must be odd, not {self.size}")

    def apply(self, plane: np.ndarray) -> np.ndarray:
        import SimpleITK  # slow to import

        image = SimpleITK.GetImageFromArray(plane)
        for operation in self.operations:
            image = getattr(SimpleITK, _FILTERS[operation])(image, [self.size // 2] * 2, SimpleITK.sitkBox)
        return SimpleITK.GetArrayFromImage(image)
