"""Decoding a label map whose layers keep their order in every column."""

from collections.abc import Sequence

import numpy as np


def decode_in_order(probabilities: np.ndarray, axis: int, stack: Sequence[int]) -> np.ndarray:
    """Decode probabilities (class, *axes) into the ordered label map (1, *axes) with the largest summed probability.

    `stack` lists the layers along `axis`, with 0 where the background lies. A layer may thin out to nothing. Other
    labels, such as fluid, may lie anywhere between the first and the last entry.
    """
    columns = np.moveaxis(probabilities, axis + 1, -1)
    layers = np.array(stack, np.uint8)
    gains = columns[layers]
    others = np.array([label for label in range(len(columns)) if label not in stack], np.uint8)
    if not len(others):
        return np.moveaxis(layers[_best_entries(gains)], -1, axis)[None]
    likeliest_other = columns[others].max(axis=0)
    is_other = gains < likeliest_other
    is_other[[0, -1]] = False
    entries = _best_entries(np.where(is_other, likeliest_other, gains))
    takes_other = np.take_along_axis(is_other, entries[None], 0)[0]
    labels = np.where(takes_other, others[columns[others].argmax(axis=0)], layers[entries])
    return np.moveaxis(labels, -1, axis)[None]


def _best_entries(gains: np.ndarray) -> np.ndarray:
    """Dynamic programming over (entry, ..., depth).

    Each depth gets one entry of the stack. The entry's index never decreases along a column.
    Of all such assignments, the result has the largest summed gain.
    """
    depth = gains.shape[-1]
    totals = np.zeros((*gains.shape[:-1], depth + 1), np.float32)
    np.cumsum(gains, axis=-1, out=totals[..., 1:])
    boundaries = np.arange(depth + 1, dtype=np.int32)
    best = totals[0]  # the largest sum above each boundary, with the entries so far
    starts = []  # for each further entry and each boundary: where the entry begins if it ends there
    for total in totals[1:]:
        lead = best - total
        best_lead = np.maximum.accumulate(lead, axis=-1)
        starts.append(np.maximum.accumulate(np.where(lead == best_lead, boundaries, 0), axis=-1))
        best = best_lead + total
    end = np.full((*gains.shape[1:-1], 1), depth)
    entries = np.zeros(gains.shape[1:], np.uint8)
    for start in reversed(starts):
        end = np.take_along_axis(start, end, -1)
        entries[boundaries[:-1] >= end] += 1
    return entries
