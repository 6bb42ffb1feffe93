"""Metrics of class probabilities, for many weightings of the cases at once."""

import numpy as np

BY_CLASS = ("sensitivity", "specificity", "auc")
CLASS_HEADINGS = {
    "accuracy": "Accuracy",
    "sensitivity": "Sensitivity",
    "specificity": "Specificity",
    "auc": "AUC",
    "calibration_error": "Calibration error",
    "brier": "Brier",
}
CALIBRATION_BINS = 10


def compare_classes(truth: np.ndarray, probabilities: np.ndarray, weights: np.ndarray) -> dict[str, np.ndarray]:
    """Each metric under each weighting of the cases, with NaN where it is undefined.

    `truth` is (case,), `probabilities` is (case, class), and `weights` is (weighting, case).
    A result is (weighting,), or (weighting, class) for the metrics in `BY_CLASS`.
    """
    classes = np.eye(probabilities.shape[1])
    real, prediction = classes[truth], classes[probabilities.argmax(axis=1)]
    total = weights.sum(axis=1)
    is_right = (real * prediction).sum(axis=1)
    confidence = probabilities.max(axis=1)
    bin_indices = np.minimum(confidence * CALIBRATION_BINS, CALIBRATION_BINS - 1).astype(int)
    bins = np.eye(CALIBRATION_BINS)[bin_indices]
    with np.errstate(invalid="ignore"):
        return {
            "accuracy": weights @ is_right / total,
            "sensitivity": weights @ (real * prediction) / (weights @ real),
            "specificity": weights @ ((1 - real) * (1 - prediction)) / (weights @ (1 - real)),
            "auc": np.column_stack([_auc(*pair, weights) for pair in zip(real.T, probabilities.T, strict=True)]),
            "calibration_error": np.abs(weights @ (bins * (is_right - confidence)[:, None])).sum(axis=1) / total,
            "brier": weights @ np.square(probabilities - real).sum(axis=1) / total,
        }


def _auc(is_real: np.ndarray, scores: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """The probability that a positive case scores above a negative case. A tie counts half."""
    order = scores.argsort()
    starts = np.unique(scores[order], return_index=True)[1]
    real, others = (np.add.reduceat((weights * each)[:, order], starts, axis=1) for each in (is_real, 1 - is_real))
    return (real * (others.cumsum(axis=1) - others / 2)).sum(axis=1) / (real.sum(axis=1) * others.sum(axis=1))
