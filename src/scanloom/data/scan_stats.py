"""What is measured of each scan, to compare it with the others and with a model's training scans."""

import base64
from collections import Counter
from collections.abc import Sequence
from operator import not_

import numpy as np
from pydantic import BaseModel, Field

from scanloom.imaging.geometry import standard_spacing, to_standard_axes
from scanloom.imaging.image import Image
from scanloom.portable.resampling import resize

SAMPLES = 100_000
ABOVE_AIR = -500  # in Hounsfield units
TISSUE_PERCENTILES = (25, 50, 75)
GRID_SIDES = {2: 12, 3: 6}  # by the number of axes. So coarse a grid shows where a scan is bright, and no anatomy
SAMPLES_IN_A_CELL = 16  # along each axis
GRID_LEVELS = 255


class ScanStats(BaseModel):
    """The modality, geometry and intensities of a case. Each list has an entry for each input."""

    modalities: list[str]  # "" if the format has none
    spacing: tuple[float, ...] | None  # along the standard axes
    shape: tuple[int, ...] = ()  # along the standard axes
    darkest: list[float]  # the 1st percentile; `brightest` is the 99th
    brightest: list[float]
    tissue: list[list[float]] = []  # the quartiles of the voxels that would not be air in a CT
    skews: list[float] = []  # of the histogram. Inverting the contrast changes the sign
    grids: list[str] = []  # the mean brightness in each cell of a coarse grid, in base64
    # These are stored only if they are set, so that they change no other case's digest.
    is_converted: bool = Field(False, exclude_if=not_)  # a model without `real_units` reads the scan differently
    is_spacing_assumed: bool = Field(False, exclude_if=not_)
    paddings: list[float | None] = Field([], exclude_if=not_)  # empty if no input is padded
    is_frame: bool = Field(False, exclude_if=not_)  # of a cine

    @classmethod
    def of(cls, images: Sequence[Image]) -> ScanStats:
        samples = [_sample(image.array) for image in images]
        measured = [_without_padding(values, image.padding) for values, image in zip(samples, images, strict=True)]
        ranges = [np.percentile(values, [1, 99]) for values in measured]
        arrays = [to_standard_axes(image.array, image.affine) for image in images]
        paddings = [image.padding for image in images]
        darkest, brightest = np.transpose(ranges).tolist()
        return cls(
            modalities=[image.modality for image in images],
            spacing=standard_spacing(images[0]),
            shape=arrays[0].shape[1:],
            darkest=darkest,
            brightest=brightest,
            tissue=[_tissue_quartiles(values) for values in measured],
            skews=[_skew(values.clip(*limits)) for values, limits in zip(samples, ranges, strict=True)],
            grids=[_grid(array, limits) for array, limits in zip(arrays, ranges, strict=True)],
            is_converted=any(image.is_converted for image in images),
            is_spacing_assumed=images[0].is_spacing_assumed,
            paddings=paddings if set(paddings) != {None} else [],
            is_frame=images[0].frame is not None,
        )

    def read_grids(self) -> np.ndarray:
        """The grids as (input, *axes). Each has a mean of 0 and a norm of 1, unless it is flat."""
        cells = np.array([np.frombuffer(base64.b64decode(grid), np.uint8) for grid in self.grids], float)
        cells -= cells.mean(axis=1, keepdims=True)
        cells /= np.linalg.norm(cells, axis=1, keepdims=True).clip(min=1)
        return cells.reshape(-1, *[GRID_SIDES[len(self.shape)]] * len(self.shape))


def usual_paddings(scans: Sequence[ScanStats], channels: Sequence[int]) -> tuple[float | None, ...]:
    """For each channel, the value that pads most scans, if any does. `channels` counts those of each input."""
    usual: list[float | None] = []
    for index, count in enumerate(channels):
        ((value, _),) = Counter(scan.paddings[index] if scan.paddings else None for scan in scans).most_common(1)
        usual += [value] * count
    return tuple(usual)


def _sample(array: np.ndarray) -> np.ndarray:
    picks = np.random.default_rng(0).integers(array.size, size=min(SAMPLES, 4 * array.size))
    return array[np.unravel_index(picks, array.shape)].astype(float)


def _without_padding(values: np.ndarray, padding: float | None) -> np.ndarray:
    if padding is None or (values == padding).all():
        return values
    return values[values != padding]


def _tissue_quartiles(values: np.ndarray) -> list[float]:
    tissue = values[values > ABOVE_AIR]
    return np.percentile(tissue if len(tissue) else values, TISSUE_PERCENTILES).tolist()


def _skew(values: np.ndarray) -> float:
    """Pearson's median skewness, without its factor of 3. It lies between -1 and 1."""
    return float((values.mean() - np.median(values)) / values.std()) if np.ptp(values) else 0.0


def _grid(array: np.ndarray, limits: np.ndarray) -> str:
    side = GRID_SIDES[array.ndim - 1]
    strides = [max(size // (side * SAMPLES_IN_A_CELL), 1) for size in array.shape[1:]]
    sampled = array[:, *(slice(stride // 2, None, stride) for stride in strides)].astype(float).clip(*limits)
    scaled = (sampled.mean(axis=0, keepdims=True) - limits[0]) / (np.ptp(limits) or 1)
    cells = resize(scaled, (side,) * len(strides))
    return base64.b64encode(np.rint(GRID_LEVELS * cells).astype(np.uint8).tobytes()).decode()
