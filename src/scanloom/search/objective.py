"""The search's objective. Every few weight steps, it takes an architecture step on different patients."""

import math
from statistics import fmean

import numpy as np
import torch
from torch import Tensor, nn

from scanloom.networks.device import Device
from scanloom.search.gates import read_probabilities
from scanloom.search.settings import SearchSettings
from scanloom.search.supernet import Supernet
from scanloom.tasks.criterion import Criterion
from scanloom.training.recipe import descend, find_gradients
from scanloom.training.sampling import PatchSampler

WARM_UP_SHARE = 0.25  # of the budget, in which only the weights train
# The weights use the OCT paper's SGD. ACQN-H cannot measure curvature when each step runs different operations.
FIRST_LEARNING_RATE = 0.025
LAST_LEARNING_RATE = 0.01
MOMENTUM = 0.95
WEIGHT_DECAY = 3e-4


class Search:
    def __init__(
        self,
        supernet: Supernet,
        task: Criterion,
        weight_sampler: PatchSampler,
        architecture_sampler: PatchSampler,
        settings: SearchSettings,
        device: Device,
    ) -> None:
        self.supernet = device.place(supernet)
        self.gates = supernet.gates()
        if settings.method == "darts":
            for gate in self.gates:
                gate.mix()
        self.alphas = [gate.alpha for gate in self.gates]
        self.weight_optimizer = torch.optim.SGD(supernet.weights(), momentum=MOMENTUM, weight_decay=WEIGHT_DECAY)
        # Without momentum, an operation that was not drawn keeps its alpha.
        self.gate_optimizer = torch.optim.Adam(self.alphas, settings.architecture_rate, betas=(0.0, 0.999))
        self.weight_sampler = weight_sampler
        self.architecture_sampler = architecture_sampler
        self.task = task
        self.settings = settings
        self.device = device
        self.scaler = device.loss_scaler()
        # Reading the gates' probabilities waits for the GPU, so they are cached until the next architecture step.
        self._probabilities: list[np.ndarray] = []

    @property
    def parts(self) -> dict[str, nn.Module | torch.optim.Optimizer]:
        return {"supernet": self.supernet, "weights": self.weight_optimizer, "gates": self.gate_optimizer}

    def fetch_cases(self, step: int) -> None:
        self.weight_sampler.at_step(step)

    def step(self, step: int, spent: float, random: np.random.Generator) -> dict[str, Tensor]:
        span = FIRST_LEARNING_RATE - LAST_LEARNING_RATE
        learning_rate = LAST_LEARNING_RATE + span * (1 + math.cos(math.pi * spent)) / 2
        loss = self._loss(self.weight_sampler.at_step(step), 1, random)
        losses = {"loss": descend(self.weight_optimizer, loss, learning_rate, self.scaler)}
        if spent >= WARM_UP_SHARE and step % self.settings.architecture_every == 0:
            losses["architecture_loss"] = self._architecture_step(step, random)
        return losses

    def measure(self) -> dict[str, float]:
        return {
            "top_probability": fmean(gate.probabilities().max() for gate in self.gates),
            "expected_cost": float(sum(gate.probabilities() @ gate.costs.numpy() for gate in self.gates)),
        }

    def _architecture_step(self, step: int, random: np.random.Generator) -> Tensor:
        loss = self._loss(self.architecture_sampler.at_step(step), 2, random)
        loss = loss + self.settings.cost_weight * torch.stack([gate.expected_cost() for gate in self.gates]).sum()
        masses = [gate.drawn_mass() for gate in self.gates]
        find_gradients(self.gate_optimizer, loss, self.scaler, self.alphas)
        self.gate_optimizer.step()
        for gate, mass in zip(self.gates, masses, strict=True):
            gate.restore_mass(mass)
        self._probabilities = []
        return loss.detach()

    def _loss(self, sampler: PatchSampler, paths: int, random: np.random.Generator) -> Tensor:
        self._probabilities = self._probabilities or read_probabilities(self.gates)
        for gate, probabilities in zip(self.gates, self._probabilities, strict=True):
            gate.draw(paths, probabilities, random)
        images, targets, known = sampler.draw(random, self.device.kind)
        return self.task.loss(self.device.forward(self.supernet, images), targets, known)
