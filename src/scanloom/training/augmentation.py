"""Random changes to a patch. Rotations are small, and only axes that the plan allows are mirrored."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

LARGEST_ROTATION = np.radians(12)
LARGEST_ZOOM = 1.15
THICK_SLICE_RATIO = 3


@dataclass(frozen=True)
class Warp:
    """A rotation and a zoom, from a window with `margin` around it to the patch."""

    matrix: np.ndarray
    patch: tuple[int, ...]

    @classmethod
    def draw(cls, patch: tuple[int, ...], spacing: Sequence[float], random: np.random.Generator) -> "Warp":
        # Interpolating across thick slices would invent anatomy.
        free = [
            axis
            for axis, step in enumerate(spacing)
            if len(patch) == 2 or (patch[axis] > 1 and step < THICK_SLICE_RATIO * min(spacing))
        ]
        matrix = np.eye(len(patch))
        matrix[free, free] = LARGEST_ZOOM ** random.uniform(-1, 1)
        for plane in combinations(free, 2):
            angle = random.uniform(-LARGEST_ROTATION, LARGEST_ROTATION)
            rotation = np.eye(len(patch))
            rotation[np.ix_(plane, plane)] = [[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]]
            matrix = matrix @ rotation
        return cls(matrix, patch)

    @property
    def margin(self) -> np.ndarray:
        return np.ceil((np.abs(self.matrix) @ self.patch - self.patch) / 2).clip(min=0).astype(int)

    def __call__(self, image: Tensor, label: Tensor) -> tuple[Tensor, Tensor]:
        # torch scales each grid to [-1, 1], and lists the axes last to first.
        scaled = (self.matrix * self.patch / np.array(label.shape[1:])[:, None])[::-1, ::-1]
        theta = torch.from_numpy(np.pad(scaled, ((0, 0), (0, 1)))).float()
        grid = functional.affine_grid(theta[None], [1, 1, *self.patch], align_corners=False)
        image = functional.grid_sample(image[None], grid, align_corners=False)[0]
        warped = functional.grid_sample(label[None].float(), grid, mode="nearest", align_corners=False)
        return image, warped[0].to(label.dtype)


def vary_intensity(image: Tensor, random: np.random.Generator) -> Tensor:
    if random.random() < 0.15:
        low, span = image.min(), (image.max() - image.min()).clamp(min=1e-6)
        image = ((image - low) / span) ** random.uniform(0.75, 1.33) * span + low
    if random.random() < 0.1:
        image = image + torch.from_numpy(random.standard_normal(image.shape, np.float32)) * random.uniform(0, 0.2)
    return image * random.uniform(0.85, 1.15) + random.normal(0, 0.1)


def mirror(image: Tensor, label: Tensor, axes: Sequence[int], random: np.random.Generator) -> tuple[Tensor, Tensor]:
    chosen = [axis + 1 for axis in axes if random.random() < 0.5]
    return image.flip(chosen), label.flip(chosen)
