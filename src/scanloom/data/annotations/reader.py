"""A case's label files, read into one mask on its grid."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from scanloom.data.annotations.dicom_structures import read_dicom_structures
from scanloom.data.annotations.label_regions import LabelRegion
from scanloom.data.annotations.mask import MAJORITY, Mask
from scanloom.data.annotations.merging import group_parts, is_ignored_name, merge_into, names_for
from scanloom.data.annotations.oct_layers import read_layers
from scanloom.data.annotations.parts import add_up, needs_regions
from scanloom.data.annotations.placing import place_on_first_channel
from scanloom.data.annotations.polygons import Drawing, is_labelme_file, read_coco_image, read_labelme
from scanloom.data.audit.findings import some
from scanloom.data.settings import RATED_BY, DataSettings
from scanloom.data.sources import Source
from scanloom.errors import InputError, Problem, about, collecting, raise_problems, reading
from scanloom.imaging.background import Border
from scanloom.imaging.image import Image, describe_shape
from scanloom.imaging.io.dicom.headers import Header, is_dicom_file, read_header
from scanloom.imaging.io.files import files_of, holds_lines, read_image
from scanloom.imaging.io.itk import slicer_segments
from scanloom.imaging.io.masks import ON_WHITE, SMOOTHED, WHITE, describe_code, read_label_map, read_region
from scanloom.imaging.io.tiff import TIFF
from scanloom.imaging.segmentation import IGNORED
from scanloom.imaging.smoothed_edges import find_thin_codes
from scanloom.imaging.transparency import BLACK_INK


def structure_headers(source: Source) -> list[Header]:
    """The headers of the SEG and RTSTRUCT files among the case's labels."""
    headers = []
    files = [file for path in source.labels if path.exists() for file in files_of(path)]
    for file in filter(is_dicom_file, files):
        with reading(file):
            headers.append(read_header(file))
    return [header for header in headers if header.holds_structures]


def ignored_value(settings: DataSettings, names: Mapping[int, str]) -> int | None:
    """The mask value that marks unlabelled voxels, if there is one."""
    if settings.ignored_number is not None:
        return settings.ignored_number
    return next((number for number, name in names.items() if is_ignored_name(name, settings)), None)


def read_mask(
    source: Source, headers: Sequence[Header], scans: Sequence[Image], settings: DataSettings, names: Mapping[int, str]
) -> Mask:
    """The case's mask on the first channel's grid. `scans` are the channels, each on its own grid."""
    if source.regions:
        mask = _read_regions(source.regions, scans, settings)
        if source.has_structure_files:
            mask.legend.needs_regions = needs_regions(mask)
    elif source.coco:
        with reading(f"{source.first_image}: its COCO annotations"):
            mask = _fill_drawing(read_coco_image(source.coco), scans[0], settings)
    elif headers:
        mask = read_dicom_structures(headers, scans, settings)
    elif len(source.labels) > 1:
        mask = add_up([_read_label_file(path, scans, settings, names) for path in source.labels], source.labels)
    elif holds_lines(source.labels[0]):
        mask = _read_layers(source.labels[0], scans, settings)
    elif is_labelme_file(source.labels[0]):
        with reading(source.labels[0]):
            mask = _fill_drawing(read_labelme(source.labels[0]), scans[0], settings)
    else:
        mask = _read_label_file(source.labels[0], scans, settings, names)
        if source.label_regions and mask.legend.structures is None:
            with about(source.labels[0]):
                mask = _join_into_regions(mask, source.label_regions, settings)
    mask.legend.unlabelled = source.unlabelled
    mask.record_contacts()
    return mask


def _read_label_file(path: Path, scans: Sequence[Image], settings: DataSettings, names: Mapping[int, str]) -> Mask:
    """Read a label map, or a segmentation of 3D Slicer."""
    segments = _slicer_segments(path)
    if segments:
        return _read_segments(path, segments, scans, settings)
    ignore = ignored_value(settings, names)
    notes: list[str] = []
    label_map = read_label_map(path, scans[0], ignore=ignore)
    codes = place_on_first_channel(label_map, path, scans, notes)
    with about(path):
        mask = Mask.of_label_map(codes, ignore, label_map.palette)
    mask.notes = notes
    mask.legend.has_black_ink = BLACK_INK in label_map.notes
    mask.legend.was_smoothed = SMOOTHED in label_map.notes
    if not (label_map.palette or mask.legend.was_smoothed):
        mask.legend.thin_codes, mask.legend.edge_codes = find_thin_codes(codes)
    return mask


def _join_into_regions(label_map: Mask, regions: Sequence[LabelRegion], settings: DataSettings) -> Mask:
    mask = replace(Mask.without_structures(label_map.codes.shape), notes=label_map.notes)
    if label_map.ignored is not None:
        mask.ignore(label_map.ignored)
    unused = sorted(label_map.legend.codes.keys() - {value for region in regions for value in region.values})
    if unused:
        raise InputError(
            f"it holds {some(map(describe_code, unused))}, which no region of dataset.json lists.",
            fix="Add each value to a region, or remove it from the mask.",
        )
    named = [(region.name, number, region) for number, region in enumerate(regions, 1)]
    for name, number, parts in group_parts(named, settings, mask):
        marked = np.isin(label_map.codes, [value for part in parts for value in part.values]) * np.uint8(WHITE)
        merge_into(mask, name, number, [marked], [part.name for part in parts])
    if not settings.structures:
        for region in regions:
            for structure in mask.legend.named(region.name):
                structure.value = region.painted_as
    mask.legend.needs_regions = True
    return mask


