"""Inf-Net: a coarse map from the deep stages, refined three times by reverse attention with edge features."""

from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torch.nn import functional

from scanloom.imaging.segmentation import FULL_AGREEMENT, IGNORED
from scanloom.networks.architecture import Architecture
from scanloom.networks.pretrained import build_encoder, stage_widths
from scanloom.networks.resunet import resized
from scanloom.networks.slicewise import slices_as_batch
from scanloom.networks.targets import Loss, agreements
from scanloom.networks.unet import convolution

WIDTH = 32
DILATIONS = (3, 5, 7)
SIDE_MAPS = 3
BORDER_REACH = 15  # pixels this near a mask's border weigh more in the loss
BORDER_WEIGHT = 5


def build(architecture: Architecture) -> nn.Module:
    assert architecture.encoder
    return InfNet(
        architecture.encoder, architecture.inputs, architecture.labels, with_background=architecture.has_background
    )


def training_loss(architecture: Architecture, task_loss: Loss) -> Loss:
    """The paper's loss replaces the task's."""
    return InfNetLoss(architecture.for_regions, architecture.slice_axis)


class InfNet(nn.Module):
    """In training, the output channels are the final logits, the `SIDE_MAPS` coarser maps, and the edge map."""

    def __init__(self, encoder: str, channels: int, labels: int, *, with_background: bool) -> None:
        super().__init__()
        self.encoder = build_encoder(encoder, channels)
        self.with_background = with_background
        shallow, *deep = stage_widths(self.encoder)[-4:]
        self.edge_features = nn.Sequential(convolution(shallow, WIDTH, (1, 1)), convolution(WIDTH, WIDTH, (3, 3)))
        self.edge_head = nn.Conv2d(WIDTH, 1, 3, padding=1)
        self.fields = nn.ModuleList(_ReceptiveFields(width) for width in deep)
        self.partial_decoder = _PartialDecoder(labels)
        self.refiners = nn.ModuleList(_ReverseAttention(width, labels) for width in deep)

    def forward(self, images: Tensor) -> Tensor:
        shallow, *deep = self.encoder(images)[-4:]
        edges = self.edge_features(shallow)
        maps = [self.partial_decoder(*(fields(each) for fields, each in zip(self.fields, deep, strict=True)))]
        for refine, features in reversed(list(zip(self.refiners, deep, strict=True))):
            maps.insert(0, refine(features, edges, maps[0]))
        maps = [*maps, self.edge_head(edges)] if self.training else maps[:1]
        if self.with_background:  # beside a background logit of 0, the softmax of one label is its sigmoid
            maps.insert(0, torch.zeros_like(maps[0][:, :1]))
        return torch.cat([resized(each, images) for each in maps], dim=1)


class _ReceptiveFields(nn.Module):
    """Parallel branches, each with a larger receptive field than the last."""

    def __init__(self, inputs: int) -> None:
        super().__init__()
        self.branches = nn.ModuleList([convolution(inputs, WIDTH, (1, 1))])
        for reach in DILATIONS:
            strips = (convolution(WIDTH, WIDTH, kernel) for kernel in ((1, reach), (reach, 1)))
            dilated = nn.Conv2d(WIDTH, WIDTH, 3, padding=reach, dilation=reach)
            self.branches.append(nn.Sequential(convolution(inputs, WIDTH, (1, 1)), *strips, dilated))
        self.join = convolution(len(self.branches) * WIDTH, WIDTH, (3, 3))
        self.shortcut = convolution(inputs, WIDTH, (1, 1))

    def forward(self, features: Tensor) -> Tensor:
        return self.join(torch.cat([branch(features) for branch in self.branches], dim=1)) + self.shortcut(features)


