"""Converting between a 2D mask and closed contours, whose points are (row, column) in pixels."""

import math
from collections.abc import Sequence

import numpy as np

from scanloom.errors import InputError

# An outline runs just inside its pixels' edges, so that readers which round its points get the same mask.
CONTOUR_LEVEL = 0.51
# Filling takes about 60 bytes each time that an edge crosses a row.
MAX_CROSSINGS = 1 << 26


def fill_contours(outlines: Sequence[np.ndarray], shape: tuple[int, int]) -> np.ndarray:
    """The pixels whose centres are inside by the even-odd rule, or lie on an edge drawn between two centres."""
    starts = np.concatenate(outlines).round(3)
    ends = np.concatenate([np.roll(outline, -1, axis=0) for outline in outlines]).round(3)
    # Both directions of a keyhole's channel must cross a row at the same point, so all edges run downwards.
    runs_upwards = (starts[:, 0] > ends[:, 0])[:, None]
    top = np.where(runs_upwards, ends, starts)
    bottom = np.where(runs_upwards, starts, ends)
    first, stop = (np.ceil(points[:, 0]).clip(0, shape[0]).astype(int) for points in (top, bottom))
    # One entry for each pair of an edge and a row that it crosses.
    counts = stop - first
    if counts.sum() > MAX_CROSSINGS:
        raise InputError("an outline is too long to fill.", fix="Export it as a mask.")
    edges = np.repeat(np.arange(len(top)), counts)
    rows = first[edges] + np.arange(len(edges)) - np.repeat(counts.cumsum() - counts, counts)
    spans = (bottom - top)[edges]
    columns = top[edges, 1] + (rows - top[edges, 0]) * spans[:, 1] / spans[:, 0]
    crossings = np.zeros((shape[0], shape[1] + 1), np.uint8)
    np.add.at(crossings, (rows, np.ceil(columns).clip(0, shape[1]).astype(int)), 1)
    inside = (crossings.cumsum(axis=1, dtype=np.uint8) & 1)[:, :-1].astype(bool)

    # Some tools draw contours through pixel centres, and count those pixels as inside.
    both = np.hstack([top, bottom])
    is_on_centres = ((both == both.round()) & (both >= 0) & (both < shape * 2)).all(axis=1)
    for start, end in both[is_on_centres].astype(int).reshape(-1, 2, 2):
        inside[tuple(np.linspace(start, end, math.gcd(*(end - start)) + 1).round().astype(int).T)] = True
    return inside


def fill_polygon(points: np.ndarray, shape: tuple[int, int]) -> np.ndarray:
    """Fill a labelling tool's polygon, whose points are (x, y) from the image's top left corner."""
    if len(points) < 3:
        return np.zeros(shape, bool)
    outline = points[:, ::-1] - 0.5
    # An image may have thousands of objects, so only the polygon's own box is worked on.
    top, left = np.floor(outline.min(axis=0)).clip(0, shape).astype(int)
    bottom, right = np.ceil(outline.max(axis=0) + 1).clip(0, shape).astype(int)
    inside = np.zeros(shape, bool)
    inside[top:bottom, left:right] = fill_contours([outline - (top, left)], (bottom - top, right - left))
    return inside


def trace_contours(mask: np.ndarray) -> list[np.ndarray]:
    """A contour for each connected component. Holes are joined to it by keyholes, which suit any filling rule."""
    import contourpy  # slow to import

    generator = contourpy.contour_generator(z=np.pad(mask, 1).astype(float), fill_type="OuterOffset")
    outlines = []
    for points, offsets in zip(*generator.filled(CONTOUR_LEVEL, 2), strict=True):
        outer, *holes = (ring[:-1, ::-1] - 1 for ring in np.split(np.asarray(points), np.asarray(offsets)[1:-1]))
        for hole in sorted(holes, key=lambda ring: ring[:, 1].min()):
            outer = _join(outer, np.roll(hole, -hole[:, 1].argmin(), axis=0))
        outlines.append(_corners(outer))
    return outlines


def _join(outer: np.ndarray, hole: np.ndarray) -> np.ndarray:
    """Join a hole to the outline by a keyhole. The cut runs left from the hole's first point to the outline."""
    is_left = np.isclose(outer[:, 0], hole[0, 0]) & (outer[:, 1] < hole[0, 1])
    at = np.where(is_left, outer[:, 1], -np.inf).argmax()
    return np.concatenate([outer[: at + 1], hole, hole[:1], outer[at:]])


def _corners(ring: np.ndarray) -> np.ndarray:
    """The contour without its collinear points."""
    before = ring - np.roll(ring, 1, axis=0)
    after = np.roll(ring, -1, axis=0) - ring
    return ring[np.abs(before[:, 0] * after[:, 1] - before[:, 1] * after[:, 0]) > 1e-9]
