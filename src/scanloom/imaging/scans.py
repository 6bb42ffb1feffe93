"""A scan as a network takes it: all channels on one grid, with finite values."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from scanloom.errors import InputError
from scanloom.imaging.image import Image
from scanloom.wording import count


def join_channels(images: Sequence[Image]) -> Image:
    if len(images) == 1:
        return images[0]
    return replace(images[0], array=np.concatenate([each.array for each in images]), unconverted=None)


def join_inputs(images: Sequence[Image], inputs: Mapping[str, int]) -> Image:
    """Join the images along the channel axis. `inputs` gives the number of channels that each must have.

    A grey 2D image is accepted for a colour input, and its channel is repeated.
    """
    if len(images) != len(inputs):
        raise InputError(
            f"it has {count(len(images), 'input')}, but the model takes {', '.join(inputs)}.",
            fix="Give a file for each.",
        )
    widened = []
    for image, channels in zip(images, inputs.values(), strict=True):
        is_grey_2d = image.affine is None and image.channels == 1
        if image.channels != channels and not is_grey_2d:
            raise InputError(
                f"it has {count(image.channels, 'channel')}, but the model takes {channels}.",
                fix="Export it like the training scans.",
            )
        widened.append(replace(image, array=np.broadcast_to(image.array, (channels, *image.shape))))
    return join_channels(widened)


def usual_spacing_for(assumed: Sequence[float], usual: Sequence[float]) -> tuple[float, ...]:
    """The spacing for a scan whose file gives no length: the other scans', with a 2D image's own aspect ratio."""
    return tuple(step * min(usual) for step in assumed) if len(assumed) == 2 else tuple(usual)


def at_usual_spacing(image: Image, usual: Sequence[float] | None) -> Image:
    """Replace an assumed spacing by the training scans', so that the scan is not resampled by a made-up factor.

    `usual` is along the standard axes, as the axes of a stack with no spacing are.
    """
    if not (image.is_spacing_assumed and image.spacing and usual and len(usual) == len(image.shape)):
        return image
    spacing = usual_spacing_for(image.spacing, usual)
    if image.affine is None:
        return replace(image, pixel_spacing=spacing)
    return replace(image, affine=image.affine @ np.diag([*spacing, 1]))


def with_finite_values(image: Image, fill: float | None) -> Image:
    """Replace NaN, infinity and values beyond float32 by `fill`. Without `fill`, they are an error."""
    if image.array.dtype.kind != "f":
        return image
    finite = np.abs(image.array) <= np.finfo(np.float32).max
    if finite.all():
        return image
    if fill is None:
        raise InputError(
            f"{np.count_nonzero(~finite)} voxels are NaN or infinite.",
            fix="Correct them, or fill them with --set data.fill_nan=0.",
        )
    return replace(image, array=np.where(finite, image.array, fill), notes=(*image.notes, "NaN voxels were filled"))
