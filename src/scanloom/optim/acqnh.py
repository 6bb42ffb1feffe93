"""Adaptive cubic quasi-Newton steps with a high-order moment."""

from collections.abc import Callable

import torch
from torch import Tensor
from torch.optim.optimizer import Optimizer, ParamsT


class ACQNH(Optimizer):
    """Algorithm 1 of the ACQN-H paper, with its sums and norms taken over each tensor.

    `rho` weighs the cubic term, `theta` is the floor of the curvature, and `order` is the paper's h.
    `weight_decay` adds an L2 term to the gradient, as in `torch.optim.SGD`.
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
    ) -> None:
        positive = {"eps": eps, "theta": theta, "order": order}
        non_negative = {"lr": lr, "rho": rho, "weight_decay": weight_decay}
        for name, value in positive.items():
            if not value > 0:
                raise ValueError(f"{name} must be above 0, not {value}")
        for name, value in non_negative.items():
            if not value >= 0:
                raise ValueError(f"{name} must be at least 0, not {value}")
        if len(betas) != 2 or not all(0 <= beta < 1 for beta in betas):
            raise ValueError(f"betas must be two numbers in [0, 1), not {betas}")
        super().__init__(params, {"betas": betas, **positive, **non_negative})

    @torch.no_grad()
    def step(self, closure: Callable[[], float] | None = None) -> float | None:  # type: ignore[override]
        with torch.enable_grad():
            loss = closure() if closure else None
        for group in self.param_groups:
            for parameter in group["params"]:
                if parameter.grad is not None:
                    self._update(parameter, parameter.grad, group)
        return loss

    def share_above_floor(self) -> float:
        """The share of coordinates whose curvature exceeded `theta` in the last step. The rest did momentum SGD."""
        above = total = 0
        for group in self.param_groups:
            for state in filter(None, map(self.state.get, group["params"])):
                above += int(((state["hessian"] + state["cubic_term"]).abs() > group["theta"]).sum())
                total += state["hessian"].numel()
        return above / max(total, 1)

    def _update(self, x: Tensor, gradient: Tensor, group: dict) -> None:
        if gradient.is_sparse or gradient.is_complex() or gradient.dtype == torch.float16:
            raise ValueError("ACQNH needs dense, real gradients with a wider range than float16")
        if group["weight_decay"]:
            gradient = gradient.add(x, alpha=group["weight_decay"])
        state = self.state[x]
        if not state:
            state.update(step=0, last_x=x.clone())
            state.update({name: torch.zeros_like(x) for name in ("last_gradient", "hessian", "momentum", "scale")})
        state["step"] += 1
        hessian, momentum = state["hessian"], state["momentum"]

        s, y = x - state["last_x"], gradient - state["last_gradient"]
        state["last_x"].copy_(x)
        state["last_gradient"].copy_(gradient)
        s_squared = s.square()
        secant_error = y.mul_(s).addcmul_(hessian, s_squared, value=-1).sum()
        hessian.addcmul_(s_squared, secant_error / (s_squared.square().sum() + group["eps"]))
        state["cubic_term"] = s_squared.sum().sqrt() * (group["rho"] / 2)
        curvature = (hessian + state["cubic_term"]).abs_().clamp_(min=group["theta"])

        first_weight, second_weight = ((1 - beta) / (1 - beta ** state["step"]) for beta in group["betas"])
        momentum.lerp_(gradient, first_weight)
        _update_power_mean(state["scale"], curvature, second_weight, group["order"])
        x.addcdiv_(momentum, state["scale"], value=-group["lr"])


def _update_power_mean(mean: Tensor, value: Tensor, weight: float, order: float) -> None:
    """Keep the paper's V as its h-th root, and raise only ratios up to 1: D^10 overflows float32 near D = 7100."""
    larger = torch.maximum(mean, value)
    mean.div_(larger).pow_(order).lerp_(value.div_(larger).pow_(order), weight).pow_(1 / order).mul_(larger)
