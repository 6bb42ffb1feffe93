"""Classes from the names of folders: `<class>/<scan>`, with or without folders for the splits."""

import re
from collections import Counter

from scanloom.data.layouts.words import SPLIT_FOLDERS, SPLIT_NAMES, SplitName, split_of_folder
from scanloom.data.settings import DataSettings
from scanloom.data.sources import DataSet

MAX_CLASSES = 50
MIN_SCANS_PER_CLASS = 3  # on average
# With more folders than this, or fewer scans in one, the user is told that the folders may be patients.
MAX_CLEAR_CLASSES = 4
MIN_SCANS_IN_A_CLEAR_CLASS = 5
MASK_FOLDER = re.compile(r"label|mask|seg(s?$|ment)|annotation|gts?$|(ground.?)?truth")

Parts = tuple[str, ...]  # the names in a path


def assign_classes(data: DataSet, settings: DataSettings) -> None:
    """Give each case its folder's name as a class, unless the folders look like something else."""
    paths = [source.first_image.relative_to(data.root).parts for source in data.sources]
    splits, paths = _take_splits(paths)
    if not paths or min(map(len, paths)) < 2:
        return
    sizes = Counter(parts[0] for parts in paths)
    has_subfolders = max(map(len, paths)) > 2
    if not settings.asks_for_classes and (has_subfolders or not _look_like_classes(sizes)):
        return
    for source, parts, split in zip(data.sources, paths, splits, strict=True):
        source.class_name = parts[0]
        source.side = split
    data.may_be_patients = len(sizes) > MAX_CLEAR_CLASSES or min(sizes.values()) < MIN_SCANS_IN_A_CLEAR_CLASS


def _take_splits(paths: list[Parts]) -> tuple[list[SplitName | None], list[Parts]]:
    """Each scan's split, and its path without that folder or the folders that hold all splits."""
    for depth in range(min(map(len, paths), default=0) - 1):
        splits = [split_of_folder(parts[depth]) for parts in paths]
        above = {parts[:depth] for parts in paths}
        start = depth if len(above) == 1 else 0  # otherwise the classes lie above the splits
        rest = [parts[start:depth] + parts[depth + 1 :] for parts in paths]
        # `test_positive/` and `test_negative/` are classes.
        are_splits = len(set(splits)) > 1 or paths[0][depth].lower() in SPLIT_NAMES
        if all(splits) and are_splits and min(map(len, rest)) > 1:
            return splits, rest
    return [None] * len(paths), paths


def _look_like_classes(sizes: Counter[str]) -> bool:
    """Whether the folders look like classes. `sizes` is the number of scans in each folder."""
    if not 1 < len(sizes) <= min(MAX_CLASSES, sizes.total() / MIN_SCANS_PER_CLASS):
        return False
    # Names such as p01 and p02 are patients, but single digits are grades.
    differ_only_in_digits = len({re.sub(r"\d+", "", name) for name in sizes}) == 1
    if differ_only_in_digits and not set(sizes) <= set("0123456789"):
        return False
    return not any(MASK_FOLDER.match(name.lower()) or name.lower() in SPLIT_FOLDERS for name in sizes)
