"""Which network is trained."""

from dataclasses import dataclass
from typing import Literal

from scanloom.setting import setting

Kind = Literal["unet", "resunet", "inf-net", "mrnet", "classifier"]
USUAL_ENCODERS = {"inf-net": "resnet34.tv_in1k", "mrnet": "resnet34.tv_in1k", "classifier": "densenet121.tv_in1k"}


@dataclass(frozen=True)
class NetworkSettings:
    kind: Kind | None = setting(
        None,
        "unet, resunet, inf-net, mrnet or classifier. Auto: by the task, and resunet with an encoder.",
        public=True,
    )
    encoder: str | None = setting(
        None,
        "A timm network. Auto: densenet121.tv_in1k for a classifier, and resnet34.tv_in1k for inf-net and mrnet.",
        pattern=r"^[\w.-]+$",
        public=True,
        ignore_case=True,
    )
    weights: str | None = setting(
        None, "The encoder's pretrained weights, local or s3://, in place of the download.", is_file=True
    )
    pretrained: bool = setting(True, "Switch it off to start the encoder from random weights.", public=True)
    neighbours: int = setting(1, "The slices on either side that resunet sees with each.", ge=0, le=4, public=True)

    def __post_init__(self) -> None:
        if self.kind == "unet" and self.encoder:
            raise ValueError("unet plans its own encoder; resunet takes one from timm")
        if self.weights and not self.pretrained:
            raise ValueError("weights need pretrained on")

    def kind_for(self, *, has_classes: bool) -> Kind:
        return self.kind or ("classifier" if has_classes else "resunet" if self.encoder else "unet")

    def encoder_for(self, kind: Kind) -> str | None:
        return self.encoder or USUAL_ENCODERS.get(kind)


def slices_in_a_patch(neighbours: int) -> int:
    """So that a tile's context, which is a quarter of a patch, holds the neighbours."""
    return max(4 * neighbours, 1)
