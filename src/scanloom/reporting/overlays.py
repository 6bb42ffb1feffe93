"""A scan beside its label and its prediction, slice by slice."""

import io
from dataclasses import dataclass

import numpy as np
import PIL.Image

from scanloom.imaging.io.raster import stretch_greys
from scanloom.planning.scan import Scan
from scanloom.rendering.palette import with_labels

MAX_SLICES = 24  # so that a report stays small enough to open in the KFP UI
PANEL_SIDE, GAP = 320, 4


@dataclass(frozen=True)
class Slides:
    """Encoded images, of which the report shows one at a time."""

    images: list[bytes]
    panels: tuple[str, ...] = ()  # the titles of the panels in each image
    numbers: tuple[str, ...] = ()  # for a volume, each image's slice number
    first: int = 0  # the index of the image to show first


def draw_overlay(scan: Scan, truth: np.ndarray, prediction: np.ndarray, slice_axis: int | None) -> Slides:
    """Draw the scan, its label and its prediction. A volume opens at the slice with the most foreground."""
    panels = ("scan", "label", "prediction")
    spacing = scan.spacing or (1, 1)
    if slice_axis is None:
        greys = stretch_greys(scan.array if len(scan.array) == 3 else scan.array[:1])
        return Slides([_side_by_side(greys, truth, prediction, np.array(spacing))], panels)
    stacks = (np.moveaxis(each, slice_axis, 0) for each in (scan.array[0], truth, prediction))
    greys, truth, prediction = (np.rot90(stack, axes=(1, 2)) for stack in stacks)
    marked = np.count_nonzero(truth | prediction, axis=(1, 2))
    shown = _slices_to_show(marked)
    steps = np.delete(spacing, slice_axis)[::-1]
    planes = zip(stretch_greys(greys[shown]), truth[shown], prediction[shown], strict=True)
    images = [_side_by_side(grey[None], real, marks, steps) for grey, real, marks in planes]
    numbers = tuple(f"{index + 1} of {len(marked)}" for index in shown)
    return Slides(images, panels, numbers, int(marked[shown].argmax()))


def _slices_to_show(marked: np.ndarray) -> np.ndarray:
    """Show all slices of a short volume. For a long one, pick evenly spaced slices of the labelled part."""
    indices = np.flatnonzero(marked)
    low, high = 0, len(marked) - 1
    if len(marked) > MAX_SLICES and len(indices):
        low, high = max(indices[0] - 1, low), min(indices[-1] + 1, high)
    return np.union1d(np.linspace(low, high, MAX_SLICES).round().astype(int), [marked.argmax()])


def _side_by_side(greys: np.ndarray, truth: np.ndarray, prediction: np.ndarray, spacing: np.ndarray) -> bytes:
    extent = spacing * truth.shape
    height, width = np.maximum(np.rint(extent / extent.max() * PANEL_SIDE), 1).astype(int).tolist()
    resampling = PIL.Image.Resampling.BOX if max(truth.shape) > PANEL_SIDE else PIL.Image.Resampling.NEAREST
    sheet = PIL.Image.new("RGB", (3 * (PANEL_SIDE + GAP), height), "white")
    for index, classes in enumerate((np.zeros_like(truth), truth, prediction)):
        panel = with_labels(np.moveaxis(greys, 0, -1), classes).resize((width, height), resampling)
        sheet.paste(panel, (index * (PANEL_SIDE + GAP) + (PANEL_SIDE + GAP - width) // 2, 0))
    file = io.BytesIO()
    sheet.save(file, "JPEG", quality=85, subsampling=0)
    return file.getvalue()
