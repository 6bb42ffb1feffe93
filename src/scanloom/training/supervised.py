"""The objective that trains one network on labelled patches."""

import copy
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import torch
from torch import Tensor, nn

from scanloom.networks.architecture import Architecture
from scanloom.networks.device import Device
from scanloom.networks.raters import Raters
from scanloom.optim import ACQNH
from scanloom.tasks.criterion import criterion_of, loss_of
from scanloom.tasks.tally import figures_of
from scanloom.training.averaging import BATCHES_FOR_NORMS, MeanWeights
from scanloom.training.distributed import data_parallel, generator_of_rank
from scanloom.training.recipe import (
    SPATIAL_AUGMENTATION_UNTIL,
    descend,
    make_optimizer,
    repeats_batch,
    warm_up_then_decay,
)
from scanloom.training.sampling import Batch, Cases, PatchSampler
from scanloom.training.settings import TrainingSettings


class LastFit(nn.Module):
    """The last part of training, in which the validation patients are trained on too.

    It begins when the share `start` of the budget is used up, and draws from `cases`. `unseen` keeps the weights from
    just before, so that post-processing can still be chosen on the validation patients.
    """

    def __init__(self, network: nn.Module, cases: Cases, start: float) -> None:
        super().__init__()
        self.unseen = copy.deepcopy(network)
        self.cases = cases
        self.start = start
        self.has_begun = nn.Buffer(torch.tensor(False))

    def begin_if_due(self, network: nn.Module, spent: float) -> None:
        if spent >= self.start and not self.has_begun:
            self.unseen.load_state_dict(network.state_dict())
            self.has_begun.fill_(True)


class Supervised:
    """Trains one network on labelled patches.

    With `averages`, the final weights are the mean of the weights late in training.
    `validation` is a fixed set of batches.
    """

    def __init__(
        self,
        network: nn.Module,
        architecture: Architecture,
        sampler: PatchSampler,
        validation: Sequence[Batch],
        settings: TrainingSettings,
        device: Device,
        *,
        seed: int = 0,
        last_fit: LastFit | None = None,
        averages: bool = False,
        is_pretrained: bool = False,
    ) -> None:
        self.network = device.place(network)
        self.mean_weights = MeanWeights(self.network) if averages else None
        self.in_training = data_parallel(self.network)
        if device.kind == "cuda":
            torch.backends.cudnn.benchmark = True  # every batch has the same shape
        self.scaler = device.loss_scaler()
        pretrained = architecture.encoder_in(self.network).parameters() if is_pretrained else ()
        self.optimizer = make_optimizer(self.network.parameters(), settings, pretrained)
        self.task = criterion_of(architecture)
        self.loss = loss_of(architecture, settings.entropy_weight)
        self.architecture = architecture
        self.sampler = sampler
        self.validation = validation
        self.settings = settings
        self.device = device
        self.seed = seed
        self.last_fit = last_fit

    @property
    def parts(self) -> dict[str, nn.Module | torch.optim.Optimizer]:
        last_fit = {"last_fit": self.last_fit} if self.last_fit else {}
        mean_weights = {"mean_weights": self.mean_weights} if self.mean_weights else {}
        return {"network": self.network, "optimizer": self.optimizer, **last_fit, **mean_weights}

    @property
    def unseen(self) -> nn.Module:
        """The latest weights that have not trained on the validation patients."""
        return self.last_fit.unseen if self.last_fit and self.last_fit.has_begun else self.network

    def fetch_cases(self, step: int) -> None:
        self.sampler.at_step(step)

    def step(self, step: int, spent: float, random: np.random.Generator) -> dict[str, Tensor]:
        is_repeat = repeats_batch(self.optimizer, step)
        if self.last_fit and not is_repeat:
            self.last_fit.begin_if_due(self.network, spent)
        if self.mean_weights:
            self.mean_weights.add_if_due(self.network, step, spent)
        # Seed by batch number, not with the loop's generator, so that a repeated batch gets the same patches.
        batch_number = step - 1 if is_repeat else step
        random = generator_of_rank(np.random.default_rng([self.seed, batch_number]))
        images, targets, known = self._sampler_at(spent).at_step(batch_number).draw(random, self.device.kind)
        if self.architecture.raters:
            raters = Raters(self.architecture.labels, self.architecture.raters)
            images, targets, known = raters.weigh(images, targets, known, random)
        logits = self.device.forward(self.in_training, images)
        learning_rate = self.settings.peak_learning_rate * warm_up_then_decay(step, spent)
        return {"loss": descend(self.optimizer, self.loss(logits, targets, known), learning_rate, self.scaler)}

    def finish(self, last_step: int) -> None:
        """Give the network its final weights. They change only if weight averaging is on."""
        if self.mean_weights:
            sampler = self._sampler_at(1).at_step(last_step)
            random = generator_of_rank(np.random.default_rng(self.seed))
            batches = (sampler.draw(random, self.device.kind).images for _ in range(BATCHES_FOR_NORMS))
            self.mean_weights.put_into(self.network, batches, self.device)

    def _sampler_at(self, spent: float) -> PatchSampler:
        sampler = self.sampler
        if spent >= SPATIAL_AUGMENTATION_UNTIL:
            sampler = replace(sampler, spatial_share=0)
        if self.last_fit and self.last_fit.has_begun:
            sampler = replace(sampler, cases=self.last_fit.cases)
        return sampler

    @torch.no_grad()
    def measure(self) -> dict[str, float]:
        figures = {}
        if not (self.last_fit and self.last_fit.has_begun):
            self.network.eval()
            labels = self.architecture.labels  # any further channels of the targets are single raters' masks
            tallies = []
            for images, targets, known in self.validation:
                logits = self.device.forward(self.network, images)
                tallies.append(self.task.tally(logits, targets[:, :labels], known[:, :labels]))
            self.network.train()
            figures = {f"validation_{name}": figure for name, figure in figures_of(tallies).items()}
        if isinstance(self.optimizer, ACQNH):
            figures["share_above_floor"] = self.optimizer.share_above_floor()
        return figures
