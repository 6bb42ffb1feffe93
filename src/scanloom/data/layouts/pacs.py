"""Cases from DICOM files in any arrangement. Headers say what belongs together; names say nothing."""

import filecmp
import hashlib
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from scanloom.data.audit.findings import Finding, some
from scanloom.data.paths import case_name, relative_name
from scanloom.data.settings import ONLY_CHANNEL, DataSettings
from scanloom.data.sources import DataSet, Source
from scanloom.errors import InputError, about, collecting, reading
from scanloom.imaging.io.dicom.headers import Header, is_dicom_file, read_header
from scanloom.imaging.io.dicom.series import (
    Choice,
    Series,
    common_folder,
    drawn_on,
    group_series,
    matching,
    pick_series,
)
from scanloom.imaging.io.dicom.series import titles as series_titles
from scanloom.imaging.io.files import suffix_of


@dataclass
class Export:
    """The DICOM files below a folder."""

    scans: list[Series] = field(default_factory=list)  # a stack of slices, or one file
    structures: list[Header] = field(default_factory=list)
    others: list[Header] = field(default_factory=list)
    damaged: dict[Path, str] = field(default_factory=dict)

    @classmethod
    def of(cls, files: Iterable[Path]) -> "Export":
        export, images = cls(), list[Header]()
        for file in files:
            if suffix_of(file.name) not in ("", ".dcm") or not is_dicom_file(file):
                continue
            try:
                with reading(file):
                    header = read_header(file)
            except InputError as error:
                export.damaged[file] = str(error)
                continue
            is_image = header.kind in ("scan", "mosaic")
            (images if is_image else export.structures if header.holds_structures else export.others).append(header)
        export.scans = group_series(header for header in images if header.is_slice)
        lone = [header for header in images if not header.is_slice]
        repeated = _repeats([*lone, *export.structures])
        export.scans += [[header] for header in lone if header.path not in repeated]
        export.others += [replace(header, kind="repeated") for header in lone if header.path in repeated]
        export.structures = [header for header in export.structures if header.path not in repeated]
        return export

    def match_structures(self, data: DataSet, pattern: str = "") -> dict[Path, list[Header]]:
        """By each scan's first file, the structures that were drawn on it. The others go to `data` as strays."""
        matched, by_patient = defaultdict(list), defaultdict(list)
        for scan in self.scans:
            by_patient[scan[0].patient].append(scan)
        for header in self.structures:
            found = drawn_on(by_patient[header.patient], header) or drawn_on(self.scans, header)
            found = (len(found) > 1 and pattern and matching(found, pattern)) or found
            if len(found) == 1:
                matched[found[0][0].path].append(header)
            elif found:
                data.problems.append(
                    f"{header.path}: its references do not say which of {len(found)} series it was drawn on "
                    f"({series_titles(found)}). Pick one with --set data.series=TEXT, or pair them in a case sheet."
                )
            else:
                data.stray_labels.append(
                    f"{header.path}: no scan here is the series that it refers to, or shares its frame of reference."
                )
        return matched


def _repeats(headers: Iterable[Header]) -> set[Path]:
    """By content, since a corrected file may keep its UID, and some anonymisers give all files one."""
    firsts, repeats = dict[str, Path](), set()
    for header in headers:
        first = firsts.setdefault(header.instance, header.path)
        if first != header.path and filecmp.cmp(first, header.path, shallow=False):
            repeats.add(header.path)
    return repeats


def read_export(root: Path, export: Export, settings: DataSettings, *, with_labels: bool) -> DataSet:
    """A case for each series, or with several `settings.channels` for each study."""
    data, channels = DataSet(root=root, sources=[]), settings.channels or {ONLY_CHANNEL: ""}
    if settings.phase:  # an enhanced series may have a file for each
        frames = group_series(scan[0] for scan in export.scans if scan[0].shape[0] > 1 and len(scan) == 1)
        export.scans = [scan for scan in export.scans if scan[0].shape[0] == 1 or len(scan) > 1] + frames
    structures = export.match_structures(data, channels.get(ONLY_CHANNEL, ""))
    if not with_labels:
        data.problems, data.stray_labels = [], []
    # Patients with no structures at all stay, so that the audit asks for their labels.
    labelled = {scan[0].patient for scan in export.scans if scan[0].path in structures}
    for study in _by_study(export.scans):
        drawn = [scan for scan in study if scan[0].path in structures]
        if drawn or not (with_labels and study[0][0].patient in labelled):
            for scans in [study] if len(channels) > 1 else _one_channel_cases(study, drawn, channels[ONLY_CHANNEL]):
                data.sources.append(_source(scans, channels, structures, root))
    data.sources = [source for source in data.sources if source.images]
    if not export.structures:
        _name_by_path(data.sources, root)
    _report_unused(data, export)
    return data


