"""NIfTI files."""

from pathlib import Path

import nibabel
import numpy as np
from isal import igzip

from scanloom.errors import InputError
from scanloom.imaging.image import Image
from scanloom.imaging.io.limits import require_size, require_whole

MILLIMETRES = {"meter": 1000.0, "m": 1000.0, "cm": 10.0, "micron": 0.001, "microns": 0.001, "um": 0.001}
TOO_MANY_AXES = "Export three axes, and at most one more for channels."


def read_nifti(path: Path) -> Image:
    file = nibabel.load(path, mmap=False)
    is_gzipped = path.suffix.lower() == ".gz"
    if not isinstance(file, nibabel.Nifti1Image):
        raise InputError("it is not a NIfTI volume.", fix="Export it as one.")
    stored = file.get_data_dtype()
    if stored.kind not in "buif":
        raise InputError(f"its voxels are of type {stored}.", fix="Export real numbers, with colours as a fourth axis.")
    if sum(size > 1 for size in file.shape[3:]) > 1:
        raise InputError(f"it has the shape {file.shape}.", fix=TOO_MANY_AXES)
    require_whole(require_size(file.shape, stored.itemsize), stored=path.stat().st_size, is_deflated=is_gzipped)
    if is_gzipped:
        with igzip.open(path) as unpacked:
            array = np.asanyarray(type(file).from_stream(unpacked).dataobj)
            unpacked.read(1 << 20)  # the checksum is at the end, and nibabel stops short of it
    else:
        array = np.asanyarray(file.dataobj)
    grid = (*array.shape, 1, 1)[:3]
    affine = file.affine.copy()
    affine[:3] *= MILLIMETRES.get(file.header.get_xyzt_units()[0], 1)
    qform, has_qform = file.get_qform(coded=True)
    notes: tuple[str, ...] = ()
    if has_qform and not np.allclose(qform, file.affine, atol=0.01):
        notes = ("its qform and sform disagree; the sform is used",)
    elif not has_qform and not file.header["sform_code"]:
        notes = ("it has neither qform nor sform, so its orientation is assumed",)
    return Image(np.moveaxis(array.reshape(*grid, -1), -1, 0), affine, is_flat_file=array.ndim == 2, notes=notes)


def encode_nifti(image: Image) -> bytes:
    array = image.array[0] if image.channels == 1 else np.moveaxis(image.array, 0, -1)
    flat = image.is_flat_file and image.channels == 1
    file = nibabel.Nifti1Image(array[..., 0] if flat else array, image.affine, dtype=array.dtype)
    file.header.set_xyzt_units("mm")
    # Without a time stamp, the same mask always gives the same bytes.
    return igzip.compress(file.to_bytes(), compresslevel=1, mtime=0)
