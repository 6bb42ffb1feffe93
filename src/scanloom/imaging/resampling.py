"""Resizing labels to another shape that covers the same extent."""

from dataclasses import replace

import numpy as np

from scanloom.imaging.segmentation import IGNORED, Segmentation
from scanloom.portable.resampling import resize

TIE_BREAK = np.float32(1e-4)


def resize_labels(classes: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    """Resize a label map. Each voxel takes the label whose interpolated one-hot mask is highest there."""
    if classes.shape == shape:
        return classes
    resized = np.zeros(shape, np.uint8)
    highest = np.full(shape, -np.inf, np.float32)
    # Halving an axis gives ties. The nearest neighbour breaks them, or else the background would always win.
    indices = [(2 * np.arange(new) + 1) * old // (2 * new) for old, new in zip(classes.shape, shape, strict=True)]
    nearest = classes[np.ix_(*indices)]
    for index in np.unique(classes):
        share = resize((classes == index)[None], shape)[0] + TIE_BREAK * (nearest == index)
        resized[share > highest] = index
        np.maximum(highest, share, out=highest)
    return resized


def resize_segmentation(labels: Segmentation, shape: tuple[int, ...]) -> Segmentation:
    if not labels.are_regions:
        return replace(labels, values=resize_labels(labels.values[0], shape)[None])
    counted = labels.counted
    values = np.stack(
        [np.rint(resize((region * counted)[None], shape)[0]).astype(np.uint8) for region in labels.values]
    )
    values[:, resize_labels(counted.astype(np.uint8), shape) == 0] = IGNORED
    return replace(labels, values=values)
