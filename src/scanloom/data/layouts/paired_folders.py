"""A folder of scans beside a folder of labels: images/ with labels/ or masks/, Decathlon, and nnU-Net."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from scanloom.data.layouts.by_patterns import inference_of
from scanloom.data.layouts.dataset_json import description_files, read_description
from scanloom.data.layouts.dicom_files import DicomFiles, may_be_dicom
from scanloom.data.layouts.file_names import (
    DRAWING_SUFFIXES,
    TEXT_SUFFIXES,
    channel_ending,
    group_channels,
    has_scan_suffix,
    split_suffix,
)
from scanloom.data.layouts.layout import DataTree, DicomHeaders, Layout
from scanloom.data.layouts.patterns import ANY_SUFFIX, FOLDER, Patterns, with_splits
from scanloom.data.layouts.splits import settle_splits
from scanloom.data.layouts.words import SPLIT_FOLDERS, SplitName, names_a_mask, split_of_folder, words_in
from scanloom.data.paths import case_name
from scanloom.data.settings import ONLY_CHANNEL
from scanloom.data.sources import DataSet, Source
from scanloom.errors import Problem
from scanloom.imaging.io.dicom.headers import is_dicom_file

# A folder of scans, the names that its folder of labels may have, and the split of its cases.
FOLDER_NAMES: tuple[tuple[str, tuple[str, ...], SplitName | None], ...] = (
    ("images", ("labels", "masks"), None),
    ("imagestr", ("labelstr",), None),
    ("imagesva", ("labelsva",), "validation"),
    ("imagesval", ("labelsval",), "validation"),
    ("imagests", ("labelsts",), "test"),
)


class FolderPair(NamedTuple):
    images: Path
    labels: Path | None
    split: SplitName | None


def folder_pairs(tree: DataTree) -> list[FolderPair]:
    """Each folder of scans that has a known name, with its folder of labels if there is one."""
    pairs = []
    for images, label_names, split in FOLDER_NAMES:
        if images in tree.folders:
            found = [tree.folders[name] for name in label_names if name in tree.folders]
            # YOLO's `labels/` holds text files, and then the masks are in `masks/`.
            labels = min(found, key=lambda folder: _holds_only_text(tree, folder), default=None)
            pairs.append(FolderPair(tree.folders[images], labels, split))
    return pairs


def _holds_only_text(tree: DataTree, folder: Path) -> bool:
    return all(file.suffix.lower() in (".txt", ".xml") for file in tree.files_in(folder))


def _recognises(tree: DataTree) -> bool:
    """Inferred patterns, if there are any, take over where names do not match or where folders give a split."""
    pairs = [pair for pair in folder_pairs(tree) if pair.labels]
    if not pairs:
        return False
    is_plain = all(_has_plain_names(tree, pair) for pair in pairs) and not _has_another_split(tree)
    return is_plain or not inference_of(tree).patterns.masks


def _has_another_split(tree: DataTree) -> bool:
    """Whether there are scans and masks in further folders such as `test/`, or `val_images/` and `val_masks/`."""
    known = {folder for pair in folder_pairs(tree) for folder in (pair.images, pair.labels)}
    others = [folder for folder in tree.folders.values() if folder not in known and split_of_folder(folder.name)]
    files = (file for folder in others for file in tree.files_in(folder) if has_scan_suffix(file) or may_be_dicom(file))
    return {names_a_mask(words_in(str(file.relative_to(tree.root)))) for file in files} == {True, False}


def _has_plain_names(tree: DataTree, pair: FolderPair) -> bool:
    """Whether most labels are named like a scan, like a scan's folder, or like a scan without its channel."""
    assert pair.labels
    scans, labels = (_names_within(folder, tree.files_in(folder)) for folder in (pair.images, pair.labels))
    if any("/" in name and name.partition("/")[0].lower() in SPLIT_FOLDERS for name in scans):
        return False
    files = {name.replace("/", "_"): pair.images for name, suffix in scans.items() if suffix not in ("", ".dcm")}
    series = {name.partition("/")[0]: pair.images for name, suffix in scans.items() if suffix in ("", ".dcm")}
    channels = read_description(tree.root).channels_or(tree.channels)
    known = {*files, *series, *(group_channels(files | series, channels) or ())}
    matched = [name for name in labels if name.replace("/", "_") in known or name.partition("/")[0] in series]
    named_masks = {name for name in scans if names_a_mask(words_in(name))}
    if len(named_masks) < len(scans) and named_masks and named_masks.isdisjoint(labels):  # masks among the scans
        return False
    return 2 * len(matched) > len(labels) or not labels


