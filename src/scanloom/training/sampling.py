"""Random patches of training cases, a share of them placed on a label."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol

import numpy as np
import torch
from torch import Tensor

from scanloom.training.augmentation import Warp, mirror, vary_intensity

FOREGROUND_SHARE = 1 / 3
WARPED_SHARE = 0.3
ANCHORS_A_LABEL = 200


class Batch(NamedTuple):
    images: Tensor
    targets: Tensor
    known: Tensor


@dataclass(frozen=True)
class TrainingCase:
    image: np.ndarray  # (channels, *axes), normalised
    target: np.ndarray  # the values of its segmentation
    known: np.ndarray  # by label: whether anyone looked for it
    anchors: np.ndarray  # (labels present, ANCHORS_A_LABEL, axes): voxels of each label


class Cases(Protocol):
    def __len__(self) -> int: ...

    def __getitem__(self, position: int, /) -> TrainingCase: ...


def find_anchors(masks: Iterable[np.ndarray], shape: tuple[int, ...]) -> np.ndarray:
    random = np.random.default_rng(0)
    picks = [random.choice(np.flatnonzero(mask), ANCHORS_A_LABEL) for mask in masks if mask.any()]
    flat = np.array(picks, dtype=np.int64).reshape(-1, ANCHORS_A_LABEL)
    return np.stack(np.unravel_index(flat, shape), axis=-1)


def crop(array: np.ndarray, corner: Sequence[int], shape: Sequence[int]) -> np.ndarray:
    """A window on the last axes, with zeros where it leaves the array."""
    sizes = array.shape[-len(shape) :]
    window = np.zeros((*array.shape[: -len(shape)], *shape), array.dtype)
    inside = [slice(max(at, 0), min(at + want, size)) for at, want, size in zip(corner, shape, sizes, strict=True)]
    target = [slice(part.start - at, part.stop - at) for part, at in zip(inside, corner, strict=True)]
    leading = [slice(None)] * (array.ndim - len(shape))
    window[tuple(leading + target)] = array[tuple(leading + inside)]
    return window


@dataclass(frozen=True)
class PatchSampler:
    cases: Cases
    patch: tuple[int, ...]
    batch: int
    spacing: tuple[float, ...]
    mirror_axes: tuple[int, ...] = ()
    augment: bool = True

    def draw(self, random: np.random.Generator) -> Batch:
        cases = [self.cases[int(position)] for position in random.integers(len(self.cases), size=self.batch)]
        images, targets = zip(*(self._draw_patch(case, random) for case in cases), strict=True)
        return Batch(torch.stack(images), torch.stack(targets), torch.from_numpy(np.stack([c.known for c in cases])))

    def _draw_patch(self, case: TrainingCase, random: np.random.Generator) -> tuple[Tensor, Tensor]:
        corner = self._draw_corner(case, random)
        if not self.augment:
            return _cut(case, corner, self.patch)
        if random.random() < WARPED_SHARE:
            warp = Warp.draw(self.patch, self.spacing, random)
            image, label = warp(*_cut(case, corner - warp.margin, np.add(self.patch, 2 * warp.margin).tolist()))
        else:
            image, label = _cut(case, corner, self.patch)
        return mirror(vary_intensity(image, random), label, self.mirror_axes, random)

    def _draw_corner(self, case: TrainingCase, random: np.random.Generator) -> np.ndarray:
        patch = np.array(self.patch)
        slack = case.target.shape[1:] - patch
        low, high = np.minimum(slack, 0), np.maximum(slack, 0)
        if len(case.anchors) and random.random() < FOREGROUND_SHARE:
            anchor = case.anchors[random.integers(len(case.anchors)), random.integers(ANCHORS_A_LABEL)]
            return np.clip(anchor - random.integers(patch // 4, patch - patch // 4), low, high)
        return random.integers(low, high + 1)


def _cut(case: TrainingCase, corner: np.ndarray, shape: Sequence[int]) -> tuple[Tensor, Tensor]:
    image, label = (torch.from_numpy(crop(array, corner.tolist(), shape)) for array in (case.image, case.target))
    return image, label
