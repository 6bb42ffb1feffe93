"""Adaptive cubic quasi-Newton steps with a high-order moment."""

from collections import defaultdict
from collections.abc import Callable
from typing import Literal

import torch
from torch import Tensor
from torch.optim.optimizer import Optimizer, ParamsT

from scanloom.optim import plain
from scanloom.optim.forms import fastest_update
from scanloom.optim.step import ABOVE_FLOOR, Slot, Step

STATE_TENSORS = ("hessian", "momentum", "scale")


class ACQNH(Optimizer):
    """Algorithm 1 of the ACQN-H paper, with its sums and norms taken over each tensor.

    `rho` weighs the cubic term, `theta` is the floor of the curvature, and `order` is the paper's h.
    `weight_decay` adds an L2 term to the gradient, as in `torch.optim.SGD`. The other options depart from the paper:

    - `floor="gradient"` makes the floor `theta * (abs(gradient) + smallest_gradient)`, so steps scale as in Adam.
    - `secant_every=n` measures curvature only on every n-th step. Give that step the previous step's batch,
      so that the change in the gradient is free of batch noise.
    - `secant_memory` below 1 keeps only that share of the old curvature at each measurement, so errors fade.
    - `curvature=False` leaves only the floor, to show what the curvature is worth.
    - `decoupled_decay` shrinks the weights as AdamW does, and `warm_up` raises the learning rate over that many steps.
    """

    def __init__(
        self,
        params: ParamsT,
        lr: float = 0.1,
        betas: tuple[float, float] = (0.9, 0.999),
        eps: float = 1e-8,
        rho: float = 1.0,
        theta: float = 1.0,
        order: float = 2,
        weight_decay: float = 0.0,
        *,
        floor: Literal["constant", "gradient"] = "constant",
        smallest_gradient: float = 1e-8,
        secant_every: int = 1,
        secant_memory: float = 1.0,
        curvature: bool = True,
        decoupled_decay: bool = False,
        warm_up: int = 0,
        fused: bool = True,
    ) -> None:
        positive = {
            "eps": eps,
            "theta": theta,
            "order": order,
            "secant_every": secant_every,
            "smallest_gradient": smallest_gradient,
        }
        non_negative = {
            "lr": lr,
            "rho": rho,
            "weight_decay": weight_decay,
            "warm_up": warm_up,
            "secant_memory": secant_memory,
        }
        for name, value in positive.items():
            if not value > 0:
                raise ValueError(f"{name} must be above 0, not {value}")
        for name, value in non_negative.items():
            if not value >= 0:
                raise ValueError(f"{name} must be at least 0, not {value}")
        if len(betas) != 2 or not all(0 <= beta < 1 for beta in betas):
            raise ValueError(f"betas must be two numbers in [0, 1), not {betas}")
        if floor not in ("constant", "gradient"):
            raise ValueError(f"floor must be 'constant' or 'gradient', not {floor!r}")
        choices = {"floor": floor, "curvature": curvature, "decoupled_decay": decoupled_decay, "fused": fused}
        super().__init__(params, {"betas": betas, **positive, **non_negative, **choices})

    @torch.no_grad()
    def step(self, closure: Callable[[], float] | None = None) -> float | None:  # type: ignore[override]
        with torch.enable_grad():
            loss = closure() if closure else None
        for group in self.param_groups:
            # One call updates all parameters that share a step count, last learning rate, device, dtype and `is_dense`.
            alike = defaultdict(list)
            for x in group["params"]:
                if x.grad is not None and x.numel():
                    slot = self._slot(x, x.grad)
                    state = self.state[x]
                    state["step"] += 1
                    is_dense = x.stride() == slot.momentum.stride()
                    alike[state["step"], state["last_lr"], x.device, x.dtype, is_dense].append(slot)
            for (number, last_lr, device, dtype, is_dense), slots in alike.items():
                step = _step(group, number, last_lr)
                can_fuse = group["fused"] and is_dense
                update = fastest_update(device, dtype, step.order == 2) if can_fuse else plain.update
                update(slots, step)
                for slot in slots:
                    self.state[slot.x]["last_lr"] = step.lr
        return loss

    def share_above_floor(self) -> float:
        """The share of coordinates whose curvature was above its floor in the last step."""
        states = [state for state in self.state.values() if state]
        above = sum(int(state["sums"][ABOVE_FLOOR]) for state in states)
        return above / max(sum(state["hessian"].numel() for state in states), 1)

    def _slot(self, x: Tensor, gradient: Tensor) -> Slot:
        if gradient.is_sparse or gradient.is_complex() or gradient.dtype == torch.float16:
            raise ValueError("ACQNH needs dense, real gradients with a wider range than float16")
        state = self.state[x]
        if not state:
            state.update(step=0, last_lr=0.0, sums=x.new_zeros(5))
            state.update(hessian=torch.zeros_like(x), momentum=torch.zeros_like(x), scale=torch.ones_like(x))
        state.update({name: _laid_out_like(x, state[name]) for name in STATE_TENSORS})
        return Slot(x, _laid_out_like(x, gradient), state["hessian"], state["momentum"], state["scale"], state["sums"])


def _laid_out_like(x: Tensor, tensor: Tensor) -> Tensor:
    """Give `tensor` the strides of `x`. The fused updates read a parameter's tensors in memory order."""
    return tensor if tensor.stride() == x.stride() else torch.empty_like(x).copy_(tensor)


def _step(group: dict, number: int, last_lr: float) -> Step:
    lr = float(group["lr"]) * min(number / max(group["warm_up"], 1), 1)
    first_weight, second_weight = ((1 - beta) / (1 - beta**number) for beta in group["betas"])
    theta = float(group["theta"])
    follows_gradient = group["floor"] == "gradient"
    decay = float(group["weight_decay"])
    is_decoupled = group["decoupled_decay"]
    takes_secant = bool(group["curvature"]) and number % group["secant_every"] == 0
    return Step(
        lr=lr,
        last_lr=last_lr,
        first_weight=first_weight,
        second_weight=second_weight,
        eps=float(group["eps"]),
        rho=float(group["rho"]) if group["curvature"] else 0.0,
        floor=theta * (group["smallest_gradient"] if follows_gradient else 1),
        floor_slope=theta if follows_gradient else 0.0,
        order=float(group["order"]),
        l2=0.0 if is_decoupled else decay,
        shrink=1 - lr * decay if is_decoupled else 1.0,
        memory=float(group["secant_memory"]) if takes_secant else 1.0,
        takes_secant=takes_secant,
    )
