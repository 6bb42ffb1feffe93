"""NRRD and MetaImage files."""

import mmap
import re
import zlib
from pathlib import Path

import numpy as np

from scanloom.errors import InputError
from scanloom.imaging.image import LPS_TO_RAS, Image
from scanloom.imaging.io.limits import MAX_UNPACKED_BYTES, require_size, require_whole
from scanloom.imaging.io.nifti import MILLIMETRES, TOO_MANY_AXES

# Matches a header that names another file for its voxels.
# Such a header would make a served model read a file of its host, and hide changes from the fingerprint.
DETACHED_DATA = re.compile(rb"data ?file(?![ \t]*=[ \t]*LOCAL\r?\n)\s*[:=]", re.IGNORECASE)
END_OF_HEADER = {".nrrd": re.compile(rb"\r?\n\r?\n"), ".mha": re.compile(rb"ElementDataFile[^\n]*\n")}
IS_DEFLATED = re.compile(rb"encoding: *gz|CompressedData *= *T", re.IGNORECASE)
LONGEST_HEADER = 1 << 20


def read_itk(path: Path) -> Image:
    import SimpleITK  # slow to import

    with path.open("rb") as stream:
        start = stream.read(LONGEST_HEADER)
    end = END_OF_HEADER[path.suffix.lower()].search(start)
    if DETACHED_DATA.search(start[: end.end()] if end else start) or (end and _has_second_header_end(path)):
        raise InputError("its voxels are in another file.", fix="Export it as a single file.")
    if not end:
        raise InputError("its header has no end: it is cut short or damaged.", fix="Export it again.")
    reader = SimpleITK.ImageFileReader()
    reader.SetFileName(path)
    reader.SetImageIO("NrrdImageIO" if path.suffix.lower() == ".nrrd" else "MetaImageIO")
    reader.ReadImageInformation()
    shape = (*reader.GetSize(), reader.GetNumberOfComponents())
    axes = reader.GetDimension()
    if axes < 2 or sum(size > 1 for size in shape[3:]) > 1:
        raise InputError(f"it has the shape {shape}.", fix=TOO_MANY_AXES)
    bits = re.search(r"(\d+)-bit", SimpleITK.GetPixelIDValueAsString(reader.GetPixelID()))
    bytes_per_voxel = int(bits[1]) // 8 if bits else 8
    require_whole(require_size(shape, bytes_per_voxel), stored=path.stat().st_size, is_deflated=True)
    if IS_DEFLATED.search(start[: end.end()]):
        _verify_checksum(path, end.end())
    file = reader.Execute()
    spatial = min(axes, 3)
    affine = np.eye(4)
    affine[:spatial, :spatial] = (np.reshape(file.GetDirection(), (axes, axes)) * file.GetSpacing())[:3, :3]
    affine[:spatial, 3] = file.GetOrigin()[:3]
    unit = re.search(rb'\nspace units: *"(\w+)"', start[: end.end()])
    affine[:spatial] *= MILLIMETRES.get(unit[1].decode() if unit else "", 1)
    grid = (*file.GetSize(), 1)[:3]
    array = SimpleITK.GetArrayFromImage(file).reshape(-1, *grid[::-1], shape[-1])
    if array.dtype.kind == "c":
        raise InputError("its voxels are complex.", fix="Export real numbers.")
    return Image(np.moveaxis(array.T, -1, 0).reshape(-1, *grid), LPS_TO_RAS @ affine, is_flat_file=axes == 2)


def _has_second_header_end(path: Path) -> bool:
    """Whether an .mha file holds "ElementDataFile" more than once.

    The first may be just another field's value. MetaIO then uses the second, which may name another file.
    """
    if path.suffix.lower() != ".mha":
        return False
    with path.open("rb") as stream, mmap.mmap(stream.fileno(), 0, access=mmap.ACCESS_READ) as content:
        return content.find(b"ElementDataFile") != content.rfind(b"ElementDataFile")


def slicer_segments(path: Path) -> list[tuple[str, int, int]]:
    """The name, channel and value of each segment that 3D Slicer lists in a NRRD's header."""
    with path.open("rb") as stream:
        header = END_OF_HEADER[".nrrd"].split(stream.read(LONGEST_HEADER), 1)[0].decode(errors="replace")
    fields = dict(re.findall(r"^(Segment\d+_\w+):=(.*?)\s*$", header, re.MULTILINE))
    segments = [key.removesuffix("_Name") for key in fields if key.endswith("_Name")]
    return [
        (fields[f"{each}_Name"], int(fields.get(f"{each}_Layer", index)), int(fields.get(f"{each}_LabelValue", 1)))
        for index, each in enumerate(segments)
    ]


def _verify_checksum(path: Path, offset: int) -> None:
    """Check the checksum of the compressed voxels. ITK does not, and would return damaged voxels without an error."""
    inflater = zlib.decompressobj(wbits=47)  # zlib or gzip
    unpacked = 0
    with path.open("rb") as stream:
        stream.seek(offset)
        while not inflater.eof and unpacked <= MAX_UNPACKED_BYTES:
            chunk = stream.read(1 << 16)
            if not chunk:
                break
            unpacked += len(inflater.decompress(chunk))
    if not inflater.eof:
        raise InputError("its voxels are cut short or damaged.", fix="Export it again.")
