"""SRGAN's generator and discriminator, for one grey channel."""

import math
from itertools import pairwise

from torch import Tensor, nn
from torch.nn import functional


def enlarge_bicubic(images: Tensor, scale: int) -> Tensor:
    return functional.interpolate(images, scale_factor=scale, mode="bicubic")


def shrink_bicubic(images: Tensor, scale: int) -> Tensor:
    return functional.interpolate(images, scale_factor=1 / scale, mode="bicubic", antialias=True)


class _Residual(nn.Sequential):
    def forward(self, features: Tensor) -> Tensor:
        return features + super().forward(features)


def _conv_and_norm(width: int) -> list[nn.Module]:
    return [nn.Conv2d(width, width, 3, padding=1, bias=False), nn.BatchNorm2d(width)]


class Generator(nn.Module):
    """Learns a correction to bicubic enlargement, starting from none, so that a short fit gives a fair image."""

    def __init__(self, *, scale: int, blocks: int, width: int) -> None:
        super().__init__()
        self.scale = scale
        body = [_Residual(*_conv_and_norm(width), nn.PReLU(), *_conv_and_norm(width)) for _ in range(blocks)]
        layers = [nn.Conv2d(1, width, 9, padding=4), nn.PReLU(), _Residual(*body, *_conv_and_norm(width))]
        for _ in range(int(math.log2(scale))):
            layers += [nn.Conv2d(width, 4 * width, 3, padding=1), nn.PixelShuffle(2), nn.PReLU()]
        last = nn.Conv2d(width, 1, 9, padding=4)
        for parameter in last.parameters():
            nn.init.zeros_(parameter)
        self.correction = nn.Sequential(*layers, last)

    def forward(self, images: Tensor) -> Tensor:
        return enlarge_bicubic(images, self.scale) + self.correction(images)


class Discriminator(nn.Sequential):
    """Eight convolutions, every other one strided. Gives the logit that an image is real."""

    def __init__(self, width: int) -> None:
        widths = [width * 2 ** (layer // 2) for layer in range(8)]
        layers = [nn.Conv2d(1, width, 3, padding=1), nn.LeakyReLU(0.2)]
        for inputs, outputs in pairwise(widths):
            conv = nn.Conv2d(inputs, outputs, 3, stride=2 if inputs == outputs else 1, padding=1, bias=False)
            layers += [conv, nn.BatchNorm2d(outputs), nn.LeakyReLU(0.2)]
        dense = nn.Linear(widths[-1], 16 * width), nn.LeakyReLU(0.2), nn.Linear(16 * width, 1)
        super().__init__(*layers, nn.AdaptiveAvgPool2d(1), nn.Flatten(), *dense)
