"""Formats of OCT devices that cannot be read, and the export to use for each."""

from collections.abc import Iterable
from pathlib import Path

from scanloom.errors import InputError

_HEIDELBERG = "Heidelberg's own format", "In HEYEX, export the scan as raw data (.vol), or as DICOM."
_TOPCON = "Topcon's own format", "Export the scan as DICOM, or its B-scans as 2D images."
CLOSED_FORMATS = {
    **dict.fromkeys((".e2e", ".sdb", ".edb"), _HEIDELBERG),
    **dict.fromkeys((".fda", ".fds"), _TOPCON),
    ".oct": ("an OCT format of Bioptigen, Optovue or Thorlabs", "Export the scan as DICOM, or its B-scans as TIFF."),
    ".img": ("Zeiss's raw OCT format, or Analyze without its .hdr", "Export OCT as DICOM, or add the .hdr."),
}


def refuse_closed_formats(files: Iterable[Path]) -> None:
    for file in files:
        suffix = file.suffix.lower()
        if suffix in CLOSED_FORMATS:
            what, fix = CLOSED_FORMATS[suffix]
            raise InputError(f"{suffix} is {what}, and cannot be read.", fix=fix)
