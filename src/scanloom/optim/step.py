"""The inputs that all implementations of the ACQN-H update share."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from torch import Tensor

# Indices into `Slot.sums`. Each update stores these sums, so that neither its step s nor its gradient need be kept.
S_DOT_G, B_DOT_S2, S2, S4, ABOVE_FLOOR = range(5)


class Slot(NamedTuple):
    """One parameter and its state. The last step was `-last_lr * momentum / scale`."""

    x: Tensor
    gradient: Tensor
    hessian: Tensor  # the paper's B
    momentum: Tensor
    scale: Tensor  # the h-th root of the paper's V. V itself overflows float32 at h = 10
    sums: Tensor


class Step(NamedTuple):
    """The numbers that one update uses for all its parameters."""

    lr: float
    last_lr: float
    first_weight: float  # the weight of the new value in the bias-corrected mean of the gradient
    second_weight: float  # the same for the mean of the curvature
    eps: float
    rho: float
    floor: float  # the curvature's floor is `floor + floor_slope * abs(gradient)`
    floor_slope: float
    order: float
    l2: float
    shrink: float  # decoupled decay, as a factor
    memory: float  # the share of B that is kept in this step
    takes_secant: bool


Update = Callable[[Sequence[Slot], Step], None]
