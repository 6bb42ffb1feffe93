"""Spatial augmentation for layers, such as the retina's. Each column is shifted and stretched, and stays a column."""

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from scanloom.training.augmentation import sample_grid, send_like

STRETCH = 0.12  # the standard deviation of the log of the thickness
# The standard deviations of a column's shift and of the ripples within it, as shares of the patch's depth.
SHIFT = 0.045
RIPPLE = 0.014
KNOTS_ALONG = 4
KNOTS_ACROSS = 7
LARGEST_ZOOM = 1.25


def deformation_margin(patch: tuple[int, ...], axis: int) -> np.ndarray:
    """The voxels to crop beyond the patch on each side."""
    margin = np.zeros(len(patch), int)
    if len(patch) == 2:  # only a 2D image is zoomed
        margin += np.array(patch) // 8
    margin[axis] = patch[axis] // 4
    return margin


def deform_layers(
    images: Tensor, targets: Tensor, patch: tuple[int, ...], axis: int, random: np.random.Generator
) -> tuple[Tensor, Tensor]:
    """Deform crops into patches. Each crop is a patch plus its `deformation_margin`. `axis` crosses the layers."""
    count = len(images)
    is_2d = len(patch) == 2

    def smooth_field(deviation: float, knots_across: int) -> Tensor:
        knots = [knots_across if each == axis else KNOTS_ALONG for each in range(len(patch))]
        coarse = send_like(images, random.normal(0, deviation, (count, 1, *knots)))
        return functional.interpolate(coarse, patch, mode="bicubic" if is_2d else "trilinear", align_corners=True)[:, 0]

    # Zooming across a volume's B-scans would blend B-scans that lie far apart.
    zooms = LARGEST_ZOOM ** random.uniform(-1, 1, count) if is_2d else np.ones(count)
    zoom = send_like(images, zooms).view(-1, *[1] * len(patch))
    offsets = [torch.arange(side, device=images.device) - (side - 1) / 2 for side in patch]
    centred = torch.meshgrid(*offsets, indexing="ij")
    positions = [each * zoom for each in centred]
    shift = patch[axis] * (smooth_field(SHIFT, 1) + smooth_field(RIPPLE, KNOTS_ACROSS))
    positions[axis] = centred[axis] * smooth_field(STRETCH, 1).exp() + shift
    # torch scales each grid to [-1, 1], and lists the axes last to first.
    scaled = [2 * each / size for each, size in zip(positions, images.shape[2:], strict=True)]
    return sample_grid(images, targets, torch.stack(scaled[::-1], dim=-1), padding="border")
