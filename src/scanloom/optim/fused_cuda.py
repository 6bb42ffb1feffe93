"""The ACQN-H update in two Triton kernels, each launched once for all float32 parameters."""

from collections.abc import Sequence
from functools import lru_cache

import torch
import triton
import triton.language as tl

from scanloom.optim.step import Slot, Step

BLOCK = 2048


def update(slots: Sequence[Slot], step: Step) -> None:
    device = slots[0].x.device
    table = torch.tensor([[*(tensor.data_ptr() for tensor in slot[:5]), slot.x.numel()] for slot in slots])
    table = table.pin_memory().to(device, non_blocking=True) if device.type == "cuda" else table
    blocks = _blocks(tuple(slot.x.numel() for slot in slots), device)
    old = torch.stack([slot.sums for slot in slots])
    new = torch.zeros(len(slots), 6, device=device)  # the five sums, then the gradient's dot product with the last step
    with torch.cuda.device(device if device.type == "cuda" else -1):
        if step.takes_secant:
            _step_dot_gradient[(len(blocks),)](table, blocks, new, step.last_lr, step.l2, BLOCK)
        _update[(len(blocks),)](table, blocks, old, new, *step, step.order == 2, BLOCK)
    torch._foreach_copy_([slot.sums for slot in slots], new[:, :5].unbind())
    torch.autograd.graph.increment_version([slot.x for slot in slots])


@lru_cache(maxsize=8)
def _blocks(sizes: tuple[int, ...], device: torch.device) -> torch.Tensor:
    """For each Triton program: the index of its parameter, and its start offset within that parameter."""
    starts = [(index, start) for index, size in enumerate(sizes) for start in range(0, size, BLOCK)]
    return torch.tensor(starts, device=device)


@triton.jit
def _locate(table, blocks, block: tl.constexpr):
    index = tl.load(blocks + 2 * tl.program_id(0))
    offsets = tl.load(blocks + 2 * tl.program_id(0) + 1) + tl.arange(0, block)
    return index, offsets, offsets < tl.load(table + 6 * index + 5)


@triton.jit
def _tensor(table, index, column: tl.constexpr):
    return tl.load(table + 6 * index + column).to(tl.pointer_type(tl.float32))


@triton.jit
def _step_dot_gradient(table, blocks, new, last_lr, l2, block: tl.constexpr):
    index, offsets, inside = _locate(table, blocks, block)
    gradient = tl.load(_tensor(table, index, 1) + offsets, inside, 0.0)
    if l2 != 0:
        gradient += l2 * tl.load(_tensor(table, index, 0) + offsets, inside, 0.0)
    momentum = tl.load(_tensor(table, index, 3) + offsets, inside, 0.0)
    scale = tl.load(_tensor(table, index, 4) + offsets, inside, 1.0)
    tl.atomic_add(new + 6 * index + 5, -last_lr * tl.sum(momentum / scale * gradient), sem="relaxed")


@triton.jit
def _update(
    table, blocks, old, new, lr, last_lr, first, second, eps, rho, lowest, slope, order, l2, shrink, memory,
    takes_secant: tl.constexpr, is_order_2: tl.constexpr, block: tl.constexpr,
):  # fmt: skip
    index, offsets, inside = _locate(table, blocks, block)
    x_at, b_at = _tensor(table, index, 0) + offsets, _tensor(table, index, 2) + offsets
    m_at, scale_at = _tensor(table, index, 3) + offsets, _tensor(table, index, 4) + offsets
    x, hessian = tl.load(x_at, inside, 0.0), tl.load(b_at, inside, 0.0)
    momentum, scale = tl.load(m_at, inside, 0.0), tl.load(scale_at, inside, 1.0)
    gradient = tl.load(_tensor(table, index, 1) + offsets, inside, 0.0) + l2 * x
    sums, totals = old + 5 * index, new + 6 * index
    if takes_secant:
        last = last_lr * momentum / scale
        error = tl.load(totals + 5) - tl.load(sums) - memory * tl.load(sums + 1)
        hessian = memory * hessian + error / (tl.load(sums + 3) + eps) * (last * last)
        tl.store(b_at, hessian, inside)
    curvature, floor = tl.abs(hessian + rho / 2 * tl.sqrt(tl.load(sums + 2))), lowest + slope * tl.abs(gradient)
    value = tl.maximum(curvature, floor)
    momentum += first * (gradient - momentum)
    if is_order_2:
        scale = tl.sqrt((1 - second) * scale * scale + second * value * value)
    else:
        scale = tl.where(second < 1, scale, value)
        ratio = tl.exp2(order * tl.log2(tl.minimum(scale, value) / tl.maximum(scale, value)))
        mixed = tl.where(scale > value, 1 - second + second * ratio, (1 - second) * ratio + second)
        scale = tl.maximum(scale, value) * tl.exp2(tl.log2(mixed) / order)
    s = -lr * momentum / scale
    tl.store(x_at, shrink * x + s, inside)
    tl.store(m_at, momentum, inside)
    tl.store(scale_at, scale, inside)
    tl.atomic_add(totals, tl.sum(s * gradient), sem="relaxed")
    tl.atomic_add(totals + 1, tl.sum(hessian * s * s), sem="relaxed")
    tl.atomic_add(totals + 2, tl.sum(s * s), sem="relaxed")
    tl.atomic_add(totals + 3, tl.sum((s * s) * (s * s)), sem="relaxed")
    tl.atomic_add(totals + 4, tl.sum(((curvature > floor) & inside).to(tl.float32)), sem="relaxed")
