"""An image's array, with its geometry in the patient."""

from dataclasses import dataclass

import numpy as np

from scanloom.imaging.palette import Palette
from scanloom.imaging.slices import Slices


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

    def like(self, array: np.ndarray) -> "Image":
        """Another array on this grid, without this image's patient, modality and notes."""
        return Image(array, self.affine, self.pixel_spacing, is_flat_file=self.is_flat_file)


LPS_TO_RAS = np.diag([-1.0, -1.0, 1.0, 1.0])


def describe_shape(shape: tuple[float, ...]) -> str:
    return " x ".join(f"{size:.4g}" for size in shape)
