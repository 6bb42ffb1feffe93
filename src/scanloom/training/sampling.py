"""Drawing batches of random patches from the training cases, with foreground oversampling."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, Protocol, runtime_checkable

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from scanloom.imaging.segmentation import IGNORED
from scanloom.networks.device import send
from scanloom.training.augmentation import affine_margin, apply_affine, draw_affine, vary_intensities
from scanloom.training.layer_deformation import deform_layers, deformation_margin

# The share of patches that are placed on a label. Layers fill a thin band of the scan, so their share is higher.
FOREGROUND_SHARE = 1 / 3
FOREGROUND_SHARE_FOR_LAYERS = 0.85
ANCHORS_PER_LABEL = 200


class Batch(NamedTuple):
    images: Tensor
    targets: Tensor
    # (batch, label): whether the label was annotated. It stays on the CPU, so that reading it never waits for a GPU.
    known: Tensor


@dataclass(frozen=True)
class TrainingCase:
    image: np.ndarray  # (channels, *axes), normalised
    target: np.ndarray  # as `Segmentation.values`
    known: np.ndarray  # by label: whether it was annotated in this case
    anchors: np.ndarray  # (labels present, ANCHORS_PER_LABEL, axes): voxels of each label


class Cases(Protocol):
    def __len__(self) -> int: ...

    def __getitem__(self, position: int, /) -> TrainingCase: ...


@runtime_checkable
class RotatingCases(Cases, Protocol):
    """A set of cases that is too large for the local disk. Each step has only some of the cases."""

    def at_step(self, step: int) -> Cases: ...

    def index_of(self, position: int) -> int:
        """The index of the case at this position. An oversampled case has several positions."""


def find_anchors(masks: Iterable[np.ndarray], shape: tuple[int, ...]) -> np.ndarray:
    """Random voxels of each label that is present, around which foreground patches are placed."""
    random = np.random.default_rng(0)
    picks = [random.choice(np.flatnonzero(mask), ANCHORS_PER_LABEL) for mask in masks if mask.any()]
    flat = np.array(picks, dtype=np.int64).reshape(-1, ANCHORS_PER_LABEL)
    return np.stack(np.unravel_index(flat, shape), axis=-1)


def crop(
    array: np.ndarray, corner: Sequence[int], shape: Sequence[int], flips: Sequence[int] = (), device: str = "cpu"
) -> Tensor:
    """Crop (channel, *axes) and mirror it along the axes in `flips`. Voxels outside the array are zero.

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
    """For each axis, the starts of crops that overlap by half. The grid is centred on the scan."""
    corners = []
    for size, side in zip(shape, crop, strict=True):
        starts = np.arange(0, max(size - side, 0) + 1, max(side // 2, 1))
        corners.append(starts + (size - side - starts[-1]) // 2)
    return corners


@dataclass(frozen=True)
class PatchSampler:
    """Draws augmented batches. A batch depends only on the random generator that it is drawn with."""

    cases: Cases
    patch: tuple[int, ...]
    batch: int
    spacing: tuple[float, ...]
    mirror_axes: tuple[int, ...] = ()
    spatial_share: float = 0.3  # the share of patches that get spatial augmentation, and the augmentation's strength
    augment: bool = True
    varies_intensities: bool = True
    grid_crop: tuple[int, ...] | None = None  # crops of this size from a fixed grid, padded to the patch
    layer_axis: int | None = None  # the axis across layers. If set, patches are deformed and not rotated

    def at_step(self, step: int) -> "PatchSampler":
        """The sampler for a training step. It waits until that step's cases are on the disk."""
        return replace(self, cases=self.cases.at_step(step)) if isinstance(self.cases, RotatingCases) else self

    def draw(self, random: np.random.Generator, device: str = "cpu") -> Batch:
        cases = [self.cases[int(position)] for position in random.integers(len(self.cases), size=self.batch)]
        augmented = random.binomial(self.batch, self.spatial_share if self.augment else 0)
        parts = []
        if cases[:augmented]:
            parts.append(self._crop_and_resample(cases[:augmented], random, device))
        if cases[augmented:]:
            parts.append(self._crop(cases[augmented:], np.zeros(len(self.patch), int), random, device))
        images, targets = map(torch.cat, zip(*parts, strict=True))
        known = torch.from_numpy(np.stack([case.known for case in cases]))
        if self.augment and self.varies_intensities:
            images = vary_intensities(images, random)
        return Batch(images, targets, known)

    def draw_validation(self, count: int, random: np.random.Generator, device: str = "cpu") -> list[Batch]:
        """`count` batches without augmentation, from all the cases."""
        plain = replace(self, augment=False)
        cases = self.cases
        if not isinstance(cases, RotatingCases):
            return [plain.draw(random, device) for _ in range(count)]
        positions = random.integers(len(cases), size=count * self.batch).tolist()
        patches: dict[int, Batch] = {}
        # The patches are cut case by case, so that each case is downloaded once, and only one is in memory.
        for slot in sorted(range(len(positions)), key=lambda slot: cases.index_of(positions[slot])):
            patches[slot] = replace(plain, cases=[cases[positions[slot]]], batch=1).draw(random, device)
        batches = []
        for start in range(0, len(positions), self.batch):
            parts = [patches.pop(slot) for slot in range(start, start + self.batch)]
            batches.append(Batch(*map(torch.cat, zip(*parts, strict=True))))
        return batches

    def _crop_and_resample(
        self, cases: Sequence[TrainingCase], random: np.random.Generator, device: str
    ) -> tuple[Tensor, Tensor]:
        """Patches with spatial augmentation."""
        if self.layer_axis is not None:
            images, targets = self._crop(cases, deformation_margin(self.patch, self.layer_axis), random, device)
            return deform_layers(images, targets, self.patch, self.layer_axis, random)
        matrices = np.stack([draw_affine(self.patch, self.spacing, self.spatial_share, random) for _ in cases])
        images, targets = self._crop(cases, affine_margin(matrices, self.patch), random, device)
        return apply_affine(images, targets, matrices, self.patch)

    def _crop(
        self, cases: Sequence[TrainingCase], margin: np.ndarray, random: np.random.Generator, device: str
    ) -> tuple[Tensor, Tensor]:
        shape = ((self.grid_crop or self.patch) + 2 * margin).tolist()
        images, targets = [], []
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
        share = FOREGROUND_SHARE if self.layer_axis is None else FOREGROUND_SHARE_FOR_LAYERS
        if len(case.anchors) and random.random() < share:
            anchor = case.anchors[random.integers(len(case.anchors)), random.integers(ANCHORS_PER_LABEL)]
            return np.clip(anchor - random.integers(patch // 4, patch - patch // 4), low, high)
        return random.integers(low, high + 1)
