"""NRRD and MetaImage files, with their voxels after the header or in a file beside it."""

import mmap
import re
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

import numpy as np

from scanloom.errors import InputError
from scanloom.imaging.image import LPS_TO_RAS, Image
from scanloom.imaging.io.detached import DATA_FIELD, data_file, is_header, read_header_text
from scanloom.imaging.io.limits import MAX_UNPACKED_BYTES, require_size, require_whole
from scanloom.imaging.io.nifti import TOO_MANY_AXES
from scanloom.imaging.io.units import millimetres_in

if TYPE_CHECKING:
    from SimpleITK import ImageFileReader

NRRD = (".nrrd", ".nhdr")
# Matches a header that names another file for its voxels. Only `.mhd` and `.nhdr` may, since only they are checked.
DETACHED_DATA = re.compile(rb"data ?file(?![ \t]*=[ \t]*LOCAL\r?\n)\s*[:=]", re.IGNORECASE)
END_OF_NRRD_HEADER = re.compile(rb"\r?\n\r?\n")
END_OF_META_HEADER = re.compile(rb"ElementDataFile[^\n]*\n")
# MetaIO ends a field's name at a line break or a NUL too, so only this one spelling is known to name no other file.
VOXELS_FOLLOW = re.compile(rb"ElementDataFile[ \t]*=[ \t]*(LOCAL|Local|local)\r?\n")
IS_RAW = re.compile(rb"encoding: *raw|BinaryData *= *T", re.IGNORECASE)
IS_DEFLATED = re.compile(rb"encoding: *gz|CompressedData *= *T", re.IGNORECASE)
# The only spellings that a model of release 0.1 takes for units.
PLAIN_UNIT = re.compile(rb'\nspace units: *"(meter|m|cm|microns?|um)"')


@dataclass(frozen=True)
class _File:
    """A file whose header ITK has read."""

    reader: ImageFileReader
    header: bytes
    data: Path
    offset: int  # of the voxels in `data`


def read_itk(path: Path, *, real_units: bool = True) -> Image:
    import SimpleITK  # slow to import

    with _opened(path) as opened:
        reader = opened.reader
        shape = (*reader.GetSize(), reader.GetNumberOfComponents())
        axes = reader.GetDimension()
        if axes < 2 or sum(size > 1 for size in shape[3:]) > 1:
            raise InputError(f"it has the shape {shape}.", fix=TOO_MANY_AXES)
        bits = re.search(r"(\d+)-bit", SimpleITK.GetPixelIDValueAsString(reader.GetPixelID()))
        size = require_size(shape, int(bits[1]) // 8 if bits else 8)
        is_deflated = bool(IS_DEFLATED.search(opened.header))
        is_raw = bool(IS_RAW.search(opened.header)) and not is_deflated
        require_whole(size, stored=opened.data.stat().st_size, is_deflated=not is_raw)
        if is_deflated:
            _verify_checksum(opened.data, opened.offset)
        file = reader.Execute()
    spatial = min(axes, 3)
    affine = np.eye(4)
    affine[:spatial, :spatial] = (np.reshape(file.GetDirection(), (axes, axes)) * file.GetSpacing())[:3, :3]
    affine[:spatial, 3] = file.GetOrigin()[:3]
    plain = PLAIN_UNIT.search(opened.header)
    plain_units = np.full(spatial, millimetres_in(plain[1].decode()) if plain else 1.0)
    units, notes = _units(opened.header, spatial) if real_units else (plain_units, ())
    affine[:spatial] *= units[:, None]
    grid = (*file.GetSize(), 1)[:3]
    array = SimpleITK.GetArrayFromImage(file).reshape(-1, *grid[::-1], shape[-1])
    if array.dtype.kind == "c":
        raise InputError("its voxels are complex.", fix="Export real numbers.")
    return Image(
        np.moveaxis(array.T, -1, 0).reshape(-1, *grid),
        LPS_TO_RAS @ affine,
        is_flat_file=axes == 2,
        unit=float(units[0]),
        is_spacing_converted=not np.allclose(units, plain_units, atol=0),
        notes=notes,
    )


def itk_volumes(path: Path) -> int:
    """The length of the axis that is not in space, from the header alone."""
    with _opened(path) as opened:
        return int(np.prod(opened.reader.GetSize()[3:])) * opened.reader.GetNumberOfComponents()


def _units(header: bytes, axes: int) -> tuple[np.ndarray, tuple[str, ...]]:
    """The millimetres in each axis's unit, and a note if one is unknown. ITK ignores NRRD's units."""
    field = re.search(rb"\nspace ?units:(.*)", header) or re.search(rb"\nunits:(.*)", header)
    if not field:
        return np.ones(axes), ()
    try:
        text = field[1].decode()
    except UnicodeDecodeError:
        text = field[1].decode("latin-1")
    names = [name for name in re.findall(r'"([^"]*)"', text) if name.strip("? ")]
    lengths = [length for length in map(millimetres_in, names) if length]
    if len(lengths) >= axes:
        return np.array(lengths[:axes]), ()
    return np.ones(axes), ("its unit of length is unknown, so millimetres are assumed",) if names else ()


@contextmanager
def _opened(path: Path) -> Iterator[_File]:
    start = read_header_text(path)
    is_nrrd = path.suffix.lower() in NRRD
    data = data_file(path) if is_header(path) else None
    if data:
        # ITK gets a header with a plain name for the checked file, so it cannot take the name for anything else.
        with TemporaryDirectory() as scratch:
            Path(scratch, "voxels").symlink_to(data.resolve())
            header = Path(scratch, f"header{path.suffix.lower()}")
            header.write_bytes(DATA_FIELD.sub(b"data file: voxels" if is_nrrd else b"ElementDataFile = voxels", start))
            yield _File(_read_information(header, is_nrrd), start, data, offset=0)
        return
    end = (END_OF_NRRD_HEADER if is_nrrd else END_OF_META_HEADER).search(start)
    is_detached = bool(DETACHED_DATA.search(start[: end.end()] if end else start))
    if end and not is_nrrd and not is_detached:
        is_detached = not VOXELS_FOLLOW.fullmatch(end[0]) or _has_second_header_end(path)
    if is_detached:
        raise InputError("its voxels are in another file.", fix="Name it .mhd or .nhdr, or export it as one file.")
    if not end:
        raise InputError("its header has no end: it is cut short or damaged.", fix="Export it again.")
    yield _File(_read_information(path, is_nrrd), start[: end.end()], path, offset=end.end())


def _read_information(path: Path, is_nrrd: bool) -> ImageFileReader:
    import SimpleITK

    reader = SimpleITK.ImageFileReader()
    reader.SetFileName(path)
    reader.SetImageIO("NrrdImageIO" if is_nrrd else "MetaImageIO")
    reader.ReadImageInformation()
    return reader


def _has_second_header_end(path: Path) -> bool:
    """Whether a MetaImage file holds "ElementDataFile" more than once.

    The first may be just another field's value. MetaIO then uses the second, which may name another file.
    """
    with path.open("rb") as stream, mmap.mmap(stream.fileno(), 0, access=mmap.ACCESS_READ) as content:
        return content.find(b"ElementDataFile") != content.rfind(b"ElementDataFile")


def slicer_segments(path: Path) -> list[tuple[str, int, int]]:
    """The name, channel and value of each segment that 3D Slicer lists in a NRRD's header."""
    header = END_OF_NRRD_HEADER.split(read_header_text(path), 1)[0].decode(errors="replace")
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
