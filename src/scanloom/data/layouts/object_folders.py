"""A folder for each case with a mask for each object, such as a nucleus, under a name that means nothing."""

from collections import defaultdict
from itertools import islice

from scanloom.data.layouts.items import Item
from scanloom.data.layouts.pairing import Pairer, Pairing
from scanloom.data.layouts.patterns import ANY_SUFFIX, Patterns
from scanloom.data.layouts.words import words_in

FEWEST_FOLDERS = 3
FOLDERS_COMPARED = 20


def folders_as_masks(pairer: Pairer) -> list[Item]:
    """For each such folder, its first file under the folder's name, so that it can be paired like one mask."""
    folders = defaultdict(list)
    for item in pairer.named_masks:
        if not (item.is_drawing or item.is_dicom):
            folders[item.stem.rpartition("/")[0]].append(item)
    scans = len(pairer.items) - len(pairer.named_masks)
    # With far more scans than folders, the files of a folder are the masks of different scans.
    if not FEWEST_FOLDERS <= len(folders) < len(pairer.named_masks) or scans > 1.5 * len(folders):
        return []
    names = [
        tuple(word for word in words_in(item.stem.removeprefix(folder)) if word not in words_in(folder))
        for folder, items in islice(folders.items(), FOLDERS_COMPARED)
        for item in items
    ]
    # A structure's name recurs from case to case, even if a date or a serial number comes with it.
    letters = {tuple(word for word in name if not word.isdecimal()) for name in names}
    if len(set(names)) < len(names) or 1 < len(letters) < 0.9 * len(names):
        return []
    return [items[0]._replace(stem=folder) for folder, items in folders.items()]


def patterns_for_objects(pairing: Pairing) -> Patterns:
    """From a pairing of `folders_as_masks`, the patterns for the real files."""
    return Patterns((pairing.scan.text,), (f"{pairing.mask.text.removesuffix(ANY_SUFFIX)}/{{part}}{ANY_SUFFIX}",))
