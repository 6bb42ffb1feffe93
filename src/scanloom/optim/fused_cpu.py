"""The ACQN-H update in two passes over memory, compiled by Numba when it is first used."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor

import numba
import numpy as np
import torch

from scanloom.optim.step import B_DOT_S2, S2, S4, S_DOT_G, Slot, Step

# Sums are taken chunk by chunk, so they do not depend on the number of threads.
CHUNK = 1 << 18
WORTH_THREADS = 1 << 22
LAST_LR, L2 = map(Step._fields.index, ("last_lr", "l2"))

# Sums may be reordered, which vectorises them. NaNs still propagate.
_compiled: Callable = numba.njit(nogil=True, error_model="numpy", fastmath={"reassoc", "contract", "nsz"})
# The power means keep their order of operations. If reordered, a mean of a large and a tiny value can cancel to 0.
_in_order: Callable = numba.njit(error_model="numpy", fastmath=False)


def update(slots: Sequence[Slot], step: Step) -> None:
    chunks, owners = [], []
    for index, slot in enumerate(slots):
        flat = [tensor.detach().numpy().ravel("K") for tensor in slot[:5]]
        for start in range(0, len(flat[0]), CHUNK):
            chunks.append([array[start : start + CHUNK] for array in flat] if len(flat[0]) > CHUNK else flat)
            owners.append(index)
    numbers = np.array(step, chunks[0][0].dtype)
    threads = torch.get_num_threads() if sum(slot.x.numel() for slot in slots) >= WORTH_THREADS else 1

    def summed(width: int, work: Callable[[list[np.ndarray], int], object]) -> np.ndarray:
        with ThreadPoolExecutor(threads) as pool:
            parts = list((pool.map if threads > 1 else map)(work, chunks, owners))
        totals = np.zeros((len(slots), width))
        np.add.at(totals, owners, np.array(parts).reshape(-1, width))
        return totals

    stored = [slot.sums.numpy() for slot in slots]
    sums, gains = np.array(stored, float), np.zeros(len(slots))
    if step.takes_secant:
        dots = summed(1, lambda chunk, _: _step_dot_gradient(*chunk, numbers))[:, 0]
        gains = (dots - sums[:, S_DOT_G] - step.memory * sums[:, B_DOT_S2]) / (sums[:, S4] + step.eps)
    own = np.column_stack([gains, step.rho / 2 * np.sqrt(sums[:, S2])]).astype(numbers.dtype)
    kernel = _update_at_order_2 if step.order == 2 else _update_at_any_order
    for old, new in zip(stored, summed(5, lambda chunk, index: kernel(*chunk, numbers, own[index])), strict=True):
        old[:] = new
    torch.autograd.graph.increment_version([slot.x for slot in slots])


@_compiled
def _step_dot_gradient(
    x: np.ndarray, g: np.ndarray, _: np.ndarray, m: np.ndarray, scale: np.ndarray, numbers: np.ndarray
) -> float:
    last_lr, l2 = numbers[LAST_LR], numbers[L2]
    total = x.dtype.type(0)
    for i in range(len(x)):
        total += m[i] / scale[i] * (g[i] + l2 * x[i])
    return -last_lr * total


def _kernel(power_mean: Callable) -> Callable:
    @_compiled
    def kernel(
        x: np.ndarray,
        g: np.ndarray,
        b: np.ndarray,
        m: np.ndarray,
        scale: np.ndarray,
        numbers: np.ndarray,
        own: np.ndarray,
    ) -> tuple:
        lr, last_lr, first, second, _, _, lowest, slope, order, l2, shrink, memory, _ = numbers
        gain, cubic = own
        zero, one = x.dtype.type(0), x.dtype.type(1)
        s_dot_g = b_dot_s2 = s2 = s4 = above_floor = zero
        for i in range(len(x)):
            gradient, last = g[i] + l2 * x[i], last_lr * m[i] / scale[i]
            hessian = memory * b[i] + gain * (last * last)
            curvature, floor = abs(hessian + cubic), lowest + slope * abs(gradient)
            momentum = m[i] + first * (gradient - m[i])
            mean = power_mean(scale[i], floor if floor > curvature else curvature, one - second, second, order, one)
            s = -lr * momentum / mean
            x[i], b[i], m[i], scale[i] = shrink * x[i] + s, hessian, momentum, mean
            s_dot_g += s * gradient
            b_dot_s2 += hessian * s * s
            s2 += s * s
            s4 += (s * s) * (s * s)
            above_floor += one if curvature > floor else zero
        return s_dot_g, b_dot_s2, s2, s4, above_floor

    return kernel


@_in_order
def _root_mean_square(old: float, new: float, kept: float, taken: float, order: float, one: float) -> float:
    return np.sqrt(kept * old * old + taken * new * new)


@_in_order
def _power_mean(old: float, new: float, kept: float, taken: float, order: float, one: float) -> float:
    """Only ratios up to 1 are raised to the power, so that nothing overflows."""
    if old == new or not kept:
        return new
    if old > new:
        return old * (kept + taken * (new / old) ** order) ** (one / order)
    return new * (kept * (old / new) ** order + taken) ** (one / order)


_update_at_order_2, _update_at_any_order = _kernel(_root_mean_square), _kernel(_power_mean)
