"""All that is needed to build a network again."""

from dataclasses import dataclass, field, fields

import numpy as np
from torch import nn

from scanloom.networks.genotype import CellKind, Genotype
from scanloom.networks.kinds import NETWORKS, NetworkName, NetworkSpec
from scanloom.networks.nas_unet import NasUnet
from scanloom.networks.operations import Stride, make_operation
from scanloom.networks.slicewise import Slicewise
from scanloom.task_kinds import TaskKind, TaskName, stored_task


@dataclass(frozen=True, kw_only=True)
class NetworkChoice:
    """Which network a run uses, before the planner gives it a size."""

    for_regions: bool = False  # each output channel is a region, and none is the background
    kind: NetworkName = "unet"
    encoder: str | None = None  # timm's name
    slice_axis: int | None = None  # the axis along which a 2D network slices a volume
    neighbours: int = 0  # how many adjacent slices on either side such a network sees
    raters: int = 0  # how many raters the network learns from
    # Set, and written to model.json, only if the other fields do not imply the task.
    task_name: TaskName | None = field(default=None, metadata={"exclude_if": lambda name: name is None})

    @property
    def spec(self) -> NetworkSpec:
        return NETWORKS[self.kind]

    @property
    def task(self) -> TaskKind:
        """The task that the network is trained for. Nested regions are trained as regions."""
        return stored_task(self.task_name, for_regions=self.for_regions, has_masks="classes" not in self.spec.outputs)

    @property
    def has_background(self) -> bool:
        """Whether the first output channel is the background."""
        return self.task.output == "labels"


@dataclass(frozen=True)
class Architecture(NetworkChoice):
    """A network of the given `kind`. With a genotype, the network is a NAS-Unet at the U-Net's resolutions.

    `widths` and `kernels` have an entry for each resolution. `strides` has an entry for each downsampling.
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
        title = "searched NAS-Unet" if self.genotype else self.spec.title
        return f"{title} on {self.encoder}" if self.encoder else title

    @property
    def choice(self) -> NetworkChoice:
        return NetworkChoice(**{each.name: getattr(self, each.name) for each in fields(NetworkChoice)})

    @property
    def labels(self) -> int:
        return self.classes - 1 if self.has_background else self.classes

    @property
    def inputs(self) -> int:
        """The network's number of input channels, including the adjacent slices."""
        return self.channels * (2 * self.neighbours + 1)

    @property
    def units(self) -> np.ndarray:
        """The input's size along each axis must be a multiple of these."""
        units = np.prod(self.strides, axis=0)
        return units if self.slice_axis is None else np.insert(units, self.slice_axis, 1)

    @property
    def node_widths(self) -> list[int]:
        """A node's channels at each resolution. A cell concatenates its nodes, so they are narrower than a stage."""
        return [max(width // 2, 8) for width in self.widths]

    def build(self) -> nn.Module:
        """The network, with random weights."""
        network = self._build_whole()
        return network if self.slice_axis is None else Slicewise(network, self.slice_axis, self.neighbours)

    def encoder_in(self, network: nn.Module) -> nn.Module:
        return network.get_submodule("encoder" if self.slice_axis is None else "network.encoder")

    def _build_whole(self) -> nn.Module:
        if self.genotype:
            return NasUnet(self.channels, self.classes, self.node_widths, self.strides, self._genotype_nodes)
        return self.spec.module.build(self)

    def _genotype_nodes(self, kind: CellKind, channels: int, stride: Stride) -> list[dict[int, nn.Module]]:
        assert self.genotype
        return [
            {edge.source: make_operation(edge.operation, channels, stride) for edge in edges}
            for edges in self.genotype.nodes(kind)
        ]
