"""On which side a label lies in one scan: of the image, of the body, and of whatever looks like it."""

from dataclasses import dataclass

import numpy as np
from scipy import fft, ndimage

# A label lies on one side of a line if at least this share of it does.
ONE_SIDED_SHARE = 0.7
BODY_SAMPLES = 64  # along each axis
LABEL_SAMPLES = 8  # across a label, when its neighbourhood is searched
RIM = 2  # the width of a label's rim, in samples
# These three are shares of the contrast between the label and its rim.
MAX_UNLIKENESS = 0.5
MIN_CONTRAST = 0.5
MIN_FLANK_DIFFERENCE = 0.3


@dataclass(frozen=True)
class Sides:
    """Where a label lies along the left-right axis. Each cue is -1 or 1 for a side, or 0 for neither."""

    profile: np.ndarray  # the label's share in each plane, from left to right
    cues: tuple[int, ...]


def sideways_axis(axes: int) -> int:
    """The left-right axis: a 2D image's columns, or the first standard axis of a volume."""
    return 1 if axes == 2 else 0


def find_sides(image: np.ndarray, classes: np.ndarray) -> dict[int, Sides]:
    """The sides of each class. `image` is (channel, *axes), and `classes` is on its grid."""
    axis = sideways_axis(classes.ndim)
    image = np.moveaxis(image, axis + 1, 1)
    classes = np.moveaxis(classes, axis, 0)
    steps = [-(-size // BODY_SAMPLES) for size in classes.shape]
    coarse = image[:, *(slice(None, None, step) for step in steps)].astype(np.float32)
    deviations = coarse.reshape(len(coarse), -1).std(axis=1)
    scales = 1 / np.where(deviations > 0, deviations, 1)
    midline = steps[0] * _body_midline(_scaled(coarse, scales))
    sides = {}
    for index, box in enumerate(ndimage.find_objects(classes), 1):
        if box is None:
            continue
        profile = np.zeros(len(classes))
        profile[box[0]] = (classes[box] == index).reshape(box[0].stop - box[0].start, -1).sum(axis=1)
        profile /= profile.sum()
        band = _band(box)
        neighbours = _neighbour_cues(_scaled(image[:, *band], scales), classes[band] == index)
        sides[index] = Sides(
            profile, (_side_of(profile, (len(profile) - 1) / 2), _side_of(profile, midline), *neighbours)
        )
    return sides


def _scaled(image: np.ndarray, scales: np.ndarray) -> np.ndarray:
    return (image.T * scales).T


def _side_of(profile: np.ndarray, line: float) -> int:
    offsets = np.arange(len(profile)) - line
    if profile[offsets > 0.5].sum() >= ONE_SIDED_SHARE:
        return 1
    return -1 if profile[offsets < -0.5].sum() >= ONE_SIDED_SHARE else 0


def _body_midline(image: np.ndarray) -> float:
    """The centre of all that differs from the image's left and right borders. It moves with the field of view."""
    smooth = ndimage.uniform_filter(image, (1, *[3] * (image.ndim - 1)))
    outside = np.median(smooth[:, [0, -1]].reshape(len(image), -1), axis=1)
    difference = np.linalg.norm(smooth.T - outside, axis=-1).T
    body = difference > 0.2 * np.percentile(difference, 99.5)
    return float(ndimage.center_of_mass(body)[0]) if body.any() else (len(body) - 1) / 2


def _band(box: tuple[slice, ...]) -> tuple[slice, ...]:
    """The scan's whole width, around the label's height and depth. A large label is sampled sparsely."""
    band = []
    for axis, extent in enumerate(box):
        size = extent.stop - extent.start
        step = -(-size // LABEL_SAMPLES)
        reach = size // 2 + RIM * step
        start, stop = (0, None) if axis == 0 else (max(extent.start - reach, 0), extent.stop + reach)
        band.append(slice(start, stop, step))
    return tuple(band)


def _neighbour_cues(image: np.ndarray, mask: np.ndarray) -> tuple[int, ...]:
    """The side of the label's unlabelled twin, and for each channel the side that is brighter beside the label."""
    rim = ndimage.binary_dilation(mask, iterations=RIM) & ~mask
    if not rim.any():
        return (0,) * (1 + len(image))
    inside = image[:, mask].mean(axis=1)
    contrast = inside - image[:, rim].mean(axis=1)
    return (_twin_side(image, mask, rim, inside, contrast), *_brighter_flanks(image, mask, contrast))


def _twin_side(image: np.ndarray, mask: np.ndarray, rim: np.ndarray, inside: np.ndarray, contrast: np.ndarray) -> int:
    """Slide the label's mirror image over the band, and find where the scan looks most like the label."""
    strength = float(np.linalg.norm(contrast))
    if not strength:
        return 0
    (box,) = ndimage.find_objects((mask | rim).astype(np.uint8))
    *means, labelled = _local_means(np.concatenate([image, mask[None]]), mask[box][::-1])
    means_inside = np.stack(means, axis=-1)
    means_around = np.stack(list(_local_means(image, rim[box][::-1])), axis=-1)
    unlikeness = np.linalg.norm(means_inside - inside, axis=-1) / strength
    stands_out = (means_inside - means_around) @ contrast / strength**2
    columns = np.nonzero(mask)[0]
    offsets = np.indices(mask.shape)[0] - (box[0].start + box[0].stop - 1) / 2
    is_beside = (labelled < 0.2) & (np.abs(offsets) > (np.ptp(columns) + 1) / 2)
    is_twin = is_beside & (unlikeness < MAX_UNLIKENESS) & (stands_out > MIN_CONTRAST)
    if not is_twin.any():
        return 0
    errors = unlikeness + np.abs(stands_out - 1)
    return int(np.sign(offsets[is_twin][errors[is_twin].argmin()]))


def _local_means(image: np.ndarray, window: np.ndarray) -> np.ndarray:
    """Each channel's mean under `window`, centred on each voxel."""
    padded = np.pad(image, [(0, 0), *((size // 2, (size - 1) // 2) for size in window.shape)], mode="edge")
    shape = [fft.next_fast_len(size, real=True) for size in padded.shape[1:]]
    weights = fft.rfftn((window / window.sum()).astype(np.float32), shape)
    means = fft.irfftn(fft.rfftn(padded.astype(np.float32), shape) * weights.conj(), shape)
    return means[:, *map(slice, image.shape[1:])]


def _brighter_flanks(image: np.ndarray, mask: np.ndarray, contrast: np.ndarray) -> list[int]:
    """Compare what lies left of the label with what lies right of it, up to the label's own width away."""
    columns = np.nonzero(mask)[0]
    first, last = columns.min(), columns.max()
    reach = min(last - first + 1, first, len(mask) - 1 - last)
    if not reach:
        return [0] * len(image)
    in_line = image[:, :, mask.any(axis=0)]
    before = in_line[:, first - reach : first].mean(axis=(1, 2))
    after = in_line[:, last + 1 : last + 1 + reach].mean(axis=(1, 2))
    differs = np.abs(after - before) > MIN_FLANK_DIFFERENCE * np.linalg.norm(contrast)
    return np.where(differs, np.sign(after - before), 0).astype(int).tolist()
