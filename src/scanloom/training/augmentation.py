"""Random changes to a batch of patches, on its device."""

from collections.abc import Sequence
from itertools import combinations

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from scanloom.networks.device import send

# At a strength of 0, and of 1.
LARGEST_DEGREES, LARGEST_ZOOM = (4, 30), (1.06, 1.36)
THICK_SLICE_RATIO = 3
GAMMA_SHARE, NOISE_SHARE = 0.15, 0.1


def draw_warp(
    patch: tuple[int, ...], spacing: Sequence[float], strength: float, random: np.random.Generator
) -> np.ndarray:
    """A rotation and a zoom, as a matrix."""
    # Interpolating across thick slices would invent anatomy.
    free = [
        axis
        for axis, step in enumerate(spacing)
        if len(patch) == 2 or (patch[axis] > 1 and step < THICK_SLICE_RATIO * min(spacing))
    ]
    degrees, zoom = (np.interp(strength, (0, 1), ends) for ends in (LARGEST_DEGREES, LARGEST_ZOOM))
    matrix = np.eye(len(patch))
    matrix[free, free] = zoom ** random.uniform(-1, 1)
    for plane in combinations(free, 2):
        angle = np.radians(random.uniform(-degrees, degrees))
        rotation = np.eye(len(patch))
        rotation[np.ix_(plane, plane)] = [[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]]
        matrix = matrix @ rotation
    return matrix


def warp_margin(matrices: np.ndarray, patch: tuple[int, ...]) -> np.ndarray:
    """How far the windows must reach beyond the patch on each side."""
    return np.ceil((np.abs(matrices) @ patch - patch).max(axis=0) / 2).clip(min=0).astype(int)


def warp(images: Tensor, targets: Tensor, matrices: np.ndarray, patch: tuple[int, ...]) -> tuple[Tensor, Tensor]:
    # torch scales each grid to [-1, 1], and lists the axes last to first.
    scaled = (matrices * patch / np.array(images.shape[2:])[:, None])[:, ::-1, ::-1]
    theta = _beside(images, np.pad(scaled, ((0, 0), (0, 0), (0, 1))))
    grid = functional.affine_grid(theta, [len(images), 1, *patch], align_corners=False)
    warped = functional.grid_sample(targets.float(), grid, mode="nearest", align_corners=False)
    return functional.grid_sample(images, grid, align_corners=False), warped.to(targets.dtype)


def vary_intensities(images: Tensor, random: np.random.Generator) -> Tensor:
    axes = tuple(range(1, images.ndim))

    def by_patch(values: np.ndarray) -> Tensor:
        return _beside(images, values).view(-1, *[1] * len(axes))

    def some(share: float, low: float, high: float, otherwise: float) -> np.ndarray:
        return np.where(random.random(len(images)) < share, random.uniform(low, high, len(images)), otherwise)

    if ((gammas := some(GAMMA_SHARE, 0.75, 1.33, 1)) != 1).any():
        low = images.amin(axes, keepdim=True)
        span = (images.amax(axes, keepdim=True) - low).clamp(min=1e-6)
        images = ((images - low) / span) ** by_patch(gammas) * span + low
    if (noise := some(NOISE_SHARE, 0, 0.2, 0)).any():
        generator = torch.Generator(images.device).manual_seed(int(random.integers(1 << 62)))
        images = images.addcmul(torch.randn(images.shape, generator=generator, device=images.device), by_patch(noise))
    return torch.addcmul(by_patch(random.normal(0, 0.1, len(images))), images, by_patch(some(1, 0.85, 1.15, 1)))


def _beside(tensor: Tensor, values: np.ndarray) -> Tensor:
    return send(values.astype(np.float32), tensor.device.type)
