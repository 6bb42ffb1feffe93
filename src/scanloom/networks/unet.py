"""The planned U-Net. Most convolutions are in the residual encoder, where small feature maps make them cheap."""

from collections.abc import Sequence

from torch import Tensor, nn

from scanloom.networks.architecture import Architecture
from scanloom.networks.operations import BATCH_NORM, CONV, CONV_TRANSPOSE, Residual, Stride


class Unet(nn.Module):
    """Encoder stage n has n residual convolutions, up to `blocks`. Skips are added, not concatenated."""

    def __init__(
        self,
        channels: int,
        classes: int,
        widths: Sequence[int],
        kernels: Sequence[tuple[int, ...]],
        strides: Sequence[Stride],
        blocks: int,
    ) -> None:
        super().__init__()
        axes = len(kernels[0])
        self.encoder = nn.ModuleList()
        self.upsamplers = nn.ModuleList()
        self.decoder = nn.ModuleList()
        stages = zip((channels, *widths), widths, kernels, ((1,) * axes, *strides), strict=False)
        for level, (inputs, width, kernel, stride) in enumerate(stages):
            entry = convolution(inputs, width, kernel, stride)
            residuals = (Residual(convolution(width, width, kernel)) for _ in range(min(level, blocks)))
            self.encoder.append(nn.Sequential(entry, *residuals))
        for level in reversed(range(len(strides))):
            width, stride = widths[level], strides[level]
            self.upsamplers.append(CONV_TRANSPOSE[axes](widths[level + 1], width, stride, stride, bias=False))
            self.decoder.append(convolution(width, width, kernels[level]))
        self.head = CONV[axes](widths[0], classes, 1)

    def forward(self, features: Tensor) -> Tensor:
        skips = []
        for stage in self.encoder:
            features = stage(features)
            skips.append(features)
        skips.pop()  # the deepest stage has no skip connection
        for upsample, stage in zip(self.upsamplers, self.decoder, strict=True):
            features = stage(upsample(features) + skips.pop())
        return self.head(features)


def build(architecture: Architecture) -> nn.Module:
    return Unet(
        architecture.inputs,
        architecture.classes,
        widths=architecture.widths,
        kernels=architecture.kernels,
        strides=architecture.strides,
        blocks=architecture.blocks,
    )


def convolution(inputs: int, outputs: int, kernel: tuple[int, ...], stride: int | Stride = 1) -> nn.Module:
    padding = tuple(side // 2 for side in kernel)
    conv = CONV[len(kernel)](inputs, outputs, kernel, stride, padding, bias=False)
    return nn.Sequential(conv, BATCH_NORM[len(kernel)](outputs), nn.ReLU(inplace=True))
