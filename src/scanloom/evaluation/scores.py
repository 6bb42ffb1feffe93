"""Scores by case and label, and their means with intervals over patients."""

import warnings
from collections.abc import Sequence

import numpy as np
from pydantic import BaseModel

from scanloom.cases.labels import Label
from scanloom.evaluation.layer_errors import LayerErrors
from scanloom.imaging.segmentation import Segmentation
from scanloom.metrics.segmentation import METRICS, compare_masks

RESAMPLES = 2000

Figures = dict[str, float | None]


class CaseScore(BaseModel):
    case: str
    patient: str
    labels: dict[int, Figures]  # by the label's number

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
    layers: LayerErrors | None = None


def score_masks(
    truth: Segmentation, guess: Segmentation, labels: Sequence[Label], spacing: tuple[float, ...] | None
) -> dict[int, Figures]:
    """Surface Dice forgives one voxel along the coarsest axis."""
    spacing = spacing or (1.0,) * len(truth.shape)
    tolerance = max((step for step, size in zip(spacing, truth.shape, strict=True) if size > 1), default=1)
    voxels = int(np.count_nonzero(truth.counted))
    return {
        label.number: dict.fromkeys(METRICS)
        if place in truth.unknown
        else compare_masks(*truth.against(guess, place), spacing=spacing, tolerance=tolerance, voxels=voxels)
        for place, label in enumerate(labels, 1)
    }


def summarise(cases: list[CaseScore], labels: Sequence[Label], *, in_millimetres: bool) -> Scores:
    """Average over cases and then over labels, passing over undefined figures."""
    table = np.array(
        [[[case.labels[label.number][metric] for metric in METRICS] for label in labels] for case in cases], dtype=float
    )
    # Numbered as they appear, so that the intervals do not depend on pseudonyms.
    patients = {patient: index for index, patient in enumerate(dict.fromkeys(case.patient for case in cases))}
    owners = [patients[case.patient] for case in cases]
    draws = np.random.default_rng(0).multinomial(len(patients), np.full(len(patients), 1 / len(patients)), RESAMPLES)
    weights = np.vstack([np.ones(len(cases)), draws[:, owners]])

    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):  # the mean of nothing is undefined
        means = np.tensordot(weights, np.nan_to_num(table), 1) / np.tensordot(weights, ~np.isnan(table), 1)
        overall = _summary(np.nanmean(means, axis=1), len(patients))
        by_label = [_summary(means[:, index], len(patients)) for index in range(len(labels))]
    dice, hausdorff = (table[..., METRICS.index(metric)] for metric in ("dice", "hausdorff95"))
    unmatched = (np.isnan(hausdorff) & ~np.isnan(dice)).sum(axis=0)
    return Scores(
        distance_unit="mm" if in_millimetres else "pixels",
        patients=len(patients),
        summary=overall,
        labels=[
            LabelSummary(number=label.number, name=label.name, unmatched=count, **summary.model_dump())
            for label, summary, count in zip(labels, by_label, unmatched.tolist(), strict=True)
        ],
        cases=cases,
    )


def _summary(means: np.ndarray, patients: int) -> Summary:
    """The first row holds the observed means, and the others the resampled ones."""
    figures: dict[str, object] = dict.fromkeys(METRICS)
    intervals = dict.fromkeys(METRICS)
    for metric, column in zip(METRICS, means.T, strict=True):
        if not np.isnan(column[0]):
            figures[metric] = column[0]
            intervals[metric] = np.nanpercentile(column[1:], [2.5, 97.5]).tolist() if patients > 1 else None
    return Summary.model_validate({**figures, "intervals": intervals})
