"""The numerical part of a task: its loss, its validation counts and its decoding.

Each task's package has a `criterion.py` that names its class `CRITERION`. Those modules need only torch and NumPy.
"""

from importlib import import_module
from typing import Protocol, cast

from torch import Tensor

from scanloom.networks.architecture import Architecture, NetworkChoice
from scanloom.networks.targets import Loss
from scanloom.tasks.tally import Tally


class Criterion(Protocol):
    """A task's loss and validation counts. `Loss` describes the methods' arguments.

    The constructor takes one argument: the weight of cross-entropy against Dice.
    """

    def loss(self, logits: Tensor, targets: Tensor, known: Tensor) -> Tensor: ...

    def tally(self, logits: Tensor, targets: Tensor, known: Tensor) -> Tally: ...


class MaskCriterion(Criterion, Protocol):
    def probabilities(self, logits: Tensor) -> Tensor: ...

    def decode(self, probabilities: Tensor, thresholds: tuple[float, ...] = (0.5,)) -> Tensor:
        """Turn probabilities (output, *axes) into the values of a `Segmentation`.

        `thresholds` holds one value for all regions, or a value for each region.
        """


def criterion_of(network: NetworkChoice, entropy_weight: float = 1) -> Criterion:
    return import_module(f"scanloom.tasks.{network.task.package}.criterion").CRITERION(entropy_weight)


def mask_criterion_of(network: NetworkChoice) -> MaskCriterion:
    assert network.task.has_masks
    return cast(MaskCriterion, criterion_of(network))


def loss_of(architecture: Architecture, entropy_weight: float = 1) -> Loss:
    """The task's loss. A network with auxiliary outputs in training supplies its own loss instead."""
    task_loss = criterion_of(architecture, entropy_weight).loss
    training_loss = getattr(architecture.spec.module, "training_loss", None)
    return training_loss(architecture, task_loss) if training_loss else task_loss
