"""A case's SEG and RTSTRUCT files, read into one mask."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from scanloom.data.annotations.mask import Mask
from scanloom.data.annotations.merging import group_parts, merge_into
from scanloom.data.annotations.placing import onto_first_channel
from scanloom.data.audit.findings import UNREFERRED
from scanloom.data.settings import DataSettings, name_key
from scanloom.errors import InputError, collecting, raise_problems, reading
from scanloom.imaging.image import Image
from scanloom.imaging.io.dicom.headers import Header
from scanloom.imaging.io.dicom.structures import Structure, read_structures, refers_to
from scanloom.imaging.io.masks import WHITE


@dataclass(frozen=True)
class _Drawn:
    structure: Structure
    file: Path
    scan: Image  # the channel that it was drawn on


def read_dicom_structures(headers: Sequence[Header], scans: Sequence[Image], settings: DataSettings) -> Mask:
    mask = Mask.without_structures(scans[0].shape)
    problems: list[str] = []
    named = []
    for header in headers:
        with collecting(problems), reading(header.path):
            scan = _scan_of(header, scans, mask.notes)
            assert scan.slices
            for structure in read_structures(header, scan.slices, mask.notes):
                named.append((structure.name, structure.number, _Drawn(structure, header.path, scan)))
    for name, number, parts in sorted(group_parts(named, settings, mask), key=lambda group: group[1]):
        with collecting(problems):
            _refuse_two_versions(parts)
            drawn = [_draw(part, scans, mask.notes) for part in parts]
            merge_into(mask, name, number, drawn, [part.structure.name for part in parts])
    raise_problems(problems)
    return mask


def _scan_of(header: Header, scans: Sequence[Image], notes: list[str]) -> Image:
    candidates = [(scan, scan.slices) for scan in scans if scan.slices]
    if not candidates:
        raise InputError(
            f"a {header.kind} needs the DICOM series that it refers to.", fix="Give that series as the image."
        )
    referred = [scan for scan, slices in candidates if refers_to(header, slices)]
    if referred:
        return referred[0]
    notes.append(UNREFERRED)
    same_space = (scan for scan, slices in candidates if slices.frame_of_reference == header.frame_of_reference)
    return next(same_space, candidates[0][0])


def _refuse_two_versions(parts: Sequence[_Drawn]) -> None:
    """Refuse two files that draw the same structure on one series. They are two raters or versions, not parts."""
    first: dict[tuple[str, int], Path] = {}
    for part in parts:
        other = first.setdefault((name_key(part.structure.name), id(part.scan)), part.file)
        if other != part.file:
            raise InputError(
                f"{other} and {part.file} both have {part.structure.name}.",
                fix="Remove one file, or name the one to use in a case sheet.",
            )


def _draw(part: _Drawn, scans: Sequence[Image], notes: list[str]) -> np.ndarray:
    assert part.scan.slices
    with reading(part.file):
        marked = part.scan.slices.to_grid(part.structure.draw()) * np.uint8(WHITE)
        return onto_first_channel(marked, part.scan, scans, notes)
