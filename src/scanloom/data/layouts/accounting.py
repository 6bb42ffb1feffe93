"""What becomes of every file of DATA: what it is used as, or why it is ignored."""

import os
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path

from scanloom.data.audit.findings import Finding, some
from scanloom.data.layouts.dicom_files import may_be_dicom
from scanloom.data.layouts.file_names import TEXT_SUFFIXES, has_scan_suffix
from scanloom.data.layouts.layout import DataTree, Layout
from scanloom.data.sources import DataSet, FileGroup
from scanloom.errors import displayed
from scanloom.imaging.io.files import RASTER_SUFFIXES, files_of, is_clutter
from scanloom.wording import count

HIDDEN = "hidden or system files"
UNPAIRED = "scans or masks that belong to no case"
OTHER = "not scans or labels"


def account_for_files(tree: DataTree, data: DataSet, layout: Layout) -> list[FileGroup]:
    """Every file in exactly one group. If DATA is a file, the other files of its folder are not DATA's."""
    uses = dict.fromkeys(filter(Path.is_file, layout.side_files(tree)), "descriptions of the data")
    for source in data.sources:
        for channel, image in source.images.items():
            use = "scans" if len(source.images) == 1 else f"scans of the channel {channel}"
            uses |= dict.fromkeys(_read_with(source.members.get(channel, [image])), use)
        for file in _read_with([*source.labels, *source.regions.values()], with_pictures=True):
            uses.setdefault(file, "labels")
    reasons = {file: reason for path, reason in tree.ignored.items() for file in files_of(path)}
    unknown = "the table of cases does not name them" if layout.lists_its_files else UNPAIRED
    listed = dict(_walk(tree.path)) if tree.is_folder else {}
    groups = defaultdict(list)
    for file, is_hidden in (dict.fromkeys(uses, False) | listed).items():
        if file in uses:
            key = True, uses[file]
        elif is_hidden:
            key = False, HIDDEN
        else:
            key = False, reasons.get(file) or (unknown if _is_an_image(file) else OTHER)
        groups[key].append(displayed(os.path.relpath(file, tree.root)))
    ordered = sorted(groups.items(), key=lambda group: not group[0][0])
    return [FileGroup(is_used=is_used, what=what, files=sorted(files)) for (is_used, what), files in ordered]


def unused_images(tree: DataTree, data: DataSet) -> list[Finding]:
    """A warning about scans and masks that the layout neither uses nor gives a reason to leave out."""
    known = {str(path) for source in data.sources for path in source.paths} | set(map(str, tree.ignored))
    unused = [
        file
        for file in tree.files
        if str(file) not in known and _is_an_image(file) and known.isdisjoint(map(str, file.parents))
    ]
    if not unused:
        return []
    names = some(displayed(os.path.relpath(file, tree.root)) for file in unused)
    problem = f"No case has {count(len(unused), 'file')} in a format of scans and masks: {names}."
    fix = "To use them, describe the folder with data.images and data.masks, or list the cases in a case sheet."
    return [Finding(severity="warning", kind="unused files", problem=problem, fix=fix)]


def _is_an_image(file: Path) -> bool:
    return has_scan_suffix(file) or file.name.lower().endswith(".dcm")


def _read_with(paths: Iterable[Path], *, with_pictures: bool = False) -> Iterator[Path]:
    """The files that are read for these scans or labels."""
    for path in filter(Path.exists, paths):
        for file in files_of(path):
            is_picture = with_pictures and file.name.lower().endswith(RASTER_SUFFIXES)
            is_slice = may_be_dicom(file) and not file.name.lower().endswith(TEXT_SUFFIXES)
            if not path.is_dir() or is_picture or is_slice:
                yield Path(os.path.normpath(file))


def _walk(root: Path) -> Iterator[tuple[Path, bool]]:
    """Each file, and whether it is hidden. A hidden folder, such as `.git`, counts as one file."""
    seen = set()
    for folder, subfolders, names in os.walk(root, followlinks=True):
        real = os.path.realpath(folder)
        if real in seen:
            subfolders.clear()
            continue
        seen.add(real)
        hidden = [name for name in subfolders if is_clutter(Path(name))]
        subfolders[:] = sorted(set(subfolders) - set(hidden))
        for name in *names, *hidden:
            yield Path(folder, name), is_clutter(Path(name))
