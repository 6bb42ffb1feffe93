"""Telling series apart, and picking one: by a setting, or by what a SEG or RTSTRUCT refers to."""

import os
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path

from scanloom.errors import InputError
from scanloom.imaging.io.dicom.headers import Header
from scanloom.wording import count

Series = list[Header]


@dataclass(frozen=True)
class Choice:
    """What to read of a DICOM folder."""

    files: Sequence[Path] = ()  # empty for all DICOM files in the folder
    series: str = ""  # a pattern for `matching`
    phase: int | None = None
    frame: int | None = None  # the index of a frame of a 2D cine
    structures: Sequence[Header] = ()  # the labels, whose references may decide the series and the phase


def group_series(headers: Iterable[Header]) -> list[Series]:
    series = defaultdict(list)
    for header in headers:
        series[header.patient, header.study, header.series].append(header)
    return list(series.values())


def matching(series: Sequence[Series], pattern: str) -> list[Series]:
    """The series whose modality, number or description equals the pattern.

    If there are none, the series whose title contains the pattern. A number must match exactly.
    """
    pattern = pattern.casefold()
    exact = [
        each
        for each in series
        if pattern in (text.casefold() for text in (each[0].modality, each[0].series_number, each[0].description))
    ]
    if exact or pattern.isdecimal():
        return exact
    return [each for each in series if fnmatchcase(each[0].title.casefold(), f"*{pattern.replace('[', '[[]')}*")]


def drawn_on(series: Sequence[Series], structures: Header) -> list[Series]:
    """The series that the structures belong to; several if nothing tells them apart."""
    by_instance = [each for each in series if any(file.instance in structures.referred_instances for file in each)]
    by_series = [each for each in series if each[0].series in structures.referred_series]
    by_both = [each for each in by_instance if each in by_series]
    referred = by_both or by_instance or by_series
    if referred:
        return referred
    # Anonymisers often break the references. Fall back on the frame of reference, the study and the folder.
    if not structures.frame_of_reference:
        return []
    alike = [
        each
        for each in series
        if each[0].frame_of_reference == structures.frame_of_reference and each[0].patient == structures.patient
    ]

    def closeness(each: Series) -> tuple[bool, int]:
        return each[0].study == structures.study, len(common_folder([each[0].path, structures.path]).parts)

    closest = max(map(closeness, alike), default=None)
    return [each for each in alike if closeness(each) == closest]


def pick_series(series: Sequence[Series], choice: Choice) -> Series:
    candidates = matching(series, choice.series) if choice.series else list(series)
    if not candidates:
        raise InputError(f"none of its series ({titles(series)}) matches {choice.series!r}.", fix="Change data.series.")
    for structures in choice.structures:
        candidates = drawn_on(candidates, structures) or candidates
    if len(candidates) > 1:
        raise InputError(
            f"it holds {len(candidates)} series ({titles(candidates)}).",
            fix="Pick one by its description or number, with --set data.series=TEXT, or give each a folder.",
        )
    return candidates[0]


def titles(series: Iterable[Series]) -> str:
    return "; ".join(f"{each[0].title}, {count(len(each), 'file')}" for each in series)


def common_folder(files: Iterable[Path]) -> Path:
    return Path(os.path.commonpath([file.absolute().parent for file in files]))
