"""How far predicted layers are from the true ones, column by column."""

import warnings
from collections.abc import Sequence

import numpy as np
from pydantic import BaseModel

from scanloom.data.labels import Label
from scanloom.imaging.layers import Layers, edges
from scanloom.imaging.segmentation import Segmentation


class LayerError(BaseModel):
    """One layer's errors, as means over cases. None where no column could be compared."""

    name: str
    thickness: float | None  # the true thickness
    thickness_error: float | None  # absolute
    boundary_error: float | None  # absolute, over its upper and lower boundary
    thickness_bias: float | None  # predicted minus true


class LayerErrors(BaseModel):
    unit: str
    share_in_order: float  # of the predicted columns
    layers: list[LayerError]


def measure_layers(truth: Segmentation, prediction: Segmentation, layers: Layers) -> np.ndarray:
    """For each layer, the values of `LayerError` in pixels. Unlabelled or partly ignored columns are skipped."""
    axis = layers.axis
    rows = []
    counted = truth.counted.all(axis) & truth.values[0].any(axis)
    for label in sorted(layers.labels):
        real, predicted = truth.against(prediction, label)
        compared = counted & (label not in truth.unknown)
        thickness = real.sum(axis)[compared]
        excess = predicted.sum(axis)[compared] - thickness
        shifts = (edges(predicted, axis) - edges(real, axis))[:, compared]
        rows.append([_mean(values) for values in (thickness, np.abs(excess), np.abs(shifts), excess)])
    return np.array(rows)


def summarise_layers(
    cases: Sequence[np.ndarray], in_order: Sequence[float], layers: Layers, labels: Sequence[Label], unit: str
) -> LayerErrors:
    means = _mean(np.array(cases), axis=0)
    errors = []
    for label, row in zip(sorted(layers.labels), means, strict=True):
        thickness, thickness_error, boundary_error, bias = (None if np.isnan(value) else value for value in row)
        errors.append(
            LayerError(
                name=labels[label - 1].name,
                thickness=thickness,
                thickness_error=thickness_error,
                boundary_error=boundary_error,
                thickness_bias=bias,
            )
        )
    return LayerErrors(unit=unit, share_in_order=float(np.mean(in_order)), layers=errors)


def _mean(values: np.ndarray, axis: int | None = None) -> np.ndarray:
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):  # the mean of nothing is undefined
        return np.nanmean(values.astype(float), axis=axis)
