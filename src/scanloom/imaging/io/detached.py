"""Headers whose voxels are in a file of their own: `.mhd`, `.nhdr`, and the `.hdr` of Analyze and NIfTI.

A header may name only a file beside it. Otherwise a served model could be made to read a file of its host.
"""

import os
import re
from pathlib import Path

from scanloom.errors import InputError

HEADER_SUFFIXES = (".mhd", ".nhdr", ".hdr")
LONGEST_HEADER = 1 << 20
ANALYZE_DATA_SUFFIXES = (".img", ".IMG", ".img.gz", ".IMG.GZ")
DATA_FIELD = re.compile(rb"^[ \t]*(?:ElementDataFile[ \t]*=|data ?file:)[ \t]*([^\r\n]*?)[ \t]*\r?$", re.I | re.M)
MENTIONS_DATA_FIELD = re.compile(rb"ElementDataFile|data ?file\s*[:=]", re.IGNORECASE)
SEVERAL_FILES = re.compile(r"(SKIP)?LIST(\s.*)?|.*%\d*d.*(\s+-?\d+){3,4}")
KEEP_BESIDE = "Keep the two files in one folder. To a served model, send a ZIP of both."


def is_header(path: Path) -> bool:
    return path.name.lower().endswith(HEADER_SUFFIXES)


def read_header_text(path: Path) -> bytes:
    with path.open("rb") as stream:
        return stream.read(LONGEST_HEADER)


def data_file(header: Path) -> Path | None:
    """The file that holds the header's voxels. None if the header says that they follow it in its own file."""
    if header.suffix.lower() == ".hdr":
        candidates = [header.with_suffix(suffix) for suffix in ANALYZE_DATA_SUFFIXES]
        file = next(filter(Path.exists, candidates), candidates[0])
    else:
        name = _named_file(read_header_text(header))
        if name is None:
            return None
        file = _in_any_case(header.parent / name)
    if not file.is_file():
        raise InputError(f"its voxels are in another file, {file.name}, which is missing.", fix=KEEP_BESIDE)
    if file.is_symlink() and file.resolve().parent not in (header.parent.resolve(), header.resolve().parent):
        raise InputError(f"its data file {file.name} is a link to another folder.", fix="Copy that file beside it.")
    return file


def analyze_header(data: Path) -> Path | None:
    """The `.hdr` beside an `.img`. Users give either file for the pair."""
    if not data.name.endswith(ANALYZE_DATA_SUFFIXES):
        return None
    stem = data.name[: data.name.lower().rindex(".img")]
    return next(filter(Path.is_file, (data.with_name(stem + suffix) for suffix in (".hdr", ".HDR"))), None)


def _named_file(text: bytes) -> str | None:
    field = DATA_FIELD.search(text)
    if field is None or field[1].upper() == b"LOCAL":
        return None
    # With a second mention, ITK might follow another line than the one that is checked here.
    if len(MENTIONS_DATA_FIELD.findall(text)) > 1 or len(text) == LONGEST_HEADER:
        raise InputError("its header names its data file more than once, or is too long.", fix="Export it again.")
    name = os.fsdecode(field[1]).removeprefix("./")
    if SEVERAL_FILES.fullmatch(name):
        raise InputError("its voxels are spread over a list of files.", fix="Export it with one data file.")
    if re.search(r"[/\\\0]", name) or name in ("", ".", "..") or len(field[1]) > 255:
        raise InputError(
            "its header names its data file by a path, and may name only a file beside it.",
            fix="Put the data file beside it, and write only that file's name in the header.",
        )
    return name


def _in_any_case(file: Path) -> Path:
    """A header that was written on Windows may spell its data file in another letter case."""
    if file.exists():
        return file
    spellings = [file.with_name(name) for name in (file.name.lower(), file.name.upper())]
    spellings += [file.with_name(file.stem + suffix) for suffix in (file.suffix.lower(), file.suffix.upper())]
    return next(filter(Path.exists, spellings), file)
