"""A scan as a network takes it: all channels on one grid, with finite values."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from scanloom.errors import InputError, about
from scanloom.imaging.files import read_image
from scanloom.imaging.geometry import place_on
from scanloom.imaging.image import Image


def read_channels(
    paths: Sequence[Path], *, pixel_spacing: tuple[float, ...] | None = None, fill_nan: float | None = None
) -> list[Image]:
    """An image for each path, all on the first one's grid."""
    images: list[Image] = []
    for path in paths:
        image = read_image(path)
        with about(path):
            image = _finite(image, fill_nan)
            if pixel_spacing and image.affine is None:
                image = replace(image, pixel_spacing=pixel_spacing)
            images.append(place_on(image, images[0], is_mask=False) if images else image)
    return images


def join_channels(images: Sequence[Image]) -> Image:
    return replace(images[0], array=np.concatenate([image.array for image in images]))


def join_inputs(images: Sequence[Image], inputs: Mapping[str, int]) -> Image:
    """Join the images, given how many channels each must have. A grey picture can stand for a colour one."""
    if len(images) != len(inputs):
        raise InputError(f"it has {len(images)} input(s), but {len(inputs)} are needed: {', '.join(inputs)}.")
    widened = []
    for image, channels in zip(images, inputs.values(), strict=True):
        if image.channels != channels and (image.affine is not None or image.channels != 1):
            raise InputError(
                f"it has {image.channels} channel(s), but {channels} are needed. Export it like the training scans."
            )
        widened.append(replace(image, array=np.broadcast_to(image.array, (channels, *image.shape))))
    return join_channels(widened)


def _finite(image: Image, fill: float | None) -> Image:
    finite = np.isfinite(image.array)
    if finite.all():
        return image
    if fill is None:
        raise InputError(
            f"{np.count_nonzero(~finite)} voxels are NaN or infinite. Mend them, or fill them: --set data.fill_nan=0."
        )
    return replace(image, array=np.where(finite, image.array, fill))
