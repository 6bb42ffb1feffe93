"""ProxylessNAS's binary gates, and DARTS's mixture of all operations as a baseline."""

from collections.abc import Iterable, Sequence
from functools import reduce

import numpy as np
import torch
from torch import Tensor, nn

from scanloom.networks.device import send


class Gate(nn.Module):
    """One edge's choice of operation, shared by all cells of a kind."""

    def __init__(self, operations: tuple[str, ...]) -> None:
        super().__init__()
        self.operations = operations
        self.alpha = nn.Parameter(torch.zeros(len(operations)))
        self.costs = torch.zeros(len(operations))
        self.drawn = [0]  # the active operation's index. An architecture step adds a second one to compare with
        self.is_mixed = False

    def mix(self) -> None:
        """From now on all paths run, weighted by their probabilities."""
        self.drawn = list(range(len(self.operations)))
        self.is_mixed = True

    def probabilities(self) -> np.ndarray:
        return read_probabilities([self])[0]

    def draw(self, paths: int, probabilities: np.ndarray, random: np.random.Generator) -> None:
        """Draw one path for a weight step, or two for an architecture step."""
        if self.is_mixed:
            return
        drawn = random.choice(len(probabilities), paths, replace=False, p=probabilities)
        opened = random.choice(drawn, p=probabilities[drawn] / probabilities[drawn].sum())
        self.drawn = [int(opened), *(int(path) for path in drawn if path != opened)]

    def drawn_alphas(self) -> Tensor:
        # Indexing with a list would copy the list to the GPU, and wait for that.
        return torch.stack([self.alpha[path] for path in self.drawn])

    def expected_cost(self) -> Tensor:
        """The expected cost of the two drawn operations only, so that the other operations get no gradient."""
        return self.drawn_alphas().softmax(0) @ send(self.costs.numpy()[self.drawn], self.alpha.device.type)

    def drawn_mass(self) -> Tensor:
        """The log of the drawn operations' summed probability, before normalising."""
        return self.drawn_alphas().detach().logsumexp(0)

    @torch.no_grad()
    def restore_mass(self, mass: Tensor) -> None:
        """Shift the drawn pair's alphas after a step, so that the other operations keep their probabilities."""
        excess = self.drawn_mass() - mass
        for path in self.drawn:
            self.alpha[path].sub_(excess)


def read_probabilities(gates: Sequence[Gate]) -> list[np.ndarray]:
    """Each gate's probabilities, in one copy from the device."""
    alphas = torch.cat([gate.alpha.detach() for gate in gates]).cpu().double()
    return [alpha.softmax(0).numpy() for alpha in alphas.split([len(gate.alpha) for gate in gates])]


class GatedEdge(nn.Module):
    """Holds every candidate operation, and runs only the drawn ones."""

    def __init__(self, gate: Gate, operations: Iterable[nn.Module]) -> None:
        super().__init__()
        self.gate = gate
        self.operations = nn.ModuleList(operations)

    def forward(self, features: Tensor) -> Tensor:
        if self.gate.is_mixed:
            shares = zip(self.gate.alpha.softmax(0), self.operations, strict=True)
            return reduce(torch.add, (share * operation(features) for share, operation in shares))
        opened, *others = self.gate.drawn
        output = self.operations[opened](features)
        if not others:
            return output
        with torch.no_grad():
            difference = self.operations[others[0]](features) - output
        # This adds zero to the output. It gives alpha the gradient of a softmax over the pair, as ProxylessNAS does.
        other_share = self.gate.drawn_alphas().softmax(0)[1]
        return output + (other_share - other_share.detach()) * difference
