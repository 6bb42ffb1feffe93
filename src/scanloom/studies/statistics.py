"""Confidence intervals and paired tests. Each patient is one sample, regardless of their number of scans."""

import warnings
from collections.abc import Sequence
from typing import Literal

import numpy as np
from pydantic import BaseModel
from scipy import stats

SIGNIFICANCE = 0.05

Verdict = Literal["better", "worse", "too few fits", "cannot be told apart", "no effect"]


class Estimate(BaseModel):
    """A mean over patients, with its confidence interval."""

    mean: float
    interval: tuple[float, float] | None  # 95%, by Student's t; None with one patient

    @classmethod
    def of(cls, values: np.ndarray) -> Estimate:
        if len(values) < 2:
            return cls(mean=values.mean(), interval=None)
        half_width = stats.t.ppf(1 - SIGNIFICANCE / 2, len(values) - 1) * values.std(ddof=1) / np.sqrt(len(values))
        return cls(mean=values.mean(), interval=(values.mean() - half_width, values.mean() + half_width))


class Difference(Estimate):
    """The paired difference between two arms. Both p-values are corrected for the number of comparisons."""

    p_patients: float
    p: float  # at least `p_patients`: the difference must also exceed the variation between training runs
    verdict: Verdict


def compare_pairs(by_patient: np.ndarray, by_run: np.ndarray, pairs: Sequence[tuple[int, int]]) -> list[Difference]:
    """For each pair, the first arm's score minus the second's. Both arrays have one row per arm.

    One lucky training run lifts all of its patients at once. A test over patients alone would often credit that luck
    to the method, so a second test runs over the training runs.
    """
    over_patients = np.array([paired_p(by_patient[one], by_patient[other]) for one, other in pairs])
    over_runs = np.array([paired_p(by_run[one], by_run[other]) for one, other in pairs])
    over_both = np.maximum(over_patients, over_runs)
    differences = []
    for (one, other), p_patients, p in zip(pairs, holm(over_patients), holm(over_both), strict=True):
        estimate = Estimate.of(by_patient[one] - by_patient[other])
        verdict: Verdict
        if p < SIGNIFICANCE:
            verdict = "better" if estimate.mean > 0 else "worse"
        elif np.array_equal(by_patient[one], by_patient[other]):
            verdict = "no effect"
        elif p_patients < SIGNIFICANCE:
            verdict = "too few fits"
        else:
            verdict = "cannot be told apart"
        differences.append(Difference(**estimate.model_dump(), p_patients=p_patients, p=p, verdict=verdict))
    return differences


def paired_p(one: np.ndarray, other: np.ndarray) -> float:
    """The p-value of a two-sided paired t-test, or 1 if the test is undefined."""
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):
        return float(np.nan_to_num(stats.ttest_rel(one, other).pvalue, nan=1))


def holm(p_values: np.ndarray) -> np.ndarray:
    """Holm's correction for multiple comparisons."""
    order = np.argsort(p_values)
    corrected = np.maximum.accumulate(p_values[order] * np.arange(len(order), 0, -1)).clip(max=1)
    return corrected[np.argsort(order)]


def means_by(groups: Sequence[object], values: np.ndarray) -> np.ndarray:
    """Each group's mean along the last axis. The groups are in order of first appearance."""
    indices = {group: index for index, group in enumerate(dict.fromkeys(groups))}
    members = np.equal.outer([indices[group] for group in groups], np.arange(len(indices)))
    return values @ members / members.sum(axis=0)
