"""Moving arrays between grids in the patient's space."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import product

import numpy as np
from nibabel import orientations

from scanloom.errors import InputError
from scanloom.imaging.image import Image, describe_shape
from scanloom.imaging.shear import Shear

# In voxels. Headers store rounded geometry, so two equal grids can differ slightly.
GRID_TOLERANCE = 0.1

_RAS = orientations.axcodes2ornt("RAS")


def to_standard_axes(array: np.ndarray, affine: np.ndarray | None) -> np.ndarray:
    """Flip and swap a volume's last three axes to the orientation nearest to RAS. A 2D image is unchanged."""
    return array if affine is None else _reorient(array, orientations.io_orientation(affine))


def from_standard_axes(array: np.ndarray, affine: np.ndarray | None) -> np.ndarray:
    """The inverse of `to_standard_axes`."""
    if affine is None:
        return array
    return _reorient(array, orientations.ornt_transform(_RAS, orientations.io_orientation(affine)))


def standard_spacing(image: Image) -> tuple[float, ...] | None:
    """The spacing in the order of the standard axes."""
    if image.affine is None:
        return image.spacing
    order = np.argsort(orientations.io_orientation(image.affine)[:, 0])
    return tuple(np.array(image.spacing)[order].tolist())


def standard_shear(image: Image) -> Shear | None:
    """The shear along the standard axes, or None if the axes are at right angles."""
    if image.affine is None:
        return None
    axes, signs = orientations.io_orientation(image.affine).T
    order = np.argsort(axes)
    return Shear.of((image.affine[:3, :3] * signs)[:, order], tuple(np.array(image.shape)[order].tolist()))


def find_slice_axis(shape: Sequence[float], spacing: Sequence[float] | None) -> int | None:
    """The standard axis to slice a volume along: one of size 1, the clearly coarsest one, or else the axial one.

    None for a 2D image.
    """
    if len(shape) == 2 or spacing is None:
        return None
    if min(shape) == 1:
        return int(np.argmin(shape))
    return int(np.argmax(spacing)) if max(spacing) > 1.1 * spacing[2] else 2


def _reorient(array: np.ndarray, orientation: np.ndarray) -> np.ndarray:
    spatial = (-3, -2, -1)
    first = (0, 1, 2)
    return np.moveaxis(orientations.apply_orientation(np.moveaxis(array, spatial, first), orientation), first, spatial)


def place_mask(mask: Image, scan: Image) -> np.ndarray:
    """The mask on the scan's grid, if their voxels coincide. Volumes are placed by geometry, 2D images by index.

    A volume with no position in the patient is placed by index too, unless its assumed geometry fits.
    """
    if mask.affine is None or scan.affine is None:
        return _by_index(mask, scan)
    whole = _in_whole_voxels(np.linalg.inv(mask.affine) @ scan.affine, scan)
    if whole is None and mask.unit == 1:  # most tools copy the scan's numbers to the mask, but not their unit
        whole = _in_whole_voxels(np.linalg.inv(np.diag([*[scan.unit] * 3, 1]) @ mask.affine) @ scan.affine, scan)
    has_positions = mask.is_placed and scan.is_placed
    if whole is not None and not has_positions and sorted(mask.shape) != sorted(scan.shape):
        is_cropped = mask.is_placed and whole[:3, 3].any()  # as 3D Slicer saves it
        if not is_cropped:  # it may as well lack pages, or have been resized
            return _by_index(mask, scan)
    if whole is None or _is_shifted(mask, whole @ _corners(scan)):
        if not has_positions:
            return _by_index(mask, scan)
        raise InputError(
            "the mask's geometry (origin, spacing or axes) does not fit the scan's.",
            fix="Export it on the scan's grid.",
        )
    placed = _resample(mask.array, whole, scan.shape, order=0)
    if np.count_nonzero(placed) != np.count_nonzero(mask.array):
        raise InputError(
            "by its geometry, part of the mask lies outside the scan.", fix="Export it on the scan's grid."
        )
    return placed


