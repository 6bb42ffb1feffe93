"""Decoding a label map whose layers keep their order in every column."""

import torch
from torch import Tensor

from scanloom.imaging.layers import Layers


def decode_in_order(probabilities: Tensor, layers: Layers) -> Tensor:
    """From (class, *axes) to the label map with ordered layers that has the most voxels right in expectation.

    A layer may thin out to nothing, and other labels, such as fluid, may lie anywhere within the outermost layers.
    """
    columns = probabilities.movedim(layers.axis + 1, -1)
    stack = torch.tensor(layers.stack, device=columns.device)
    likeliest_other, other = columns.index_fill(0, stack, -1).max(dim=0)
    gains = columns[stack]
    is_other = gains < likeliest_other
    is_other[[0, -1]] = False
    entries = _best_entries(torch.where(is_other, likeliest_other, gains))
    labels = torch.where(is_other.gather(0, entries[None])[0], other, stack[entries])
    return labels.movedim(-1, layers.axis)[None].byte()


def _best_entries(gains: Tensor) -> Tensor:
    """From (entry, ..., position) to the sequence of entries that never decreases and has the largest sum."""
    totals = torch.nn.functional.pad(gains, (1, 0)).cumsum(dim=-1)
    best, starts = totals[0], []  # the best sum up to each position, from the entries so far
    for total in totals[1:]:
        lead, start = (best - total).cummax(dim=-1)
        best = lead + total
        starts.append(start)
    positions = torch.arange(gains.shape[-1], device=gains.device)
    end = torch.full((*gains.shape[1:-1], 1), len(positions), device=gains.device)
    entries = torch.zeros_like(gains[0], dtype=torch.long)
    for start in reversed(starts):
        end = start.gather(-1, end)
        entries += positions >= end
    return entries
