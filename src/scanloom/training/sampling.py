"""Random patches of training cases, a share of them placed on a label."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, Protocol, runtime_checkable

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from scanloom.imaging.segmentation import IGNORED
from scanloom.networks.device import send
from scanloom.training.augmentation import draw_warp, vary_intensities, warp, warp_margin
from scanloom.training.bending import bend, bend_margin

FOREGROUND_SHARE, LAYER_SHARE = 1 / 3, 0.85
ANCHORS_A_LABEL = 200


class Batch(NamedTuple):
    images: Tensor
    targets: Tensor
    known: Tensor  # stays on the CPU, where the loss can branch on it without waiting for a GPU


@dataclass(frozen=True)
class TrainingCase:
    image: np.ndarray  # (channels, *axes), normalised
    target: np.ndarray  # the values of its segmentation
    known: np.ndarray  # by label: whether anyone looked for it
    anchors: np.ndarray  # (labels present, ANCHORS_A_LABEL, axes): voxels of each label


class Cases(Protocol):
    def __len__(self) -> int: ...

    def __getitem__(self, position: int, /) -> TrainingCase: ...


@runtime_checkable
class RotatingCases(Cases, Protocol):
    """Cases of which only a part is at hand at each step."""

    def at_step(self, step: int) -> Cases: ...

    def index_of(self, position: int) -> int:
        """Positions that repeat a case have the same index."""


def find_anchors(masks: Iterable[np.ndarray], shape: tuple[int, ...]) -> np.ndarray:
    random = np.random.default_rng(0)
    picks = [random.choice(np.flatnonzero(mask), ANCHORS_A_LABEL) for mask in masks if mask.any()]
    flat = np.array(picks, dtype=np.int64).reshape(-1, ANCHORS_A_LABEL)
    return np.stack(np.unravel_index(flat, shape), axis=-1)


def crop(
    array: np.ndarray, corner: Sequence[int], shape: Sequence[int], flips: Sequence[int] = (), device: str = "cpu"
) -> Tensor:
    """A window on (channel, *axes), mirrored along the axes in `flips`, with zeros where it leaves the array.

    The host copies the voxels once. The padding is added on the device.
    """
    inside, padding = [slice(None)], []
    for axis, (start, side, size) in enumerate(zip(corner, shape, array.shape[1:], strict=True)):
        inside.append(slice(max(start, 0), min(start + side, size)))
        before, after = max(-start, 0), max(start + side - size, 0)
        padding.append((after, before) if axis in flips else (before, after))
    voxels = send(np.flip(array[tuple(inside)], tuple(axis + 1 for axis in flips)), device)
    return _pad(voxels, padding)


def _pad(tensor: Tensor, padding: Sequence[tuple[int, int]], value: int = 0) -> Tensor:
    """`padding` has the voxels to add before and after, for each of the last axes."""
    sides = [count for pair in reversed(padding) for count in pair]
    return functional.pad(tensor, sides, value=value) if any(sides) else tensor


def grid_corners(shape: Iterable[int], crop: Sequence[int]) -> list[np.ndarray]:
    """By axis, where crops that overlap by half begin. What is left over is shared between both ends."""
    corners = []
    for size, side in zip(shape, crop, strict=True):
        starts = np.arange(0, max(size - side, 0) + 1, max(side // 2, 1))
        corners.append(starts + (size - side - starts[-1]) // 2)
    return corners


@dataclass(frozen=True)
class PatchSampler:
    cases: Cases
    patch: tuple[int, ...]
    batch: int
    spacing: tuple[float, ...]
    mirror_axes: tuple[int, ...] = ()
    warped_share: float = 0.3  # the more patches are warped, the further
    augment: bool = True
    varies_intensities: bool = True
    grid_crop: tuple[int, ...] | None = None  # in place of random patches; it is padded to the patch
    layer_axis: int | None = None  # across layers, which are then bent and not rotated

    def at_step(self, step: int) -> "PatchSampler":
        """The sampler for a training step. It waits until that step's cases are at hand."""
        return replace(self, cases=self.cases.at_step(step)) if isinstance(self.cases, RotatingCases) else self

    def draw(self, random: np.random.Generator, device: str = "cpu") -> Batch:
        cases = [self.cases[int(position)] for position in random.integers(len(self.cases), size=self.batch)]
        warped = random.binomial(self.batch, self.warped_share * self.augment)
        parts = []
        if warped and self.layer_axis is not None:
            images, targets = self._cut(cases[:warped], bend_margin(self.patch, self.layer_axis), random, device)
            parts.append(bend(images, targets, self.patch, self.layer_axis, random))
        elif warped:
            matrices = np.stack([draw_warp(self.patch, self.spacing, self.warped_share, random) for _ in range(warped)])
            images, targets = self._cut(cases[:warped], warp_margin(matrices, self.patch), random, device)
            parts.append(warp(images, targets, matrices, self.patch))
        if cases[warped:]:
            parts.append(self._cut(cases[warped:], np.zeros(len(self.patch), int), random, device))
        images, targets = map(torch.cat, zip(*parts, strict=True))
        known = torch.from_numpy(np.stack([case.known for case in cases]))
        if self.augment and self.varies_intensities:
            images = vary_intensities(images, random)
        return Batch(images, targets, known)

    def draw_validation(self, count: int, random: np.random.Generator, device: str = "cpu") -> list[Batch]:
        """`count` batches without augmentation, from all the cases."""
        plain, cases = replace(self, augment=False), self.cases
        if not isinstance(cases, RotatingCases):
            return [plain.draw(random, device) for _ in range(count)]
        positions = random.integers(len(cases), size=count * self.batch).tolist()
        patches: dict[int, Batch] = {}
        # Case by case, so that each is downloaded once and a batch of whole cases is never in memory.
        for slot in sorted(range(len(positions)), key=lambda slot: cases.index_of(positions[slot])):
            patches[slot] = replace(plain, cases=[cases[positions[slot]]], batch=1).draw(random, device)
        batches = []
        for start in range(0, len(positions), self.batch):
            parts = [patches.pop(slot) for slot in range(start, start + self.batch)]
            batches.append(Batch(*map(torch.cat, zip(*parts, strict=True))))
        return batches

    def _cut(
        self, cases: Sequence[TrainingCase], margin: np.ndarray, random: np.random.Generator, device: str
    ) -> tuple[Tensor, Tensor]:
        images, targets, shape = [], [], ((self.grid_crop or self.patch) + 2 * margin).tolist()
        for case in cases:
            corner = (self._draw_corner(case, random) - margin).tolist()
            flips = [axis for axis in self.mirror_axes if self.augment and random.random() < 0.5]
            images.append(crop(case.image, corner, shape, flips, device))
            targets.append(crop(case.target, corner, shape, flips, device))
        image_batch, target_batch = torch.stack(images), torch.stack(targets)
        if not self.grid_crop:
            return image_batch, target_batch
        padding = [(spare // 2, spare - spare // 2) for spare in np.subtract(self.patch, self.grid_crop).tolist()]
        return _pad(image_batch, padding), _pad(target_batch, padding, IGNORED)

    def _draw_corner(self, case: TrainingCase, random: np.random.Generator) -> np.ndarray:
        if self.grid_crop:
            return np.array([random.choice(starts) for starts in grid_corners(case.target.shape[1:], self.grid_crop)])
        patch = np.array(self.patch)
        slack = case.target.shape[1:] - patch
        low, high = np.minimum(slack, 0), np.maximum(slack, 0)
        share = FOREGROUND_SHARE if self.layer_axis is None else LAYER_SHARE
        if len(case.anchors) and random.random() < share:
            anchor = case.anchors[random.integers(len(case.anchors)), random.integers(ANCHORS_A_LABEL)]
            return np.clip(anchor - random.integers(patch // 4, patch - patch // 4), low, high)
        return random.integers(low, high + 1)
