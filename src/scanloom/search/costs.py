"""What each candidate operation costs on the device that will train and run the network."""

import time

import torch
from torch import Tensor, nn
from torch.utils.flop_counter import FlopCounterMode

from scanloom.networks.device import Device
from scanloom.search.gates import GatedEdge
from scanloom.search.supernet import Supernet

REPEATS = 3
# Moving one value through memory takes about as long as this many floating-point operations.
OPERATIONS_PER_VALUE = 100


def price_gates(supernet: Supernet, images: Tensor, device: Device, *, timed: bool) -> None:
    """Set each operation's cost, scaled so that an average cell costs 1.

    Without `timed`, the costs are FLOP counts, so that a run can be repeated exactly.
    """
    inputs: dict[GatedEdge, Tensor] = {}
    edges = [module for module in supernet.modules() if isinstance(module, GatedEdge)]
    hooks = [edge.register_forward_pre_hook(lambda edge, given: inputs.update({edge: given[0]})) for edge in edges]
    with torch.no_grad():
        device.forward(supernet, images)
    for hook in hooks:
        hook.remove()

    cost_of = _seconds if timed else _operations
    table: dict[tuple[str, torch.Size], float] = {}
    for edge, features in inputs.items():
        for index, (name, operation) in enumerate(zip(edge.gate.operations, edge.operations, strict=True)):
            if (name, features.shape) not in table:
                table[name, features.shape] = cost_of(operation, features, device)
            edge.gate.costs[index] += table[name, features.shape]
    total = sum(float(gate.costs.mean()) for gate in supernet.gates())
    for gate in supernet.gates():
        gate.costs /= total


def _seconds(operation: nn.Module, features: Tensor, device: Device) -> float:
    given = features.detach().requires_grad_()
    seconds = []
    for _ in range(REPEATS):
        started = time.perf_counter()
        gradients = torch.autograd.grad(device.forward(operation, given).sum(), [given, *operation.parameters()])
        gradients[0].sum().item()  # waits for a GPU
        seconds.append(time.perf_counter() - started)
    return min(seconds)


@torch.no_grad()
def _operations(operation: nn.Module, features: Tensor, device: Device) -> float:
    with FlopCounterMode(display=False) as counter:
        output = device.forward(operation, features)
    leaves = [layer for layer in operation.modules() if not any(layer.children())]
    layers = [layer for layer in leaves if not isinstance(layer, nn.Identity)]
    return counter.get_total_flops() + OPERATIONS_PER_VALUE * len(layers) * output.numel()
