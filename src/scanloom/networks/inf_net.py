"""Inf-Net: a coarse map from the deep stages, refined three times by reverse attention with edge features."""

import torch
from torch import Tensor, nn

from scanloom.networks.pretrained import build_encoder, stage_widths
from scanloom.networks.resunet import resized
from scanloom.networks.unet import convolution

WIDTH, DILATIONS = 32, (3, 5, 7)
SIDE_MAPS = 3


class InfNet(nn.Module):
    """In training, the logits are followed by those of the `SIDE_MAPS` coarser maps, and last by the edges'."""

    def __init__(self, encoder: str, channels: int, labels: int, *, with_background: bool) -> None:
        super().__init__()
        self.encoder, self.with_background = build_encoder(encoder, channels), with_background
        shallow, *deep = stage_widths(self.encoder)[-4:]
        self.edge_features = nn.Sequential(convolution(shallow, WIDTH, (1, 1)), convolution(WIDTH, WIDTH, (3, 3)))
        self.edge_head = nn.Conv2d(WIDTH, 1, 3, padding=1)
        self.fields = nn.ModuleList(_ReceptiveFields(width) for width in deep)
        self.partial_decoder = _PartialDecoder(labels)
        self.refiners = nn.ModuleList(_ReverseAttention(width, labels) for width in deep)

    def forward(self, pictures: Tensor) -> Tensor:
        shallow, *deep = self.encoder(pictures)[-4:]
        edges = self.edge_features(shallow)
        maps = [self.partial_decoder(*(fields(each) for fields, each in zip(self.fields, deep, strict=True)))]
        for refine, features in reversed(list(zip(self.refiners, deep, strict=True))):
            maps.insert(0, refine(features, edges, maps[0]))
        maps = [*maps, self.edge_head(edges)] if self.training else maps[:1]
        # Beside a background of 0, the softmax of one label is its sigmoid.
        background = [torch.zeros_like(maps[0][:, :1])] * self.with_background
        return torch.cat([resized(each, pictures) for each in (*background, *maps)], dim=1)


class _ReceptiveFields(nn.Module):
    """Branches that each look further than the last."""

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
    """Looks at what the earlier map has left out, and adds a correction to it."""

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
