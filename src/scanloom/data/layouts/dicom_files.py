"""The DICOM files among a list of files, sorted by their headers into scans, structures and the rest."""

import filecmp
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path

from scanloom.errors import InputError, Problem, reading
from scanloom.imaging.io.dicom.headers import Header, is_dicom_file, read_header
from scanloom.imaging.io.dicom.series import Series, drawn_on, group_series, matching, titles
from scanloom.imaging.io.files import LINE_TABLE, suffix_of


def may_be_dicom(path: Path) -> bool:
    """Whether the file's name allows it to be DICOM. Such names often have no suffix, or end in a UID's last number."""
    return suffix_of(path.name) in ("", ".dcm") and not path.name.lower().endswith(LINE_TABLE)


@dataclass
class Matches:
    """Which scan each SEG and RTSTRUCT was drawn on."""

    by_scan: dict[Path, list[Header]] = field(default_factory=dict)  # by the scan's first file
    ambiguous: list[Problem] = field(default_factory=list)
    without_scan: list[str] = field(default_factory=list)  # a message for each


@dataclass
class DicomFiles:
    """The headers of DICOM files, by what the files are."""

    scans: list[Series] = field(default_factory=list)  # each is a stack of slices, or one file
    structures: list[Header] = field(default_factory=list)  # SEG and RTSTRUCT
    others: list[Header] = field(default_factory=list)
    damaged: dict[Path, Problem] = field(default_factory=dict)

    @classmethod
    def of(cls, files: Iterable[Path]) -> DicomFiles:
        found = cls()
        images = []
        for file in files:
            if suffix_of(file.name) not in ("", ".dcm") or not is_dicom_file(file):
                continue
            try:
                with reading(file):
                    header = read_header(file)
            except InputError as error:
                found.damaged[file] = error.problems[0]
                continue
            if header.kind in ("scan", "mosaic"):
                images.append(header)
            elif header.holds_structures:
                found.structures.append(header)
            else:
                found.others.append(header)
        found.scans = group_series(header for header in images if header.is_slice)
        whole_scans = [header for header in images if not header.is_slice]
        copies = _copies([*whole_scans, *found.structures])
        found.scans += [[header] for header in whole_scans if header.path not in copies]
        found.others += [replace(header, kind="repeated") for header in whole_scans if header.path in copies]
        found.structures = [header for header in found.structures if header.path not in copies]
        return found

    def match_structures(self, pattern: str = "") -> Matches:
        """Match each SEG and RTSTRUCT to its scan. If its references fit several series, `pattern` picks among them."""
        matches = Matches()
        by_patient = defaultdict(list)
        for scan in self.scans:
            by_patient[scan[0].patient].append(scan)
        for header in self.structures:
            found = drawn_on(by_patient[header.patient], header) or drawn_on(self.scans, header)
            if len(found) > 1 and pattern:
                found = matching(found, pattern) or found
            if len(found) == 1:
                matches.by_scan.setdefault(found[0][0].path, []).append(header)
            elif found:
                matches.ambiguous.append(
                    Problem(
                        f"{header.path}: its references do not say which of {len(found)} series it was drawn on "
                        f"({titles(found)}).",
                        fix="Pick one with --set data.series=TEXT, or pair them in a case sheet.",
                    )
                )
            else:
                matches.without_scan.append(
                    f"{header.path}: no scan here is the series that it refers to, or shares its frame of reference."
                )
        return matches


def _copies(headers: Iterable[Header]) -> set[Path]:
    """The files that are exact copies of an earlier file with the same UID.

    The UID alone is not enough: a corrected file may keep its UID, and some anonymisers give all files one UID.
    """
    first_by_uid: dict[str, Path] = {}
    copies = set()
    for header in headers:
        first = first_by_uid.setdefault(header.instance, header.path)
        if first != header.path and filecmp.cmp(first, header.path, shallow=False):
            copies.add(header.path)
    return copies