def _names_within(folder: Path, files: Sequence[Path]) -> dict[str, str]:
    """The suffix of each file that could be a scan or a label, by its path without that suffix."""
    start = len(str(folder)) + 1
    names = (split_suffix(str(file)[start:]) for file in files)
    found = {name: suffix for name, suffix in names if suffix or not name.lower().endswith(TEXT_SUFFIXES)}
    return {name: suffix for name, suffix in found.items() if suffix not in DRAWING_SUFFIXES} or found


def _dicom_headers(tree: DataTree) -> DicomHeaders:
    """Ask for all headers if a label may be DICOM. Matching a SEG or RTSTRUCT needs the header of every slice."""
    labels = [file for pair in folder_pairs(tree) if pair.labels for file in tree.files_in(pair.labels)]
    return "all" if any(map(may_be_dicom, labels)) else "first_in_folder"


def _list_cases(tree: DataTree) -> DataSet:
    description = read_description(tree.root)
    channels = description.channels_or(tree.channels)
    data = DataSet(root=tree.root, sources=[], label_names=description.label_names)
    for pair in folder_pairs(tree):
        if pair.labels or not tree.with_labels:
            _add_cases(data, tree, pair, channels)
            data.patterns |= _patterns(pair, data.sources)
        else:
            tree.ignore([pair.images], "their folder has no folder of labels")
    if tree.with_labels:
        settle_splits(data, tree)
    return data


def _add_cases(data: DataSet, tree: DataTree, pair: FolderPair, channels: Sequence[str]) -> None:
    """Masks are matched by name. SEG and RTSTRUCT are matched by reference, and by name only if that fails."""
    image_files = tree.files_in(pair.images)
    label_files = tree.files_in(pair.labels) if pair.labels else []
    scans = _scans_by_name(pair.images, image_files, data.problems)
    structures = _structures_by_scan(image_files, label_files, {pair.images, *scans.values()})
    masks: dict[str, Path] = {}
    tables: dict[str, Path] = {}
    if pair.labels and tree.with_labels:
        matched = {path for paths in structures.values() for path in paths}
        unmatched = [file for file in label_files if file not in matched]
        masks = _scans_by_name(pair.labels, unmatched, data.problems, stacks=scans.keys())
        tables = _tables_by_name(pair.labels, label_files)
    if not (tree.with_labels or channels):
        ending = channel_ending(scans)
        scans = {name.removesuffix(ending): path for name, path in scans.items()}
    if pair.labels:
        tree.ignore([pair.labels], "labels that no scan needs")
    for name, images in _cases(scans, channels, label_names=masks.keys() or tables.keys()).items():
        labels = [file for path in images.values() for file in structures.get(path, [])]
        if name in masks:
            labels.append(masks.pop(name))
        # A CSV or JSON file may be about anything, so it counts as a label only if the scan has no other label.
        if not labels and name in tables:
            labels = [tables[name]]
        data.sources.append(Source(name=name, images=images, labels=labels, side=pair.split))
    for path in masks.values():
        data.stray_labels.append(f"{path}: no scan in {pair.images} has this name, or is referred to by it.")


