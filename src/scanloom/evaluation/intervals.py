"""Means over cases and then over labels, with intervals over patients."""

import warnings
from collections.abc import Mapping, Sequence

import numpy as np
from scipy.special import stdtrit

RESAMPLES = 2000


def patient_weights(patients: Sequence[str]) -> np.ndarray:
    """Case weights for the bootstrap, as (weighting, case).

    Row 0 weighs all cases alike. Each further row is a resample of the patients.
    """
    # Patients are numbered in order of appearance, so that the intervals do not depend on pseudonyms.
    numbers = {patient: index for index, patient in enumerate(dict.fromkeys(patients))}
    resamples = RESAMPLES if len(numbers) > 1 else 0
    draws = np.random.default_rng(0).multinomial(len(numbers), np.full(len(numbers), 1 / len(numbers)), resamples)
    return np.vstack([np.ones(len(patients)), draws[:, [numbers[patient] for patient in patients]]])


def with_intervals(columns: Mapping[str, np.ndarray]) -> dict:
    """Each metric's value, and its 95% interval. A column has a value for each row of `patient_weights`."""
    figures, intervals = dict.fromkeys(columns), dict.fromkeys(columns)
    for metric, column in columns.items():
        if not np.isnan(column[0]):
            figures[metric] = float(column[0])
            intervals[metric] = np.nanpercentile(column[1:], [2.5, 97.5]).tolist() if len(column) > 1 else None
    return {**figures, "intervals": intervals}


def summarise_table(table: np.ndarray, patients: Sequence[str], metrics: Sequence[str]) -> tuple[dict, list[dict]]:
    """Return a summary over all labels, and a summary for each label.

    `table` is (case, label, metric), with NaN where a metric is undefined.
    """
    weights = patient_weights(patients)

    def summary(means: np.ndarray) -> dict:
        return with_intervals(dict(zip(metrics, means.T, strict=True)))

    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):  # the mean of nothing is undefined
        means = np.tensordot(weights, np.nan_to_num(table), 1) / np.tensordot(weights, ~np.isnan(table), 1)
        return summary(np.nanmean(means, axis=1)), [summary(each) for each in means.swapaxes(0, 1)]


def lower_bound_of_mean(by_patient: np.ndarray) -> float:
    """The lower end of the two-sided 95% bootstrap interval. For one patient, it is that patient's value."""
    means = patient_weights([str(number) for number in range(len(by_patient))]) @ by_patient / len(by_patient)
    return float(np.percentile(means[1:], 2.5) if len(by_patient) > 1 else means[0])


def t_lower_bound(by_patient: np.ndarray, confidence: float) -> float:
    """The lower end of the mean's two-sided Student's t interval, for two or more patients.

    Unlike a bootstrap interval, it allows for the error in the spread that it estimates from few patients.
    """
    quantile = stdtrit(len(by_patient) - 1, (1 + confidence) / 2)
    return float(by_patient.mean() - quantile * by_patient.std(ddof=1) / np.sqrt(len(by_patient)))


def mean_where_defined(values: np.ndarray) -> np.ndarray:
    """The mean along the first axis, without the NaNs. It is NaN where all values are."""
    with np.errstate(invalid="ignore"):
        return np.nansum(values, axis=0) / np.count_nonzero(~np.isnan(values), axis=0)
