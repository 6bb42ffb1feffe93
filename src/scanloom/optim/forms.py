"""Choosing between the fused and the plain implementation of the update."""

import warnings
from functools import cache
from importlib import import_module
from importlib.util import find_spec

import torch

from scanloom.optim import plain
from scanloom.optim.step import Slot, Step, Update

FUSED = {
    ("cpu", torch.float32): ("numba", "fused_cpu"),
    ("cpu", torch.float64): ("numba", "fused_cpu"),
    ("cuda", torch.float32): ("triton", "fused_cuda"),
}


@cache
def fastest_update(device: torch.device, dtype: torch.dtype, is_order_2: bool) -> Update:
    """The fused update, if its library is installed and a trial on this device agrees with the plain update."""
    library, module = FUSED.get((device.type, dtype), ("", ""))
    if not library or not find_spec(library):
        return plain.update
    try:
        fused = import_module(f"scanloom.optim.{module}").update
        found, expected = (
            _run_on_test_data(update, device, dtype, 2 if is_order_2 else 3) for update in (fused, plain.update)
        )
        torch.testing.assert_close(found, expected, rtol=1e-3, atol=1e-4)
    except Exception as error:  # without a C compiler or a recent GPU, Triton raises errors of many types
        warnings.warn(f"ACQNH takes its slower, plain form, since the fused one failed: {error}", stacklevel=2)
        return plain.update
    return fused


def _run_on_test_data(update: Update, device: torch.device, dtype: torch.dtype, order: float) -> Slot:
    x = torch.linspace(-1, 2, 5000, device=device, dtype=dtype)
    slot = Slot(
        x,
        gradient=x.clone(),
        hessian=torch.zeros_like(x),
        momentum=torch.zeros_like(x),
        scale=torch.ones_like(x),
        sums=x.new_zeros(5),
    )
    numbers = {"lr": 0.1, "last_lr": 0.1, "first_weight": 0.5, "second_weight": 0.5, "eps": 1e-8, "rho": 1.0}
    numbers |= {"floor": 0.01, "floor_slope": 0.01, "order": float(order), "l2": 0.01, "shrink": 0.99, "memory": 1.0}
    for takes_secant in False, True, True:
        slot.gradient.copy_(3 * x)
        update([slot], Step(**numbers, takes_secant=takes_secant))
    return slot
