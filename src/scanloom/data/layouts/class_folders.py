"""Classes from the names of folders: `<class>/<scan>`, or `<split>/<class>/<scan>`."""

import re
from collections import Counter

from scanloom.data.layouts.words import SPLIT_NAMES
from scanloom.data.settings import DataSettings
from scanloom.data.sources import DataSet

MAX_CLASSES = 50
MIN_SCANS_PER_CLASS = 3  # on average
# With more folders than this, or fewer scans in one, the user is told that the folders may be patients.
MAX_CLEAR_CLASSES = 4
MIN_SCANS_IN_A_CLEAR_CLASS = 5
MASK_FOLDER = re.compile(r"label|mask|seg(s?$|ment)|annotation|gts?$|(ground.?)?truth")


def assign_classes(data: DataSet, settings: DataSettings) -> None:
    """Give each case its folder's name as a class, unless the folders look like something else."""
    paths = [source.first_image.relative_to(data.root).parts for source in data.sources]
    splits = [SPLIT_NAMES.get(parts[0].lower()) if len(parts) > 2 else None for parts in paths]
    has_splits = all(splits)
    if has_splits:
        paths = [parts[1:] for parts in paths]
    if not paths or min(map(len, paths)) < 2:
        return
    sizes = Counter(parts[0] for parts in paths)
    has_subfolders = max(map(len, paths)) > 2
    if not settings.asks_for_classes and (has_subfolders or not _look_like_classes(sizes)):
        return
    for source, parts, split in zip(data.sources, paths, splits, strict=True):
        source.class_name = parts[0]
        source.side = split if has_splits else None
    data.may_be_patients = len(sizes) > MAX_CLEAR_CLASSES or min(sizes.values()) < MIN_SCANS_IN_A_CLEAR_CLASS


def _look_like_classes(sizes: Counter[str]) -> bool:
    """Whether the folders look like classes. `sizes` is the number of scans in each folder."""
    if not 1 < len(sizes) <= min(MAX_CLASSES, sizes.total() / MIN_SCANS_PER_CLASS):
        return False
    # Names such as p01 and p02 are patients, but single digits are grades.
    differ_only_in_digits = len({re.sub(r"\d+", "", name) for name in sizes}) == 1
    if differ_only_in_digits and not set(sizes) <= set("0123456789"):
        return False
    return not any(MASK_FOLDER.match(name.lower()) or name.lower() in SPLIT_NAMES for name in sizes)
