"""Moving arrays between grids in the patient's space."""

from dataclasses import replace
from itertools import product

import numpy as np
from nibabel import orientations
from scipy import ndimage

from scanloom.errors import InputError
from scanloom.imaging.image import Image, describe_shape

# In voxels: headers store geometry rounded.
GRID_TOLERANCE = 0.1

_RAS = orientations.axcodes2ornt("RAS")


def to_standard_axes(array: np.ndarray, affine: np.ndarray | None) -> np.ndarray:
    """Flip and swap a volume's last three axes to run nearest to right, anterior and superior. Pictures stay."""
    return array if affine is None else _reorient(array, orientations.io_orientation(affine))


def from_standard_axes(array: np.ndarray, affine: np.ndarray | None) -> np.ndarray:
    if affine is None:
        return array
    return _reorient(array, orientations.ornt_transform(_RAS, orientations.io_orientation(affine)))


def standard_spacing(image: Image) -> tuple[float, ...] | None:
    if image.affine is None:
        return image.spacing
    order = np.argsort(orientations.io_orientation(image.affine)[:, 0])
    return tuple(np.array(image.spacing)[order].tolist())


def _reorient(array: np.ndarray, orientation: np.ndarray) -> np.ndarray:
    spatial, first = (-3, -2, -1), (0, 1, 2)
    return np.moveaxis(orientations.apply_orientation(np.moveaxis(array, spatial, first), orientation), first, spatial)


def place_on(image: Image, scan: Image, *, is_mask: bool) -> Image:
    """Put a mask or a further channel on the scan's grid: volumes by geometry, pictures by index."""
    if image.affine is None or scan.affine is None:
        if image.shape != scan.shape:
            raise InputError(
                f"its size is {describe_shape(image.shape)}, but the scan's is {describe_shape(scan.shape)}. "
                "Export both on one grid."
            )
        return replace(scan, array=image.array, notes=image.notes)

    to_image = np.linalg.inv(image.affine) @ scan.affine
    corners = np.array(list(product(*((0, size - 1) for size in scan.shape), [1]))).T
    whole_voxels = np.rint(to_image)
    aligned = np.abs((to_image - whole_voxels) @ corners).max() <= GRID_TOLERANCE
    aligned = aligned and np.abs(whole_voxels[:3, :3]).sum() == 3
    if aligned and image.shape == scan.shape and (whole_voxels == np.eye(4)).all():
        array = image.array
    elif aligned and not _is_shifted(image, whole_voxels @ corners):
        array = _resample(image.array, whole_voxels, scan.shape, order=0)
    elif is_mask:
        raise InputError(
            "the mask's geometry (origin, spacing or axes) does not fit the scan's. Export it on the scan's grid."
        )
    else:
        array = _resample(image.array.astype(np.float32), to_image, scan.shape, order=1)
    if is_mask and np.count_nonzero(array) != np.count_nonzero(image.array):
        raise InputError("by its geometry, part of the mask lies outside the scan. Export it on the scan's grid.")
    if image.array.any() and not array.any():
        raise InputError("by its geometry, it does not overlap the case's first channel. Register the two.")
    return replace(scan, array=array, notes=image.notes)


def _is_shifted(image: Image, corners: np.ndarray) -> bool:
    """An image of just the scan's size that lies elsewhere has more likely lost its origin than been cropped."""
    low, high = corners[:3].min(axis=1), corners[:3].max(axis=1)
    return bool(low.any()) and tuple(high - low + 1) == image.shape


def _resample(array: np.ndarray, matrix: np.ndarray, shape: tuple[int, ...], *, order: int) -> np.ndarray:
    return np.stack([ndimage.affine_transform(channel, matrix, output_shape=shape, order=order) for channel in array])
