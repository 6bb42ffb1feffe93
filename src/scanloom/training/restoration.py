"""The objectives of super-resolution: restore crops of the training scans from shrunken copies."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from scanloom.networks.device import Device, send
from scanloom.networks.super_resolution import Discriminator, Generator, enlarge_bicubic, shrink_bicubic
from scanloom.training.recipe import descend, warm_up_then_decay

# The weights of the losses are those of the SRGAN paper.
ADVERSARIAL_WEIGHT = 1e-3
PERCEPTUAL_WEIGHT = 6e-3
PEAK_LEARNING_RATE = 1e-3
BATCH = 8


class Restoration:
    """Trains with the mean absolute error, as EDSR and WDSR do. Crops are (count, 1, side, side)."""

    def __init__(self, generator: Generator, crops: Tensor, validation: Tensor, device: Device) -> None:
        self.generator = device.place(generator)
        self.optimizer = torch.optim.Adam(generator.parameters(), fused=True)
        self.crops = crops
        self.validation = validation.to(device.kind)
        self.device = device
        self.scaler = device.loss_scaler()

    @property
    def parts(self) -> dict[str, nn.Module | torch.optim.Optimizer]:
        return {"generator": self.generator, "optimizer": self.optimizer}

    def step(self, step: int, spent: float, random: np.random.Generator) -> dict[str, Tensor]:
        loss = functional.l1_loss(*self._restored_and_real(random))
        return {
            "pixel_loss": descend(
                self.optimizer, loss, PEAK_LEARNING_RATE * warm_up_then_decay(step, spent), self.scaler
            )
        }

    @torch.no_grad()
    def measure(self) -> dict[str, float]:
        """Decibels of PSNR gained over bicubic enlargement, on the validation crops."""
        small = shrink_bicubic(self.validation, self.generator.scale)
        self.generator.eval()
        enlarged = enlarge_bicubic(small, self.generator.scale), self.device.forward(self.generator, small)
        self.generator.train()
        bicubic, learned = (functional.mse_loss(each, self.validation) + 1e-12 for each in enlarged)
        return {"psnr_over_bicubic": float(10 * torch.log10(bicubic / learned))}

    def _restored_and_real(self, random: np.random.Generator) -> tuple[Tensor, Tensor]:
        real = send(self.crops.numpy()[random.integers(len(self.crops), size=BATCH)], self.device.kind)
        return self.device.forward(self.generator, shrink_bicubic(real, self.generator.scale)), real


class Adversarial(Restoration):
    """Trains as SRGAN does, with the mean squared error. The last `share` of the budget adds the adversarial loss.

    If a pretrained network `features` is given, that last phase compares its features and not the pixels.
    """

    def __init__(
        self,
        generator: Generator,
        crops: Tensor,
        validation: Tensor,
        device: Device,
        *,
        discriminator: Discriminator,
        share: float,
        features: nn.Module | None = None,
    ) -> None:
        super().__init__(generator, crops, validation, device)
        self.discriminator = device.place(discriminator)
        self.share = share
        self.discriminator_optimizer = torch.optim.Adam(discriminator.parameters(), fused=True)
        self.features = None if features is None else device.place(_GreyFeatures(features))

    @property
    def parts(self) -> dict[str, nn.Module | torch.optim.Optimizer]:
        return super().parts | {"discriminator": self.discriminator, "its_optimizer": self.discriminator_optimizer}

    def step(self, step: int, spent: float, random: np.random.Generator) -> dict[str, Tensor]:
        learning_rate = PEAK_LEARNING_RATE * warm_up_then_decay(step, spent)
        restored, real = self._restored_and_real(random)
        loss = functional.mse_loss(restored, real)
        losses = {"pixel_loss": loss.detach()}
        if spent >= 1 - self.share:
            errors = self._discriminator_loss(real, is_real=True) + self._discriminator_loss(
                restored.detach(), is_real=False
            )
            losses["discriminator_loss"] = descend(self.discriminator_optimizer, errors, learning_rate, self.scaler)
            if self.features is not None:
                features = [self.device.forward(self.features, images) for images in (restored, real)]
                loss = PERCEPTUAL_WEIGHT * functional.mse_loss(features[0], features[1])
                losses["perceptual_loss"] = loss.detach()
            loss = loss + ADVERSARIAL_WEIGHT * self._discriminator_loss(restored, is_real=True)
            learning_rate /= 10  # as in the paper, because these losses let the pixel values drift
        descend(self.optimizer, loss, learning_rate, self.scaler)
        return losses

    def _discriminator_loss(self, images: Tensor, *, is_real: bool) -> Tensor:
        logits = self.device.forward(self.discriminator, images)
        return functional.binary_cross_entropy_with_logits(logits, torch.full_like(logits, is_real))


class _GreyFeatures(nn.Module):
    """Repeats a grey image over three channels, for a network that was pretrained on colour photographs."""

    def __init__(self, features: nn.Module) -> None:
        super().__init__()
        self.features = features

    def forward(self, images: Tensor) -> Tensor:
        return self.features(images.expand(-1, 3, -1, -1))[-1]


def draw_crops(planes: Sequence[np.ndarray], side: int, count: int, random: np.random.Generator) -> Tensor:
    """Square crops of 2D planes. A plane that is too small is continued by reflection."""
    crops = []
    for index in random.integers(len(planes), size=count):
        plane = planes[index]
        row, column = (random.integers(max(size - side, 0) + 1) for size in plane.shape)
        window = plane[row : row + side, column : column + side]
        crops.append(np.pad(window, [(0, side - size) for size in window.shape], mode="symmetric"))
    return torch.from_numpy(np.stack(crops)[:, None])
