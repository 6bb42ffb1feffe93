"""The scores of one segmented case."""

from collections.abc import Sequence

import numpy as np
from pydantic import BaseModel

from scanloom.data.labels import Label
from scanloom.evaluation.extra_metrics import Fractions, score_extra_metrics
from scanloom.evaluation.scores import Figures
from scanloom.imaging.segmentation import Segmentation
from scanloom.metrics.segmentation import METRICS, compare_masks


class CaseScore(BaseModel):
    case: str
    patient: str
    labels: dict[int, Figures]  # by the label's number
    further: dict[int, Fractions] = {}  # the extra metrics, by the label's number
    inf_net: dict[str, float] | None = None  # by Inf-Net's protocol, in a run on 2D images with one label

    @property
    def dice(self) -> float | None:
        """The mean over the labels whose Dice is defined."""
        dices = [figures["dice"] for figures in self.labels.values() if figures["dice"] is not None]
        return float(np.mean(dices)) if dices else None


def score_case(
    truth: Segmentation,
    prediction: Segmentation,
    labels: Sequence[Label],
    *,
    case: str,
    patient: str,
    spacing: tuple[float, ...] | None,
    soft_prediction: Segmentation | None = None,
) -> CaseScore:
    """Score one case's prediction.

    Distances are in pixels if there is no `spacing`. Surface Dice tolerates one voxel along the coarsest axis.
    """
    spacing = spacing or (1.0,) * len(truth.shape)
    tolerance = max((step for step, size in zip(spacing, truth.shape, strict=True) if size > 1), default=1)
    voxels = int(np.count_nonzero(truth.counted))
    figures: dict[int, Figures] = {}
    for index, label in enumerate(labels, 1):
        if index in truth.unknown:
            figures[label.number] = dict.fromkeys(METRICS)
        else:
            masks = truth.against(prediction, index)
            figures[label.number] = compare_masks(*masks, spacing=spacing, tolerance=tolerance, voxels=voxels)
    extra_metrics = score_extra_metrics(truth, prediction, soft_prediction or prediction, labels)
    return CaseScore(case=case, patient=patient, labels=figures, further=extra_metrics)


def figure_table(cases: Sequence[CaseScore], labels: Sequence[Label], metrics: Sequence[str]) -> np.ndarray:
    """The scores as an array (case, label, metric), with NaN where a metric is undefined."""
    return np.array(
        [[[case.labels[label.number][metric] for metric in metrics] for label in labels] for case in cases], dtype=float
    )
