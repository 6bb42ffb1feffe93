"""All that is needed to build a network again."""

from dataclasses import dataclass

import numpy as np
from torch import nn

from scanloom.networks.classifier import Classifier
from scanloom.networks.genotype import CellKind, Genotype
from scanloom.networks.inf_net import InfNet
from scanloom.networks.mrnet import MrNet
from scanloom.networks.nas_unet import NasUnet
from scanloom.networks.operations import Stride, make_operation
from scanloom.networks.resunet import ResUnet
from scanloom.networks.settings import Kind
from scanloom.networks.slicewise import Slicewise
from scanloom.networks.unet import Unet

TITLES = {"unet": "planned U-Net", "resunet": "ResUNet", "inf-net": "Inf-Net", "mrnet": "MRNet"}


@dataclass(frozen=True, kw_only=True)
class NetworkChoice:
    """What is settled of a network before it is sized."""

    for_regions: bool = False  # each output is a region of its own, and none is the background
    kind: Kind = "unet"
    encoder: str | None = None  # timm's name
    slice_axis: int | None = None  # across which a 2D network takes volumes
    neighbours: int = 0  # the slices on either side that it then sees
    raters: int = 0  # whom MRNet tells apart

    @property
    def has_background(self) -> bool:
        """As its first output."""
        return not self.for_regions and self.kind != "classifier"


@dataclass(frozen=True)
class Architecture(NetworkChoice):
    """A network of some `kind` or, given a genotype, a NAS-Unet over the U-Net's resolutions.

    `widths` and `kernels` have an entry for each resolution, and `strides` one for each step between two.
    An `encoder` brings widths and kernels of its own.
    """

    channels: int
    classes: int
    widths: tuple[int, ...]
    kernels: tuple[tuple[int, ...], ...]
    strides: tuple[Stride, ...]
    genotype: Genotype | None = None
    blocks: int = 1  # the most residual convolutions in a stage of the U-Net's encoder

    @property
    def title(self) -> str:
        title = "searched NAS-Unet" if self.genotype else TITLES.get(self.kind, self.kind)
        return f"{title} on {self.encoder}" if self.encoder else title

    @property
    def outline(self) -> NetworkChoice:
        return NetworkChoice(**{name: getattr(self, name) for name in vars(NetworkChoice())})

    @property
    def labels(self) -> int:
        return self.classes - self.has_background

    @property
    def inputs(self) -> int:
        """The channels that its first layer takes."""
        return self.channels * (2 * self.neighbours + 1)

    @property
    def units(self) -> np.ndarray:
        """Each side of what it is given must be a multiple of these."""
        units = np.prod(self.strides, axis=0)
        return units if self.slice_axis is None else np.insert(units, self.slice_axis, 1)

    @property
    def node_widths(self) -> list[int]:
        """A cell joins several nodes, so each is narrower than the U-Net's stage."""
        return [max(width // 2, 8) for width in self.widths]

    def build(self) -> nn.Module:
        """With random weights."""
        network = self._build_whole()
        return network if self.slice_axis is None else Slicewise(network, self.slice_axis, self.neighbours)

    def encoder_in(self, network: nn.Module) -> nn.Module:
        return network.get_submodule("encoder" if self.slice_axis is None else "network.encoder")

    def _build_whole(self) -> nn.Module:
        if self.genotype:
            return NasUnet(self.channels, self.classes, self.node_widths, self.strides, self._genotype_nodes)
        match self.kind, self.encoder:
            case "unet" | "resunet", None:
                return Unet(self.inputs, self.classes, self.widths, self.kernels, self.strides, self.blocks)
            case "resunet", str(encoder):
                return ResUnet(encoder, self.inputs, self.classes)
            case "inf-net", str(encoder):
                return InfNet(encoder, self.inputs, self.labels, with_background=self.has_background)
            case "mrnet", str(encoder):
                return MrNet(encoder, self.inputs, self.labels, self.raters)
            case "classifier", str(encoder):
                return Classifier(encoder, self.inputs, self.classes)
        raise ValueError(f"there is no {self.kind} on the encoder {self.encoder}")

    def _genotype_nodes(self, kind: CellKind, channels: int, stride: Stride) -> list[dict[int, nn.Module]]:
        assert self.genotype
        return [
            {edge.source: make_operation(edge.operation, channels, stride) for edge in edges}
            for edges in self.genotype.nodes(kind)
        ]
