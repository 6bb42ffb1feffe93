"""Super-resolution and morphology, which work in the plane of the slices."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from itertools import product

import numpy as np
import torch
from pydantic import BaseModel

from scanloom.imaging.geometry import standard_shear, standard_spacing, to_standard_axes
from scanloom.imaging.image import Image
from scanloom.imaging.resampling import resize
from scanloom.imaging.shear import Shear
from scanloom.networks.device import Device
from scanloom.networks.super_resolution import GENERATORS, Generator
from scanloom.transforms.morphology import Morphology
from scanloom.transforms.plan import mean_and_deviation

TILE_SIDE = 256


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
    method: str
    scale: int
    blocks: int
    width: int
    shrink_back: bool

    @property
    def title(self) -> str:
        return f"{'bicubic' if self.method == 'bicubic' else self.method.upper()} x{self.scale}"

    def build(self) -> Generator:
        return GENERATORS[self.method](scale=self.scale, blocks=self.blocks, width=self.width)


def planes_of(channel: np.ndarray, slice_axis: int | None) -> np.ndarray:
    return channel[None] if slice_axis is None else np.moveaxis(channel, slice_axis, 0)


@torch.inference_mode()
def enlarge_plane(plane: np.ndarray, generator: Generator, device: Device) -> np.ndarray:
    """In tiles. Each sees all that the generator can reach, so there are no seams."""
    scale, reach = generator.scale, generator.reach
    large = np.empty([size * scale for size in plane.shape], np.float32)
    for corner in product(*(range(0, size, TILE_SIDE) for size in plane.shape)):
        given = plane[tuple(slice(max(at - reach, 0), at + TILE_SIDE + reach) for at in corner)]
        tile = device.forward(generator, torch.tensor(given)[None, None])[0, 0].cpu().numpy()
        kept = tuple(slice(scale * min(at, reach), scale * (min(at, reach) + TILE_SIDE)) for at in corner)
        large[tuple(slice(scale * at, scale * (at + TILE_SIDE)) for at in corner)] = tile[kept]
    return large


def super_resolve(scan: Scan, generator: Generator, slice_axis: int | None, device: Device) -> Scan:
    """Enlarge each channel by itself. The result stays in the scan's units."""
    enlarge, channels = partial(enlarge_plane, generator=generator, device=device), []
    for channel in scan.array:
        mean, deviation = mean_and_deviation(channel)
        channels.append(_by_plane(enlarge, (channel - mean) / deviation, slice_axis) * deviation + mean)
    return Scan(np.stack(channels), enlarged_spacing(scan.spacing, generator.scale, slice_axis))


def enlarged_spacing(
    spacing: tuple[float, ...] | None, scale: float, slice_axis: int | None
) -> tuple[float, ...] | None:
    return spacing and tuple(step if axis == slice_axis else step / scale for axis, step in enumerate(spacing))


def finish_enhancing(
    scan: Scan, morphology: Morphology, enlarged_by: SuperResolution | None, slice_axis: int | None
) -> Scan:
    """What follows super-resolution: morphology, and the way back to the scan's own size if that is asked for."""
    if morphology.operations:
        scan = Scan(np.stack([_by_plane(morphology.apply, each, slice_axis) for each in scan.array]), scan.spacing)
    if enlarged_by and enlarged_by.shrink_back:
        scale, sizes = enlarged_by.scale, enumerate(scan.array.shape[1:])
        shape = tuple(size if axis == slice_axis else size // scale for axis, size in sizes)
        scan = Scan(resize(scan.array, shape), enlarged_spacing(scan.spacing, 1 / scale, slice_axis))
    return scan


def _by_plane(change: Callable[[np.ndarray], np.ndarray], channel: np.ndarray, slice_axis: int | None) -> np.ndarray:
    planes = [change(plane) for plane in planes_of(channel, slice_axis)]
    return planes[0] if slice_axis is None else np.stack(planes, slice_axis)