def resample_onto(image: Image, scan: Image, *, is_mask: bool = False) -> Image:
    """Resample another channel, or a mask drawn on that channel, onto the first channel's grid."""
    if image.affine is None or scan.affine is None or not (image.is_placed and scan.is_placed):
        array = _by_index(image, scan)
        notes = image.notes
    else:
        array, notes = _by_geometry(image, scan, np.linalg.inv(image.affine) @ scan.affine, is_mask=is_mask)
    if np.ptp(image.array) and not np.ptp(array):
        raise InputError("by its geometry, it does not overlap the case's first channel.", fix="Register the two.")
    return replace(
        scan,
        array=array,
        modality=image.modality,
        padding=image.padding,
        is_spacing_converted=image.is_spacing_converted,
        unconverted=None if image.unconverted is None else resample_onto(image.before_conversion(), scan).array,
        notes=notes,
    )


def _by_geometry(image: Image, scan: Image, matrix: np.ndarray, *, is_mask: bool) -> tuple[np.ndarray, tuple[str, ...]]:
    """The resampled array and its notes. `matrix` takes the scan's voxel indices to the image's."""
    lacks_position = any(each.slices and not each.slices.is_placed for each in (image, scan))
    if lacks_position and image.shape != scan.shape:
        raise InputError(
            "it or the case's first channel has no position in the patient.", fix="Export both on one grid."
        )
    whole = _in_whole_voxels(matrix, scan)
    if whole is not None:
        return _resample(image.array, whole, scan.shape, order=0, outside=image.array.min()), image.notes
    frames_of_reference = {each.slices.frame_of_reference for each in (image, scan) if each.slices} - {""}
    if len(frames_of_reference) > 1:
        raise InputError("it has another frame of reference than the case's first channel.", fix="Register the two.")
    array = image.array if is_mask else image.array.astype(np.float32)
    array = _resample(array, matrix, scan.shape, order=0 if is_mask else 1, outside=float(array.min()))
    return array, (*image.notes, f"a {'mask' if is_mask else 'channel'} was resampled to the first channel's grid")


def _by_index(image: Image, scan: Image) -> np.ndarray:
    if image.shape != scan.shape:
        raise InputError(
            f"its size is {describe_shape(image.shape)}, but the scan's is {describe_shape(scan.shape)}.",
            fix="Export both on one grid.",
        )
    return image.array


def _corners(scan: Image) -> np.ndarray:
    return np.array(list(product(*((0, size - 1) for size in scan.shape), [1]))).T


def _in_whole_voxels(matrix: np.ndarray, scan: Image) -> np.ndarray | None:
    """The rounded matrix, if it only flips, swaps and shifts by whole voxels. Otherwise None."""
    whole = np.rint(matrix)
    is_near = np.abs((matrix - whole) @ _corners(scan)).max() <= GRID_TOLERANCE
    return whole if is_near and np.abs(whole[:3, :3]).sum() == 3 else None


def _is_shifted(image: Image, corners: np.ndarray) -> bool:
    """Whether the image has exactly the scan's size but lies elsewhere. It has then probably lost its origin."""
    low = corners[:3].min(axis=1)
    high = corners[:3].max(axis=1)
    return bool(low.any()) and tuple(high - low + 1) == image.shape


def _resample(
    array: np.ndarray, matrix: np.ndarray, shape: tuple[int, ...], *, order: int, outside: float = 0
) -> np.ndarray:
    if array.shape[1:] == shape and (matrix == np.eye(4)).all():
        return array
    from scipy.ndimage import affine_transform  # slow to import

    # A voxel reaches half a step beyond its centre, so the outermost ones count in full.
    grid = {"matrix": matrix, "output_shape": shape}
    inside = affine_transform(np.ones(array.shape[1:], bool), **grid, order=0, mode="grid-constant")
    moved = np.stack([affine_transform(channel, **grid, order=order, mode="nearest") for channel in array])
    moved[:, ~inside] = outside
    return moved
