"""A classifier of 2D images on an encoder from timm."""

from torch import Tensor, nn

from scanloom.networks.architecture import Architecture
from scanloom.networks.pretrained import build_encoder, stage_widths


class Classifier(nn.Module):
    """Gives a coarse map of the evidence for each class. A map's mean is that class's logit."""

    def __init__(self, encoder: str, channels: int, classes: int) -> None:
        super().__init__()
        self.encoder = build_encoder(encoder, channels)
        width = stage_widths(self.encoder)[-1]
        # Encoders differ widely in the size of their features, and one learning rate must suit all.
        self.norm, self.head = nn.BatchNorm2d(width), nn.Conv2d(width, classes, 1)

    def forward(self, images: Tensor) -> Tensor:
        return self.head(self.norm(self.encoder(images)[-1]))


def build(architecture: Architecture) -> nn.Module:
    assert architecture.encoder
    return Classifier(architecture.encoder, architecture.inputs, architecture.classes)
