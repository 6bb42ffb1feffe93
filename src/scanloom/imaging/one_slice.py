"""A 2D image's mask that was saved as a volume of one slice, as ITK-SNAP and 3D Slicer save it, and the reverse."""

from dataclasses import replace

import numpy as np

from scanloom.errors import InputError
from scanloom.imaging.geometry import GRID_TOLERANCE
from scanloom.imaging.image import LPS_TO_RAS, Image
from scanloom.imaging.io.masks import SMOOTHED


def as_2d_mask(mask: Image, scan: Image) -> Image:
    """The mask indexed (row, column), if it is one slice and the scan is a 2D image. Any other mask is unchanged.

    ITK lists the column first. A script that saves an array with nibabel may list the row first.
    """
    if scan.affine is not None or mask.affine is None or mask.shape[2] != 1:
        return mask
    row_first = mask.array[..., 0]
    plane = row_first.swapaxes(1, 2)
    steps = (LPS_TO_RAS @ mask.affine)[:2, :2]
    has_itk_axes = (np.diag(steps) > 0).all() and np.allclose(steps, np.diag(np.diag(steps)))
    if has_itk_axes and not scan.slices:
        plane = _uncropped(plane, (LPS_TO_RAS @ mask.affine)[1::-1, 3] / np.diag(steps)[::-1], scan.shape)
    elif not has_itk_axes and row_first.shape[1:] == scan.shape:
        if plane.shape != row_first.shape:
            plane = row_first
        elif np.allclose(mask.affine, np.eye(4)) and (plane != row_first).any():
            raise InputError(
                "it is a square slice with no geometry, so its rows cannot be told from its columns.",
                fix="Save it as PNG.",
            )
    return replace(mask, array=plane, affine=None, notes=tuple(note for note in mask.notes if note == SMOOTHED))


def as_one_slice(mask: Image, scan: Image) -> Image:
    """The mask on the scan's grid, if it is a 2D image and the scan is one slice. Any other mask is unchanged.

    NIfTI is left out, because scripts save it with the row first as often as with the column first.
    """
    is_nifti = scan.is_placed and scan.nifti_geometry is not None
    if mask.affine is not None or is_nifti or scan.shape != (*mask.shape[::-1], 1):
        return mask
    return replace(scan.like(mask.array.swapaxes(1, 2)[..., None]), notes=mask.notes)


def _uncropped(plane: np.ndarray, start: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    """Pad a mask that 3D Slicer cropped to its labels. `start` is its first row and column in the image."""
    before = np.rint(start).astype(int)
    after = np.subtract(shape, plane.shape[1:]) - before
    if min(*before, *after) < 0 or np.abs(start - before).max() > GRID_TOLERANCE or not before.any():
        return plane  # a smaller mask that starts at the corner may have been drawn on a resized image
    return np.pad(plane, [(0, 0), *zip(before, after, strict=True)])
