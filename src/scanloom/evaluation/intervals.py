"""Means over cases and then over labels, with bootstrap intervals over patients."""

import warnings
from collections.abc import Sequence

import numpy as np

RESAMPLES = 2000


def summarise_table(table: np.ndarray, patients: Sequence[str], metrics: Sequence[str]) -> tuple[dict, list[dict]]:
    """From (case, label, metric), with NaN where a figure is undefined: a summary of all labels, and one of each."""
    # Numbered as they appear, so that the intervals do not depend on pseudonyms.
    numbers = {patient: index for index, patient in enumerate(dict.fromkeys(patients))}
    draws = np.random.default_rng(0).multinomial(len(numbers), np.full(len(numbers), 1 / len(numbers)), RESAMPLES)
    weights = np.vstack([np.ones(len(table)), draws[:, [numbers[patient] for patient in patients]]])

    def summary(means: np.ndarray) -> dict:
        """The first row holds the observed means, and the others the resampled ones."""
        figures, intervals = dict.fromkeys(metrics), dict.fromkeys(metrics)
        for metric, column in zip(metrics, means.T, strict=True):
            if not np.isnan(column[0]):
                figures[metric] = column[0]
                intervals[metric] = np.nanpercentile(column[1:], [2.5, 97.5]).tolist() if len(numbers) > 1 else None
        return {**figures, "intervals": intervals}

    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):  # the mean of nothing is undefined
        means = np.tensordot(weights, np.nan_to_num(table), 1) / np.tensordot(weights, ~np.isnan(table), 1)
        return summary(np.nanmean(means, axis=1)), [summary(each) for each in means.swapaxes(0, 1)]
