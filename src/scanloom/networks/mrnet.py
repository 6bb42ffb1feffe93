"""MRNet: a U-Net conditioned on a weight for each rater. It reconstructs the raters' masks to find disagreement."""

from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torch.nn import functional

from scanloom.networks.architecture import Architecture
from scanloom.networks.pretrained import build_encoder, stage_widths
from scanloom.networks.resunet import Decoder, resized
from scanloom.networks.targets import Loss, agreements
from scanloom.networks.unet import Unet, convolution

MEMORY_WIDTH = 128  # the channels of the LSTM
REBUILDER_WIDTHS = (16, 32, 64)  # of the U-Net that reconstructs the raters' masks
BLUR_SIDE = 5


def build(architecture: Architecture) -> nn.Module:
    assert architecture.encoder
    return MrNet(architecture.encoder, architecture.inputs, architecture.labels, architecture.raters)


def training_loss(architecture: Architecture, task_loss: Loss) -> Loss:
    return MrNetLoss(task_loss, architecture.labels)


class MrNet(nn.Module):
    """The input is the image's channels, and optionally a constant channel with each rater's weight.

    Without those channels, all raters count equally.
    In training, the output channels are the final logits, the coarse map's logits, and then each rater's logits.
    """

    def __init__(self, encoder: str, channels: int, regions: int, raters: int) -> None:
        super().__init__()
        self.encoder = build_encoder(encoder, channels)
        self.channels = channels
        self.raters = raters
        *stages, deepest = stage_widths(self.encoder)
        self.expertise = _Expertise(deepest, raters)
        self.decoder = Decoder([*stages, MEMORY_WIDTH])
        width, levels = self.decoder.width, len(REBUILDER_WIDTHS)
        self.coarse_head = nn.Conv2d(width, regions, 1)
        self.rebuilder = Unet(
            channels=channels + regions,
            classes=raters * regions,
            widths=REBUILDER_WIDTHS,
            kernels=[(3, 3)] * levels,
            strides=[(2, 2)] * (levels - 1),
            blocks=1,
        )
        self.heads = nn.ModuleList(
            nn.Sequential(convolution(2 * width, width, (3, 3)), nn.Conv2d(width, 1, 1)) for _ in range(regions)
        )

    def forward(self, batch: Tensor) -> Tensor:
        images, weights = batch[:, : self.channels], batch[:, self.channels :, 0, 0]
        if not weights.numel():
            weights = batch.new_full((batch.shape[0], self.raters), 1 / self.raters)
        *stages, deepest = self.encoder(images)
        features = self.decoder([*stages, self.expertise(deepest, weights)])
        coarse = self.coarse_head(features)
        rebuilt = self.rebuilder(torch.cat([resized(images, coarse), coarse.sigmoid()], dim=1))
        with torch.no_grad():  # a standard deviation of 0 has no finite gradient
            uncertainty = rebuilt.float().sigmoid().unflatten(1, (self.raters, -1)).std(dim=1)
            uncertainty, inside = (_soften(each).to(features.dtype) for each in (uncertainty, coarse.float().sigmoid()))
        corrections = [
            head(torch.cat([features * (1 + gate[:, region, None]) for gate in (uncertainty, inside)], dim=1))
            for region, head in enumerate(self.heads)
        ]
        final = coarse + torch.cat(corrections, dim=1)
        return resized(torch.cat([final, coarse, rebuilt], dim=1) if self.training else final, images)


def _soften(maps: Tensor) -> Tensor:
    blurred = maps
    for _ in range(2):  # two box filters approximate a Gaussian
        blurred = functional.avg_pool2d(blurred, BLUR_SIDE, 1, BLUR_SIDE // 2)
    return torch.maximum(maps, blurred)


class _Expertise(nn.Module):
    """One step of a convolutional LSTM, whose state begins as the raters' weights."""

    def __init__(self, inputs: int, raters: int) -> None:
        super().__init__()
        self.narrow = convolution(inputs, MEMORY_WIDTH, (1, 1))
        self.first_state = nn.Linear(raters, MEMORY_WIDTH)
        self.gates = nn.Conv2d(2 * MEMORY_WIDTH, 4 * MEMORY_WIDTH, 3, padding=1)

    def forward(self, features: Tensor, weights: Tensor) -> Tensor:
        features = self.narrow(features)
        state = self.first_state(weights)[..., None, None].expand_as(features)
        gates = self.gates(torch.cat([features, state], dim=1))
        input_gate, forget_gate, output_gate, candidate = gates.chunk(4, dim=1)
        return output_gate.sigmoid() * (forget_gate.sigmoid() * state + input_gate.sigmoid() * candidate.tanh()).tanh()


@dataclass(frozen=True)
class MrNetLoss:
    """The regions' loss on the final and the coarse map, and cross-entropy on the rebuilt masks."""

    task_loss: Loss
    regions: int

    def __call__(self, logits: Tensor, targets: Tensor, known: Tensor) -> Tensor:
        count = self.regions
        final_logits, coarse_logits = logits.split(count, 1)[:2]
        final = self.task_loss(final_logits, targets[:, :count], known[:, :count])
        coarse = self.task_loss(coarse_logits, targets[:, :count], known[:, :count])
        shares, counted = agreements(targets[:, count:], known[:, count:])
        rebuilt = functional.binary_cross_entropy_with_logits(logits[:, 2 * count :].flatten(2), shares, counted)
        return final + coarse + rebuilt
