"""2D images whose objects are outlined in COCO's JSON files: one for all images, or one for each split."""

import mmap
import re
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from pydantic import BaseModel, FiniteFloat

from scanloom.data.annotations.polygons import CocoImage, CocoObject, RunLengths, read_json
from scanloom.data.audit.findings import Finding, some
from scanloom.data.layouts.layout import DataTree, Layout
from scanloom.data.layouts.splits import settle_splits
from scanloom.data.layouts.words import SplitName, split_of_folder
from scanloom.data.paths import case_name
from scanloom.data.settings import ONLY_CHANNEL
from scanloom.data.sources import DataSet, Source
from scanloom.errors import InputError, Problem, reading
from scanloom.imaging.io.files import RASTER_SUFFIXES, suffix_of, without_suffix
from scanloom.wording import count

SUFFIX = ".json"
# More JSON files than this describe single images, and are not opened.
MOST_FILES = 30
SECTIONS = (rb'"images"\s*:', rb'"annotations"\s*:', rb'"categories"\s*:')
OUTLINE = rb'"segmentation"\s*:\s*(\{|\[\s*\[\s*[-\d])'
MASK_FOLDERS = ("labels", "masks")


class _Image(BaseModel):
    id: int | str
    file_name: str
    height: int | None = None
    width: int | None = None


class _Annotation(BaseModel):
    image_id: int | str
    category_id: int
    segmentation: list[list[FiniteFloat]] | RunLengths | None = None


class _Category(BaseModel):
    id: int
    name: str


class _File(BaseModel):
    images: list[_Image]
    annotations: list[_Annotation]
    categories: list[_Category]


def _candidates(tree: DataTree) -> list[Path]:
    """The JSON files that are not named after an image. None count if there is a folder of masks."""
    if not tree.is_folder:
        return [tree.path] if tree.path.suffix.lower() == SUFFIX else []
    files = [file for file in tree.files if file.name.lower().endswith(SUFFIX)]
    if not files:
        return []
    images = _images(tree)
    stems = {without_suffix(image.name) for image in images}
    files = [file for file in files if file.stem not in stems]
    has_masks = any(image.parent.name.lower() in MASK_FOLDERS for image in images)
    return files if images and not has_masks and len(files) <= MOST_FILES else []


def _images(tree: DataTree) -> list[Path]:
    return [file for file in tree.files_in(tree.root) if suffix_of(file.name) in RASTER_SUFFIXES]


def _coco_files(tree: DataTree) -> list[Path]:
    """COCO's files, if any of them holds an outline. Boxes alone are no labels, and leave the data to other layouts."""
    files = [file for file in _candidates(tree) if _holds(file, SECTIONS)]
    return files if any(_holds(file, [OUTLINE]) for file in files) else []


def _holds(path: Path, patterns: Sequence[bytes]) -> bool:
    with reading(path):
        if not path.stat().st_size:
            return False
        with path.open("rb") as stream, mmap.mmap(stream.fileno(), 0, access=mmap.ACCESS_READ) as content:
            return all(re.search(pattern, content) for pattern in patterns)


