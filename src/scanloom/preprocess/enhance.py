"""Super-resolution and morphology, which work in the plane of the slices."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import torch
from pydantic import BaseModel

from scanloom.imaging.geometry import standard_shear, standard_spacing, to_standard_axes
from scanloom.imaging.image import Image
from scanloom.imaging.morphology import Morphology
from scanloom.imaging.shear import Shear
from scanloom.networks.device import Device
from scanloom.networks.srgan import Generator


@dataclass(frozen=True)
class Scan:
    """A float32 array (channel, *axes) along the standard axes."""

    array: np.ndarray
    spacing: tuple[float, ...] | None
    shear: Shear | None = None

    @classmethod
    def of(cls, image: Image) -> "Scan":
        array = np.require(to_standard_axes(image.array, image.affine), np.float32, ["C", "W"])
        return cls(array, standard_spacing(image), standard_shear(image))

    def straight(self) -> "Scan":
        return Scan(self.shear.straighten(self.array, order=1), self.shear.spacing) if self.shear else self


class SuperResolution(BaseModel):
    scale: int
    blocks: int
    width: int

    def build(self) -> Generator:
        return Generator(scale=self.scale, blocks=self.blocks, width=self.width)


def find_slice_axis(shape: Sequence[float], spacing: Sequence[float] | None) -> int | None:
    """A volume's flat or clearly coarsest axis, or else the axial one. None for pictures."""
    if len(shape) == 2 or spacing is None:
        return None
    if min(shape) == 1:
        return int(np.argmin(shape))
    return int(np.argmax(spacing)) if max(spacing) > 1.1 * spacing[2] else 2


def planes_of(channel: np.ndarray, slice_axis: int | None) -> np.ndarray:
    return channel[None] if slice_axis is None else np.moveaxis(channel, slice_axis, 0)


def mean_and_deviation(channel: np.ndarray) -> tuple[float, float]:
    deviation, mean = torch.std_mean(torch.from_numpy(channel), correction=0)  # NumPy would make a float64 copy
    return float(mean), float(deviation) or 1.0


@torch.inference_mode()
def super_resolve(scan: Scan, generator: Generator, slice_axis: int | None, device: Device) -> Scan:
    """Enlarge each channel by itself. The result stays in the scan's units."""

    def enlarge(plane: np.ndarray) -> np.ndarray:
        return device.forward(generator, torch.from_numpy(plane)[None, None])[0, 0].cpu().numpy()

    channels = []
    for channel in scan.array:
        mean, deviation = mean_and_deviation(channel)
        channels.append(_by_plane(enlarge, (channel - mean) / deviation, slice_axis) * deviation + mean)
    return Scan(np.stack(channels), enlarged_spacing(scan.spacing, generator.scale, slice_axis))


def enlarged_spacing(spacing: tuple[float, ...] | None, scale: int, slice_axis: int | None) -> tuple[float, ...] | None:
    return spacing and tuple(step if axis == slice_axis else step / scale for axis, step in enumerate(spacing))


def apply_morphology(scan: Scan, morphology: Morphology, slice_axis: int | None) -> Scan:
    if not morphology.operations:
        return scan
    return Scan(np.stack([_by_plane(morphology.apply, channel, slice_axis) for channel in scan.array]), scan.spacing)


def _by_plane(change: Callable[[np.ndarray], np.ndarray], channel: np.ndarray, slice_axis: int | None) -> np.ndarray:
    planes = [change(plane) for plane in planes_of(channel, slice_axis)]
    return planes[0] if slice_axis is None else np.stack(planes, slice_axis)
