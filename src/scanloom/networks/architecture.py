"""All that is needed to build a segmentation network again."""

from dataclasses import dataclass

from torch import nn

from scanloom.networks.genotype import CellKind, Genotype
from scanloom.networks.nas_unet import NasUnet
from scanloom.networks.operations import Stride, make_operation
from scanloom.networks.unet import Unet


@dataclass(frozen=True)
class Architecture:
    """A plain U-Net or, given a genotype, a NAS-Unet over the same resolutions.

    `widths` and `kernels` have an entry for each resolution, and `strides` one for each step between two.
    """

    channels: int
    classes: int
    widths: tuple[int, ...]
    kernels: tuple[tuple[int, ...], ...]
    strides: tuple[Stride, ...]
    genotype: Genotype | None = None
    blocks: int = 1  # the most residual convolutions in a stage of the U-Net's encoder
    for_regions: bool = False  # each output is a region of its own, and none is the background

    @property
    def title(self) -> str:
        return "searched NAS-Unet" if self.genotype else "planned U-Net"

    @property
    def labels(self) -> int:
        return self.classes - (not self.for_regions)

    @property
    def node_widths(self) -> list[int]:
        """A cell joins several nodes, so each is narrower than the U-Net's stage."""
        return [max(width // 2, 8) for width in self.widths]

    def build(self) -> nn.Module:
        if self.genotype:
            return NasUnet(self.channels, self.classes, self.node_widths, self.strides, self._genotype_nodes)
        return Unet(self.channels, self.classes, self.widths, self.kernels, self.strides, self.blocks)

    def _genotype_nodes(self, kind: CellKind, channels: int, stride: Stride) -> list[dict[int, nn.Module]]:
        assert self.genotype
        return [
            {edge.source: make_operation(edge.operation, channels, stride) for edge in edges}
            for edges in self.genotype.nodes(kind)
        ]
