"""Intervals and paired tests. The unit is the patient, however many scans each has."""

import warnings
from collections.abc import Sequence
from typing import Literal

import numpy as np
from pydantic import BaseModel
from scipy import stats

LEVEL = 0.05

Verdict = Literal["better", "worse", "too few fits", "cannot be told apart", "no effect"]


class Estimate(BaseModel):
    mean: float
    interval: tuple[float, float] | None  # 95%, by Student's t; None with one patient

    @classmethod
    def of(cls, values: np.ndarray) -> "Estimate":
        if len(values) < 2:
            return cls(mean=values.mean(), interval=None)
        reach = stats.t.ppf(1 - LEVEL / 2, len(values) - 1) * values.std(ddof=1) / np.sqrt(len(values))
        return cls(mean=values.mean(), interval=(values.mean() - reach, values.mean() + reach))


class Difference(Estimate):
    """Both p-values are corrected for the number of comparisons."""

    p_patients: float
    p: float  # never below that: the difference must also stand out from how much fits differ by luck
    verdict: Verdict


def compare_pairs(by_patient: np.ndarray, by_fit: np.ndarray, pairs: Sequence[tuple[int, int]]) -> list[Difference]:
    """The first arm of each pair less the second. The arrays have a row for each arm.

    One lucky fit lifts all of its patients at once, so a test over patients alone would often take luck for a method.
    """
    over_patients, over_fits = (
        np.array([paired_p(scores[one], scores[other]) for one, other in pairs]) for scores in (by_patient, by_fit)
    )
    differences = []
    for (one, other), p_patients, p in zip(
        pairs, holm(over_patients), holm(np.maximum(over_patients, over_fits)), strict=True
    ):
        estimate = Estimate.of(by_patient[one] - by_patient[other])
        verdict: Verdict = "too few fits" if p_patients < LEVEL else "cannot be told apart"
        if p < LEVEL:
            verdict = "better" if estimate.mean > 0 else "worse"
        elif np.array_equal(by_patient[one], by_patient[other]):
            verdict = "no effect"
        differences.append(Difference(**estimate.model_dump(), p_patients=p_patients, p=p, verdict=verdict))
    return differences


def paired_p(one: np.ndarray, other: np.ndarray) -> float:
    """Of a two-sided t-test. It is 1 where there is nothing to test."""
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):
        return float(np.nan_to_num(stats.ttest_rel(one, other).pvalue, nan=1))


def holm(p_values: np.ndarray) -> np.ndarray:
    order = np.argsort(p_values)
    corrected = np.maximum.accumulate(p_values[order] * np.arange(len(order), 0, -1)).clip(max=1)
    return corrected[np.argsort(order)]


def means_by(groups: Sequence[object], values: np.ndarray) -> np.ndarray:
    """Along the last axis, for each group in the order in which they first come."""
    places = {group: place for place, group in enumerate(dict.fromkeys(groups))}
    members = np.equal.outer([places[group] for group in groups], np.arange(len(places)))
    return values @ members / members.sum(axis=0)
