"""A scan beside its label and its prediction, slice by slice."""

import io
from dataclasses import dataclass

import numpy as np
import PIL.Image

from scanloom.imaging.io.raster import stretch_greys
from scanloom.rendering.palette import with_labels
from scanloom.transforms.enhance import Scan

MOST_SLICES = 24  # so that a report stays small enough to open in the KFP UI
PANEL_SIDE, GAP = 320, 4


@dataclass(frozen=True)
class Slides:
    pictures: list[bytes]
    panels: tuple[str, ...] = ()  # what lies side by side in each
    numbers: tuple[str, ...] = ()  # of a volume's slices
    first: int = 0  # the one to show first


def draw_overlay(scan: Scan, truth: np.ndarray, prediction: np.ndarray, slice_axis: int | None) -> Slides:
    """A volume opens at the slice with the most to see."""
    panels, spacing = ("scan", "label", "prediction"), scan.spacing or (1, 1)
    if slice_axis is None:
        greys = stretch_greys(scan.array if len(scan.array) == 3 else scan.array[:1])
        return Slides([_side_by_side(greys, truth, prediction, np.array(spacing))], panels)
    stacks = (np.moveaxis(each, slice_axis, 0) for each in (scan.array[0], truth, prediction))
    greys, truth, prediction = (np.rot90(stack, axes=(1, 2)) for stack in stacks)
    marked = np.count_nonzero(truth | prediction, axis=(1, 2))
    shown = _slices_to_show(marked)
    steps = np.delete(spacing, slice_axis)[::-1]
    planes = zip(stretch_greys(greys[shown]), truth[shown], prediction[shown], strict=True)
    pictures = [_side_by_side(grey[None], real, marks, steps) for grey, real, marks in planes]
    numbers = tuple(f"{place + 1} of {len(marked)}" for place in shown)
    return Slides(pictures, panels, numbers, int(marked[shown].argmax()))


def _slices_to_show(marked: np.ndarray) -> np.ndarray:
    """All, or some from just before the marked ones to just after."""
    places = np.flatnonzero(marked)
    is_whole = len(marked) <= MOST_SLICES or not len(places)
    low, high = (0, len(marked) - 1) if is_whole else (max(places[0] - 1, 0), min(places[-1] + 1, len(marked) - 1))
    return np.union1d(np.linspace(low, high, MOST_SLICES).round().astype(int), [marked.argmax()])


def _side_by_side(greys: np.ndarray, truth: np.ndarray, prediction: np.ndarray, spacing: np.ndarray) -> bytes:
    extent = spacing * truth.shape
    height, width = np.maximum(np.rint(extent / extent.max() * PANEL_SIDE), 1).astype(int).tolist()
    resampling = PIL.Image.Resampling.BOX if max(truth.shape) > PANEL_SIDE else PIL.Image.Resampling.NEAREST
    sheet = PIL.Image.new("RGB", (3 * (PANEL_SIDE + GAP), height), "white")
    for place, classes in enumerate((0 * truth, truth, prediction)):
        panel = with_labels(np.moveaxis(greys, 0, -1), classes).resize((width, height), resampling)
        sheet.paste(panel, (place * (PANEL_SIDE + GAP) + (PANEL_SIDE + GAP - width) // 2, 0))
    sheet.save(file := io.BytesIO(), "JPEG", quality=85, subsampling=0)
    return file.getvalue()
