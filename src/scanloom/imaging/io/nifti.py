"""NIfTI files, and the pairs of `.hdr` and `.img` that NIfTI and Analyze 7.5 share."""

from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

import nibabel
import numpy as np
from isal import igzip
from nibabel.analyze import AnalyzeHeader
from nibabel.nifti1 import Nifti1Header, Nifti1PairHeader
from nibabel.nifti2 import Nifti2PairHeader
from nibabel.spm2analyze import Spm2AnalyzeHeader

from scanloom.errors import InputError, reading
from scanloom.imaging.image import LPS_TO_RAS, Image
from scanloom.imaging.io.detached import data_file, is_header, read_header_text
from scanloom.imaging.io.limits import require_size, require_whole
from scanloom.imaging.io.units import millimetres_in

TOO_MANY_AXES = "Export three axes, and at most one more for channels or frames."
NO_ORIENTATION = "it is Analyze, which has no reliable orientation, so left and right are assumed"
# The header's fields that place the voxels. The others may hold a patient's name, and are never copied.
LENGTH_FIELDS = ("qoffset_x", "qoffset_y", "qoffset_z", "srow_x", "srow_y", "srow_z")
GEOMETRY_FIELDS = ("qform_code", "sform_code", "quatern_b", "quatern_c", "quatern_d", "pixdim", *LENGTH_FIELDS)
LONGEST_NIFTI_1_AXIS = 32767


def read_nifti(path: Path) -> Image:
    header = _read_header(path)
    shape = header.get_data_shape()
    stored = header.get_data_dtype()
    if stored.kind not in "buif":
        raise InputError(f"its voxels are of type {stored}.", fix="Export real numbers, with colours as a fourth axis.")
    if sum(size > 1 for size in shape[3:]) > 1:
        raise InputError(f"it has the shape {shape}.", fix=TOO_MANY_AXES)
    size = require_size(shape, stored.itemsize)
    data = data_file(path) if is_header(path) else path
    assert data
    is_gzipped = data.suffix.lower() == ".gz"
    require_whole(size, stored=data.stat().st_size, is_deflated=is_gzipped)
    with igzip.open(data) if is_gzipped else data.open("rb") as stream:
        array = np.asanyarray(nibabel.arrayproxy.ArrayProxy(stream, header, mmap=False))
        stream.read(1 << 20)  # gzip's checksum is at the end, and nibabel stops short of it
    channels = np.moveaxis(array.reshape(*(*shape, 1, 1)[:3], -1), -1, 0)
    affine = header.get_best_affine()
    if not isinstance(header, Nifti1Header):
        return Image(
            channels,
            affine,
            is_flat_file=array.ndim == 2,
            is_placed=False,
            nifti_geometry=_analyze_geometry(header, affine),
            notes=(NO_ORIENTATION,),
        )
    unit = millimetres_in(header.get_xyzt_units()[0]) or 1.0
    affine[:3] *= unit
    geometry = {field: header[field].copy() for field in GEOMETRY_FIELDS}
    geometry["xyzt_units"] = header["xyzt_units"] % 8  # of space only
    return Image(
        channels, affine, is_flat_file=array.ndim == 2, unit=unit, nifti_geometry=geometry, notes=_notes(header)
    )


def _analyze_geometry(header: AnalyzeHeader, affine: np.ndarray) -> dict[str, np.ndarray]:
    """The NIfTI fields with which ITK and nibabel each place a mask as they place this Analyze scan."""
    spacing = np.abs(header["pixdim"][1:])
    if np.allclose(affine, header.get_base_affine()):
        return {"pixdim": np.array([1, *spacing])}  # no codes, so no orientation
    # Only nibabel reads SPM's origin. It takes the sform, while ITK prefers a qform to an aligned sform.
    placed = Nifti1Header()
    placed.set_qform(LPS_TO_RAS @ np.diag([*spacing[:3], 1]), "scanner")
    placed.set_sform(affine, "aligned")
    return {field: placed[field] for field in GEOMETRY_FIELDS}


def nifti_volumes(path: Path) -> int:
    """The length of the axis after the third, from the header alone."""
    return int(np.prod(_read_header(path).get_data_shape()[3:]))


