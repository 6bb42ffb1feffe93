"""Several networks that share one budget, and whose predictions are then averaged."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, nn

from scanloom.training.supervised import Supervised


@dataclass(frozen=True)
class EnsembleObjective:
    """The members take steps in turn, so that all follow one schedule. The first stands for them in measurements."""

    members: Sequence[Supervised]

    @property
    def parts(self) -> dict[str, nn.Module | torch.optim.Optimizer]:
        return {
            f"{name}-{place}": part for place, member in enumerate(self.members) for name, part in member.parts.items()
        }

    def fetch_cases(self, step: int) -> None:
        self.members[0].fetch_cases(step // len(self.members))

    def step(self, step: int, spent: float, random: np.random.Generator) -> dict[str, Tensor]:
        own_step, place = divmod(step, len(self.members))
        return self.members[place].step(own_step, spent, random)

    def measure(self) -> dict[str, float]:
        return self.members[0].measure()
