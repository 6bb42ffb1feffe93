"""The LiTS challenge's layout: volume-N.nii and segmentation-N.nii, in any folders."""

import re
from pathlib import Path

from scanloom.data.layouts.dataset_json import read_description
from scanloom.data.settings import ONLY_CHANNEL, DataSettings
from scanloom.data.sources import DataSet, Source
from scanloom.imaging.io.files import files_of

FILE = re.compile(r"(volume|segmentation|test-volume)-(\d+)\.nii(\.gz)?", re.IGNORECASE)
LABEL_NAMES = {1: "liver", 2: "tumour"}


def read_lits(root: Path, settings: DataSettings, *, with_labels: bool) -> DataSet | None:
    """None unless it has a segmentation. The challenge's test volumes have none, and are only predicted."""
    files: dict[str, dict[int, Path]] = {"volume": {}, "segmentation": {}, "test-volume": {}}
    data = DataSet(root=root, sources=[])
    for path in files_of(root):
        if match := FILE.fullmatch(path.name):
            if (first := files[match[1].lower()].setdefault(int(match[2]), path)) != path:
                data.problems.append(f"{path} and {first} have one number. Remove one.")
        elif path.name.lower().endswith((".nii", ".nii.gz")):
            return None  # as LiTS, that scan would be passed over
    if not (masks := files["segmentation"]):
        return None
    data.label_names = read_description(root).label_names or LABEL_NAMES
    for kind in ("volume",) if with_labels else ("volume", "test-volume"):
        for number, path in files[kind].items():
            labels = [masks.pop(number)] if with_labels and number in masks else []
            name = f"{kind}-{number}"
            patient = "" if settings.patient_pattern else name  # or its batch's folder would be taken for one
            data.sources.append(Source(name=name, patient=patient, images={ONLY_CHANNEL: path}, labels=labels))
    data.stray_labels = [f"{path}: no volume has its number." for path in masks.values() if with_labels]
    return data
