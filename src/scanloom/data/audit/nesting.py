"""Checking that nested labels do lie in one another."""

from collections.abc import Sequence

import numpy as np

from scanloom.data.annotations.mask import Legend
from scanloom.data.labels import Label, unknown_labels
from scanloom.data.settings import DataSettings, name_key
from scanloom.errors import InputError
from scanloom.task_kinds import TASK_KINDS

# Shares of a label's surface. A tumour that is half outside the liver still touches it with about 0.4.
EMBEDDED = 0.25
TOUCHING = 0.02
# Shares of the cases, in which a label may lie wholly apart through a slip in labelling.
MAX_APART_SHARE = 0.05
ONE_ODD_CASE_SHARE = 1 / 3


def require_nested(labels: Sequence[Label], legends: Sequence[Legend], settings: DataSettings) -> None:
    """If the task is `nested`, refuse a label that the masks do not show to lie in the label before it."""
    if not settings.task or not TASK_KINDS[settings.task].is_nested:
        return
    # The contacts of regions that were read black on white are those of their backgrounds.
    legends = [legend for legend in legends if not (legend.structures and legend.background)]
    cases = [(legend, _faces(legend, labels), unknown_labels(legend, labels, settings)) for legend in legends]
    for inner in range(2, len(labels) + 1):
        outer = inner - 1
        embedded, touching = [], []
        for legend, faces, unknown in cases:
            if not labels[inner - 1].voxels(legend) or outer in unknown:
                continue
            embedded.append(_embedded_share(faces, inner))
            # A middle label, such as a tumour's necrosis, may be absent from a case.
            if outer == 1 or labels[outer - 1].voxels(legend):
                touching.append(faces[inner:, outer].sum() > TOUCHING * faces[inner:, :inner].sum())
        apart = len(touching) - sum(touching)
        is_apart = apart > (ONE_ODD_CASE_SHARE if apart == 1 else MAX_APART_SHARE) * len(touching)
        if is_apart or (embedded and np.median(embedded) < EMBEDDED):
            inner_name, outer_name = labels[inner - 1].name, labels[outer - 1].name
            raise InputError(
                f"Nested labels would make label {inner_name} a part of label {outer_name}, "
                "but the masks show that it does not lie in it.",
                fix="Set data.task=labels, to learn each label by itself.",
            )


def _faces(legend: Legend, labels: Sequence[Label]) -> np.ndarray:
    """The voxel faces between each two labels, by their positions from 1. Position 0 is the background."""
    positions: dict[int | str, int] = {}
    for position, label in enumerate(labels, 1):
        positions |= dict.fromkeys((name_key(label.name), *label.codes), position)
    faces = np.zeros((len(labels) + 1,) * 2)
    for one, other, count in legend.contacts:
        faces[positions.get(one, 0), positions.get(other, 0)] += count
    return faces + faces.T


def _embedded_share(faces: np.ndarray, inner: int) -> float:
    """The share of the inner region's surface that the earlier labels cover. It is 0 if it surrounds them instead."""
    covered = faces[inner:, 1:inner].sum()
    bare = faces[inner:, 0].sum()
    if not covered or bare > faces[1:inner, 0].sum():
        return 0.0
    return float(covered / (covered + bare))
