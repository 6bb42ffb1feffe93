"""Overlap and surface metrics of two binary masks."""

import warnings
from collections.abc import Sequence

import numpy as np
import torch

HEADINGS = {
    "dice": "Dice",
    "iou": "IoU",
    "sensitivity": "Sensitivity",
    "specificity": "Specificity",
    "hausdorff95": "95% Hausdorff",
    "surface_dice": "Surface Dice",
}
METRICS = tuple(HEADINGS)
SOFT_LEVELS = (0.1, 0.3, 0.5, 0.7, 0.9)


def dice(truth: np.ndarray, prediction: np.ndarray) -> float | None:
    return _ratio(2 * np.count_nonzero(truth & prediction), np.count_nonzero(truth) + np.count_nonzero(prediction))


def soft_overlap(truth: np.ndarray, prediction: np.ndarray) -> dict[str, float]:
    """Dice and IoU of two maps from 0 to 1, averaged over the thresholds `SOFT_LEVELS` as in MRNet's paper."""
    by_level = [dice(truth > level, prediction > level) for level in SOFT_LEVELS]
    dices = np.array([each for each in by_level if each is not None])
    return {"soft_dice": float(dices.mean()), "soft_iou": float((dices / (2 - dices)).mean())} if len(dices) else {}


def compare_masks(
    truth: np.ndarray, prediction: np.ndarray, *, spacing: Sequence[float], tolerance: float, voxels: int | None = None
) -> dict[str, float | None]:
    """Each of `METRICS`, or None where it is undefined. Distances are in the unit of `spacing`.

    `voxels` is the number of annotated voxels, if some are ignored.
    """
    voxels = truth.size if voxels is None else voxels
    true_positives = np.count_nonzero(truth & prediction)
    real = np.count_nonzero(truth)
    predicted = np.count_nonzero(prediction)
    either = real + predicted - true_positives
    hausdorff = None
    surface_dice = 0.0 if either else None
    if real and predicted:
        distances = _surface_distances(truth, prediction, spacing)
        hausdorff = max(float(np.percentile(one_way, 95)) for one_way in distances)
        # MONAI's distances are float32, so a distance equal to the tolerance may be rounded up.
        surface_dice = float(np.mean(np.concatenate(distances) <= tolerance * (1 + 1e-6)))
    return {
        "dice": _ratio(2 * true_positives, real + predicted),
        "iou": _ratio(true_positives, either),
        "sensitivity": _ratio(true_positives, real),
        "specificity": _ratio(voxels - either, voxels - real),
        "hausdorff95": hausdorff,
        "surface_dice": surface_dice,
    }


def _ratio(part: int | np.integer, whole: int | np.integer) -> float | None:
    return float(part / whole) if whole else None


def _surface_distances(truth: np.ndarray, prediction: np.ndarray, spacing: Sequence[float]) -> list[np.ndarray]:
    from monai.metrics.utils import get_edge_surface_distance  # slow to import

    # Along an axis of length 1, every voxel would count as surface.
    kept = [step for step, size in zip(spacing, truth.shape, strict=True) if size > 1]
    masks = [torch.from_numpy(np.ascontiguousarray(mask.squeeze())) for mask in (prediction, truth)]
    with warnings.catch_warnings(action="ignore", category=FutureWarning):  # MONAI warns of its own call
        _, distances, _ = get_edge_surface_distance(masks[0], masks[1], spacing=kept, symmetric=True)
    return [np.asarray(one_way) for one_way in distances]
