"""Data sets in folders: images/ with labels/, Decathlon, nnU-Net, LiTS, a folder a class, or plain scans."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from pathlib import Path

from scanloom.data.audit.findings import Finding, some
from scanloom.data.layouts.columns import SPLIT_NAMES
from scanloom.data.layouts.dataset_json import read_description
from scanloom.data.layouts.lits import read_lits
from scanloom.data.layouts.pacs import Export, read_export
from scanloom.data.paths import case_name
from scanloom.data.settings import ONLY_CHANNEL, DataSettings
from scanloom.data.sources import DataSet, Source, SplitName
from scanloom.imaging.io.closed_formats import CLOSED_FORMATS
from scanloom.imaging.io.dicom.headers import is_dicom_file
from scanloom.imaging.io.files import HEIDELBERG, ITK, LINE_TABLE, NIFTI, RASTER_SUFFIXES, files_of, suffix_of

# Folders of images, those that may hold their labels, and the side that they are on.
LAYOUTS: tuple[tuple[str, tuple[str, ...], SplitName | None], ...] = (
    ("images", ("labels", "masks"), None),
    ("imagestr", ("labelstr",), None),
    ("imagests", ("labelsts",), "test"),
)
# Scans in formats that cannot be read are listed too, so that they are refused and not passed over.
UNREAD_SUFFIXES = (*CLOSED_FORMATS, ".mhd", ".nhdr", ".mgz", ".mnc", ".gif", ".webp")
LISTED_SUFFIXES = (*NIFTI, *ITK, *RASTER_SUFFIXES, HEIDELBERG, *UNREAD_SUFFIXES)
MOST_CLASSES, MOST_PLAIN_CLASSES, IMAGES_IN_A_PLAIN_CLASS = 50, 4, 5
MASK_FOLDER = re.compile(r"label|mask|seg(s?$|ment)|annotation|gts?$|(ground.?)?truth")


def read_folder(root: Path, settings: DataSettings, *, with_labels: bool, channels: Sequence[str] = ()) -> DataSet:
    """`channels` are a model's, for scans that come as `<case>_<channel>` or `<case>_0000` with no dataset.json."""
    folders = {entry.name.lower(): entry for entry in root.iterdir() if entry.is_dir()}
    layouts = [
        (folders[images], next((folders[name] for name in labels if name in folders), None), side)
        for images, labels, side in LAYOUTS
        if images in folders
    ]
    description = read_description(root if layouts else root.parent)
    channels = description.channels or (channels if len(channels) > 1 else ())
    if any(labels for _, labels, _ in layouts):
        data = DataSet(root=root, sources=[])
        for images, labels, side in layouts:
            if labels or not with_labels:
                _add_pairs(data, images, labels, side, channels, with_labels)
        for source in data.sources if any(source.side for source in data.sources) else ():
            source.side = source.side or "train"
    elif lits := read_lits(root, settings, with_labels=with_labels):
        return lits
    else:
        data = _read_unpaired(root, [images for images, _, _ in layouts], settings, with_labels, channels)
    data.label_names = description.label_names
    data.passed_over += description.unused_regions()
    return data


def _add_pairs(
    data: DataSet, images: Path, labels: Path | None, side: SplitName | None, channels: Sequence[str], with_labels: bool
) -> None:
    """Masks go by name. SEG and RTSTRUCT go by what they refer to, and by name only if that finds nothing."""
    scans = _scans_by_name(images, data.problems)
    structures = Export.of(files_of(labels)).structures if labels else []
    drawn: dict[Path, list[Path]] = defaultdict(list)
    if structures:
        export = Export(Export.of(files_of(images)).scans, structures)
        owners = {images, *scans.values()}
        for file, headers in export.match_structures(DataSet(root=images, sources=[])).items():
            owner = next(path for path in (file, *file.parents) if path in owners)
            drawn[owner] += [header.path for header in headers]
    taken = {path for paths in drawn.values() for path in paths}
    masks = _scans_by_name(labels, data.problems, stacks=set(scans), without=taken) if labels and with_labels else {}
    tables = _tables_by_name(labels) if labels and with_labels else {}
    named = masks or tables
    cases = _group_channels(scans, channels) if channels or (named and named.keys().isdisjoint(scans)) else None
    for name, paths in (cases or {name: {ONLY_CHANNEL: path} for name, path in scans.items()}).items():
        found = [file for path in paths.values() for file in drawn[path]] + ([masks.pop(name)] if name in masks else [])
        # A table may be about anything, so it counts only for a scan that has its name and no other label.
        found = found or ([tables[name]] if name in tables else [])
        data.sources.append(Source(name=name, images=paths, labels=found, side=side))
    data.stray_labels += [
        f"{path}: no scan in {images} has this name, or is referred to by it." for path in masks.values()
    ]


