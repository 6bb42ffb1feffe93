"""A folder with a 2D mask for each slice, beside a DICOM series."""

import re
from collections import Counter
from pathlib import Path

from scanloom.data.layouts.layout import DataTree
from scanloom.imaging.io.dicom.series import common_folder
from scanloom.imaging.io.files import RASTER_SUFFIXES, suffix_of


def slice_mask_folders(tree: DataTree) -> dict[Path, Path]:
    """The folder of masks of each series' folder that has one.

    Such a folder has a name that starts with "label" or "mask", and lies beside exactly one series.
    """
    stacks = {common_folder(header.path for header in scan) for scan in tree.dicom.scans if len(scan) > 1}
    if not stacks:
        return {}
    with_pictures = {file.parent for file in tree.files if suffix_of(file.name) in RASTER_SUFFIXES} - stacks
    series_by_parent = Counter(stack.parent for stack in stacks)
    found = {}
    for stack in stacks - {tree.root}:
        if series_by_parent[stack.parent] == 1:
            beside = [entry for entry in stack.parent.iterdir() if re.match("label|mask", entry.name, re.IGNORECASE)]
            if len(beside) == 1 and beside[0] in with_pictures:
                found[stack] = beside[0]
    return found
