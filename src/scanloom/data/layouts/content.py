"""Telling masks from scans by their pixels. Only a small sample of the files is ever read."""

import json
from collections.abc import Iterable
from enum import Enum, auto

import numpy as np

from scanloom.data.layouts.items import Item
from scanloom.data.layouts.layout import DataTree
from scanloom.data.layouts.patterns import FOLDER
from scanloom.errors import InputError
from scanloom.imaging.io.files import LINE_TABLE, RASTER_SUFFIXES, files_of, read_image
from scanloom.imaging.io.first_slices import first_slices
from scanloom.imaging.io.masks import WHITE

MOST_FILES_READ = 64
MOST_VOXELS_COMPARED = 1 << 20
FEW_VALUES = 8
MOST_LABELS = 256
LARGEST_LABEL_NUMBER = 15  # in a mask with few values. Brighter greys are shares of raters
# A mask with more than a few values changes between fewer neighbours than this, outside its background.
MOST_CHANGES = 0.3
NEARLY = 0.04  # of the range of values


class Look(Enum):
    BINARY_MASK = auto()  # of one structure. Its greys may be shares of raters
    LABEL_MAP = auto()
    SCAN = auto()
    BLANK = auto()
    # Unreadable or not read; or mostly flat, as both a smoothed mask and a cropped scan are.
    UNCLEAR = auto()

    @property
    def is_mask(self) -> bool:
        return self in (Look.BINARY_MASK, Look.LABEL_MAP)


class Sample:
    """The files that have been looked at."""

    def __init__(self, tree: DataTree) -> None:
        self._tree = tree
        self._looks: dict[Item, Look] = {}

    def look(self, item: Item) -> Look:
        if item.is_dicom or item.suffix in (FOLDER, LINE_TABLE):
            return Look.UNCLEAR
        if item not in self._looks and not self.is_spent:
            self._looks[item] = self._read(item)
        return self._looks.get(item, Look.UNCLEAR)

    def first_clear_look(self, items: Iterable[Item]) -> Look:
        look = Look.UNCLEAR
        for look in map(self.look, items):
            if look.is_mask or look == Look.SCAN:
                break
        return look

    @property
    def is_spent(self) -> bool:
        return len(self._looks) >= MOST_FILES_READ

    def _read(self, item: Item) -> Look:
        self._tree.fetch([item.path])
        try:
            if item.is_drawing:
                described = json.loads(item.path.read_bytes())
                return Look.LABEL_MAP if isinstance(described, dict) and "shapes" in described else Look.UNCLEAR
            self._tree.fetch(files_of(item.path))  # a header's data file
            start = first_slices(item.path, MOST_VOXELS_COMPARED)
            if start is not None and _is_noisy(start):
                return Look.SCAN
            look = look_of(read_image(item.path).array)
            if look == Look.BLANK and item.suffix in RASTER_SUFFIXES:  # it may be drawn in its transparency
                return look_of(read_image(item.path, is_mask=True).array)
            return look
        except InputError, OSError, ValueError, RecursionError:  # reported when the case is read
            return Look.UNCLEAR


def _is_noisy(slices: np.ndarray) -> bool:
    """Whether most voxels differ from their neighbours, as in no mask."""
    return bool(np.mean(np.diff(np.nan_to_num(slices), axis=0) != 0) > 0.5) and len(np.unique(slices)) > FEW_VALUES


def look_of(array: np.ndarray) -> Look:
    """What an array of channels looks like."""
    lines = _some_lines(array)
    low, high = float(lines.min()), float(lines.max())
    if not low < high:
        return Look.BLANK
    # Each colour becomes one number.
    codes = sum(channel.astype(float) * (high - low + 1) ** number for number, channel in enumerate(lines[:3]))
    assert isinstance(codes, np.ndarray)
    values, counts = np.unique(codes, return_counts=True)
    if len(values) == 1:
        return Look.BLANK
    if len(values) <= FEW_VALUES:
        are_agreements = len(lines) == 1 and values[1] > LARGEST_LABEL_NUMBER and high <= WHITE
        return Look.BINARY_MASK if len(values) == 2 or are_agreements else Look.LABEL_MAP
    is_marked = codes != values[counts.argmax()]
    changes = np.count_nonzero(np.diff(codes)) / np.count_nonzero(is_marked)
    has_background = counts.max() > codes.size / 4
    if len(values) <= MOST_LABELS and changes < MOST_CHANGES and has_background:
        return Look.LABEL_MAP
    # A mask with smoothed edges, or saved as JPEG, is nearly all black and white.
    greys = (lines.max(axis=0).astype(float) - low) / (high - low)
    fewer, more = sorted((np.mean(greys <= NEARLY), np.mean(greys >= 1 - NEARLY)))
    between = 1 - fewer - more
    if between < min(fewer, 0.2) and high - low <= WHITE:
        return Look.BINARY_MASK
    # Thin structures, such as vessels, are mostly edge.
    is_2d = array.ndim == 3
    return Look.UNCLEAR if between < 0.3 and (is_2d or between < 5 * fewer) else Look.SCAN


def has_few_values(array: np.ndarray) -> bool:
    """Whether the array has as few values as only a mask has, and is not blank."""
    sample = array.ravel("K")[:: array.size // 1000 + 1]
    return len(np.unique(sample)) <= FEW_VALUES and 1 < len(np.unique(array)) <= FEW_VALUES


def _some_lines(array: np.ndarray) -> np.ndarray:
    """Evenly spread lines of voxels along the longest axis, as (channel, line, position)."""
    along = np.moveaxis(array, 1 + int(np.argmax(array.shape[1:])), -1)
    step = max(round((along[0].size / MOST_VOXELS_COMPARED) ** (1 / max(along.ndim - 2, 1))), 1)
    spread = along[:, *[slice(None, None, step)] * (along.ndim - 2)]
    return np.nan_to_num(spread.reshape(len(array), -1, along.shape[-1]), posinf=0, neginf=0)
