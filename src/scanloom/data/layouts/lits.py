"""The LiTS challenge's layout: volume-N.nii and segmentation-N.nii, in any folders."""

import re
from pathlib import Path

from scanloom.data.layouts.dataset_json import description_files, read_description
from scanloom.data.layouts.layout import DataTree, Layout
from scanloom.data.layouts.patterns import Patterns
from scanloom.data.layouts.words import SPLIT_NAMES
from scanloom.data.settings import ONLY_CHANNEL
from scanloom.data.sources import DataSet, Source
from scanloom.errors import Problem
from scanloom.imaging.io.files import NIFTI

FILE_NAME = re.compile(r"(volume|segmentation|test-volume)-(\d+)\.nii(\.gz)?", re.IGNORECASE)
LABEL_NAMES = {1: "liver", 2: "tumour"}


def _recognises(tree: DataTree) -> bool:
    """Every NIfTI file must have a LiTS name, because this layout would silently skip any other."""
    if not tree.is_folder:
        return False
    names = [file.name.lower() for file in tree.files if file.name.lower().endswith(NIFTI)]
    if not all(map(FILE_NAME.fullmatch, names)):
        return False
    # Masks in a test folder are the user's split, which inferred patterns keep.
    folders = {file.parent for file in tree.files if file.name.lower().startswith("segmentation")}
    splits = {SPLIT_NAMES.get(name.lower()) for folder in folders for name in folder.relative_to(tree.root).parts}
    return any(name.startswith("segmentation") for name in names) and "test" not in splits


def _list_cases(tree: DataTree) -> DataSet:
    data = DataSet(root=tree.root, sources=[], label_names=read_description(tree.root).label_names or LABEL_NAMES)
    files: dict[str, dict[int, Path]] = {"volume": {}, "segmentation": {}, "test-volume": {}}
    for path in tree.files:
        match = FILE_NAME.fullmatch(path.name)
        if match:
            first = files[match[1].lower()].setdefault(int(match[2]), path)
            if first != path:
                data.problems.append(Problem(f"{path} and {first} have the same number.", fix="Remove one."))
    masks = files["segmentation"] if tree.with_labels else {}
    # The challenge's test volumes have no masks, so they can only be predicted.
    kinds = ["volume"] if tree.with_labels else ["volume", "test-volume"]
    for kind in kinds:
        for number, path in files[kind].items():
            name = f"{kind}-{number}"
            labels = [masks.pop(number)] if number in masks else []
            # Without an id, the folder of a download batch would look like a patient.
            patient = "" if tree.settings.patient_pattern else name
            data.sources.append(Source(name=name, patient=patient, images={ONLY_CHANNEL: path}, labels=labels))
    data.patterns = Patterns(("**/volume-{case}.*",), ("**/segmentation-{case}.*",))
    tree.ignore(files["test-volume"].values(), "the test set has no masks")
    tree.ignore(files["segmentation"].values(), "labels that no scan needs")
    data.stray_labels = [f"{path}: no volume has its number." for path in masks.values()]
    return data


LAYOUT = Layout(
    title="the LiTS files",
    labelled_title="the LiTS files with their segmentations",
    recognises=_recognises,
    list_cases=_list_cases,
    side_files=description_files,
)
