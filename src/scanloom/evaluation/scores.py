"""Scores by case and label, and their means with intervals over patients."""

from collections.abc import Sequence

import numpy as np
from pydantic import BaseModel

from scanloom.data.labels import Label
from scanloom.domains.oct.layer_errors import LayerErrors
from scanloom.evaluation.extra_metrics import ExtraMetrics, Fractions, summarise_extra_metrics
from scanloom.evaluation.intervals import summarise_table
from scanloom.imaging.segmentation import Segmentation
from scanloom.metrics.segmentation import METRICS, compare_masks

FEW_PATIENTS = 10  # below this, bootstrap intervals are too narrow
POOR_SCORE = 0.5

Figures = dict[str, float | None]


class CaseScore(BaseModel):
    case: str
    patient: str
    labels: dict[int, Figures]  # by the label's number
    further: dict[int, Fractions] = {}
    inf_net: dict[str, float] | None = None  # by that protocol, in a run on pictures with one label

    @property
    def dice(self) -> float | None:
        defined = [dice for figures in self.labels.values() if (dice := figures["dice"]) is not None]
        return float(np.mean(defined)) if defined else None


class Summary(BaseModel):
    dice: float | None
    iou: float | None
    sensitivity: float | None
    specificity: float | None
    hausdorff95: float | None
    surface_dice: float | None
    intervals: dict[str, tuple[float, float] | None]  # 95%; None with a single patient


class LabelSummary(Summary):
    number: int
    name: str
    unmatched: int  # cases with the label in one mask only, which have no Hausdorff distance


class Scores(BaseModel):
    format: int = 1
    distance_unit: str
    patients: int
    summary: Summary
    labels: list[LabelSummary]
    cases: list[CaseScore]
    further: list[ExtraMetrics] = []
    layers: LayerErrors | None = None


def score_masks(
    truth: Segmentation, prediction: Segmentation, labels: Sequence[Label], spacing: tuple[float, ...] | None
) -> dict[int, Figures]:
    """Surface Dice forgives one voxel along the coarsest axis."""
    spacing = spacing or (1.0,) * len(truth.shape)
    tolerance = max((step for step, size in zip(spacing, truth.shape, strict=True) if size > 1), default=1)
    voxels = int(np.count_nonzero(truth.counted))
    return {
        label.number: dict.fromkeys(METRICS)
        if place in truth.unknown
        else compare_masks(*truth.against(prediction, place), spacing=spacing, tolerance=tolerance, voxels=voxels)
        for place, label in enumerate(labels, 1)
    }


def summarise(cases: list[CaseScore], labels: Sequence[Label], *, in_millimetres: bool) -> Scores:
    table, patients = figure_table(cases, labels, METRICS), [case.patient for case in cases]
    overall, by_label = summarise_table(table, patients, METRICS)
    dice, hausdorff = (table[..., METRICS.index(metric)] for metric in ("dice", "hausdorff95"))
    unmatched = (np.isnan(hausdorff) & ~np.isnan(dice)).sum(axis=0)
    return Scores(
        distance_unit="mm" if in_millimetres else "pixels",
        patients=len(set(patients)),
        summary=Summary(**overall),
        labels=[
            LabelSummary(number=label.number, name=label.name, unmatched=count, **summary)
            for label, summary, count in zip(labels, by_label, unmatched.tolist(), strict=True)
        ],
        cases=cases,
        further=summarise_extra_metrics([case.further for case in cases], patients, labels),
    )


def figure_table(cases: Sequence[CaseScore], labels: Sequence[Label], metrics: Sequence[str]) -> np.ndarray:
    """(case, label, metric), with NaN where a figure is undefined."""
    return np.array(
        [[[case.labels[label.number][metric] for metric in metrics] for label in labels] for case in cases], dtype=float
    )
