"""Deciding, over a whole data set, whether a few greys along the masks' edges are blends or thin classes."""

from collections.abc import Collection, Sequence

import numpy as np

from scanloom.data.annotations.mask import Legend
from scanloom.imaging.io.masks import WHITE
from scanloom.imaging.palette import colour_of


def without_blends(legends: Sequence[Legend], labels: Collection[int]) -> list[Legend]:
    """The legends with each blend recoded to the nearest class. The codes in `labels` are never blends."""
    classes = {0, *labels} | {code for legend in legends for code in legend.codes if code not in legend.thin_codes}
    blends = {code for legend in legends for code in legend.edge_codes}
    if any(legend.was_smoothed for legend in legends):
        blends |= {code for legend in legends for code in legend.thin_codes if code < WHITE}
    elif len(blends - classes) < 2:  # one such value is an outline, drawn on purpose
        return list(legends)
    blends -= classes
    shown = {code for legend in legends for code in _shown(legend)} - blends
    settled = []
    for legend in legends:
        own = _shown(legend) - blends
        choices = sorted(own if len(own) > 1 else shown | {0})
        settled.append(legend.recoded({code: _nearest(code, choices) for code in blends & legend.codes.keys()}))
    return settled


def _shown(legend: Legend) -> set[int]:
    return {0, *legend.codes} if legend.unmarked_voxels else set(legend.codes)


def _nearest(code: int, choices: Sequence[int]) -> int:
    return min(choices, key=lambda choice: float(np.linalg.norm(np.subtract(colour_of(choice), colour_of(code)))))
