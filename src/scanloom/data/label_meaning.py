"""Noticing that a label has changed its meaning, by comparing the earlier and the present labels of the same scans."""

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

import numpy as np
from pydantic import BaseModel

from scanloom.data.annotations.mask import Mask
from scanloom.data.audit.findings import some
from scanloom.data.labels import Label
from scanloom.data.settings import name_key
from scanloom.errors import InputError
from scanloom.wording import count

BACKGROUND = 0
DIGITS = 4
# Distances are relative to the regions' own size. A disc that moves by its radius has gone a distance of 1.
SAME_REGION = 0.5
NOISE = 0.03
ELSEWHERE = 1.5
# A change in fewer scans, or in a smaller share of those that had the label, is taken for a correction.
SWAPPED_SCANS = 2
CHANGED_SCANS = 3
CHANGED_SHARE = 0.1


class Extent(BaseModel):
    """A region's size and place, as shares of the scan, so that resizing changes neither. A class has no axes."""

    size: float = 1
    centre: tuple[float, ...] = ()
    spread: tuple[float, ...] = ()  # the standard deviation along each axis


class MaskSummary(BaseModel):
    """Where each label lies in one scan. It holds a few numbers for each label, and no outline."""

    shape: tuple[int, ...] = ()
    codes: dict[int, Extent] = {}  # a label map's, with the background
    names: dict[str, Extent] = {}  # the structures, or the scan's class

    def recoded(self, recoding: Mapping[int, int]) -> MaskSummary:
        """The summary once the mask's palette is settled. Of codes that become one, the largest counts."""
        by_size = sorted(self.codes.items(), key=lambda pair: pair[1].size)
        return self.model_copy(update={"codes": {recoding.get(code, code): extent for code, extent in by_size}})


def summarise_mask(mask: Mask) -> MaskSummary:
    """Summarise a mask that lies along the standard axes."""
    summary = MaskSummary(shape=mask.codes.shape)
    for part, where in mask.parts():
        if isinstance(part, int):
            summary.codes[part] = _measure(where)
        elif where.any():
            summary.names[name_key(part)] = _measure(where)
    if summary.codes and not mask.codes.all():
        summary.codes[BACKGROUND] = _measure(mask.codes == BACKGROUND)
    return summary


def summarise_class(name: str) -> MaskSummary:
    return MaskSummary(names={name_key(name): Extent()})


def require_same_meaning(
    pairs: Sequence[tuple[MaskSummary, MaskSummary]], labels: Sequence[Label], cases: Sequence[str] = ()
) -> None:
    """Raise if a label has taken the place of another, or marks something else, in more than a few scans.

    Each pair is one scan's earlier and present summary. `cases` names those scans for the message.
    """
    had: dict[int, int] = defaultdict(int)
    changes: dict[int, dict[int, int | None]] = defaultdict(dict)  # by label and scan: see `_changes`
    for scan, (earlier, present) in enumerate(pairs):
        if len(earlier.shape) != len(present.shape):
            continue
        old, new = _by_label(earlier, labels), _by_label(present, labels)
        for number in old:
            had[number] += 1
        for number, successor in _changes(old, new, _resizing_error(earlier.shape, present.shape)):
            changes[number][scan] = successor

    titles = {label.number: repr(label.name) for label in labels} | {BACKGROUND: "background"}
    for label in labels:
        changed = changes[label.number]
        swapped = [scan for scan, other in changed.items() if other and changes[other].get(scan) == label.number]
        is_common = len(changed) >= max(CHANGED_SCANS, CHANGED_SHARE * had[label.number])
        if is_common or len(swapped) >= SWAPPED_SCANS or len(changed) == had[label.number] > 1:
            successors = [other for other in changed.values() if other is not None]
            change = f"{label.name!r} now marks another part of the scan"
            if successors:
                change = f"what was {label.name!r} is now {titles[max(successors, key=successors.count)]}"
            examples = f" ({some([cases[scan] for scan in changed])})" if cases else ""
            raise InputError(
                f"Label {label.number} has changed its meaning since an earlier run: "
                f"in {count(len(changed), 'scan')}{examples}, {change}.",
                fix="Restore those labels. If they are corrections, list the cases in data.relabelled.",
            )


def _measure(where: np.ndarray) -> Extent:
    centre, spread = [], []
    for axis, length in enumerate(where.shape):
        voxels = np.count_nonzero(where, axis=tuple(other for other in range(where.ndim) if other != axis))
        places = np.arange(length) + 0.5
        mean = np.average(places, weights=voxels)
        variance = np.average((places - mean) ** 2, weights=voxels) + 1 / 12  # a voxel's own variance
        centre.append(_rounded(mean / length))
        spread.append(_rounded(math.sqrt(variance) / length))
    return Extent(size=_rounded(voxels.sum() / where.size), centre=tuple(centre), spread=tuple(spread))


def _rounded(value: float) -> float:
    return float(f"{value:.{DIGITS}g}")


def _by_label(summary: MaskSummary, labels: Sequence[Label]) -> dict[int, Extent]:
    extents = {}
    if BACKGROUND in summary.codes:
        extents[BACKGROUND] = summary.codes[BACKGROUND]
    for label in labels:
        found = [summary.names.get(name_key(label.name)), *(summary.codes.get(code) for code in label.codes)]
        if any(found):
            extents[label.number] = max(filter(None, found), key=lambda extent: extent.size)
    return extents


def _resizing_error(earlier: tuple[int, ...], present: tuple[int, ...]) -> np.ndarray:
    """How far resizing may move a region along each axis: half a voxel of the coarser grid."""
    return np.array([0 if old == new else 0.5 / min(old, new) for old, new in zip(earlier, present, strict=True)])


def _changes(old: dict[int, Extent], new: dict[int, Extent], error: np.ndarray) -> Iterator[tuple[int, int | None]]:
    """Each label that has changed, with the label that has its earlier region. That is None if no label has it."""
    moved = {number: _distance(old.get(number), new.get(number), error) for number in old | new}
    for number, extent in old.items():
        if number == BACKGROUND or moved[number] <= NOISE:
            continue
        distances = {other: _distance(extent, new[other], error) for other in new if other != number}
        # The other label must fit this region far better than either label fits its own earlier region.
        successors = [
            other
            for other, distance in distances.items()
            if distance < SAME_REGION and 2 * distance + NOISE < min(moved[number], moved[other])
        ]
        if successors:
            yield number, min(successors, key=distances.__getitem__)
        elif number in new and np.linalg.norm(_shift(extent, new[number], error)) > ELSEWHERE:
            yield number, None


def _distance(old: Extent | None, new: Extent | None, error: np.ndarray) -> float:
    if old is None or new is None:
        return math.inf
    stretch = (np.abs(np.subtract(old.spread, new.spread)) - error).clip(0) / np.add(old.spread, new.spread)
    growth = math.log(new.size / old.size) / (2 * len(error) or 1)  # on the scale of `stretch`
    return math.hypot(*_shift(old, new, error), *stretch, growth)


def _shift(old: Extent, new: Extent, error: np.ndarray) -> np.ndarray:
    return (np.abs(np.subtract(old.centre, new.centre)) - error).clip(0) / np.add(old.spread, new.spread)
