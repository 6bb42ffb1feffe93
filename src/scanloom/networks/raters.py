"""Learning from several raters, as MRNet does.

The channels of the targets, and the columns of `known`, come in blocks that have an entry for each region.
The first block holds the raters' agreement. Each further block holds one rater's masks.
"""

from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from scanloom.imaging.segmentation import FULL_AGREEMENT, IGNORED
from scanloom.networks.device import send

# The share of patches whose target is the raters' mean, and the share whose target is one rater's mask.
# The other patches get a randomly weighted mean.
MEAN_SHARE = 0.5
SINGLE_SHARE = 0.25


@dataclass(frozen=True)
class Raters:
    regions: int
    count: int

    def weigh(
        self, images: Tensor, targets: Tensor, known: Tensor, random: np.random.Generator
    ) -> tuple[Tensor, Tensor, Tensor]:
        """Draw the raters' weights for each patch.

        The weights are added to the image as constant channels. The target becomes the raters' weighted mean.
        """
        if targets.shape[1] == self.regions:
            targets = self._simulate_raters(targets)
            known = known.repeat(1, 1 + self.count)
        agreement = targets[:, : self.regions]
        masks = targets[:, self.regions :].unflatten(1, (self.count, -1))
        has_rated = known[:, self.regions :].unflatten(1, (self.count, -1)).all(dim=2).numpy()
        drawn = [self._draw(each, random) for each in has_rated]
        device = images.device.type
        weights = send(np.array([self._equal_weights if each is None else each for each in drawn], np.float32), device)
        axes = [1] * (images.ndim - 2)
        weighed = torch.einsum("br,br...->b...", weights, masks.float()).round().byte()
        is_kept = send(np.array([each is None for each in drawn]), device).view(-1, 1, *axes)
        agreement = torch.where(is_kept | (agreement == IGNORED), agreement, weighed)
        planes = weights.view(*weights.shape, *axes).expand(-1, -1, *images.shape[2:])
        return torch.cat([images, planes], dim=1), torch.cat([agreement, masks.flatten(1, 2)], dim=1), known

    @property
    def _equal_weights(self) -> np.ndarray:
        return np.full(self.count, 1 / self.count)

    def _draw(self, has_rated: np.ndarray, random: np.random.Generator) -> np.ndarray | None:
        """Draw the raters' weights for one patch. None means that the stored agreement stays the target."""
        chance = random.random()
        if chance < MEAN_SHARE or not has_rated.any():
            return None
        weights = random.exponential(size=self.count) * has_rated
        if chance < MEAN_SHARE + SINGLE_SHARE:
            return np.eye(self.count)[weights.argmax()]
        return weights / weights.sum()

    def _simulate_raters(self, agreement: Tensor) -> Tensor:
        """Simulate raters' masks for data that has only their agreement. Each rater gets a different threshold."""
        levels = [(rater + 0.5) / self.count * FULL_AGREEMENT for rater in range(self.count)]
        masks = [((agreement > at).byte() * FULL_AGREEMENT).masked_fill(agreement == IGNORED, IGNORED) for at in levels]
        return torch.cat([agreement, *masks], dim=1)
