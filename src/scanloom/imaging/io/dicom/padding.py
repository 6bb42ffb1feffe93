"""The pixels with which a scanner fills the part of a frame that it did not measure."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from scanloom.imaging.image import Image
from scanloom.imaging.io.dicom.frames import Frame
from scanloom.imaging.io.dicom.pixels import real_values

AIR = -1024  # in Hounsfield units


def fill_padding(image: Image, frames: Sequence[Frame]) -> Image:
    """Turn padding into background: air in CT, and otherwise 0. The image's array has a plane for each frame.

    A padding value among the measured values is left alone, because tissue has that value too.
    """
    pixels = image.array
    limits = [_padding_limits(frame) for frame in frames]
    if not any(limits):
        return image
    is_padding = np.zeros(pixels.shape, bool)
    for index, ends in enumerate(limits):
        if ends:
            is_padding[index] = (pixels[index] >= ends[0]) & (pixels[index] <= ends[1])
    if is_padding.all() or not is_padding.any():
        return image
    lowest = pixels.min(where=~is_padding, initial=pixels.max())
    highest = pixels.max(where=~is_padding, initial=lowest)
    is_ct = frames[0].dataset.get("Modality") == "CT" and np.can_cast(np.int16, pixels.dtype)
    background = AIR if is_ct else min(lowest.item(), 0)
    is_outside = is_padding & ((pixels < background) | (pixels > highest))
    if is_outside.any():
        image = replace(image, array=np.where(is_outside, background, pixels), unconverted=pixels)
    is_background = (image.array[is_padding] == background).any()
    return replace(image, padding=float(background)) if is_background else image


def _padding_limits(frame: Frame) -> tuple[float, float] | None:
    """The lowest and the highest padding value, in real units."""
    dataset = frame.dataset
    stated = [dataset.get(keyword) for keyword in ("PixelPaddingValue", "PixelPaddingRangeLimit")]
    if not isinstance(stated[0], int) or not str(dataset.get("PhotometricInterpretation")).startswith("MONOCHROME"):
        return None
    # Scanners write a negative value as an unsigned number too. Its 16 bits are the same.
    bits = np.array([value & 0xFFFF for value in stated if isinstance(value, int)], np.uint16)
    values = real_values(frame, bits.view(np.int16) if dataset.get("PixelRepresentation") else bits)
    return values.min().item(), values.max().item()