class _PartialDecoder(nn.Module):
    """Each stage is multiplied by the deeper ones, and then all are joined."""

    def __init__(self, labels: int) -> None:
        super().__init__()
        self.lifts = nn.ModuleList(convolution(WIDTH, WIDTH, (3, 3)) for _ in range(3))
        self.join_middle = convolution(2 * WIDTH, WIDTH, (3, 3))
        self.join_fine = nn.Sequential(convolution(2 * WIDTH, 2 * WIDTH, (3, 3)), nn.Conv2d(2 * WIDTH, labels, 1))

    def forward(self, fine: Tensor, middle: Tensor, coarse: Tensor) -> Tensor:
        gated_middle = middle * self.lifts[0](resized(coarse, middle))
        gated_fine = fine * self.lifts[1](resized(coarse, fine)) * self.lifts[2](resized(middle, fine))
        joined = self.join_middle(torch.cat([gated_middle, resized(coarse, middle)], dim=1))
        return self.join_fine(torch.cat([gated_fine, resized(joined, fine)], dim=1))


class _ReverseAttention(nn.Module):
    """Attends to what the coarser map calls background, and adds a correction to that map."""

    def __init__(self, inputs: int, labels: int) -> None:
        super().__init__()
        width = 2 * WIDTH
        self.narrow = convolution(inputs, width, (1, 1))
        self.correct = nn.Sequential(
            convolution(width + WIDTH, width, (3, 3)), convolution(width, width, (3, 3)), nn.Conv2d(width, labels, 1)
        )

    def forward(self, features: Tensor, edges: Tensor, earlier: Tensor) -> Tensor:
        earlier = resized(earlier, features)
        left_out = self.narrow(features * (1 - earlier.sigmoid().amax(dim=1, keepdim=True)))
        return earlier + self.correct(torch.cat([left_out, resized(edges, features)], dim=1))


@dataclass(frozen=True)
class InfNetLoss:
    """Border-weighted cross-entropy and IoU on each of the four maps, plus cross-entropy on the edge map."""

    for_regions: bool
    slice_axis: int | None

    def __call__(self, logits: Tensor, targets: Tensor, known: Tensor) -> Tensor:
        if not self.for_regions:
            logits, targets = logits[:, 1:], _as_regions(targets, known.shape[1])
        shares, counted = (each.view(targets.shape) for each in agreements(targets, known))
        if self.slice_axis is not None:
            logits, shares, counted = (slices_as_batch(each, self.slice_axis) for each in (logits, shares, counted))
        weights = counted * (1 + BORDER_WEIGHT * (_local_mean(shares) - shares).abs())
        maps = logits[:, :-1].chunk(1 + SIDE_MAPS, dim=1)
        edges = (functional.max_pool2d(shares, 3, 1, 1) - shares).amax(dim=1)
        edge_loss = functional.binary_cross_entropy_with_logits(logits[:, -1], edges, counted.amin(dim=1))
        return sum((_weighted_loss(each, shares, weights) for each in maps), edge_loss)


def _as_regions(targets: Tensor, labels: int) -> Tensor:
    regions = torch.cat([targets == label for label in range(1, labels + 1)], dim=1).byte() * FULL_AGREEMENT
    return regions.masked_fill(targets == IGNORED, IGNORED)


def _local_mean(maps: Tensor) -> Tensor:
    side = 2 * BORDER_REACH + 1
    down = functional.avg_pool2d(maps, (side, 1), 1, (BORDER_REACH, 0))
    return functional.avg_pool2d(down, (1, side), 1, (0, BORDER_REACH))


def _weighted_loss(logits: Tensor, shares: Tensor, weights: Tensor) -> Tensor:
    entropy = functional.binary_cross_entropy_with_logits(logits, shares, weights, reduction="none")
    predicted = logits.sigmoid()
    axes = (2, 3)
    shared = (predicted * shares * weights).sum(axes)
    sizes = ((predicted + shares) * weights).sum(axes)
    return (entropy.sum(axes) / weights.sum(axes).clamp(min=1) + 1 - (shared + 1) / (sizes - shared + 1)).mean()
