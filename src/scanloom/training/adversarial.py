"""The objective of SRGAN: restore crops of the training scans from shrunken copies."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from scanloom.networks.device import Device
from scanloom.networks.srgan import Discriminator, Generator, enlarge_bicubic, shrink_bicubic
from scanloom.training.recipe import descend, warm_up_then_decay

PIXEL_ONLY_SHARE = 0.6
ADVERSARIAL_WEIGHT = 1e-3
PEAK_RATE = 1e-3
BATCH = 8


class Adversarial:
    """Mean squared error alone at first, then with the adversarial loss. Crops are (count, 1, side, side)."""

    def __init__(
        self, generator: Generator, discriminator: Discriminator, crops: Tensor, validation: Tensor, device: Device
    ) -> None:
        self.generator, self.discriminator = device.place(generator), device.place(discriminator)
        self.generator_optimizer = torch.optim.Adam(generator.parameters(), fused=True)
        self.discriminator_optimizer = torch.optim.Adam(discriminator.parameters(), fused=True)
        self.crops, self.validation, self.device = crops, validation.to(device.kind), device

    @property
    def parts(self) -> dict[str, nn.Module | torch.optim.Optimizer]:
        return {
            "generator": self.generator,
            "discriminator": self.discriminator,
            "generator_optimizer": self.generator_optimizer,
            "discriminator_optimizer": self.discriminator_optimizer,
        }

    def step(self, step: int, spent: float, random: np.random.Generator) -> dict[str, Tensor]:
        rate = PEAK_RATE * warm_up_then_decay(step, spent)
        real = self.crops[random.integers(len(self.crops), size=BATCH)].to(self.device.kind)
        restored = self.device.forward(self.generator, shrink_bicubic(real, self.generator.scale))
        loss = functional.mse_loss(restored, real)
        losses = {"pixel_loss": loss.detach()}
        if spent >= PIXEL_ONLY_SHARE:
            errors = self._judge(real, is_real=True) + self._judge(restored.detach(), is_real=False)
            losses["discriminator_loss"] = descend(self.discriminator_optimizer, errors, rate)
            loss = loss + ADVERSARIAL_WEIGHT * self._judge(restored, is_real=True)
        descend(self.generator_optimizer, loss, rate)
        return losses

    @torch.no_grad()
    def measure(self) -> dict[str, float]:
        """Decibels of PSNR gained over bicubic enlargement, on the validation crops."""
        small = shrink_bicubic(self.validation, self.generator.scale)
        self.generator.eval()
        guesses = enlarge_bicubic(small, self.generator.scale), self.device.forward(self.generator, small)
        self.generator.train()
        bicubic, learned = (functional.mse_loss(guess, self.validation) + 1e-12 for guess in guesses)
        return {"psnr_over_bicubic": float(10 * torch.log10(bicubic / learned))}

    def _judge(self, images: Tensor, *, is_real: bool) -> Tensor:
        logits = self.device.forward(self.discriminator, images)
        return functional.binary_cross_entropy_with_logits(logits, torch.full_like(logits, is_real))


def draw_crops(planes: Sequence[np.ndarray], side: int, count: int, random: np.random.Generator) -> Tensor:
    """Square crops of 2D planes. A plane that is too small is continued by reflection."""
    crops = []
    for index in random.integers(len(planes), size=count):
        plane = planes[index]
        row, column = (random.integers(max(size - side, 0) + 1) for size in plane.shape)
        window = plane[row : row + side, column : column + side]
        crops.append(np.pad(window, [(0, side - size) for size in window.shape], mode="symmetric"))
    return torch.from_numpy(np.stack(crops)[:, None])
