"""Putting a mask on the grid of a case's first channel."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from scanloom.errors import InputError, about, collecting
from scanloom.imaging.geometry import place_mask, resample_onto
from scanloom.imaging.image import Image
from scanloom.imaging.one_slice import as_2d_mask, as_one_slice


def place_on_first_channel(mask: Image, path: Path, scans: Sequence[Image], notes: list[str]) -> np.ndarray:
    """The mask on the first channel's grid. It may have been drawn on any channel."""
    problems: list[str] = []
    for scan in scans:
        with collecting(problems), about(path):
            fitted = as_one_slice(as_2d_mask(mask, scan), scan)
            placed = onto_first_channel(place_mask(fitted, scan)[0], scan, scans, notes)
            notes += [f"its mask: {note}" for note in fitted.notes]
            return placed
    raise InputError(problems[0])


def onto_first_channel(array: np.ndarray, scan: Image, scans: Sequence[Image], notes: list[str]) -> np.ndarray:
    if scan is scans[0]:
        return array
    moved = resample_onto(scan.like(array[None]), scans[0], is_mask=True)
    notes += moved.notes
    return moved.array[0]
