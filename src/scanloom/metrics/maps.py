"""Inf-Net's protocol, which scores a picture's probability map and not a mask."""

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
    """Each of `MAP_METRICS`. The map is first stretched to run from 0 to 1, in 8 bits."""
    if span := np.ptp(probabilities):
        probabilities = (probabilities - probabilities.min()) / span
    greys = np.rint(probabilities * (GREYS - 1)).astype(np.uint8)
    stretched = greys / (GREYS - 1)
    # By threshold: the pixels at or above it.
    hits, strays = (np.bincount(greys[side], minlength=GREYS)[::-1].cumsum()[::-1] for side in (truth, ~truth))
    real, rest = hits[0], strays[0]
    by_threshold = {
        "dice": 2 * hits / np.maximum(real + hits + strays, 1),
        "iou": hits / np.maximum(real + strays, 1),
        "sensitivity": hits / max(real, 1),
        "specificity": (1 - strays / max(rest, 1)) * (hits > 0),
        "s_measure": _structure(truth, stretched),
        "e_measure": _enhanced_alignment(hits, strays) / max(truth.size - 1, 1),
        "mae": np.abs(stretched - truth).mean(),
    }
    return {metric: float(np.mean(values)) for metric, values in by_threshold.items()}


def _enhanced_alignment(hits: np.ndarray, strays: np.ndarray) -> np.ndarray:
    """By threshold, summed over pixels (Fan et al., 2018). Two binary maps have only four kinds of pixel."""
    real, rest = hits[0], strays[0]
    if not real or not rest:
        return hits if real else rest - strays
    kinds = {(1, 1): hits, (1, 0): strays, (0, 1): real - hits, (0, 0): rest - strays}
    total = np.zeros(GREYS)
    for (is_marked, is_real), count in kinds.items():
        guess, truth = is_marked - (hits + strays) / (real + rest), is_real - real / (real + rest)
        total += count * (1 + 2 * guess * truth / (guess**2 + truth**2)) ** 2 / 4
    return total


def _structure(truth: np.ndarray, guess: np.ndarray) -> float:
    """The S-measure (Fan et al., 2017)."""
    share = truth.mean()
    if share in (0, 1):
        return float(guess.mean() if share else 1 - guess.mean())
    by_object = share * _evenness(guess[truth]) + (1 - share) * _evenness(1 - guess[~truth])
    row, column = (int(places.mean() + 1.5) for places in np.nonzero(truth))  # the centroid's pixel ends a quarter
    quarters = [(rows, columns) for rows in np.s_[:row, row:] for columns in np.s_[:column, column:]]
    by_region = sum(truth[each].size * _similarity(truth[each], guess[each]) for each in quarters) / truth.size
    return max(float(by_object + by_region) / 2, 0)


def _evenness(values: np.ndarray) -> float:
    mean, deviation = values.mean(), values.std(ddof=1) if len(values) > 1 else 0
    return float(2 * mean / (mean**2 + 1 + deviation))


def _similarity(truth: np.ndarray, guess: np.ndarray) -> float:
    if not truth.size or not (np.ptp(guess) or truth.any() != truth.all()):
        return 1  # two flat regions count as alike
    covariance = np.mean((truth - truth.mean()) * (guess - guess.mean()))
    scale = (truth.mean() ** 2 + guess.mean() ** 2) * (truth.var() + guess.var())
    return float(4 * truth.mean() * guess.mean() * covariance / scale)
