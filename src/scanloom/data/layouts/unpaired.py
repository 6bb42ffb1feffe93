"""Any other folder: a PACS export, scans with no labels, or a folder for each class."""

import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from scanloom.data.audit.findings import Finding, some
from scanloom.data.layouts.class_folders import assign_classes
from scanloom.data.layouts.dataset_json import description_files, read_description
from scanloom.data.layouts.dicom_files import DicomFiles
from scanloom.data.layouts.file_names import group_channels, has_scan_suffix
from scanloom.data.layouts.layout import DataTree, Layout
from scanloom.data.layouts.pacs import list_series
from scanloom.data.layouts.paired_folders import folder_pairs
from scanloom.data.paths import case_name
from scanloom.data.settings import ONLY_CHANNEL
from scanloom.data.sources import DataSet, Source
from scanloom.imaging.io.files import RASTER_SUFFIXES, suffix_of
from scanloom.wording import count

# A DICOM CD has one of these at its top. Its other files belong to the viewer.
CD_MARKERS = ("DICOMDIR", "IHE_PDI")


def _list_cases(tree: DataTree) -> DataSet:
    image_folders = [pair.images for pair in folder_pairs(tree)]
    # DATA may itself be imagesTs/, and then dataset.json lies beside it.
    description = read_description(tree.root if image_folders else tree.root.parent)
    root = tree.root
    dicom = DicomFiles.of(tree.files)
    if len(image_folders) == 1 and not dicom.structures:
        holds_all_series = all(image_folders[0] in scan[0].path.parents for scan in dicom.scans)
        if holds_all_series:
            root = image_folders[0]
            dicom = DicomFiles.of(tree.files_in(root))
    data = _list_scans(tree, root, dicom, description.channels_or(tree.channels))
    data.label_names = description.label_names
    data.passed_over += description.unused_regions()
    return data


def _list_scans(tree: DataTree, root: Path, dicom: DicomFiles, channels: Sequence[str]) -> DataSet:
    """The DICOM series below `root`, and then the scans in other formats."""
    data = list_series(root, dicom, tree.settings, with_labels=tree.with_labels)
    stacks = {source.first_image: source for source in data.sources if source.first_image.is_dir()}
    used = {path for source in data.sources for path in source.paths}
    others = []
    for file in tree.files_in(root):
        is_preview = file.parent in stacks and suffix_of(file.name) in RASTER_SUFFIXES
        if has_scan_suffix(file) and file not in used and not is_preview:
            others.append(file)
    is_cd = bool(dicom.scans) and any(entry.name.upper() in CD_MARKERS for entry in root.iterdir())
    if others and (dicom.structures or is_cd):
        problem = (
            f"Only the DICOM files are used. That leaves out {count(len(others), 'file')}: {some(map(str, others))}."
        )
        fix = "To use them beside a PACS export, list all cases in a case sheet."
        data.passed_over.append(Finding(severity="warning", kind="unused files", problem=problem, fix=fix))
        return data

    mask_folders = _add_slice_masks(list(stacks.values()), others, with_labels=tree.with_labels)
    scans = [(case_name(path, root), path) for path in others if path.parent not in mask_folders]
    grouped = None
    if channels and len(tree.settings.channels) < 2:
        series = {source.name: source.first_image for source in data.sources}
        grouped = group_channels(dict(scans) | series, channels)
    if grouped:
        data.sources = [Source(name=name, images=images) for name, images in grouped.items()]
    else:
        data.sources += [Source(name=name, images={ONLY_CHANNEL: path}) for name, path in scans]
    if tree.with_labels and not any(source.has_mask for source in data.sources):
        assign_classes(data, tree.settings)
    return data


def _add_slice_masks(stacks: Sequence[Source], files: Sequence[Path], *, with_labels: bool) -> set[Path]:
    """Attach folders of 2D masks to their DICOM series, and return those folders.

    Such a folder has a name that starts with "label" or "mask", and holds a mask for each slice.
    It must lie beside exactly one series.
    """
    raster_folders = {file.parent for file in files if suffix_of(file.name) in RASTER_SUFFIXES}
    series_by_parent = Counter(source.first_image.parent for source in stacks)
    mask_folders = set()
    for source in stacks:
        parent = source.first_image.parent
        if series_by_parent[parent] > 1:
            continue
        beside = [entry for entry in parent.iterdir() if re.match("label|mask", entry.name, re.IGNORECASE)]
        if len(beside) == 1 and beside[0] in raster_folders:
            source.labels = beside if with_labels else []
            mask_folders.add(beside[0])
    return mask_folders


LAYOUT = Layout(
    title="a folder of DICOM or other scans",
    labelled_title="DICOM with SEG or RTSTRUCT; a folder for each class",
    recognises=lambda tree: tree.is_folder,
    list_cases=_list_cases,
    side_files=description_files,
    dicom_headers=lambda _: "all",
)