def _fill_drawing(drawing: Drawing, scan: Image, settings: DataSettings) -> Mask:
    """The objects of each category together are a structure."""
    if scan.affine is not None:
        raise InputError("polygons can label only a 2D image.", fix="Give a label map.")
    if drawing.shape not in (None, scan.shape):
        raise InputError(
            f"it was drawn on an image of {describe_shape(drawing.shape or ())}, "
            f"but the scan is {describe_shape(scan.shape)}.",
            fix="Give the image that it was drawn on.",
        )
    mask = replace(Mask.without_structures(scan.shape), notes=list(drawing.notes))
    named = [(name, number, name) for name, number in drawing.categories.items()]
    for name, number, parts in group_parts(named, settings, mask):
        # An image need not show every category, so a structure that lacks a part is no fault.
        merge_into(mask, name, number, [drawing.fill(parts, (scan.shape[0], scan.shape[1])) * np.uint8(WHITE)], [])
    mask.legend.lists_only_present = True
    return mask


def check_mask_files(source: Source, settings: DataSettings, names: Mapping[int, str], problems: list[Problem]) -> None:
    """Check a case's label files when its scan cannot be read. Add what is wrong to `problems`."""
    for path in source.regions.values():
        with collecting(problems):
            read_region(path, source.frame)
    for path in source.labels:
        needs_its_scan = path.is_dir() or holds_lines(path) or (path.exists() and is_dicom_file(path))
        if is_labelme_file(path):
            with collecting(problems), reading(path):
                read_labelme(path)
        elif not needs_its_scan:
            with collecting(problems):
                read_label_map(path, None, ignore=ignored_value(settings, names))


def _read_regions(regions: Mapping[str, Path], scans: Sequence[Image], settings: DataSettings) -> Mask:
    mask = Mask.without_structures(scans[0].shape)
    problems: list[str] = []
    files = defaultdict(list)
    borders = []
    numbers: dict[str, int] = {}
    for column, path in regions.items():
        # A column that ends in @ has no rater, even if the region's name holds an @.
        region, _, rater = column.rpartition(RATED_BY) if column.endswith(RATED_BY) else column.partition(RATED_BY)
        numbers.setdefault(region, len(numbers) + 1)
        for picked in names_for(region, numbers[region], settings, mask):
            files[picked].append((region, rater, path))
    for (name, number), parts in files.items():
        with collecting(problems):
            by_rater: dict[str, np.ndarray] = {}
            for _, rater, path in parts:
                file = read_region(path, scans[0].frame)
                placed = place_on_first_channel(file, path, scans, mask.notes)
                mask.legend.has_black_ink |= BLACK_INK in file.notes
                mask.legend.has_colour_on_white |= ON_WHITE in file.notes
                if placed.ndim == 2 or path.name.lower().endswith(TIFF):
                    borders.append(Border.of((placed >= MAJORITY) * np.uint8(WHITE)))
                by_rater[rater] = np.maximum(placed, by_rater.get(rater, placed))
            merge_into(mask, name, number, [_agreement(name, by_rater)], [region for region, _, _ in parts])
            for rater, marked in by_rater.items():
                if name and rater:
                    mask.add_rating(name, rater, marked)
    raise_problems(problems)
    if borders:
        mask.legend.border = Border.total(borders)
        mask.legend.size = mask.codes.size
        mask.legend.has_white_file = any(0 not in border.area for border in borders)
    mask.legend.needs_regions = True
    return mask


def _agreement(name: str, by_rater: Mapping[str, np.ndarray]) -> np.ndarray:
    if len(by_rater) == 1:
        return next(iter(by_rater.values()))
    if "" in by_rater:
        raise InputError(
            f"{name} has masks with named raters, and one with no rater.", fix="Name its rater, or remove that column."
        )
    return np.rint(np.mean(list(by_rater.values()), axis=0, dtype=np.float32)).astype(np.uint8)


def _read_layers(path: Path, scans: Sequence[Image], settings: DataSettings) -> Mask:
    """Each layer is a structure, named after the lines above and below it."""
    mask = Mask.without_structures(scans[0].shape)
    lines, layers = read_layers(path, scans[0])
    numbers = place_on_first_channel(layers, path, scans, mask.notes)
    groups = defaultdict(list)
    for layer, bounds in enumerate(lines.layers, 1):
        for name, number in names_for("-".join(bounds), layer, settings, mask):
            groups[number, name].append(layer)
    for (number, name), merged in sorted(groups.items()):
        bounds_of = Counter(line for layer in merged for line in lines.layers[layer - 1])
        outermost = [line for line, count in bounds_of.items() if count == 1]
        merge_into(mask, name, number, [np.isin(numbers, merged) * np.uint8(WHITE)], outermost)
    unknown = numbers == IGNORED
    if unknown.any():
        mask.ignore(unknown)
    mask.legend.is_of_lines = True
    return mask


def _slicer_segments(path: Path) -> list[tuple[str, int, int]]:
    with reading(path):
        return slicer_segments(path) if path.suffix.lower() == ".nrrd" and path.is_file() else []


def _read_segments(
    path: Path, segments: Sequence[tuple[str, int, int]], scans: Sequence[Image], settings: DataSettings
) -> Mask:
    mask = Mask.without_structures(scans[0].shape)
    layers = read_image(path, is_mask=True)
    named = [(name, value, (name, layer, value)) for name, layer, value in segments]
    for name, number, parts in group_parts(named, settings, mask):
        with reading(path):
            drawn = [(layers.array[layer] == value)[None] * np.uint8(WHITE) for _, layer, value in parts]
        placed = [place_on_first_channel(replace(layers, array=each), path, scans, mask.notes) for each in drawn]
        merge_into(mask, name, number, placed, [own_name for own_name, _, _ in parts])
    return mask
