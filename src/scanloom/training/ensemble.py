"""Several networks that share one budget, and whose predictions are then averaged."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, nn

from scanloom.training.supervised import Supervised


@dataclass(frozen=True)
class EnsembleObjective:
    """The members take steps in turn, so all follow one schedule. Validation curves use the first member only."""

    members: Sequence[Supervised]

    @property
    def parts(self) -> dict[str, nn.Module | torch.optim.Optimizer]:
        return {
            f"{name}-{index}": part for index, member in enumerate(self.members) for name, part in member.parts.items()
        }

    def fetch_cases(self, step: int) -> None:
        self.members[0].fetch_cases(step // len(self.members))

    def step(self, step: int, spent: float, random: np.random.Generator) -> dict[str, Tensor]:
        own_step, index = divmod(step, len(self.members))
        return self.members[index].step(own_step, spent, random)

    def measure(self) -> dict[str, float]:
        return self.members[0].measure()
