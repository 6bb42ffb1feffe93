"""An image's array, with its geometry in the patient."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace

import numpy as np

from scanloom.imaging.palette import Palette
from scanloom.imaging.slices import Slices


@dataclass(frozen=True)
class CineFrame:
    """One of the frames in time that a file holds."""

    index: int
    count: int
    is_2d: bool = False  # known once the scan has been read

    @property
    def number(self) -> int:
        return self.index + 1


@dataclass(frozen=True)
class Image:
    """A volume, indexed (channel, i, j, k) as its file stores it, or a 2D image, indexed (channel, row, column)."""

    array: np.ndarray
    affine: np.ndarray | None = None  # of a volume: voxel indices to RAS millimetres
    pixel_spacing: tuple[float, ...] | None = None  # of a 2D image, if known: millimetres between rows, and columns
    patient_id: str = ""
    modality: str = ""
    is_flat_file: bool = False  # a NIfTI, NRRD or MHA file with two axes. Its mask is written with two as well
    is_stored_in_colour: bool = False  # even if all its pixels are grey
    slices: Slices | None = None  # of a DICOM scan
    palette: Palette | None = None  # of an indexed mask, whose array holds the indices
    notes: tuple[str, ...] = ()  # assumptions and choices made while reading. They name no file or person
    is_placed: bool = True  # False if the format has no position in the patient, so that `affine` is a convention
    is_spacing_assumed: bool = False  # the file gives no length, at most the pixels' aspect ratio
    unit: float = 1.0  # the millimetres in the file's own unit of length
    nifti_geometry: Mapping[str, np.ndarray] | None = None  # the header's fields that a written NIfTI repeats
    padding: float | None = None  # the value of the pixels that the scanner did not measure
    is_spacing_converted: bool = False  # it would have another spacing if it were read without `real_units`
    unconverted: np.ndarray | None = None  # the array without `real_units`, if it differs. Ledgers know scans by it
    frame: CineFrame | None = None  # which frame of a cine it is

    @property
    def shape(self) -> tuple[int, ...]:
        return self.array.shape[1:]

    @property
    def channels(self) -> int:
        return len(self.array)

    @property
    def spacing(self) -> tuple[float, ...] | None:
        if self.affine is None:
            return self.pixel_spacing
        return tuple(np.linalg.norm(self.affine[:3, :3], axis=0).tolist())

    @property
    def is_converted(self) -> bool:
        """Whether a model of release 0.1 reads the scan differently."""
        return self.is_spacing_converted or self.unconverted is not None

    def before_conversion(self) -> "Image":
        return self if self.unconverted is None else replace(self, array=self.unconverted, unconverted=None)

    def rearranged(self, change: Callable[[np.ndarray], np.ndarray]) -> "Image":
        """Apply `change` to the array, and to the unconverted one too."""
        unconverted = None if self.unconverted is None else change(self.unconverted)
        return replace(self, array=change(self.array), unconverted=unconverted)

    def like(self, array: np.ndarray) -> "Image":
        """Another array on this grid, without this image's patient, modality and notes."""
        return Image(
            array,
            self.affine,
            self.pixel_spacing,
            is_flat_file=self.is_flat_file,
            is_placed=self.is_placed,
            is_spacing_assumed=self.is_spacing_assumed,
            unit=self.unit,
            nifti_geometry=self.nifti_geometry,
        )


LPS_TO_RAS = np.diag([-1.0, -1.0, 1.0, 1.0])


def describe_shape(shape: tuple[float, ...]) -> str:
    return " x ".join(f"{size:.4g}" for size in shape)