def _list_cases(tree: DataTree) -> DataSet:
    data = DataSet(root=tree.root, sources=[])
    images = _images(tree)
    by_name = defaultdict(list)
    for image in images:
        by_name[image.name.casefold()].append(image)
    sources: dict[Path, Source] = {}
    for path in _coco_files(tree):
        with reading(path):
            entries = _entries(read_json(path, _File, "COCO"))
        split = _split_of(path, tree.root)
        for file_name, entry in entries:
            parts = file_name.replace("\\", "/").casefold().split("/")
            found = _best_matches(parts, by_name.get(parts[-1], []), path, tree.root)
            if not found:
                data.stray_labels.append(f"{path}: it lists {file_name}, but {tree.root} holds no such image.")
            elif len(found) > 1:
                cause = f"{path}: {file_name} could be any of {some(map(str, found))}."
                data.problems.append(Problem(cause, fix="Give each file_name with its folder."))
            elif found[0] in sources:
                cause = f"{found[0]}: it is listed twice, the second time in {path}."
                sources[found[0]].problems.append(Problem(cause, fix="Keep one set of annotations for each image."))
            else:
                source = Source(name=without_suffix(found[0].name), images={ONLY_CHANNEL: found[0]})
                source.side = split or _split_of(found[0], tree.root, folders_only=True)
                source.coco = entry.model_dump_json() if tree.with_labels else ""
                sources[found[0]] = source
    unlisted = [image for image in images if image not in sources]
    if not tree.with_labels:
        data.stray_labels = []
        sources |= {image: Source(name=without_suffix(image.name), images={ONLY_CHANNEL: image}) for image in unlisted}
    elif unlisted:
        names = some(str(image.relative_to(tree.root)) for image in unlisted)
        problem = f"No COCO file lists {count(len(unlisted), 'image')}, so they are not used: {names}."
        fix = "If they show none of the objects, list them with no annotations."
        tree.ignore(unlisted, "no COCO file lists them")
        data.passed_over.append(Finding(severity="warning", kind="unlisted images", problem=problem, fix=fix))
    if len({source.name.casefold() for source in sources.values()}) < len(sources):
        for image, source in sources.items():
            source.name = case_name(image, tree.root)
    data.sources = list(sources.values())
    if tree.with_labels:
        settle_splits(data, tree)
    return data


def _entries(file: _File) -> list[tuple[str, CocoImage]]:
    """Each image's file name and objects. An image with no annotation shows none of the categories."""
    names = {category.id: category.name for category in file.categories}
    objects: dict[str, list[CocoObject]] = {str(image.id): [] for image in file.images}
    if len(objects) < len(file.images):
        raise InputError("two of its images have the same id.", fix="Export it again.")
    for each in file.annotations:
        if str(each.image_id) not in objects or each.category_id not in names:
            raise InputError("an annotation refers to an image or category that is not listed.", fix="Export it again.")
        found = CocoObject(category=names[each.category_id], number=each.category_id, segmentation=each.segmentation)
        objects[str(each.image_id)].append(found)
    entries = []
    for image in file.images:
        shape = (image.height, image.width) if image.height and image.width else None
        entries.append((image.file_name, CocoImage(shape=shape, objects=objects[str(image.id)])))
    return entries


def _best_matches(parts: Sequence[str], namesakes: Sequence[Path], listed_in: Path, root: Path) -> list[Path]:
    """The images that best fit a `file_name`. Only the data's own files are offered, so no name leads out of it."""

    def fit(image: Path) -> tuple[int, bool, bool]:
        own = [part.casefold() for part in image.relative_to(root).parts]
        shared = max(length for length in range(1, len(parts) + 1) if own[-length:] == list(parts[-length:]))
        is_of_split = _split_of(image, root, folders_only=True) == _split_of(listed_in, root)
        return shared, image.is_relative_to(listed_in.parent), is_of_split

    if len(namesakes) < 2:
        return list(namesakes)
    fits = {image: fit(image) for image in namesakes}
    best = max(fits.values())
    return [image for image in namesakes if fits[image] == best]


def _split_of(path: Path, root: Path, *, folders_only: bool = False) -> SplitName | None:
    """The split that a path names, as `instances_val2017.json` and `train/_annotations.coco.json` do."""
    named = path.parent if folders_only else path
    return split_of_folder(named.relative_to(root).as_posix())


LAYOUT = Layout(
    title="2D images with COCO's JSON files",
    labelled_title="2D images with COCO's JSON files",
    recognises=lambda tree: bool(_coco_files(tree)),
    list_cases=_list_cases,
    side_files=_candidates,
    file_suffixes=(SUFFIX,),
    lists_its_files=True,
)
