"""What layers add to planning, decoding, the output files and the scores."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from scanloom.data.labels import Label
from scanloom.domains.domain import Comparison, Decoding, Domain
from scanloom.domains.oct.layer_errors import LayerErrors, measure_layers, summarise_layers
from scanloom.domains.oct.thickness import THICKNESS_COLUMNS, THICKNESS_FILE, Thickness
from scanloom.errors import InputError
from scanloom.evaluation.case_scores import CaseScore
from scanloom.imaging.image import Image
from scanloom.imaging.layers import Layers, axial_micrometres, find_layers, sample_columns
from scanloom.imaging.segmentation import Segmentation
from scanloom.portable.layer_order import decode_in_order
from scanloom.task_kinds import TaskKind


class _CaseErrors(NamedTuple):
    in_pixels: np.ndarray
    micrometres_per_pixel: float | None
    share_in_order: float


@dataclass(frozen=True)
class OctLayers(Domain):
    layers: Layers
    labels: Sequence[Label]

    allows_removal = False  # an erased component would leave a hole between the layers

    def decoding(self) -> Decoding | None:
        if not self.layers.is_enforced:
            return None
        order = ", ".join(self.labels[index - 1].name for index in self.layers.labels)
        description = f"the layers keep their order in every column: {order}"
        return Decoding(self._decode, self.layers.axis, description)

    def _decode(self, probabilities: Tensor) -> Tensor:
        labels = decode_in_order(probabilities.cpu().numpy(), self.layers.axis, self.layers.stack)
        return torch.from_numpy(labels).to(probabilities.device)

    def table_columns(self) -> dict[str, list[str]]:
        return {THICKNESS_FILE: THICKNESS_COLUMNS}

    def measure(self, prediction: Segmentation, scan: Image, own_axes: Sequence[int]) -> Thickness:
        return Thickness.of(prediction.values[0], own_axes[self.layers.axis], scan, self.labels)

    def score(self, comparison: Comparison, score: CaseScore) -> _CaseErrors:
        return _CaseErrors(
            measure_layers(comparison.truth, comparison.prediction, self.layers),
            axial_micrometres(comparison.spacing, self.layers.axis),
            self.layers.share_in_order(comparison.prediction.values[0]),
        )

    def summarise(self, cases: list[_CaseErrors]) -> dict[str, LayerErrors]:
        """Average the layer errors. They are in micrometres if every case has a spacing, and otherwise in pixels."""
        scaled = [case.in_pixels * case.micrometres_per_pixel for case in cases if case.micrometres_per_pixel]
        if len(scaled) == len(cases):
            errors, unit = scaled, "micrometres"
        else:
            errors, unit = [case.in_pixels for case in cases], "pixels"
        in_order = [case.share_in_order for case in cases]
        return {"layers": summarise_layers(errors, in_order, self.layers, self.labels, unit)}


def plan_layers(setting: str, task: TaskKind, truths: Iterable[Segmentation]) -> Layers | None:
    """The layers' axis and order, if the setting `plan.layers` asks for them. Only then are the `truths` read."""
    if setting == "off":
        return None
    if task.output != "labels":
        raise InputError(f"plan.layers needs one label a voxel, but the task is {task.name}. Set data.task=labels.")
    return find_layers((sample_columns(truth.values[0]) for truth in truths), is_enforced=setting == "order")
