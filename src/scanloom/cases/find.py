"""From the DATA argument to its cases."""

import os
import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from scanloom.cases.folders import read_description, read_folder
from scanloom.cases.sheet import read_sheet
from scanloom.cases.sources import ONLY_CHANNEL, DataSet, Source
from scanloom.errors import InputError, raise_problems
from scanloom.imaging.files import without_suffix
from scanloom.storage.place import is_remote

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


def find_cases(path: Path, *, with_labels: bool = True, channels: Sequence[str] = ()) -> DataSet:
    """List the cases, in order of name, without reading their pixels."""
    sheets = [entry for entry in path.iterdir() if entry.name.lower() in SHEETS] if path.is_dir() else []
    if len(sheets) > 1:
        raise InputError(f"{path} holds {len(sheets)} case sheets. Name the one to use.")
    if sheets or path.suffix.lower() in SHEET_SUFFIXES:
        data = read_sheet(sheets[0] if sheets else path, with_labels=with_labels)
        data.label_names = read_description(data.root / "dataset.json", with_labels).label_names
    elif path.is_dir():
        data = read_folder(path, with_labels=with_labels, channels=channels)
    else:
        data = DataSet(root=path.parent, sources=[Source(name=without_suffix(path.name), images={ONLY_CHANNEL: path})])
    data.sources.sort(key=lambda source: source.name)
    raise_problems([f"{path}: {problem}" for problem in _name_problems([source.name for source in data.sources])])
    if not data.sources:
        raise_problems(data.problems or [f"{path} holds no scans. Give a case sheet, or images/ and labels/ folders."])
    return data


def _name_problems(names: list[str]) -> list[str]:
    """Case names become file names, on systems that may ignore letter case."""
    counts = Counter(name.casefold() for name in names)
    repeated = [
        f"{count} cases are named {name!r}. Give each its own name." for name, count in counts.items() if count > 1
    ]
    return repeated + [
        f"{name!r} cannot name a file. Choose a short case name in UTF-8, with no slash and no dot in front."
        for name in names
        if name[:1] in ("", ".") or len(os.fsencode(name)) > 200 or re.search(r"[/\\\0\n\ud800-\udfff]", name)
    ]
