"""What a file's name says: whether the file is a scan, and which channel of which case it is."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from scanloom.imaging.io.closed_formats import CLOSED_FORMATS
from scanloom.imaging.io.files import HEIDELBERG, ITK, LINE_TABLE, NIFTI, RASTER_SUFFIXES

# Scans in formats that cannot be read are listed too, so that the user gets an error for each.
UNREADABLE_SUFFIXES = (*CLOSED_FORMATS, ".mgz", ".mnc", ".webp")
SCAN_SUFFIXES = (*NIFTI, *ITK, *RASTER_SUFFIXES, HEIDELBERG, *UNREADABLE_SUFFIXES)
DRAWING_SUFFIXES = (LINE_TABLE, ".json")  # boundary lines and polygons
TEXT_SUFFIXES = (".txt", ".md", ".xml", ".json", ".html", ".pdf")
_SUFFIXES = frozenset((*SCAN_SUFFIXES, *DRAWING_SUFFIXES, ".dcm"))


def split_suffix(path: str) -> tuple[str, str]:
    """The path without the suffix of a scan or a label, and that suffix in lower case. It is empty for other files."""
    last = path.rfind(".")
    for start in path.rfind(".", 0, max(last, 0)), last:
        if start > 0 and path[start:].lower() in _SUFFIXES:
            return path[:start], path[start:].lower()
    return path, ""


def has_scan_suffix(path: Path) -> bool:
    """Whether the suffix is that of a scan format. False for DICOM files, which are recognised by their content."""
    return path.name.lower().endswith(SCAN_SUFFIXES)


def channel_ending(names: Iterable[str]) -> str:
    """nnU-Net's `_0000` if all names end in it, or else nothing. It is no part of a predicted case's name."""
    return "_0000" if all(name.endswith("_0000") for name in names) else ""


def group_channels(scans: Mapping[str, Path], channels: Sequence[str]) -> dict[str, dict[str, Path]] | None:
    """Each case's files by channel, from names such as `<case>_0000` or `<case>_<channel>`.

    Returns None if any name has another form.
    """
    by_ending = {f"{number:04}": name for number, name in enumerate(channels)} | {name: name for name in channels}
    endings = "|".join(map(re.escape, by_ending)) or r"000\d"
    cases: dict[str, dict[str, Path]] = defaultdict(dict)
    for name, path in scans.items():
        match = re.fullmatch(f"(.+?)_({endings})", name, re.IGNORECASE)
        if not match:
            return None
        case, ending = match.groups()
        cases[case][by_ending.get(ending.lower(), ending)] = path
    if len(channels) > 1:
        return cases
    # If a case has no file ending in _0000, the endings are case numbers and not channel numbers.
    first_channel = channels[0] if channels else "0000"
    return cases if all(first_channel in paths for paths in cases.values()) else None
