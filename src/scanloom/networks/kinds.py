"""The kinds of network. Reading this list does not import torch, so the settings can consult it."""

from dataclasses import dataclass
from importlib import import_module
from types import ModuleType
from typing import TYPE_CHECKING, Literal

from scanloom.task_kinds import Output

RESNET, DENSENET = "resnet34.tv_in1k", "densenet121.tv_in1k"


@dataclass(frozen=True)
class NetworkSpec:
    """Registers a module in `scanloom.networks` as a value of the setting `network.kind`.

    The module has the network's name, with underscores for hyphens. It defines `build(architecture)`.
    A network with auxiliary outputs in training also defines `training_loss(architecture, task_loss)`.
    """

    name: str
    title: str
    outputs: tuple[Output, ...] = ("labels", "regions")  # the network suits any task with one of these outputs
    default_encoder: str | None = None  # timm's name
    takes_encoder: bool = True
    is_slicewise: bool = True  # a 2D network, which takes a volume slice by slice
    sees_neighbours: bool = False  # each slice comes with the adjacent slices as channels
    learns_raters: bool = False  # the network trains on each rater's mask, as `Raters` arranges them
    is_searchable: bool = False  # the architecture search can start from this network

    @property
    def module(self) -> ModuleType:
        return import_module(f"scanloom.networks.{self.name.replace('-', '_')}")


# Unless the settings name a network, the first that suits the task and the encoder is used.
_SPECS = (
    NetworkSpec("unet", "planned U-Net", takes_encoder=False, is_slicewise=False, is_searchable=True),
    NetworkSpec("resunet", "ResUNet", sees_neighbours=True),
    NetworkSpec("inf-net", "Inf-Net", default_encoder=RESNET),
    NetworkSpec("mrnet", "MRNet", outputs=("regions",), default_encoder=RESNET, learns_raters=True),
    NetworkSpec("classifier", "classifier", outputs=("classes",), default_encoder=DENSENET),
)
NETWORKS = {spec.name: spec for spec in _SPECS}

if TYPE_CHECKING:
    NetworkName = str
else:
    NetworkName = Literal[tuple(NETWORKS)]
