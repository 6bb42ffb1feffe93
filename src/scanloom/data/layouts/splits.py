"""A split that is given as folders."""

from scanloom.data.audit.findings import Finding, some
from scanloom.data.layouts.layout import DataTree
from scanloom.data.layouts.words import SPLIT_FOLDERS
from scanloom.data.sources import DataSet
from scanloom.wording import count


def assign_splits(data: DataSet) -> None:
    """Give each case the split that its top folder names, if every case has such a folder."""
    paths = [source.first_image.relative_to(data.root).parts for source in data.sources]
    splits = [SPLIT_FOLDERS.get(parts[0].lower()) if parts else None for parts in paths]
    if all(splits):
        for source, split in zip(data.sources, splits, strict=True):
            source.side = split


def settle_splits(data: DataSet, tree: DataTree) -> None:
    """Leave out a split that has no masks at all, as a challenge's test set. Without a test set, one is drawn."""
    labelled = {source.side for source in data.sources if source.has_mask}
    for split in "validation", "test":
        scans = [source for source in data.sources if source.side == split]
        if scans and labelled and split not in labelled:
            problem = f"The {split} set has no masks, so its {count(len(scans), 'case')} can only be predicted."
            data.passed_over.append(Finding(severity="note", kind="unlabelled split", problem=problem))
            tree.ignore((path for source in scans for path in source.paths), f"the {split} set has no masks")
            data.sources = [source for source in data.sources if source.side != split]
    outside = [source.name for source in data.sources if not source.side]
    if outside and {"train", "test"} <= labelled:
        problem = f"No folder names the split of {some(outside)}, so they are trained on."
        fix = "If they are for testing, put `test` in their folder's name."
        data.passed_over.append(Finding(severity="warning", kind="no split", problem=problem, fix=fix, cases=outside))
    for source in data.sources:
        if "test" in labelled:
            source.side = source.side or "train"
        elif source.side == "train":
            source.side = None