def _scans_by_name(
    folder: Path, problems: list[str], *, stacks: Collection[str] = (), without: Collection[Path] = ()
) -> dict[str, Path]:
    """By its path less the suffix: each file, each folder that holds DICOM, and each folder named in `stacks`."""
    below = defaultdict(list)
    for file in files_of(folder):
        if file not in without and file.name != "DICOMDIR":
            below[folder / file.relative_to(folder).parts[0]].append(file)
    loose = Export.of(entry for entry in below if not entry.is_dir())
    if any(len(scan) > 1 for scan in loose.scans):
        return {folder.name: folder}
    scans: dict[str, Path] = {}
    for entry, files in below.items():
        is_one_scan = entry.name in stacks or any(map(is_dicom_file, files))
        for path in [entry] if is_one_scan else filter(_is_listed, files):
            name = case_name(path, folder)
            if scans.setdefault(name, path) != path:
                problems.append(f"{path} and {scans[name]} would both be case {name}. Rename or remove one.")
    return scans


def _tables_by_name(folder: Path) -> dict[str, Path]:
    tables = [file for file in files_of(folder) if file.suffix.lower() == LINE_TABLE]
    return {"_".join(file.relative_to(folder).with_suffix("").parts): file for file in tables}


def _is_listed(path: Path) -> bool:
    return path.name.lower().endswith(LISTED_SUFFIXES)


def _read_unpaired(
    root: Path, image_folders: Sequence[Path], settings: DataSettings, with_labels: bool, channels: Sequence[str]
) -> DataSet:
    files = files_of(root)
    export = Export.of(files)
    is_inside = len(image_folders) == 1 and all(image_folders[0] in scan[0].path.parents for scan in export.scans)
    if is_inside and not export.structures:
        return _read_unpaired(image_folders[0], (), settings, with_labels, channels)
    data = read_export(root, export, settings, with_labels=with_labels)
    stacks = {source.first_image: source for source in data.sources if source.first_image.is_dir()}
    # Pictures among a series' slices are previews.
    others = [f for f in files if _is_listed(f) and not (f.parent in stacks and suffix_of(f.name) in RASTER_SUFFIXES)]
    held = {path for source in data.sources for path in source.paths}
    others = [file for file in others if file not in held]
    is_medium = any(entry.name.upper() in ("DICOMDIR", "IHE_PDI") for entry in root.iterdir())  # with a viewer's files
    if others and (export.structures or (is_medium and export.scans)):
        problem = f"{len(others)} file(s) are not DICOM, and are not used: {some(map(str, others))}."
        fix = "To use them beside a PACS export, list all cases in a case sheet."
        data.passed_over.append(Finding(severity="warning", kind="unused files", problem=problem, fix=fix))
        return data
    others = _take_slice_labels(list(stacks.values()), others, with_labels)
    scans = [(case_name(path, root), path) for path in others]
    scans += [(source.name, source.first_image) for source in data.sources]
    if channels and len(settings.channels) < 2 and (cases := _group_channels(dict(scans), channels)):
        data.sources = [Source(name=name, images=paths) for name, paths in cases.items()]
    else:
        data.sources += [Source(name=name, images={ONLY_CHANNEL: path}) for name, path in scans[: len(others)]]
    if with_labels and not any(source.has_mask for source in data.sources):
        _take_classes(data, settings)
    return data


def _take_slice_labels(stacks: Sequence[Source], files: list[Path], with_labels: bool) -> list[Path]:
    """Beside a lone series, a folder named label… or mask… has a picture for each slice. Return the other files."""
    folders = {file.parent for file in files if suffix_of(file.name) in RASTER_SUFFIXES}
    parents = Counter(source.first_image.parent for source in stacks)
    taken = set()
    for source in (source for source in stacks if parents[source.first_image.parent] == 1):
        beside = [f for f in source.first_image.parent.iterdir() if re.match("label|mask", f.name, re.IGNORECASE)]
        if len(beside) == 1 and beside[0] in folders:
            source.labels = beside if with_labels else []
            taken.add(beside[0])
    return [file for file in files if file.parent not in taken]


def _take_classes(data: DataSet, settings: DataSettings) -> None:
    """From `<class>/<scan>` or `<side>/<class>/<scan>`, unless the folders look more like patients."""
    places = [source.first_image.relative_to(data.root).parts for source in data.sources]
    sides = [SPLIT_NAMES.get(parts[0].lower()) if len(parts) > 2 else None for parts in places]
    places = [parts[1:] for parts in places] if all(sides) else places
    if not places or min(map(len, places)) < 2:
        return
    classes = Counter(parts[0] for parts in places)
    is_numbered = len({re.sub(r"\d+", "", name) for name in classes}) == 1 and not set(classes) <= set("0123456789")
    is_plain = 1 < len(classes) <= min(MOST_CLASSES, len(places) / 3) and not is_numbered
    is_plain = is_plain and not any(MASK_FOLDER.match(name.lower()) or name.lower() in SPLIT_NAMES for name in classes)
    if settings.task == "classes" or (is_plain and max(map(len, places)) == 2):
        for source, parts, side in zip(data.sources, places, sides, strict=True):
            source.class_name, source.side = parts[0], side if all(sides) else None
        data.may_be_patients = len(classes) > MOST_PLAIN_CLASSES or min(classes.values()) < IMAGES_IN_A_PLAIN_CLASS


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
