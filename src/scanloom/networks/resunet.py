"""A 2D U-Net on an encoder from timm."""

from collections.abc import Sequence

from torch import Tensor, nn
from torch.nn import functional

from scanloom.networks import unet
from scanloom.networks.architecture import Architecture
from scanloom.networks.operations import Residual
from scanloom.networks.pretrained import build_encoder, stage_widths
from scanloom.networks.unet import convolution

DECODER_WIDTHS = (32, 48, 64, 128, 192)


def resized(maps: Tensor, like: Tensor) -> Tensor:
    return functional.interpolate(maps, like.shape[2:], mode="bilinear")


class Decoder(nn.Module):
    """Decodes an encoder's feature maps into features at the resolution of the finest map."""

    def __init__(self, stages: Sequence[int]) -> None:
        super().__init__()
        widths = DECODER_WIDTHS[-len(stages) :]
        self.width = widths[0]
        self.skips = nn.ModuleList(convolution(*pair, (1, 1)) for pair in zip(stages, widths, strict=True))
        self.narrowers = nn.ModuleList(nn.Conv2d(*pair, 1) for pair in zip(widths[1:], widths, strict=False))
        self.stages = nn.ModuleList(Residual(convolution(width, width, (3, 3))) for width in widths[:-1])

    def forward(self, maps: Sequence[Tensor]) -> Tensor:
        *skips, features = (skip(each) for skip, each in zip(self.skips, maps[-len(self.skips) :], strict=True))
        for skip, narrow, stage in reversed(list(zip(skips, self.narrowers, self.stages, strict=True))):
            features = stage(resized(narrow(features), skip) + skip)
        return features


class ResUnet(nn.Module):
    def __init__(self, encoder: str, channels: int, classes: int) -> None:
        super().__init__()
        self.encoder = build_encoder(encoder, channels)
        self.decoder = Decoder(stage_widths(self.encoder))
        self.head = nn.Conv2d(self.decoder.width, classes, 1)

    def forward(self, images: Tensor) -> Tensor:
        return resized(self.head(self.decoder(self.encoder(images))), images)


def build(architecture: Architecture) -> nn.Module:
    """Build a ResUNet. Without an encoder from timm, build the planned U-Net in 2D."""
    if architecture.encoder is None:
        return unet.build(architecture)
    return ResUnet(architecture.encoder, architecture.inputs, architecture.classes)