def _by_study(scans: Sequence[Series]) -> list[list[Series]]:
    studies = defaultdict(list)
    for scan in scans:
        studies[scan[0].patient, scan[0].study or scan[0].path.parent].append(scan)
    return list(studies.values())


def _one_channel_cases(study: list[Series], drawn: list[Series], pattern: str) -> list[list[Series]]:
    """The candidates for each case. Unlabelled stacks in one folder are rivals: it seems meant to be one scan."""
    wanted = matching(study, pattern) if pattern else study
    if drawn := [scan for scan in wanted if scan in drawn]:
        return [[scan] for scan in drawn]
    rivals = defaultdict(list)
    for scan in wanted:
        rivals[common_folder(header.path for header in scan) if len(scan) > 1 else scan[0].path].append(scan)
    return list(rivals.values())


def _source(scans: list[Series], channels: dict[str, str], structures: dict[Path, list[Header]], root: Path) -> Source:
    drawn = [header for scan in scans for header in structures.get(scan[0].path, [])]
    source = Source(name="", images={})
    if not any(matching(scans, pattern) for pattern in channels.values()) and not drawn and len(channels) > 1:
        return source
    for channel, pattern in channels.items():
        picked = [header for scan in scans for header in scan]
        with collecting(source.problems), about(common_folder(header.path for header in picked)):
            picked = pick_series(scans, Choice(series=pattern, structures=drawn))
        files = source.members[channel] = [header.path for header in picked]
        source.images[channel] = files[0] if len(files) == 1 else common_folder(files)
        source.name = source.name or _lasting_name(picked[0], root)
        source.labels += [header.path for header in structures.get(files[0], []) if header.path not in source.labels]
    return source


def _lasting_name(header: Header, root: Path) -> str:
    """It stays the same however the files are arranged, and whatever joins them."""
    identity = header.series if header.is_slice else header.instance
    ending = hashlib.sha256((identity or relative_name(header.path, root)).encode()).hexdigest()[:8]
    return "_".join(re.findall(r"[\w-]+", f"{header.patient[:40]} {header.modality[:16]} {ending}"))


def _name_by_path(sources: Sequence[Source], root: Path) -> None:
    """A scan that has a top folder or a file to itself is named after it."""
    tops = [common_folder(source.paths).relative_to(root).parts[:1] for source in sources]
    counts = Counter(tops)
    for source, top in zip(sources, tops, strict=True):
        is_one_file = len(source.paths) == 1
        if (top and counts[top] == 1) or (len(sources) == 1 and not is_one_file):
            source.name = top[0] if top else root.name
        elif is_one_file and len(name := case_name(source.first_image, root)) < 100:
            source.name = name


def _report_unused(data: DataSet, export: Export) -> None:
    used = {path for source in data.sources for path in source.paths}
    neighbours = defaultdict(list)
    for source in data.sources:
        for folder in {path.parent for files in source.members.values() if len(files) > 1 for path in files}:
            neighbours[folder].append(source)
    # A damaged file may be the first or last slice of any stack beside it.
    for file, problem in export.damaged.items():
        for problems in [source.problems for source in neighbours[file.parent]] or [data.problems]:
            problems.append(problem)
    if unused := [scan for scan in export.scans if scan[0].path not in used]:
        listed = some(f"{scan[0].title} in {common_folder(header.path for header in scan)}" for scan in unused)
        problem = (
            f"{len(unused)} series are not used, as no structure refers to them or data.series omits them: {listed}."
        )
        fix = "To use some as further channels, name them in data.series."
        data.passed_over.append(Finding(severity="warning", kind="unused series", problem=problem, fix=fix))
    if kinds := Counter(header.kind for header in export.others):
        problem = f"Files were left out: {', '.join(f'{n} {kind}' for kind, n in kinds.items())}."
        data.passed_over.append(Finding(severity="note", kind="other DICOM files", problem=problem))
