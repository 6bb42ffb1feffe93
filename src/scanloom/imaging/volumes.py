"""NIfTI, NRRD and MetaImage files."""

import re
import zlib
from pathlib import Path

import nibabel
import numpy as np
from isal import igzip

from scanloom.errors import InputError
from scanloom.imaging.image import LPS_TO_RAS, Image
from scanloom.imaging.limits import MOST_UNPACKED_BYTES, require_size, require_whole

MILLIMETRES = {"meter": 1000.0, "m": 1000.0, "cm": 10.0, "micron": 0.001, "microns": 0.001, "um": 0.001}
# Such a header would make a served model read a file of its host, and hide changes from the fingerprint.
DETACHED_DATA = re.compile(rb"data ?file(?![ \t]*=[ \t]*LOCAL\r?\n)\s*[:=]", re.IGNORECASE)
END_OF_HEADER = {".nrrd": re.compile(rb"\r?\n\r?\n"), ".mha": re.compile(rb"ElementDataFile[^\n]*\n")}
IS_DEFLATED = re.compile(rb"encoding: *gz|CompressedData *= *T", re.IGNORECASE)
LONGEST_HEADER = 1 << 20
TOO_MANY_AXES = "Export three axes, and at most one more for channels."


def read_nifti(path: Path) -> Image:
    file, is_packed = nibabel.load(path, mmap=False), path.suffix.lower() == ".gz"
    if not isinstance(file, nibabel.Nifti1Image):
        raise InputError("it is not a NIfTI volume. Export it as one.")
    stored = file.get_data_dtype()
    if stored.kind not in "buif":
        raise InputError(f"its voxels are of type {stored}. Export real numbers, with colours as a fourth axis.")
    if sum(size > 1 for size in file.shape[3:]) > 1:
        raise InputError(f"it has the shape {file.shape}. {TOO_MANY_AXES}")
    require_whole(require_size(file.shape, stored.itemsize), stored=path.stat().st_size, is_deflated=is_packed)
    if is_packed:
        with igzip.open(path) as unpacked:
            array = np.asanyarray(type(file).from_stream(unpacked).dataobj)
            unpacked.read(1 << 20)  # the checksum is at the end, and nibabel stops short of it
    else:
        array = np.asanyarray(file.dataobj)
    grid = (*array.shape, 1, 1)[:3]
    affine = file.affine.copy()
    affine[:3] *= MILLIMETRES.get(file.header.get_xyzt_units()[0], 1)
    qform, has_qform = file.get_qform(coded=True)
    stale = has_qform and not np.allclose(qform, file.affine, atol=0.01)
    notes = ("its qform and sform disagree; the sform is used",) if stale else ()
    return Image(np.moveaxis(array.reshape(*grid, -1), -1, 0), affine, is_flat_file=array.ndim == 2, notes=notes)


def read_itk(path: Path) -> Image:
    import SimpleITK  # slow to import

    with path.open("rb") as stream:
        start = stream.read(LONGEST_HEADER)
    end = END_OF_HEADER[path.suffix.lower()].search(start)
    if DETACHED_DATA.search(start[: end.end()] if end else start):
        raise InputError("its voxels are in another file. Export it as a single file.")
    if not end:
        raise InputError("its header has no end: it is cut short or damaged. Export it again.")
    reader = SimpleITK.ImageFileReader()
    reader.SetFileName(path)
    reader.SetImageIO("NrrdImageIO" if path.suffix.lower() == ".nrrd" else "MetaImageIO")
    reader.ReadImageInformation()
    shape, axes = (*reader.GetSize(), reader.GetNumberOfComponents()), reader.GetDimension()
    if axes < 2 or sum(size > 1 for size in shape[3:]) > 1:
        raise InputError(f"it has the shape {shape}. {TOO_MANY_AXES}")
    bits = re.search(r"(\d+)-bit", SimpleITK.GetPixelIDValueAsString(reader.GetPixelID()))
    require_whole(require_size(shape, int(bits[1]) // 8 if bits else 8), stored=path.stat().st_size, is_deflated=True)
    if IS_DEFLATED.search(start[: end.end()]):
        _verify_checksum(path, end.end())
    file = reader.Execute()
    spatial, affine = min(axes, 3), np.eye(4)
    affine[:spatial, :spatial] = (np.reshape(file.GetDirection(), (axes, axes)) * file.GetSpacing())[:3, :3]
    affine[:spatial, 3] = file.GetOrigin()[:3]
    unit = re.search(rb'\nspace units: *"(\w+)"', start[: end.end()])
    affine[:spatial] *= MILLIMETRES.get(unit[1].decode() if unit else "", 1)
    grid = (*file.GetSize(), 1)[:3]
    array = SimpleITK.GetArrayFromImage(file).reshape(-1, *grid[::-1], shape[-1])
    if array.dtype.kind == "c":
        raise InputError("its voxels are complex. Export real numbers.")
    return Image(np.moveaxis(array.T, -1, 0).reshape(-1, *grid), LPS_TO_RAS @ affine, is_flat_file=axes == 2)


def slicer_segments(path: Path) -> list[tuple[str, int, int]]:
    """The name, channel and value of each segment that 3D Slicer lists in a NRRD's header."""
    with path.open("rb") as stream:
        header = END_OF_HEADER[".nrrd"].split(stream.read(LONGEST_HEADER), 1)[0].decode(errors="replace")
    fields = dict(re.findall(r"^(Segment\d+_\w+):=(.*?)\s*$", header, re.MULTILINE))
    segments = [key.removesuffix("_Name") for key in fields if key.endswith("_Name")]
    return [
        (fields[f"{each}_Name"], int(fields.get(f"{each}_Layer", place)), int(fields.get(f"{each}_LabelValue", 1)))
        for place, each in enumerate(segments)
    ]


def _verify_checksum(path: Path, offset: int) -> None:
    """ITK passes damaged voxels on without a word."""
    inflater, unpacked = zlib.decompressobj(wbits=47), 0  # zlib or gzip
    with path.open("rb") as stream:
        stream.seek(offset)
        while not inflater.eof and unpacked <= MOST_UNPACKED_BYTES and (chunk := stream.read(1 << 16)):
            unpacked += len(inflater.decompress(chunk))
    if not inflater.eof:
        raise InputError("its voxels are cut short or damaged. Export it again.")


def encode_nifti(image: Image) -> bytes:
    array = image.array[0] if image.channels == 1 else np.moveaxis(image.array, 0, -1)
    flat = image.is_flat_file and image.channels == 1
    file = nibabel.Nifti1Image(array[..., 0] if flat else array, image.affine, dtype=array.dtype)
    file.header.set_xyzt_units("mm")
    # With no time stamp, equal masks are equal files.
    return igzip.compress(file.to_bytes(), compresslevel=1, mtime=0)
