"""NIfTI, NRRD and MetaImage files."""

import gzip
import re
from pathlib import Path

import nibabel
import numpy as np
import SimpleITK

from scanloom.errors import InputError
from scanloom.imaging.image import LPS_TO_RAS, Image

MILLIMETRES = {"meter": 1000.0, "micron": 0.001}
# Such a header would make a served model read a file of its host, and hide changes from the fingerprint.
DETACHED_DATA = re.compile(rb"data ?file(?![ \t]*=[ \t]*LOCAL\r?\n)\s*[:=]", re.IGNORECASE)


def read_nifti(path: Path) -> Image:
    file = nibabel.load(path, mmap=False)
    if not isinstance(file, nibabel.Nifti1Image):
        raise InputError("it is not a NIfTI volume. Export it as one.")
    array = np.asanyarray(file.dataobj)
    if array.dtype.kind not in "buif":
        raise InputError(f"its voxels are of type {array.dtype}. Export real numbers, with colours as a fourth axis.")
    if sum(size > 1 for size in array.shape[3:]) > 1:
        raise InputError(f"it has the shape {array.shape}. Export three axes, and at most one more for channels.")
    grid = (*array.shape, 1, 1)[:3]
    affine = file.affine.copy()
    affine[:3] *= MILLIMETRES.get(file.header.get_xyzt_units()[0], 1)
    qform, has_qform = file.get_qform(coded=True)
    stale = has_qform and not np.allclose(qform, file.affine, atol=0.01)
    notes = ("its qform and sform disagree; the sform is used",) if stale else ()
    return Image(np.moveaxis(array.reshape(*grid, -1), -1, 0), affine, is_flat_file=array.ndim == 2, notes=notes)


def read_itk(path: Path) -> Image:
    if DETACHED_DATA.search(path.read_bytes()):
        raise InputError("its voxels are in another file. Export it as a single file.")
    file = SimpleITK.ReadImage(path, imageIO="NrrdImageIO" if path.suffix.lower() == ".nrrd" else "MetaImageIO")
    if file.GetDimension() != 3:
        raise InputError(f"it has {file.GetDimension()} axes. Export a volume with three, or a PNG or TIFF picture.")
    affine = np.eye(4)
    affine[:3, :3] = np.reshape(file.GetDirection(), (3, 3)) * file.GetSpacing()
    affine[:3, 3] = file.GetOrigin()
    return Image(SimpleITK.GetArrayFromImage(file).T.reshape(-1, *file.GetSize()), LPS_TO_RAS @ affine)


def encode_nifti(image: Image) -> bytes:
    array = image.array[0] if image.channels == 1 else np.moveaxis(image.array, 0, -1)
    file = nibabel.Nifti1Image(array[..., 0] if image.is_flat_file else array, image.affine, dtype=array.dtype)
    file.header.set_xyzt_units("mm")
    # With no time stamp, equal masks are equal files.
    return gzip.compress(file.to_bytes(), compresslevel=1, mtime=0)
