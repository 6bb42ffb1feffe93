"""Runs the model in this folder, step by step as README.md has it. It needs NumPy, SciPy and onnxruntime alone."""

import json
import math
import os
from collections.abc import Sequence
from itertools import pairwise, product
from pathlib import Path

import numpy as np
from scipy import ndimage

os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
from onnxruntime import InferenceSession

ENLARGED_AT_ONCE = 256


class ExportedModel:
    def __init__(self, folder: str | Path = Path(__file__).parent) -> None:
        self.recipe = json.loads(Path(folder, "processing.json").read_bytes())
        self.network = InferenceSession(Path(folder, "model.onnx"))
        if self.recipe["super_resolution"]:
            self.enlarger = InferenceSession(Path(folder, "super_resolution.onnx"))

    def predict(self, scan: np.ndarray, spacing: Sequence[float] | None = None) -> np.ndarray:
        """From (channel, *axes) to a map of labels, a mask for each region, or each class's probability.

        `spacing` is the scan's own, in millimetres. A picture without one is taken to have that of the training scans.
        """
        channels, axes = sum(self.recipe["inputs"].values()), len(self.recipe["patch"])
        if scan.ndim != 1 + axes or len(scan) != channels or not np.isfinite(scan).all():
            raise ValueError(f"The model takes {channels} channel(s) of {axes} axes, with finite values.")
        if axes == 3 and spacing is None:
            raise ValueError("The model resamples volumes, so it needs their spacing.")
        prepared = self._prepare(scan.astype(np.float32), spacing)
        if self.recipe["task"] == "classes":
            return _run(self.network, prepared)
        return self._clean(self._by_tiles(prepared, scan.shape[1:]))

    def _prepare(self, scan: np.ndarray, spacing: Sequence[float] | None) -> np.ndarray:
        recipe, channels = self.recipe, []
        for channel, window in zip(map(self._enhance, scan), recipe["normalisation"], strict=True):
            mean, deviation = (window["mean"], window["deviation"]) if window else _mean_and_deviation(channel)
            channels.append(((channel.clip(window["low"], window["high"]) if window else channel) - mean) / deviation)
        sizes = np.array(channel.shape, float)
        if recipe["spacing"]:
            extent = sizes * recipe["usual_spacing"] if spacing is None else np.multiply(scan.shape[1:], spacing)
            sizes = extent / recipe["spacing"]
        sizes /= recipe["pooling"] or 1
        shape = [max(round(new), 1) if old > 1 else 1 for old, new in zip(channel.shape, sizes, strict=True)]
        return _resize(np.stack(channels), recipe["resize"] or shape)

    def _enhance(self, channel: np.ndarray) -> np.ndarray:
        axis, enlarging, morphology = (self.recipe[key] for key in ("slice_axis", "super_resolution", "morphology"))
        planes = channel[None] if axis is None else np.moveaxis(channel, axis, 0)
        shape = planes.shape[1:]
        if enlarging:
            mean, deviation = _mean_and_deviation(channel)
            planes = np.stack([self._enlarge((each - mean) / deviation) for each in planes]) * deviation + mean
        for operation in morphology["operations"]:
            planes = getattr(ndimage, f"grey_{operation}")(planes, (1, morphology["size"], morphology["size"]))
        if enlarging and enlarging["shrink_back"]:
            planes = _resize(planes, shape)
        return planes[0] if axis is None else np.moveaxis(planes, 0, axis)

    def _enlarge(self, plane: np.ndarray) -> np.ndarray:
        """In parts, to save memory. Each sees all that the network can reach, so there are no seams."""
        scale, reach = (self.recipe["super_resolution"][key] for key in ("scale", "reach"))
        large = np.empty([scale * size for size in plane.shape], np.float32)
        for corner in product(*(range(0, size, ENLARGED_AT_ONCE) for size in plane.shape)):
            given = plane[tuple(slice(max(at - reach, 0), at + ENLARGED_AT_ONCE + reach) for at in corner)]
            part = _run(self.enlarger, given[None])[0][tuple(slice(scale * min(at, reach), None) for at in corner)]
            target = large[tuple(slice(scale * at, scale * (at + ENLARGED_AT_ONCE)) for at in corner)]
            target[:] = part[: len(target), : target.shape[1]]
        return large

    def _by_tiles(self, prepared: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
        sizes, axes = prepared.shape[1:], []
        for size, wanted, side, count in zip(
            sizes, shape, self.recipe["patch"], self._tiles(sizes, shape), strict=True
        ):
            weights, edges = _weights(size, wanted), np.linspace(0, wanted, count + 1).round().astype(int)
            axes.append([_stretch(weights, slice(*part), side) for part in pairwise(edges)])
        masks = np.zeros((len(self.recipe["labels"]) if self.recipe["task"] != "labels" else 1, *shape), np.uint8)
        for tile in product(*axes):
            given, weights_by_axis, written = zip(*tile, strict=True)
            masks[:, *written] = self._decode(_weigh(self._probabilities(prepared[:, *given]), weights_by_axis))
        return masks

    def _tiles(self, sizes: tuple[int, ...], shape: tuple[int, ...]) -> np.ndarray:
        """How many, along each axis."""
        patch, most, layers = np.array(self.recipe["patch"]), self.recipe["tile_voxels"], self.recipe["layers"]
        counts = np.ones(len(sizes), int)
        while True:
            given = np.minimum(sizes / counts + 2 * (patch // 4), sizes)
            can_cut = (counts < shape) & (np.arange(len(shape)) != (layers["axis"] if layers else None))
            if (given.prod() <= most and np.maximum(given, shape / counts).prod() <= 2 * most) or not can_cut.any():
                return counts
            counts[np.argmax(np.maximum(sizes, shape) / counts / patch * can_cut)] += 1

    def _probabilities(self, tile: np.ndarray) -> np.ndarray:
        sizes, patch, in_windows = np.array(tile.shape[1:]), self.recipe["patch"], self.recipe["in_windows"]
        spare = np.maximum(sizes if in_windows else sizes + -sizes % self.recipe["multiples"], patch) - sizes
        padded = np.pad(tile, [(0, 0), *zip(spare // 2, spare - spare // 2, strict=True)])
        maps = self._in_windows(padded) if in_windows else _run(self.network, padded)
        return maps[:, *map(slice, spare // 2, spare // 2 + sizes)]

    def _in_windows(self, tile: np.ndarray) -> np.ndarray:
        patch, shape = self.recipe["patch"], tile.shape[1:]
        bells = [np.exp(-0.5 * ((np.arange(side) - (side - 1) / 2) / (side / 8)) ** 2) for side in patch]
        weight = np.maximum(math.prod(np.ix_(*bells)), 0.001)
        starts = [[*range(0, n - side, max(side // 2, 1)), n - side] for n, side in zip(shape, patch, strict=True)]
        outputs = len(self.recipe["labels"]) + (self.recipe["task"] == "labels")
        maps, total = np.zeros((outputs, *shape), np.float32), np.zeros(shape, np.float32)
        for corner in product(*starts):
            window = tuple(slice(at, at + side) for at, side in zip(corner, patch, strict=True))
            maps[:, *window] += weight * _run(self.network, tile[:, *window])
            total[window] += weight
        return maps / total

    def _decode(self, maps: np.ndarray) -> np.ndarray:
        if self.recipe["task"] != "labels":
            return maps > np.reshape(self.recipe["thresholds"], (-1, *[1] * (maps.ndim - 1)))
        return _in_order(maps, **self.recipe["layers"]) if self.recipe["layers"] else maps.argmax(axis=0)

    def _clean(self, masks: np.ndarray) -> np.ndarray:
        is_map = self.recipe["task"] == "labels"
        for label in self.recipe["largest_component"]:
            own, value = (masks[0], label) if is_map else (masks[label - 1], 1)
            pieces, count = ndimage.label(own == value, np.ones((3,) * own.ndim))
            if count > 1:
                own[(pieces > 0) & (pieces != np.bincount(pieces[pieces > 0]).argmax())] = 0
        for inner, outer in self.recipe["enclosures"]:
            masks[inner - 1] &= masks[outer - 1]
        return masks[0] if is_map else masks


def _run(graph: InferenceSession, array: np.ndarray) -> np.ndarray:
    return graph.run(None, {graph.get_inputs()[0].name: array[None].astype(np.float32)})[0][0]


def _mean_and_deviation(channel: np.ndarray) -> tuple[float, float]:
    return float(channel.mean(dtype=float)), float(channel.std(dtype=float)) or 1.0


def _weights(size: int, wanted: int) -> np.ndarray:
    """(size, wanted): what each old voxel gives to each new one."""
    old, new = np.arange(size)[:, None], np.arange(wanted)
    if 2 * wanted <= size:
        touched = (old >= new * size // wanted) & (old < -(-(new + 1) * size // wanted))
        return (touched / touched.sum(axis=0)).astype(np.float32)
    centres = ((new + 0.5) * size / wanted - 0.5).clip(0, size - 1)
    return (1 - np.abs(old - centres)).clip(0).astype(np.float32)


def _weigh(array: np.ndarray, weights_by_axis: Sequence[np.ndarray]) -> np.ndarray:
    for axis, weights in enumerate(weights_by_axis, 1):
        array = np.moveaxis(np.tensordot(array, weights, (axis, 0)), -1, axis)
    return array


def _resize(array: np.ndarray, shape: Sequence[int]) -> np.ndarray:
    return _weigh(array, list(map(_weights, array.shape[1:], shape)))


def _stretch(weights: np.ndarray, written: slice, side: int) -> tuple[slice, np.ndarray, slice]:
    """A tile along one axis: what the network sees, and how that becomes the written part of the scan's grid."""
    used, size = np.flatnonzero(weights[:, written].any(axis=1)), len(weights)
    start, stop = max(used[0] - side // 4, 0), min(used[-1] + 1 + side // 4, size)
    given = slice(max(min(start, stop - side), 0), min(max(stop, start + side), size))
    return given, weights[given, written], written


def _in_order(maps: np.ndarray, axis: int, stack: list[int]) -> np.ndarray:
    """In each column, the labels in the order of `stack` whose probabilities have the largest sum."""
    columns = np.moveaxis(maps, axis + 1, 1)
    others = columns.copy()
    others[stack] = -1
    is_other = columns[stack] < others.max(axis=0)
    is_other[[0, -1]] = False
    sums = np.where(is_other, others.max(axis=0), columns[stack]).astype(float)
    for place in range(1, sums.shape[1]):
        sums[:, place] += np.maximum.accumulate(sums[:, place - 1], axis=0)
    entries, chosen = np.arange(len(stack)).reshape(-1, *[1] * (sums.ndim - 2)), [np.array(len(stack))]
    for place in reversed(range(sums.shape[1])):
        chosen.insert(0, np.where(entries <= chosen[0], sums[:, place], -1).argmax(axis=0))
    path = np.stack(chosen[:-1])
    labels = np.where(np.take_along_axis(is_other, path[None], 0)[0], others.argmax(axis=0), np.take(stack, path))
    return np.moveaxis(labels, 0, axis)
