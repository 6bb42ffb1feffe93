"""Settings of super-resolution and morphology, and the parts of the plan that a user can set."""

from dataclasses import dataclass, replace
from typing import Literal

from scanloom.errors import InputError
from scanloom.networks.settings import slices_in_a_patch
from scanloom.setting import setting
from scanloom.wording import count

Method = Literal["zscore", "ct"]
Operation = Literal["erosion", "closing", "opening", "dilation"]


def within_slices(sides: tuple[int, ...], slice_axis: int | None, slices: int = 1) -> tuple[int, ...]:
    """Turn a 2D size into a 3D size, by inserting `slices` at the slice axis. Any other size is returned as it is."""
    return (*sides[:slice_axis], slices, *sides[slice_axis:]) if slice_axis is not None and len(sides) == 2 else sides


@dataclass(frozen=True)
class SuperResolutionSettings:
    method: Literal["off", "bicubic", "srgan", "edsr", "wdsr"] = setting(
        "off",
        "How to enlarge every scan: bicubic, or a network (srgan, edsr or wdsr) trained on the training patients.",
        public=True,
    )
    scale: int = setting(2, "The factor to enlarge by: 2 or 4.", public=True)
    shrink_back: bool = setting(False, "After morphology, return to the scan's own size.", public=True)
    share: float = setting(
        0.1, "The share of the budget that trains the super-resolution network.", gt=0, lt=1, public=True
    )
    blocks: int | None = setting(
        None, "Residual blocks. Auto: 16 on a GPU, as published, and 4 on a CPU.", ge=1, public=True
    )
    width: int | None = setting(None, "Channels. Auto: 64 on a GPU, as published, and 16 on a CPU.", ge=4, public=True)
    weights: str | None = setting(
        None, "A safetensors file of the method's network, local or s3://. It is used without training.", is_file=True
    )
    adversarial_share: float = setting(
        0.4, "The share of SRGAN's training, at its end, that also uses the adversarial loss.", ge=0, lt=1, public=True
    )
    perceptual: str | None = setting(
        None,
        "A timm network for SRGAN's perceptual loss, such as vgg16.tv_in1k. It is downloaded.",
        public=True,
        ignore_case=True,
    )
    perceptual_weights: str | None = setting(
        None, "A file of the perceptual network's weights, local or s3://, so that nothing is downloaded.", is_file=True
    )

    def __post_init__(self) -> None:
        if self.scale not in (2, 4):
            raise ValueError(f"scale must be 2 or 4, not {self.scale}")
        if self.weights and self.method in ("off", "bicubic"):
            raise ValueError("weights are set, so method must name their network: srgan, edsr or wdsr")
        if self.perceptual_weights and not self.perceptual:
            raise ValueError("perceptual_weights are set, so perceptual must name their network")

    @property
    def needs_training(self) -> bool:
        return self.method not in ("off", "bicubic") and not self.weights


@dataclass(frozen=True)
class Morphology:
    operations: tuple[Operation, ...] = setting(
        (), "Applied in order: erosion, closing, opening, dilation.", public=True
    )
    size: int = setting(5, "The side of the square kernel, in pixels; odd.", ge=3, le=51, public=True)

    def __post_init__(self) -> None:
        if self.size % 2 == 0:
            raise ValueError(f"size must be odd, not {self.size}")


@dataclass(frozen=True)
class PlanSettings:
    """The planner chooses whatever is unset."""

    spacing: tuple[float, ...] | None = setting(
        None, "The spacing to resample to, in millimetres for each axis.", public=True
    )
    pooling: tuple[int, ...] | None = setting(
        None,
        "A further downsampling factor for each axis. Auto: up to 4 along layers, unless a patch is set.",
        public=True,
    )
    resize: tuple[int, int] | None = setting(
        None,
        "Rows and columns to resize every 2D image to, whatever its spacing. Volumes ignore it.",
        public=True,
    )
    window: tuple[float, float] | None = setting(
        None, "The Hounsfield units to clip CT to: the lowest and highest.", public=True
    )
    normalisation: tuple[Method, ...] | None = setting(None, "zscore or ct, for each channel.", public=True)
    patch: tuple[int, ...] | None = setting(
        None, "The patch size, in voxels for each axis. For a volume, two values mean a single slice.", public=True
    )
    batch: int | None = setting(None, "The batch size.", ge=2, le=1024, public=True)
    width: int | None = setting(None, "Channels in the network's first stage.", ge=4, le=256, public=True)
    depth: int | None = setting(None, "How often the network halves the resolution.", ge=2, le=7, public=True)
    blocks: int | None = setting(
        None, "The maximum number of residual convolutions in a stage of the U-Net's encoder.", ge=1, le=8, public=True
    )
    members: int | None = setting(
        None,
        "Ensemble members, which share a fold's budget. Each makes prediction slower.",
        ge=1,
        le=20,
        public=True,
    )
    warped_share: float | None = setting(
        None,
        "The share of patches that get spatial augmentation. It also sets the augmentation's strength.",
        ge=0,
        le=1,
        public=True,
    )
    mirror_axes: tuple[int, ...] | None = setting(None, "Axes that augmentation may flip, counted from 0.", public=True)
    suit_layers: bool | None = setting(
        None,
        "Adapt downsampling, patch sampling and augmentation to layers, as in retinal OCT. "
        "Auto: on if the labels are layers.",
        public=True,
    )
    layers: Literal["off", "measure", "order"] = setting(
        "off",
        "For labels that are layers: `measure` reports their thickness, "
        "and `order` also keeps them in order in every column.",
        public=True,
    )

    def __post_init__(self) -> None:
        for name in ("spacing", "pooling", "resize", "patch"):
            if not all(value > 0 for value in getattr(self, name) or ()):
                raise ValueError(f"{name} takes values above 0")
        if self.window and self.window[0] >= self.window[1]:
            raise ValueError("window takes the lowest value and then the highest, not a centre and a width")
        if self.patch and max(self.patch) >= 16 and all(side % 4 for side in self.patch):
            raise ValueError("the network cannot halve this patch twice; use multiples of 16 or 32")

    def for_slice_axis(self, slice_axis: int | None, neighbours: int = 0) -> "PlanSettings":
        patch = within_slices(self.patch, slice_axis, slices_in_a_patch(neighbours)) if self.patch else None
        return replace(self, patch=patch, resize=self.resize if slice_axis is None else None)

    def allows(self, other: "PlanSettings") -> bool:
        """Whether `other` agrees with each value that is set here."""
        return all(value in (None, getattr(other, name)) for name, value in vars(self).items())

    def check_against_data(self, *, axes: int, channels: int) -> None:
        for name, counts in (
            ("spacing", [axes]),
            ("pooling", [axes]),
            ("patch", [axes, 2]),
            ("normalisation", [channels]),
        ):
            values = getattr(self, name)
            if values is not None and len(values) not in counts:
                raise InputError(f"plan.{name} has {count(len(values), 'value')}, but this data needs {counts[0]}.")
        if axes == 2 and self.resize and (self.spacing or self.pooling):
            raise InputError(
                "plan.resize cannot be combined with plan.spacing or plan.pooling. "
                "Either set plan.resize to auto, or set the other two to auto."
            )
        if not set(self.mirror_axes or ()) <= set(range(axes)):
            raise InputError(f"plan.mirror_axes takes axes from 0 to {axes - 1}.")