def _patterns(pair: FolderPair, sources: Sequence[Source]) -> Patterns:
    """What the user would write to describe these folders."""

    def describe(folder: Path, named_files: Sequence[tuple[str, Path]]) -> tuple[str, ...]:
        start = len(str(folder)) + 1
        top = with_splits(f"{folder.name}/").rstrip("/")
        suffixes = defaultdict(set)
        for case, path in named_files:
            name, suffix = split_suffix(str(path)[start:])
            folders = "".join(f"{{folder{depth + 1 if depth else ''}}}/" for depth in range(name.count("/")))
            ending = "_{channel}" if folder == pair.images and name.replace("/", "_").startswith(f"{case}_") else ""
            suffixes[f"{top}/{folders}{{case}}{ending}"].add(suffix or FOLDER)
        return tuple(text + (each.pop() if len(each) == 1 else ANY_SUFFIX) for text, each in suffixes.items())

    own = [source for source in sources if source.side == pair.split]
    images = describe(pair.images, [(source.name, path) for source in own for path in source.images.values()])
    labels = [(source.name, path) for source in own for path in source.labels]
    return Patterns(images, describe(pair.labels, labels) if pair.labels else ())


def _cases(
    scans: Mapping[str, Path], channels: Sequence[str], label_names: Collection[str]
) -> dict[str, dict[str, Path]]:
    """Each case's files by channel. If no label is named like a scan, the scans' names may end in a channel."""
    are_names_unlike = bool(label_names) and scans.keys().isdisjoint(label_names)
    if channels or are_names_unlike:
        grouped = group_channels(scans, channels)
        if grouped:
            return grouped
    return {name: {ONLY_CHANNEL: path} for name, path in scans.items()}


def _structures_by_scan(
    image_files: Sequence[Path], label_files: Sequence[Path], scans: Collection[Path]
) -> dict[Path, list[Path]]:
    """The SEG and RTSTRUCT files that refer to each of `scans`, which are files or folders."""
    structures = DicomFiles.of(label_files).structures
    if not structures:
        return {}
    dicom = DicomFiles(scans=DicomFiles.of(image_files).scans, structures=structures)
    by_scan: dict[Path, list[Path]] = defaultdict(list)
    for file, headers in dicom.match_structures().by_scan.items():
        scan = next(path for path in (file, *file.parents) if path in scans)
        by_scan[scan] += [header.path for header in headers]
    return by_scan


def _scans_by_name(
    folder: Path, files: Sequence[Path], problems: list[Problem], *, stacks: Collection[str] = ()
) -> dict[str, Path]:
    """The scans or masks in a folder, by case name. Each is a file, a folder of DICOM, or a folder in `stacks`."""
    files_by_entry = defaultdict(list)
    for file in files:
        if file.name != "DICOMDIR":
            files_by_entry[folder / file.relative_to(folder).parts[0]].append(file)
    loose = DicomFiles.of(entry for entry in files_by_entry if not entry.is_dir())
    if any(len(scan) > 1 for scan in loose.scans):  # the folder itself is one series
        return {folder.name: folder}
    scans: dict[str, Path] = {}
    for entry, below in files_by_entry.items():
        is_one_scan = entry.name in stacks or any(map(is_dicom_file, below))
        paths = [entry] if is_one_scan else list(filter(has_scan_suffix, below))
        for path in paths:
            name = case_name(path, folder)
            first = scans.setdefault(name, path)
            if first != path:
                problems.append(Problem(f"{path} and {first} would both be case {name}.", fix="Rename or remove one."))
    return scans


def _tables_by_name(folder: Path, files: Sequence[Path]) -> dict[str, Path]:
    tables = [file for file in files if file.suffix.lower() in DRAWING_SUFFIXES]
    return {"_".join(file.relative_to(folder).with_suffix("").parts): file for file in tables}


LAYOUT = Layout(
    title="images/ and labels/ folders",
    labelled_title="images/ and labels/ with matching names; a Decathlon or nnU-Net data set",
    recognises=_recognises,
    list_cases=_list_cases,
    side_files=description_files,
    dicom_headers=_dicom_headers,
)
