"""One image's predicted class, in the forms that users get."""

import json
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from scanloom.data.labels import Label
from scanloom.imaging.image import Image
from scanloom.imaging.io.files import encode_image
from scanloom.imaging.io.masks import WHITE
from scanloom.imaging.io.raster import stretch_greys
from scanloom.portable.resampling import resize

PREDICTIONS_FILE = "predictions.csv"
PROBABILITY = "probability_"  # the prefix of each class's column
SALIENCY_SIDE = 512  # the longest side of a saliency map, in pixels
SALIENCY_COLOUR = (1.0, 0.35, 0.0)
SALIENCY_OPACITY = 0.55


@dataclass(frozen=True)
class Classification:
    labels: Sequence[Label]
    probabilities: np.ndarray
    evidence: np.ndarray  # the class activation maps, as (class, row, column)
    image: np.ndarray  # (channel, row, column)
    warnings: tuple[str, ...] = ()

    @property
    def name(self) -> str:
        """The most probable class."""
        return self.labels[int(self.probabilities.argmax())].name

    def by_name(self) -> dict[str, float]:
        return {label.name: float(share) for label, share in zip(self.labels, self.probabilities, strict=True)}

    def tables(self) -> dict[str, list[dict[str, str]]]:
        shares = {PROBABILITY + name: f"{share:.6g}" for name, share in self.by_name().items()}
        return {PREDICTIONS_FILE: [{"class": self.name, **shares, "warnings": "; ".join(self.warnings)}]}

    def files(self, case: str, file_format: str) -> dict[str, bytes]:
        return {f"saliency/{case}.png": self.saliency()} if file_format == "saliency" else {}

    def served(self, stem: str) -> dict[str, bytes | str]:
        return {"class": self.name, "probabilities": json.dumps(self.by_name())}

    def saliency(self) -> bytes:
        """A PNG of the image, coloured where the predicted class has more evidence than the mean class."""
        scale = min(SALIENCY_SIDE / max(self.image.shape[1:]), 1)
        shape = tuple(max(round(side * scale), 1) for side in self.image.shape[1:])
        grey = stretch_greys(resize(self.image.mean(axis=0, keepdims=True), shape))
        lead = self.evidence[self.probabilities.argmax()] - self.evidence.mean(axis=0)
        lead = resize(lead[None], shape).clip(0)
        opacity = SALIENCY_OPACITY * lead / (lead.max() or 1)
        coloured = grey * (1 - opacity) + opacity * np.reshape(SALIENCY_COLOUR, (3, 1, 1))
        return encode_image(Image(np.rint(WHITE * coloured).astype(np.uint8), None))[1]


def class_probabilities(maps: Tensor, class_shares: Sequence[float]) -> Tensor:
    """Turn activation maps (network, batch, class, row, column) into probabilities (batch, class).

    Training samples all classes equally often. `class_shares` restores the classes' prior probabilities.
    """
    logits = maps.mean((3, 4)).double() + torch.tensor(class_shares).log()
    return logits.softmax(dim=2).mean(dim=0)
