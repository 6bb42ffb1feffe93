"""Inf-Net's protocol, which scores a 2D image's probability map and not a mask."""

import numpy as np

MAP_HEADINGS = {
    "dice": "Mean Dice",
    "iou": "Mean IoU",
    "sensitivity": "Mean TPR",
    "specificity": "Mean TNR",
    "s_measure": "S-measure",
    "e_measure": "Mean E-measure",
    "mae": "MAE",
}
MAP_METRICS = tuple(MAP_HEADINGS)
GREYS = 256


def compare_map(truth: np.ndarray, probabilities: np.ndarray) -> dict[str, float]:
    """Compute the `MAP_METRICS`. The map is first stretched to run from 0 to 1, in 8 bits."""
    span = np.ptp(probabilities)
    if span:
        probabilities = (probabilities - probabilities.min()) / span
    greys = np.rint(probabilities * (GREYS - 1)).astype(np.uint8)
    stretched = greys / (GREYS - 1)
    # For each threshold, count the pixels at or above it.
    true_positives, false_positives = (
        np.bincount(greys[pixels], minlength=GREYS)[::-1].cumsum()[::-1] for pixels in (truth, ~truth)
    )
    foreground, background = true_positives[0], false_positives[0]
    by_threshold = {
        "dice": 2 * true_positives / np.maximum(foreground + true_positives + false_positives, 1),
        "iou": true_positives / np.maximum(foreground + false_positives, 1),
        "sensitivity": true_positives / max(foreground, 1),
        "specificity": np.where(true_positives > 0, 1 - false_positives / max(background, 1), 0),
        "s_measure": _structure(truth, stretched),
        "e_measure": _enhanced_alignment(true_positives, false_positives) / max(truth.size - 1, 1),
        "mae": np.abs(stretched - truth).mean(),
    }
    return {metric: float(np.mean(values)) for metric, values in by_threshold.items()}


def _enhanced_alignment(true_positives: np.ndarray, false_positives: np.ndarray) -> np.ndarray:
    """The E-measure (Fan et al., 2018) at each threshold, summed over the pixels.

    Each pixel is a true or false positive or negative, so the sum has only four terms.
    """
    foreground, background = true_positives[0], false_positives[0]
    if not foreground or not background:
        return true_positives if foreground else background - false_positives
    kinds = {
        (1, 1): true_positives,
        (1, 0): false_positives,
        (0, 1): foreground - true_positives,
        (0, 0): background - false_positives,
    }
    total = np.zeros(GREYS)
    for (is_predicted, is_real), count in kinds.items():
        prediction = is_predicted - (true_positives + false_positives) / (foreground + background)
        truth = is_real - foreground / (foreground + background)
        total += count * (1 + 2 * prediction * truth / (prediction**2 + truth**2)) ** 2 / 4
    return total


def _structure(truth: np.ndarray, prediction: np.ndarray) -> float:
    """The S-measure (Fan et al., 2017)."""
    share = truth.mean()
    if share in (0, 1):
        return float(prediction.mean() if share else 1 - prediction.mean())
    by_object = share * _evenness(prediction[truth]) + (1 - share) * _evenness(1 - prediction[~truth])
    # The image is cut into four just after the pixel at the truth's centroid.
    row, column = (int(positions.mean() + 1.5) for positions in np.nonzero(truth))
    quarters = [(rows, columns) for rows in np.s_[:row, row:] for columns in np.s_[:column, column:]]
    by_region = sum(truth[each].size * _similarity(truth[each], prediction[each]) for each in quarters) / truth.size
    return max(float(by_object + by_region) / 2, 0)


def _evenness(values: np.ndarray) -> float:
    mean = values.mean()
    deviation = values.std(ddof=1) if len(values) > 1 else 0
    return float(2 * mean / (mean**2 + 1 + deviation))


def _similarity(truth: np.ndarray, prediction: np.ndarray) -> float:
    if not truth.size or (np.ptp(prediction) == 0 and truth.any() == truth.all()):
        return 1  # two constant regions count as alike
    covariance = np.mean((truth - truth.mean()) * (prediction - prediction.mean()))
    scale = (truth.mean() ** 2 + prediction.mean() ** 2) * (truth.var() + prediction.var())
    return float(4 * truth.mean() * prediction.mean() * covariance / scale)
