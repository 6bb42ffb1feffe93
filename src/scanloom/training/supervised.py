"""The objective of plain training."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import nn

from scanloom.networks.device import Device
from scanloom.optim import ACQNH
from scanloom.tasks.task import Task
from scanloom.training.distributed import joined, own_stream, spread
from scanloom.training.recipe import descend, make_optimizer, warm_up_then_decay
from scanloom.training.sampling import Batch, PatchSampler
from scanloom.training.settings import TrainingSettings


class Supervised:
    def __init__(
        self,
        network: nn.Module,
        task: Task,
        sampler: PatchSampler,
        validation: Sequence[Batch],
        settings: TrainingSettings,
        device: Device,
    ) -> None:
        self.network = device.place(network)
        self.in_training = spread(self.network)
        self.optimizer = make_optimizer(self.network.parameters(), settings)
        self.task, self.sampler, self.validation = task, sampler, validation
        self.peak_rate, self.device = settings.peak_rate, device

    @property
    def parts(self) -> dict[str, nn.Module | torch.optim.Optimizer]:
        return {"network": self.network, "optimizer": self.optimizer}

    def step(self, step: int, spent: float, random: np.random.Generator) -> dict[str, float]:
        images, targets, known = self.sampler.draw(own_stream(random))
        logits = self.device.forward(self.in_training, images)
        loss = self.task.loss(joined(logits), joined(targets.to(self.device.kind)), joined(known.byte()).bool())
        return {"loss": descend(self.optimizer, loss, self.peak_rate * warm_up_then_decay(step, spent))}

    @torch.no_grad()
    def measure(self) -> dict[str, float]:
        self.network.eval()
        shared, sizes = torch.stack(
            [
                self.task.overlaps(self.device.forward(self.network, images), targets.to(self.device.kind), known)
                for images, targets, known in self.validation
            ]
        ).sum(dim=0)
        figures = {"validation_dice": float((2 * shared / sizes).nanmean().nan_to_num())}
        self.network.train()
        if isinstance(self.optimizer, ACQNH):
            figures["share_above_floor"] = self.optimizer.share_above_floor()
        return figures
