"""The components that post-processing removed, as users get them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from scanloom.data.labels import Label
from scanloom.imaging.geometry import to_standard_axes
from scanloom.imaging.image import Image
from scanloom.portable.postprocess import Erased
from scanloom.wording import count

MAX_LISTED = 10  # for each label. Noise can give a million components


@dataclass(frozen=True)
class Removed:
    """One component. After a label's largest ones, a last entry without a centre stands for all its others."""

    label: str
    voxels: int
    confidence: float  # the mean probability of the label
    centre: tuple[int, ...] | None  # an index into the mask's array
    components: int = 1

    def describe(self) -> str:
        text = f"{count(self.voxels, 'voxel')} with confidence {self.confidence:.2f}"
        if self.centre is None:
            return f"{text} in {count(self.components, 'other component')}"
        return f"{text} at ({', '.join(map(str, self.centre))})"


def list_removed(erased: Sequence[Erased], labels: Sequence[Label], scan: Image) -> tuple[Removed, ...]:
    """`erased` is along the standard axes. The result is in the scan's own layout, with large components first."""
    own_indices = [
        to_standard_axes(np.broadcast_to(indices, scan.shape), scan.affine)
        for indices in np.indices(scan.shape, sparse=True)
    ]
    removed = []
    for each in erased:
        name = labels[each.label - 1].name
        largest, others = np.split(np.argsort(-each.voxels, kind="stable"), [MAX_LISTED])
        for index in largest:
            centre = tuple(int(indices[*each.centres[index]]) for indices in own_indices)
            removed.append(Removed(name, int(each.voxels[index]), round(float(each.confidences[index]), 3), centre))
        if len(others):
            confidence = round(float(np.average(each.confidences[others], weights=each.voxels[others])), 3)
            removed.append(Removed(name, int(each.voxels[others].sum()), confidence, None, components=len(others)))
    return tuple(removed)