def _read_header(path: Path) -> AnalyzeHeader:
    if not is_header(path):
        file = nibabel.load(path, mmap=False)
        if not isinstance(file, nibabel.Nifti1Image):
            raise InputError("it is not a NIfTI volume.", fix="Export it as one.")
        # nibabel moves these fields from the header to the voxels' proxy.
        header = file.header
        header.set_data_offset(file.dataobj.offset)  # type: ignore[attr-defined]
        header["scl_slope"], header["scl_inter"] = file.dataobj.slope, file.dataobj.inter  # type: ignore[attr-defined]
        return header
    # Not `nibabel.load`, which would also read SPM's .mat file.
    start = read_header_text(path)
    for kind in Nifti2PairHeader, Nifti1PairHeader, Spm2AnalyzeHeader:
        if kind.may_contain_header(start):
            return kind(start[: kind.sizeof_hdr])
    raise InputError("it is not the header of an Analyze or NIfTI pair.", fix="Export the scan as NIfTI.")


def _notes(header: Nifti1Header) -> tuple[str, ...]:
    qform, has_qform = header.get_qform(coded=True)
    if not has_qform:
        return () if header["sform_code"] else ("it has neither qform nor sform, so its orientation is assumed",)
    affine = header.get_best_affine()
    if np.allclose(qform, affine, atol=0.01) or np.allclose(qform, _without_shear(affine), atol=0.01):
        return ()
    return ("its qform and sform disagree; the sform is used",)


def _without_shear(affine: np.ndarray) -> np.ndarray:
    """The affine for a qform, which cannot hold a shear. Slices keep their plane, as when ITK reads tilted DICOM."""
    directions, triangle = np.linalg.qr(affine[:3, :3])
    straight = affine.copy()
    straight[:3, :3] = directions * np.sign(np.diag(triangle)) * np.linalg.norm(affine[:3, :3], axis=0)
    return straight


def geometry_of(affine: np.ndarray) -> dict[str, np.ndarray]:
    """The header's fields for a volume that did not come from NIfTI. ITK refuses a sheared sform with no qform."""
    header = Nifti1Header()
    header.set_sform(affine, "scanner")
    header.set_qform(_without_shear(affine), "scanner")
    header.set_xyzt_units("mm")
    return {field: header[field] for field in (*GEOMETRY_FIELDS, "xyzt_units")}


def encode_nifti(image: Image, *, in_source_unit: bool = False) -> bytes:
    """A gzipped file with the qform, sform and codes of the image's source. Lengths are in millimetres by default."""
    assert image.affine is not None
    array = image.array[0] if image.channels == 1 else np.moveaxis(image.array, 0, -1)
    flat = image.is_flat_file and image.channels == 1
    kind = nibabel.Nifti1Image if max(array.shape) <= LONGEST_NIFTI_1_AXIS else nibabel.Nifti2Image
    file = kind(array[..., 0] if flat else array, None, dtype=array.dtype)
    _set_geometry(file.header, image.nifti_geometry or geometry_of(image.affine), in_source_unit=in_source_unit)
    # Without a time stamp, the same mask always gives the same bytes.
    return igzip.compress(file.to_bytes(), compresslevel=1, mtime=0)


def _set_geometry(header: Nifti1Header, geometry: Mapping[str, np.ndarray], *, in_source_unit: bool) -> None:
    for field, value in geometry.items():
        header[field] = value
    header["pixdim"][4:] = 1
    unit = millimetres_in(header.get_xyzt_units()[0])
    if unit is None or not in_source_unit:
        for field in LENGTH_FIELDS:
            header[field] = header[field] * (unit or 1)
        header["pixdim"][1:4] *= unit or 1
        header.set_xyzt_units("mm")


def is_same_volume(earlier: bytes, content: bytes) -> bool:
    """Whether two gzipped files hold the same voxels in the same place, whatever else their headers say."""
    with suppress(InputError), reading("the earlier file"):
        one, other = (nibabel.Nifti1Image.from_bytes(igzip.decompress(each)) for each in (earlier, content))
        return np.array_equal(one.dataobj, other.dataobj) and np.allclose(one.affine, other.affine, atol=1e-4)
    return False
