"""NAS-Unet's backbone. The caller supplies the edges' operations: a genotype's, or the search's gated ones."""

from collections.abc import Callable, Sequence
from functools import reduce

import torch
from torch import Tensor, nn

from scanloom.networks.genotype import CellKind
from scanloom.networks.operations import CONV, Stride, conv_block

# Builds a cell's nodes from its kind, channels and stride. A node maps each source's index to that edge's module.
MakeNodes = Callable[[CellKind, int, Stride], list[dict[int, nn.Module]]]


class Cell(nn.Module):
    """Each node sums its edges; the output concatenates all nodes."""

    def __init__(self, entries: Sequence[nn.Module], nodes: list[dict[int, nn.Module]]) -> None:
        super().__init__()
        self.entries = nn.ModuleList(entries)
        self.sources = [list(edges) for edges in nodes]
        self.edges = nn.ModuleList(module for edges in nodes for module in edges.values())

    def forward(self, *inputs: Tensor) -> Tensor:
        states = [entry(features) for entry, features in zip(self.entries, inputs, strict=True)]
        edges = iter(self.edges)
        for sources in self.sources:
            states.append(reduce(torch.add, [next(edges)(states[source]) for source in sources]))
        return torch.cat(states[2:], dim=1)


class NasUnet(nn.Module):
    """Two stems, a down cell for each further stride, and an up cell for every stride.

    `widths` gives a node's channels at each resolution, so it has one more entry than `strides`.
    """

    def __init__(
        self, channels: int, classes: int, widths: Sequence[int], strides: Sequence[Stride], make_nodes: MakeNodes
    ) -> None:
        super().__init__()
        unit = (1,) * len(strides[0])
        self.full_stem = conv_block(channels, widths[0], 1, unit)
        self.half_stem = conv_block(channels, widths[1], 3, strides[0])
        skips = list(widths[:2])

        self.down_cells = nn.ModuleList()
        for level in range(2, len(widths)):
            width = widths[level]
            entries = conv_block(skips[-2], width, 1, strides[level - 2]), conv_block(skips[-1], width, 1, unit)
            nodes = make_nodes("down", width, strides[level - 1])
            self.down_cells.append(Cell(entries, nodes))
            skips.append(width * len(nodes))

        self.up_cells = nn.ModuleList()
        below = skips.pop()
        for level in reversed(range(len(strides))):
            width = widths[level]
            entries = conv_block(skips[level], width, 1, unit), conv_block(below, width, 1, unit)
            nodes = make_nodes("up", width, strides[level])
            self.up_cells.append(Cell(entries, nodes))
            below = width * len(nodes)
        self.head = CONV[len(unit)](below, classes, 1)

    def forward(self, images: Tensor) -> Tensor:
        skips = [self.full_stem(images), self.half_stem(images)]
        for cell in self.down_cells:
            skips.append(cell(*skips[-2:]))
        features = skips.pop()
        for cell in self.up_cells:
            features = cell(skips.pop(), features)
        return self.head(features)
