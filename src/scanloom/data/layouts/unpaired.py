"""Any other folder: a PACS export, scans with no labels, or a folder for each class."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from scanloom.data.audit.findings import Finding, some
from scanloom.data.layouts.by_patterns import inference_of, report_stray_masks
from scanloom.data.layouts.class_folders import assign_classes
from scanloom.data.layouts.dataset_json import description_files, read_description
from scanloom.data.layouts.dicom_files import DicomFiles
from scanloom.data.layouts.file_names import channel_ending, group_channels, has_scan_suffix
from scanloom.data.layouts.layout import DataTree, Layout
from scanloom.data.layouts.pacs import list_series
from scanloom.data.layouts.paired_folders import folder_pairs
from scanloom.data.layouts.slice_masks import slice_mask_folders
from scanloom.data.layouts.splits import assign_splits, settle_splits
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
    dicom = replace(tree.dicom)  # `list_series` regroups the scans
    if len(image_folders) == 1 and not dicom.structures:
        holds_all_series = all(image_folders[0] in scan[0].path.parents for scan in dicom.scans)
        if holds_all_series:
            root = image_folders[0]
            dicom = DicomFiles.of(tree.files_in(root))
    _explain_unused_dicom(tree)
    data = _list_scans(tree, root, dicom, description.channels_or(tree.channels))
    report_stray_masks(data, tree, inference_of(tree).stray_masks)
    data.label_names = description.label_names
    return data


def _list_scans(tree: DataTree, root: Path, dicom: DicomFiles, channels: Sequence[str]) -> DataSet:
    """The DICOM series below `root`, and then the scans in other formats."""
    data = list_series(root, dicom, tree.settings, with_labels=tree.with_labels)
    stacks = {source.first_image: source for source in data.sources if source.first_image.is_dir()}
    used = {path for source in data.sources for path in source.paths}
    used |= {item.path for item in inference_of(tree).stray_masks}
    others = []
    for file in tree.files_in(root):
        is_preview = file.parent in stacks and suffix_of(file.name) in RASTER_SUFFIXES
        if is_preview:
            tree.ignore([file], "pictures among the slices of a series")
        elif has_scan_suffix(file) and file not in used:
            others.append(file)
    if dicom.structures and tree.with_labels:
        assign_splits(data)
        settle_splits(data, tree)
    is_cd = bool(dicom.scans) and any(entry.name.upper() in CD_MARKERS for entry in root.iterdir())
    if others and (dicom.structures or is_cd):
        problem = (
            f"Only the DICOM files are used. That leaves out {count(len(others), 'file')}: {some(map(str, others))}."
        )
        fix = "To use them beside a PACS export, list all cases in a case sheet."
        data.passed_over.append(Finding(severity="warning", kind="unused files", problem=problem, fix=fix))
        tree.ignore(others, "only the DICOM files of a PACS export are used")
        return data

    mask_folders = set()
    for series_folder, mask_folder in slice_mask_folders(tree).items():
        if series_folder in stacks:
            stacks[series_folder].labels = [mask_folder] if tree.with_labels else []
            mask_folders.add(mask_folder)
    tree.ignore(mask_folders, "masks")
    scans = [(case_name(path, root), path) for path in others if path.parent not in mask_folders]
    grouped = None
    if channels and len(tree.settings.channels) < 2:
        series = {source.name: source.first_image for source in data.sources}
        grouped = group_channels(dict(scans) | series, channels)
    elif not (tree.with_labels or data.sources):
        ending = channel_ending(name for name, _ in scans)
        scans = [(name.removesuffix(ending), path) for name, path in scans]
    if grouped:
        data.sources = [Source(name=name, images=images) for name, images in grouped.items()]
    else:
        data.sources += [Source(name=name, images={ONLY_CHANNEL: path}) for name, path in scans]
    if tree.with_labels and not any(source.has_mask for source in data.sources):
        assign_classes(data, tree.settings)
    return data


def _explain_unused_dicom(tree: DataTree) -> None:
    dicom = tree.dicom
    tree.ignore((header.path for scan in dicom.scans for header in scan), "series that no case needs")
    tree.ignore((header.path for header in dicom.structures), "labels that no scan needs")
    tree.ignore(dicom.damaged, "damaged DICOM files")
    for header in dicom.others:
        tree.ignore([header.path], f"DICOM of another kind: {header.kind}")


LAYOUT = Layout(
    title="a folder of DICOM or other scans",
    labelled_title="DICOM with SEG or RTSTRUCT; a folder for each class",
    recognises=lambda tree: tree.is_folder,
    list_cases=_list_cases,
    side_files=description_files,
    dicom_headers=lambda _: "all",
)
