"""Cases from DICOM files in any arrangement. The headers, not the names, say what belongs together."""

import hashlib
import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from pathlib import Path

from scanloom.data.audit.findings import Finding, some
from scanloom.data.layouts.dicom_files import DicomFiles
from scanloom.data.paths import case_name, relative_name
from scanloom.data.settings import ONLY_CHANNEL, DataSettings
from scanloom.data.sources import DataSet, Source
from scanloom.errors import about, collecting
from scanloom.imaging.io.dicom.headers import Header
from scanloom.imaging.io.dicom.series import Choice, Series, common_folder, group_series, matching, pick_series

LONGEST_NAME_FROM_A_PATH = 99


def list_series(root: Path, dicom: DicomFiles, settings: DataSettings, *, with_labels: bool) -> DataSet:
    """A case for each series. If the settings name several channels, a case for each study."""
    data = DataSet(root=root, sources=[])
    channels = settings.channels or {ONLY_CHANNEL: ""}
    if settings.phase:  # an enhanced series may have one multi-frame file for each phase
        multi_frame = group_series(scan[0] for scan in dicom.scans if _is_one_multi_frame_file(scan))
        dicom.scans = [scan for scan in dicom.scans if not _is_one_multi_frame_file(scan)] + multi_frame
    matches = dicom.match_structures(channels.get(ONLY_CHANNEL, ""))
    if with_labels:
        data.problems = matches.ambiguous
        data.stray_labels = matches.without_scan
    labelled_patients = {scan[0].patient for scan in dicom.scans if scan[0].path in matches.by_scan}
    for study in _by_study(dicom.scans):
        labelled = [scan for scan in study if scan[0].path in matches.by_scan]
        # A labelled patient's other studies are skipped. A patient with no labels stays, for the audit to report.
        if with_labels and not labelled and study[0][0].patient in labelled_patients:
            continue
        cases = [study] if len(channels) > 1 else _one_channel_cases(study, labelled, channels[ONLY_CHANNEL])
        data.sources += [_source(scans, channels, matches.by_scan, root) for scans in cases]
    data.sources = [source for source in data.sources if source.images]
    if not dicom.structures:
        _name_by_path(data.sources, root)
    _report_damaged(data, dicom)
    _report_unused(data, dicom)
    return data


def _is_one_multi_frame_file(scan: Series) -> bool:
    return len(scan) == 1 and scan[0].shape[0] > 1


def _by_study(scans: Sequence[Series]) -> list[list[Series]]:
    studies = defaultdict(list)
    for scan in scans:
        studies[scan[0].patient, scan[0].study or scan[0].path.parent].append(scan)
    return list(studies.values())


def _one_channel_cases(study: list[Series], labelled: list[Series], pattern: str) -> list[list[Series]]:
    """The candidate series for each case.

    Each labelled series is a case. If none is labelled, the series in one folder are candidates for a single case.
    """
    wanted = matching(study, pattern) if pattern else study
    cases = [[scan] for scan in wanted if scan in labelled]
    if cases:
        return cases
    by_location = defaultdict(list)
    for scan in wanted:
        location = common_folder(header.path for header in scan) if len(scan) > 1 else scan[0].path
        by_location[location].append(scan)
    return list(by_location.values())


def _source(scans: list[Series], channels: dict[str, str], structures: dict[Path, list[Header]], root: Path) -> Source:
    """A case with one of `scans` for each channel. It has no images if the study has none of the channels."""
    drawn = [header for scan in scans for header in structures.get(scan[0].path, [])]
    source = Source(name="", images={})
    if len(channels) > 1 and not drawn and not any(matching(scans, pattern) for pattern in channels.values()):
        return source
    for channel, pattern in channels.items():
        picked = [header for scan in scans for header in scan]  # kept if no series can be picked
        with collecting(source.problems), about(common_folder(header.path for header in picked)):
            picked = pick_series(scans, Choice(series=pattern, structures=drawn))
        files = [header.path for header in picked]
        source.members[channel] = files
        source.images[channel] = files[0] if len(files) == 1 else common_folder(files)
        source.name = source.name or _stable_name(picked[0], root)
        source.labels += [header.path for header in structures.get(files[0], []) if header.path not in source.labels]
    return source


def _stable_name(header: Header, root: Path) -> str:
    """A case name that stays the same when files are moved or added."""
    uid = header.series if header.is_slice else header.instance
    ending = hashlib.sha256((uid or relative_name(header.path, root)).encode()).hexdigest()[:8]
    return "_".join(re.findall(r"[\w-]+", f"{header.patient[:40]} {header.modality[:16]} {ending}"))


def _name_by_path(sources: Sequence[Source], root: Path) -> None:
    """Name each case after its top folder, if no other case is in that folder.

    Otherwise a single-file case is named after its path, and a data set's only case after `root`.
    """
    top_folders = [common_folder(source.paths).relative_to(root).parts[:1] for source in sources]
    counts = Counter(top_folders)
    for source, top in zip(sources, top_folders, strict=True):
        if top and counts[top] == 1:
            source.name = top[0]
        elif len(source.paths) == 1:
            name = case_name(source.first_image, root)
            if len(name) <= LONGEST_NAME_FROM_A_PATH:
                source.name = name
        elif len(sources) == 1:
            source.name = root.name


def _report_damaged(data: DataSet, dicom: DicomFiles) -> None:
    """Report each damaged file against every series in its folder, since it may be an end slice of any of them."""
    stacks_by_folder = defaultdict(list)
    for source in data.sources:
        for folder in {path.parent for files in source.members.values() if len(files) > 1 for path in files}:
            stacks_by_folder[folder].append(source)
    for file, problem in dicom.damaged.items():
        for source in stacks_by_folder[file.parent]:
            source.problems.append(problem)
        if not stacks_by_folder[file.parent]:
            data.problems.append(problem)


def _report_unused(data: DataSet, dicom: DicomFiles) -> None:
    used = {path for source in data.sources for path in source.paths}
    unused = [scan for scan in dicom.scans if scan[0].path not in used]
    if unused:
        listed = some(f"{scan[0].title} in {common_folder(header.path for header in scan)}" for scan in unused)
        problem = (
            f"{len(unused)} series are not used, as no structure refers to them or data.series omits them: {listed}."
        )
        fix = "To use some as further channels, name them in data.series."
        data.passed_over.append(Finding(severity="warning", kind="unused series", problem=problem, fix=fix))
    kinds = Counter(header.kind for header in dicom.others)
    if kinds:
        problem = f"Files were left out: {', '.join(f'{number} {kind}' for kind, number in kinds.items())}."
        data.passed_over.append(Finding(severity="note", kind="other DICOM files", problem=problem))
