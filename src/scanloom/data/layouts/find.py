"""From the DATA argument to its cases."""

import os
import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from scanloom.data.audit.findings import LEFT_OUT, Finding, some
from scanloom.data.layouts.dataset_json import read_description
from scanloom.data.layouts.folders import read_folder
from scanloom.data.layouts.sheet import read_sheet
from scanloom.data.scans import with_channels
from scanloom.data.settings import ONLY_CHANNEL, DataSettings
from scanloom.data.sources import DataSet, Source
from scanloom.errors import InputError, displayed, raise_problems
from scanloom.imaging.io.files import without_suffix
from scanloom.storage.root import is_remote

SHEETS = ("cases.csv", "cases.xlsx")
SHEET_SUFFIXES = (".csv", ".tsv", ".xlsx")


def local_path(data: str | Path) -> Path:
    if is_remote(data):
        raise InputError(f"{data}: this must be a local path. Copy it here first.")
    # Not resolve(): a linked scan keeps the name that the user gave it.
    path = Path(os.path.abspath(data))  # noqa: PTH100
    if not path.exists():
        raise InputError(f"{data}: there is no such file or folder. Correct the path.")
    return path


def find_cases(
    path: Path, settings: DataSettings, *, with_labels: bool = True, channels: Sequence[str] = ()
) -> DataSet:
    """List the cases, in order of name, without reading their pixels."""
    sheets = [entry for entry in path.iterdir() if entry.name.lower() in SHEETS] if path.is_dir() else []
    if len(sheets) > 1:
        raise InputError(f"{path} holds {len(sheets)} case sheets. Name the one to use.")
    if sheets or path.suffix.lower() in SHEET_SUFFIXES:
        data = read_sheet(sheets[0] if sheets else path, with_labels=with_labels)
        by_column = {} if settings.structures else data.label_names
        data.label_names = read_description(data.root).label_names or by_column
    elif path.suffix.lower() in (".xls", ".ods", ".txt", ".numbers"):
        raise InputError(f"{path}: a case sheet in this format cannot be read. Save it as CSV UTF-8, or as XLSX.")
    elif path.is_dir():
        data = read_folder(path, settings, with_labels=with_labels, channels=channels)
    else:
        data = DataSet(root=path.parent, sources=[Source(name=without_suffix(path.name), images={ONLY_CHANNEL: path})])
    data.sources = sorted((with_channels(source, settings) for source in data.sources), key=lambda each: each.name)
    for source in data.sources if with_labels and settings.task == "classes" else ():
        source.labels, source.regions = [], {}
    _exclude(data, settings.exclude, must_match=with_labels)
    _set_aside_undecodable(data)
    _check_names(data.sources, path)
    if not data.sources:
        causes = data.problems + data.stray_labels + [str(finding) for finding in data.passed_over]
        raise_problems([*causes, f"{path} holds no scans. Give a case sheet, DICOM, or images/ and labels/ folders."])
    return data


def _exclude(data: DataSet, names: Sequence[str], *, must_match: bool) -> None:
    if found := [source.name for source in data.sources if source.name in names]:
        problem = f"data.exclude leaves out {', '.join(found)}."
        data.passed_over.append(Finding(severity="warning", kind=LEFT_OUT, problem=problem, cases=found))
    if must_match and (absent := [name for name in names if name not in found]):  # it may be back under a new name
        raise InputError(f"data.exclude names {some(absent)}, but no case has that name. Correct the setting.")
    data.sources = [source for source in data.sources if source.name not in found]


def _set_aside_undecodable(data: DataSet) -> None:
    """No JSON or page could hold such a path."""
    kept = []
    for source in data.sources:
        if odd := [path for path in source.paths if re.search(r"[\ud800-\udfff]", str(path))]:
            data.problems.append(displayed(f"{odd[0]}: its name is not in UTF-8. Rename it."))
        else:
            kept.append(source)
    data.sources, data.stray_labels = kept, list(map(displayed, data.stray_labels))


def _check_names(sources: Sequence[Source], path: Path) -> None:
    """Case names become file names, on systems that may ignore letter case."""
    counts = Counter(source.name.casefold() for source in sources)
    for source in sources:
        name = source.name
        if (count := counts[name.casefold()]) > 1:
            source.problems.append(f"{path}: {count} cases are named {name.casefold()!r}. Give each its own name.")
        if name[:1] in ("", ".") or len(os.fsencode(name)) > 200 or re.search(r"[/\\\0-\x1f]", name):
            source.problems.append(
                f"{path}: {name!r} cannot name a file. Choose a short case name, with no slash and no dot in front."
            )
