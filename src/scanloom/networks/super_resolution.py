"""Networks that enlarge one grey channel: SRGAN with its discriminator, EDSR, WDSR, and bicubic as the control."""

import math
from itertools import pairwise

from torch import Tensor, nn
from torch.nn import functional
from torch.nn.utils.parametrizations import weight_norm

from scanloom.networks.operations import Residual

WDSR_WIDENING = 4


def enlarge_bicubic(images: Tensor, scale: int) -> Tensor:
    return functional.interpolate(images, scale_factor=scale, mode="bicubic")


def shrink_bicubic(images: Tensor, scale: int) -> Tensor:
    return functional.interpolate(images, scale_factor=1 / scale, mode="bicubic", antialias=True)


class Generator(nn.Module):
    """Bicubic enlargement. Subclasses learn a correction that starts at zero, so even short training is usable."""

    def __init__(self, *, scale: int, blocks: int, width: int) -> None:
        super().__init__()
        self.scale = scale
        self.reach = 2 * blocks + 10  # no input pixel further away than this affects an output pixel

    def forward(self, images: Tensor) -> Tensor:
        return enlarge_bicubic(images, self.scale)


class _LongSkip(Generator):
    head: nn.Module
    blocks: nn.Module
    close: nn.Module
    tail: nn.Module

    def forward(self, images: Tensor) -> Tensor:
        features = self.head(images)
        return super().forward(images) + self.tail(features + self.close(self.blocks(features)))


class Srgan(_LongSkip):
    def __init__(self, *, scale: int, blocks: int, width: int) -> None:
        super().__init__(scale=scale, blocks=blocks, width=width)

        def normed() -> list[nn.Module]:
            return [nn.Conv2d(width, width, 3, padding=1, bias=False), nn.BatchNorm2d(width)]

        self.head = nn.Sequential(_conv(1, width, 9), nn.PReLU())
        self.blocks = nn.Sequential(*(Residual(*normed(), nn.PReLU(), *normed()) for _ in range(blocks)))
        self.close = nn.Sequential(*normed())
        doublings = [nn.Sequential(*_doubling(width), nn.PReLU()) for _ in range(int(math.log2(scale)))]
        self.tail = nn.Sequential(*doublings, _zero_initialised(ToOneChannel(width, 9)))


class Edsr(_LongSkip):
    def __init__(self, *, scale: int, blocks: int, width: int) -> None:
        super().__init__(scale=scale, blocks=blocks, width=width)
        self.head = nn.Sequential(_conv(1, width))
        self.blocks = nn.Sequential(
            *(Residual(_conv(width, width), nn.ReLU(inplace=True), _conv(width, width)) for _ in range(blocks))
        )
        self.close = _conv(width, width)
        doublings = [nn.Sequential(*_doubling(width)) for _ in range(int(math.log2(scale)))]
        self.tail = nn.Sequential(*doublings, _zero_initialised(_conv(width, 1)))


class Wdsr(Generator):
    """WDSR-A. All of its convolutions work on the small image."""

    def __init__(self, *, scale: int, blocks: int, width: int) -> None:
        super().__init__(scale=scale, blocks=blocks, width=width)

        def block() -> nn.Module:
            wide = WDSR_WIDENING * width
            return Residual(weight_norm(_conv(width, wide)), nn.ReLU(inplace=True), weight_norm(_conv(wide, width)))

        self.head = nn.Sequential(weight_norm(_conv(1, width)))
        self.blocks = nn.Sequential(*(block() for _ in range(blocks)))
        self.tail, self.skip = _zero_initialised(_conv(width, scale**2)), _zero_initialised(_conv(1, scale**2, 5))

    def forward(self, images: Tensor) -> Tensor:
        correction = self.tail(self.blocks(self.head(images))) + self.skip(images)
        return super().forward(images) + functional.pixel_shuffle(correction, self.scale)


GENERATORS: dict[str, type[Generator]] = {"bicubic": Generator, "srgan": Srgan, "edsr": Edsr, "wdsr": Wdsr}


class Discriminator(nn.Sequential):
    """Eight convolutions, every other one strided. Gives the logit that an image is real."""

    def __init__(self, width: int) -> None:
        widths = [width * 2 ** (layer // 2) for layer in range(8)]
        layers = [_conv(1, width), nn.LeakyReLU(0.2)]
        for inputs, outputs in pairwise(widths):
            conv = nn.Conv2d(inputs, outputs, 3, stride=2 if inputs == outputs else 1, padding=1, bias=False)
            layers += [conv, nn.BatchNorm2d(outputs), nn.LeakyReLU(0.2)]
        dense = nn.Linear(widths[-1], 16 * width), nn.LeakyReLU(0.2), nn.Linear(16 * width, 1)
        super().__init__(*layers, nn.AdaptiveAvgPool2d(1), nn.Flatten(), *dense)


class ToOneChannel(nn.Conv2d):
    """A faster convolution to one channel.

    A few output channels cost no more than one. So each column of the kernel is computed as a channel of its own,
    and these channels are then shifted and added.
    """

    def __init__(self, inputs: int, kernel_size: int) -> None:
        super().__init__(inputs, 1, kernel_size, padding=kernel_size // 2)

    def forward(self, features: Tensor) -> Tensor:
        assert self.bias is not None
        columns = functional.conv2d(features, self.weight.transpose(0, 3), padding=self.padding).split(1, dim=1)
        return sum(
            (part.narrow(3, offset, features.shape[3]).float() for offset, part in enumerate(columns)), self.bias
        )


def _conv(inputs: int, outputs: int, kernel_size: int = 3) -> nn.Module:
    return nn.Conv2d(inputs, outputs, kernel_size, padding=kernel_size // 2)


def _doubling(width: int) -> list[nn.Module]:
    return [_conv(width, 4 * width), nn.PixelShuffle(2)]


def _zero_initialised(layer: nn.Module) -> nn.Module:
    for parameter in layer.parameters():
        nn.init.zeros_(parameter)
    return layer
