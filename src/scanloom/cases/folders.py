"""Data sets that are laid out as folders: images/ with labels/, Decathlon, nnU-Net, or plain scans."""

import re
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from pydantic import BaseModel, ValidationError

from scanloom.cases.sheet import relative_name
from scanloom.cases.sources import ONLY_CHANNEL, DataSet, Side, Source
from scanloom.errors import InputError
from scanloom.imaging.dicom import are_slices, is_dicom_file
from scanloom.imaging.files import ITK, NIFTI, PICTURES, files_of, is_clutter, suffix_of

# Folders of images, of their labels, and the side that they are on.
LAYOUTS: tuple[tuple[str, str, Side | None], ...] = (
    ("images", "labels", None),
    ("imagestr", "labelstr", None),
    ("imagests", "labelsts", "test"),
)
# Scans in formats that cannot be read are listed too, so that they are refused and not passed over.
LISTED_SUFFIXES = (*NIFTI, *ITK, *PICTURES, ".mhd", ".nhdr", ".img", ".mgz", ".mnc", ".vol", ".e2e", ".gif", ".webp")


class Description(BaseModel):
    """What scanloom uses of dataset.json. Decathlon maps numbers to names, and nnU-Net names to numbers."""

    labels: dict[str, int | str | list[int]] = {}
    channel_names: dict[int, str] = {}
    modality: dict[int, str] = {}

    @property
    def channels(self) -> list[str]:
        names = [
            "_".join(re.findall(r"\w+", name.lower()))
            for _, name in sorted((self.channel_names or self.modality).items())
        ]
        return names if len(set(names)) == len(names) else [f"{name}_{number}" for number, name in enumerate(names)]

    @property
    def label_names(self) -> dict[int, str]:
        if all(key.isdecimal() for key in self.labels):
            return {int(key): str(name) for key, name in self.labels.items()}
        return {int(str(number)): name for name, number in self.labels.items() if str(number).isdecimal()}


def read_folder(root: Path, *, with_labels: bool, channels: Sequence[str] = ()) -> DataSet:
    """`channels` are a model's, for scans that come as `<case>_<channel>` or `<case>_0000` with no dataset.json."""
    folders = {entry.name.lower(): entry for entry in root.iterdir() if entry.is_dir()}
    layouts = [(folders[images], folders.get(labels), side) for images, labels, side in LAYOUTS if images in folders]
    description = read_description((root if layouts else root.parent) / "dataset.json", with_labels)
    if with_labels and any(labels for _, labels, _ in layouts):
        layouts = [layout for layout in layouts if layout[1]]
    elif with_labels and layouts:
        layouts = layouts[:1]
    if not layouts:
        layouts = [(root, None, None)]

    data = DataSet(root=root, sources=[], label_names=description.label_names)
    channels = description.channels or (channels if len(channels) > 1 else ())
    for images, labels, side in layouts:
        scans = _find_scans(images, data.problems)
        masks = _find_scans(labels, data.problems) if labels and with_labels else {}
        cases = _group_channels(scans, channels) if channels or (masks and masks.keys().isdisjoint(scans)) else None
        for name, paths in (cases or {name: {ONLY_CHANNEL: path} for name, path in scans.items()}).items():
            data.sources.append(Source(name=name, images=paths, label=masks.pop(name, None), side=side))
        data.stray_labels += [f"{path}: no scan in {images} has this name." for path in masks.values()]
    if any(source.side for source in data.sources):
        for source in data.sources:
            source.side = source.side or "train"
    return data


def read_description(path: Path, with_labels: bool) -> Description:
    if not path.is_file():
        return Description()
    try:
        description = Description.model_validate_json(path.read_text(encoding="utf-8-sig"))
    except (ValidationError, UnicodeError) as error:
        raise InputError(f"{path}: it is not a Decathlon or nnU-Net description. Mend it. {error}") from error
    if with_labels and "ignore" in description.labels:
        raise InputError(f"{path}: an ignore label is not supported. Use fully labelled cases, and remove it.")
    return description


def _find_scans(folder: Path, problems: list[str]) -> dict[str, Path]:
    """Each scan by its name: its path within the folder, less the suffix."""
    try:
        paths = _scan_paths(folder)
    except OSError:
        raise
    except Exception as error:  # pydicom has many errors for a damaged header
        raise InputError(f"{folder}: a DICOM header below it cannot be read ({error}). Export it again.") from error
    scans: dict[str, Path] = {}
    for path in paths:
        name = folder.name if path == folder else relative_name(path, folder).replace("/", "_")
        if scans.setdefault(name, path) != path:
            problems.append(f"{path} and {scans[name]} would both be case {name}. Rename or remove one.")
    return scans


def _scan_paths(folder: Path) -> list[Path]:
    entries = sorted(entry for entry in folder.iterdir() if not is_clutter(entry))
    loose = [entry for entry in entries if entry.is_file() and entry.name != "DICOMDIR" and is_dicom_file(entry)]
    others = [entry for entry in entries if entry.is_file() and entry.name.lower().endswith(LISTED_SUFFIXES)]
    if are_slices(loose):
        return [folder, *(entry for entry in others if suffix_of(entry.name) not in PICTURES)]  # those are previews
    paths = loose + others
    for entry in filter(Path.is_dir, entries):
        paths += [entry] if any(map(is_dicom_file, files_of(entry))) else _scan_paths(entry)
    return paths


def _group_channels(scans: dict[str, Path], channels: Sequence[str]) -> dict[str, dict[str, Path]] | None:
    """Join `<case>_0000`, `<case>_0001` and so on, or `<case>_<channel>`. None if the names are not like that."""
    by_ending = {f"{number:04}": name for number, name in enumerate(channels)} | {name: name for name in channels}
    endings = "|".join(map(re.escape, by_ending)) or r"000\d"
    cases: dict[str, dict[str, Path]] = defaultdict(dict)
    for name, path in scans.items():
        if not (match := re.fullmatch(f"(.+?)_({endings})", name, re.IGNORECASE)):
            return None
        cases[match[1]][by_ending.get(match[2].lower(), match[2])] = path
    # Unless several channels are declared, a series that does not start at 0000 is a numbering of cases.
    return (
        cases
        if len(channels) > 1 or all((channels[0] if channels else "0000") in paths for paths in cases.values())
        else None
    )
