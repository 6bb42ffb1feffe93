"""Spatial and intensity augmentation of a batch of patches, on the batch's device."""

from collections.abc import Sequence
from itertools import combinations

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from scanloom.networks.device import send

# Each pair holds the limit at an augmentation strength of 0, and the limit at a strength of 1.
LARGEST_DEGREES = (4, 30)
LARGEST_ZOOM = (1.06, 1.36)
THICK_SLICE_RATIO = 3
GAMMA_SHARE = 0.15
NOISE_SHARE = 0.1


def draw_affine(
    patch: tuple[int, ...], spacing: Sequence[float], strength: float, random: np.random.Generator
) -> np.ndarray:
    """A random rotation and zoom, as a matrix."""
    axes = _free_axes(patch, spacing)
    degrees = np.interp(strength, (0, 1), LARGEST_DEGREES)
    zoom = np.interp(strength, (0, 1), LARGEST_ZOOM)
    matrix = np.eye(len(patch))
    matrix[axes, axes] = zoom ** random.uniform(-1, 1)
    for plane in combinations(axes, 2):
        angle = np.radians(random.uniform(-degrees, degrees))
        rotation = np.eye(len(patch))
        rotation[np.ix_(plane, plane)] = [[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]]
        matrix = matrix @ rotation
    return matrix


def _free_axes(patch: tuple[int, ...], spacing: Sequence[float]) -> list[int]:
    """The axes along which a patch may be interpolated. Across thick slices, interpolation would invent anatomy."""
    if len(patch) == 2:
        return [0, 1]
    return [axis for axis, step in enumerate(spacing) if patch[axis] > 1 and step < THICK_SLICE_RATIO * min(spacing)]


def affine_margin(matrices: np.ndarray, patch: tuple[int, ...]) -> np.ndarray:
    """The voxels to crop beyond the patch on each side, so that these matrices bring in no empty corners."""
    return np.ceil((np.abs(matrices) @ patch - patch).max(axis=0) / 2).clip(min=0).astype(int)


def apply_affine(
    images: Tensor, targets: Tensor, matrices: np.ndarray, patch: tuple[int, ...]
) -> tuple[Tensor, Tensor]:
    """Rotate and zoom crops into patches. Each crop is a patch plus its `affine_margin`."""
    # torch scales each grid to [-1, 1], and lists the axes last to first.
    scaled = (matrices * patch / np.array(images.shape[2:])[:, None])[:, ::-1, ::-1]
    theta = send_like(images, np.pad(scaled, ((0, 0), (0, 0), (0, 1))))
    grid = functional.affine_grid(theta, [len(images), 1, *patch], align_corners=False)
    return sample_grid(images, targets, grid, padding="zeros")


def sample_grid(images: Tensor, targets: Tensor, grid: Tensor, *, padding: str) -> tuple[Tensor, Tensor]:
    """Images are interpolated linearly, and targets take the nearest voxel."""
    new_images = functional.grid_sample(images, grid, "bilinear", padding, align_corners=False)
    new_targets = functional.grid_sample(targets.float(), grid, "nearest", padding, align_corners=False)
    return new_images, new_targets.to(targets.dtype)


def vary_intensities(images: Tensor, random: np.random.Generator) -> Tensor:
    """Change each patch's gamma, noise, brightness and contrast."""
    count = len(images)
    axes = tuple(range(1, images.ndim))

    def by_patch(values: np.ndarray) -> Tensor:
        return send_like(images, values).view(-1, *[1] * len(axes))

    def draw(low: float, high: float, *, share: float, otherwise: float) -> np.ndarray:
        return np.where(random.random(count) < share, random.uniform(low, high, count), otherwise)

    gammas = draw(0.75, 1.33, share=GAMMA_SHARE, otherwise=1)
    if (gammas != 1).any():
        low = images.amin(axes, keepdim=True)
        span = (images.amax(axes, keepdim=True) - low).clamp(min=1e-6)
        images = ((images - low) / span) ** by_patch(gammas) * span + low
    noise_levels = draw(0, 0.2, share=NOISE_SHARE, otherwise=0)
    if noise_levels.any():
        generator = torch.Generator(images.device).manual_seed(int(random.integers(1 << 62)))
        noise = torch.randn(images.shape, generator=generator, device=images.device)
        images = images.addcmul(noise, by_patch(noise_levels))
    brightness = random.normal(0, 0.1, count)
    contrast = draw(0.85, 1.15, share=1, otherwise=1)
    return torch.addcmul(by_patch(brightness), images, by_patch(contrast))


def send_like(tensor: Tensor, values: np.ndarray) -> Tensor:
    """`values` as float32, on the device of `tensor`."""
    return send(values.astype(np.float32), tensor.device.type)
