"""What in a folder could be a scan or a mask: a file, or a folder of slices."""

from collections import Counter
from pathlib import Path
from typing import NamedTuple

from scanloom.data.layouts.file_names import DRAWING_SUFFIXES, split_suffix
from scanloom.data.layouts.layout import DataTree
from scanloom.data.layouts.patterns import FOLDER
from scanloom.data.layouts.words import names_a_mask, words_in
from scanloom.imaging.io.dicom.series import common_folder
from scanloom.imaging.io.files import ITK, NIFTI, RASTER_SUFFIXES
from scanloom.imaging.io.tiff import TIFF


class Item(NamedTuple):
    stem: str  # the path below DATA, without the suffix
    suffix: str  # in lower case, or `FOLDER`
    path: Path
    is_dicom: bool = False

    @property
    def is_drawing(self) -> bool:
        """Whether the file is of a kind that can hold polygons or boundary lines, but never a scan."""
        return self.suffix in DRAWING_SUFFIXES

    @property
    def is_picture(self) -> bool:
        """Whether the format holds only 2D images. A TIFF file may be a stack."""
        return self.suffix in RASTER_SUFFIXES and self.suffix not in TIFF

    @property
    def is_volume(self) -> bool:
        return self.suffix in (*NIFTI, *ITK, FOLDER)

    def __hash__(self) -> int:
        return hash(self.stem)  # hashing a path is slow


def list_items(tree: DataTree) -> list[Item]:
    """The items of DATA, in order of path."""
    start = len(str(tree.root).rstrip("/")) + 1

    def file_item(path: Path, *, is_dicom: bool = False) -> Item:
        return Item(*split_suffix(str(path)[start:]), path, is_dicom)

    stacks = {common_folder(header.path for header in scan) for scan in tree.dicom.scans if len(scan) > 1}
    single = [scan[0] for scan in tree.dicom.scans if len(scan) == 1 and scan[0].path.parent not in stacks]
    items = [file_item(header.path, is_dicom=True) for header in (*single, *tree.dicom.structures)]
    items += [Item(str(folder)[start:], FOLDER, folder, is_dicom=True) for folder in stacks if folder != tree.root]
    files = [item for item in map(file_item, tree.files) if item.suffix not in ("", ".dcm")]
    if stacks:
        files = _with_slice_masks(files, stacks)
    return sorted(items + files, key=lambda item: item[:2])


def _with_slice_masks(files: list[Item], stacks: set[Path]) -> list[Item]:
    """Beside DICOM series, a folder of 2D masks is one mask, and a picture among the slices is a preview."""
    pictures = [item for item in files if item.suffix in RASTER_SUFFIXES]
    sizes = Counter((item.stem.rpartition("/")[0], item.path.parent) for item in pictures)
    folders = [
        Item(stem, FOLDER, path) for (stem, path), size in sizes.items() if size > 1 and names_a_mask(words_in(stem))
    ]
    taken = stacks | {folder.path for folder in folders}
    others = [item for item in files if item.suffix not in RASTER_SUFFIXES or item.path.parent not in taken]
    return others + [folder for folder in folders if folder.path not in stacks]
