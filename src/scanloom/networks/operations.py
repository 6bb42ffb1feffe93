"""NAS-Unet's primitive operations, in 2D and 3D."""

import math
from collections.abc import Callable

from torch import Tensor, nn

Stride = tuple[int, ...]

# Layer classes by the number of axes. MONAI has such tables too, but takes several seconds to import.
CONV: dict[int, Callable[..., nn.Module]] = {2: nn.Conv2d, 3: nn.Conv3d}
CONV_TRANSPOSE: dict[int, Callable[..., nn.Module]] = {2: nn.ConvTranspose2d, 3: nn.ConvTranspose3d}
BATCH_NORM = {2: nn.BatchNorm2d, 3: nn.BatchNorm3d}
AVG_POOL: dict[int, Callable[..., nn.Module]] = {2: nn.AvgPool2d, 3: nn.AvgPool3d}
MAX_POOL = {2: nn.MaxPool2d, 3: nn.MaxPool3d}


def conv_block(inputs: int, outputs: int, kernel: int, stride: Stride) -> nn.Module:
    conv = CONV[len(stride)]
    if kernel == 1:
        # Subsample, then convolve. A strided 1x1 convolution would give the same result, but its channels-last
        # backward pass corrupts memory on some CPUs.
        return _then_relu_and_norm(outputs, _Subsample(stride), conv(inputs, outputs, 1, bias=False))
    return _then_relu_and_norm(outputs, conv(inputs, outputs, kernel, stride, kernel // 2, bias=False))


def make_operation(name: str, channels: int, stride: Stride) -> nn.Module:
    """Build the named operation. `stride` is the cell's stride. Only pooling, `down_*` and `up_*` operations use it."""
    axes = len(stride)
    if name == "identity":
        return nn.Identity()
    if name == "avg_pool":
        # torch has no 3D average pooling in bfloat16 on CPUs.
        return _Float32(AVG_POOL[axes](stride))
    if name == "max_pool":
        return MAX_POOL[axes](stride)
    if name == "cweight":
        return _squeeze_and_excite(axes, channels)

    direction, kind = "", name
    if name.startswith(("down_", "up_")):
        direction, _, kind = name.partition("_")
    stride = stride if direction else (1,) * axes
    dilation = 2 if kind == "dilated_conv" else 1
    options = {"padding": dilation, "dilation": dilation, "groups": channels if kind == "depth_conv" else 1}
    if direction == "up":
        extra = tuple(step - 1 for step in stride)
        layers = [CONV_TRANSPOSE[axes](channels, channels, 3, stride, output_padding=extra, bias=False, **options)]
    else:
        layers = [CONV[axes](channels, channels, 3, stride, bias=False, **options)]
    if kind == "cweight":
        layers.insert(0, _squeeze_and_excite(axes, channels))
    if kind == "depth_conv":
        layers.append(CONV[axes](channels, channels, 1, bias=False))
    return _then_relu_and_norm(channels, *layers)


def _then_relu_and_norm(channels: int, *layers: nn.Module) -> nn.Module:
    return nn.Sequential(*layers, nn.ReLU(inplace=True), nn.GroupNorm(math.gcd(channels, 4), channels))


def _squeeze_and_excite(axes: int, channels: int) -> nn.Module:
    from monai.networks.blocks import ChannelSELayer  # slow to import

    # The usual reduction of 16 leaves a narrow cell with no hidden unit.
    return ChannelSELayer(axes, channels, r=min(16, max(channels // 4, 1)))


class Residual(nn.Sequential):
    def forward(self, features: Tensor) -> Tensor:
        return features + super().forward(features)


class _Subsample(nn.Module):
    def __init__(self, stride: Stride) -> None:
        super().__init__()
        self.window = tuple(slice(None, None, step) for step in (1, 1, *stride))

    def forward(self, features: Tensor) -> Tensor:
        return features[self.window]


class _Float32(nn.Sequential):
    def forward(self, features: Tensor) -> Tensor:
        return super().forward(features.float()).to(features.dtype)
