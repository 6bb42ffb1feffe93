"""The ACQN-H update in plain torch, for any device and dtype. The fused updates are tested against this one."""

from collections.abc import Sequence

import torch

from scanloom.optim.step import B_DOT_S2, S2, S4, S_DOT_G, Slot, Step


def update(slots: Sequence[Slot], step: Step) -> None:
    for x, gradient, hessian, momentum, scale, sums in slots:
        gradient = gradient.add(x, alpha=step.l2) if step.l2 else gradient
        if step.takes_secant:
            s = (momentum / scale).mul_(-step.last_lr)
            error = (s * gradient).sum() - sums[S_DOT_G] - step.memory * sums[B_DOT_S2]
            hessian.mul_(step.memory).addcmul_(s.square_(), error / (sums[S4] + step.eps))
        curvature = (hessian + step.rho / 2 * sums[S2].sqrt()).abs_()
        floor = gradient.abs().mul_(step.floor_slope).add_(step.floor)
        above_floor = (curvature > floor).sum()
        curvature.clamp_(min=floor)

        momentum.lerp_(gradient, step.first_weight)
        larger = torch.maximum(scale, curvature) if step.second_weight < 1 else curvature.clone()
        scale.div_(larger).clamp_(max=1).pow_(step.order).mul_(1 - step.second_weight)
        scale.add_(curvature.div_(larger).pow_(step.order), alpha=step.second_weight).pow_(1 / step.order).mul_(larger)
        s = (momentum / scale).mul_(-step.lr)
        x.mul_(step.shrink).add_(s)
        s2 = s.square()
        sums.copy_(torch.stack([(s * gradient).sum(), (hessian * s2).sum(), s2.sum(), s2.square().sum(), above_floor]))
