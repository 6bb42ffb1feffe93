"""Augmentation for layers. Each column is shifted and stretched, as eyes differ, and stays a column."""

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from scanloom.networks.device import send

# Standard deviations: of the log of the thickness, and of two shifts as shares of the patch's depth.
STRETCH, SHIFT, RIPPLE = 0.12, 0.045, 0.014
KNOTS_ALONG, KNOTS_ACROSS = 4, 7
LARGEST_ZOOM = 1.25


def bend_margin(patch: tuple[int, ...], axis: int) -> np.ndarray:
    """How far the windows must reach beyond the patch on each side."""
    for_zoom = np.array(patch) // 8 * (len(patch) == 2)
    return np.where(np.arange(len(patch)) == axis, patch[axis] // 4, for_zoom)


def bend(
    images: Tensor, targets: Tensor, patch: tuple[int, ...], axis: int, random: np.random.Generator
) -> tuple[Tensor, Tensor]:
    """`axis` crosses the layers."""
    count, device, is_flat = len(images), images.device.type, len(patch) == 2

    def smooth(deviation: float, knots_across: int) -> Tensor:
        knots = [knots_across if each == axis else KNOTS_ALONG for each in range(len(patch))]
        coarse = send(random.normal(0, deviation, (count, 1, *knots)).astype(np.float32), device)
        return functional.interpolate(coarse, patch, mode="bicubic" if is_flat else "trilinear", align_corners=True)[
            :, 0
        ]

    # Zooming across a volume's B-scans would blend ones that lie far apart.
    zooms = LARGEST_ZOOM ** random.uniform(-1, 1, count) if is_flat else np.ones(count)
    zoom = send(zooms.astype(np.float32), device).view(-1, *[1] * len(patch))
    centred = torch.meshgrid(*(torch.arange(side, device=device) - (side - 1) / 2 for side in patch), indexing="ij")
    places = [each * zoom for each in centred]
    shift = patch[axis] * (smooth(SHIFT, 1) + smooth(RIPPLE, KNOTS_ACROSS))
    places[axis] = centred[axis] * smooth(STRETCH, 1).exp() + shift
    # torch scales each grid to [-1, 1], and lists the axes last to first.
    grid = torch.stack([2 * each / size for each, size in zip(places, images.shape[2:], strict=True)][::-1], dim=-1)
    bent = functional.grid_sample(targets.float(), grid, "nearest", "border", align_corners=False)
    return functional.grid_sample(images, grid, "bilinear", "border", align_corners=False), bent.to(targets.dtype)
