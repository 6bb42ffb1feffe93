"""What is known of a case once it has been read."""

import base64
import hashlib
from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
from pydantic import BaseModel

from scanloom.data.annotations.mask import Legend, Mask
from scanloom.data.label_meaning import MaskSummary, summarise_mask
from scanloom.data.scan_stats import ScanStats
from scanloom.data.sources import SplitName
from scanloom.data.splitting.signatures import CELLS, signature_of
from scanloom.imaging.geometry import standard_shear, to_standard_axes
from scanloom.imaging.image import Image
from scanloom.imaging.scans import join_channels
from scanloom.imaging.shear import Shear

if TYPE_CHECKING:  # `loading` needs the package `rich`. A served model imports this module, and lacks that package
    from scanloom.data.loading import LoadedCase

SKETCH_SIZES = {2: 32, 3: 16}
# A gap counts as skipped slices only if the label overlaps this much across it. Otherwise it has two components.
SMALLEST_OVERLAP = 20  # pixels
SMALLEST_DICE = 0.5


class Case(BaseModel):
    """The facts about a case that the audit, the split and the planner need. It holds no pixels."""

    index: int
    name: str
    patient: str  # "" if the data gives no patient id
    has_patient_id: bool = False  # False if `patient` is empty, or is only the name of a file or of a stack
    header_patient: str = ""  # the id in the scan's own header
    side: SplitName | None  # the split, if the data gives one
    site: str = ""
    class_name: str = ""
    described_channels: list[str] = []  # the channel names of dataset.json
    shape: tuple[int, ...]  # along the standard axes
    shear: Shear | None = None
    inputs: dict[str, int]  # by input name: the number of channels in that input's file
    traits: ScanStats
    is_stored_in_colour: bool = False
    legend: Legend | None
    mask_summary: MaskSummary | None = None  # for noticing that a label has changed its meaning
    skipped_slices: dict[str, int] = {}  # by code or structure: unlabelled slices between labelled ones
    pixel_digest: str
    sketch: str = ""  # a thumbnail in base64, for finding near duplicates
    signature: str = ""  # for recognising the scan after a re-export
    notes: list[str] = []
    cache_key: str = ""  # set when the case has been converted

    @property
    def spacing(self) -> tuple[float, ...] | None:
        return self.traits.spacing

    @property
    def is_one_slice(self) -> bool:
        return sum(size > 1 for size in self.shape) <= 2

    def read_sketch(self) -> np.ndarray:
        axes = 2 if self.is_one_slice else 3
        return np.frombuffer(base64.b64decode(self.sketch), np.uint8).reshape((SKETCH_SIZES[axes],) * axes)


def describe_case(loaded: LoadedCase, index: int) -> Case:
    source = loaded.source
    scan = join_channels(loaded.images)
    pixels = np.ascontiguousarray(to_standard_axes(scan.array, scan.affine), np.float32)
    # Blank images get no digest, since they are identical without being of the same patient.
    is_blank = not np.ptp(pixels)
    thumbnail = _thumbnail(pixels[: loaded.images[0].channels])
    return Case(
        index=index,
        name=source.name,
        patient=loaded.patient,
        has_patient_id=loaded.has_patient_id,
        header_patient=scan.patient_id,
        side=source.side,
        site=source.site,
        class_name=source.class_name,
        described_channels=source.described_channels,
        shape=pixels.shape[1:],
        shear=standard_shear(scan),
        inputs={name: image.channels for name, image in zip(source.images, loaded.images, strict=True)},
        traits=ScanStats.of(loaded.images),
        is_stored_in_colour=scan.is_stored_in_colour,
        legend=loaded.mask.legend if loaded.mask else None,
        mask_summary=summarise_mask(loaded.mask.in_standard_axes(scan.affine)) if loaded.mask else None,
        skipped_slices=_skipped_slices(loaded.mask) if loaded.mask and pixels.ndim == 4 else {},
        pixel_digest="" if is_blank else _digest(loaded.images, pixels),
        sketch="" if is_blank else _sketch(thumbnail),
        signature=signature_of(thumbnail) if thumbnail.any() else "",
        notes=loaded.notes,
    )


def _digest(images: Sequence[Image], pixels: np.ndarray) -> str:
    """Of the values before any conversion of units or padding, by which ledgers of release 0.1 know a scan."""
    unconverted = [image.before_conversion() for image in images]
    if any(before.array is not image.array for before, image in zip(unconverted, images, strict=True)):
        scan = join_channels(unconverted)
        pixels = np.ascontiguousarray(to_standard_axes(scan.array, scan.affine), np.float32)
    return hashlib.sha256(pixels.data).hexdigest()


def _thumbnail(pixels: np.ndarray) -> np.ndarray:
    grey = pixels.mean(axis=0) if len(pixels) > 1 else pixels[0]
    return _shrink(np.atleast_2d(grey.squeeze()), CELLS)


def _sketch(thumbnail: np.ndarray) -> str:
    small = _shrink(thumbnail, SKETCH_SIZES[thumbnail.ndim])
    return base64.b64encode(np.rint(small).astype(np.uint8).tobytes()).decode()


def _shrink(array: np.ndarray, cells: int) -> np.ndarray:
    """The means in this many cells along each axis, scaled from 0 to 255."""
    for axis, size in enumerate(array.shape):
        # How much of each voxel lies in each cell, so that a resized copy gives the same cells.
        reached = np.clip(np.linspace(0, size, cells + 1)[:, None] - np.arange(size), 0, 1)
        array = np.moveaxis(np.tensordot(np.diff(reached, axis=0).astype(np.float32), array, (1, axis)), 0, axis)
    return 255 * np.nan_to_num((array - array.min()) / (np.ptp(array) or 1))


def _skipped_slices(mask: Mask) -> dict[str, int]:
    counts = {str(name): max(_skipped(where, mask.ignored, axis) for axis in range(3)) for name, where in mask.parts()}
    return {name: count for name, count in counts.items() if count}


def _skipped(where: np.ndarray, ignored: np.ndarray | None, axis: int) -> int:
    """The number of unlabelled slices along `axis` that lie between two slices with a similar outline."""
    planes = np.moveaxis(where, axis, 0)
    marked = np.flatnonzero(planes.any(axis=(1, 2)))
    count = 0
    for gap in np.flatnonzero(np.diff(marked) > 1):
        low, high = marked[gap : gap + 2]
        overlap = planes[low] & planes[high]
        if overlap.sum() < max(SMALLEST_OVERLAP, SMALLEST_DICE * (planes[low].sum() + planes[high].sum()) / 2):
            continue
        is_ignored = ignored is not None and np.moveaxis(ignored, axis, 0)[low + 1][overlap].all()
        if not is_ignored:
            count += int(high - low - 1)
    return count
