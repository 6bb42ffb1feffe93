"""What a user can fix of the plan. Whatever is unset is inferred."""

from dataclasses import dataclass
from typing import Literal

from scanloom.errors import InputError
from scanloom.setting import setting

Method = Literal["zscore", "ct"]


@dataclass(frozen=True)
class PlanSettings:
    spacing: tuple[float, ...] | None = setting(None, "Millimetres to resample to, one value an axis.")
    normalisation: tuple[Method, ...] | None = setting(None, "zscore or ct, one a channel.")
    patch: tuple[int, ...] | None = setting(None, "Voxels in a training patch, one value an axis.")
    batch: int | None = setting(None, "Patches in a step.", ge=2, le=1024)
    width: int | None = setting(None, "Channels in the network's first stage.", ge=4, le=256)
    depth: int | None = setting(None, "How often the network halves the resolution.", ge=2, le=7)
    blocks: int | None = setting(None, "The most residual convolutions in a stage of the U-Net's encoder.", ge=1, le=8)
    warped_share: float | None = setting(
        None, "The share of patches that are rotated and zoomed; also how far.", ge=0, le=1
    )
    mirror_axes: tuple[int, ...] | None = setting(None, "Axes that augmentation may flip, counted from 0.")

    def __post_init__(self) -> None:
        for name in ("spacing", "patch"):
            if not all(value > 0 for value in getattr(self, name) or ()):
                raise ValueError(f"{name} takes values above 0")
        if self.patch and max(self.patch) >= 16 and all(side % 4 for side in self.patch):
            raise ValueError("the network cannot halve this patch twice; use multiples of 16 or 32")

    def check_against_data(self, *, axes: int, channels: int) -> None:
        for name, count in ("spacing", axes), ("patch", axes), ("normalisation", channels):
            if (values := getattr(self, name)) is not None and len(values) != count:
                raise InputError(f"plan.{name} has {len(values)} value(s), but this data needs {count}.")
        if not set(self.mirror_axes or ()) <= set(range(axes)):
            raise InputError(f"plan.mirror_axes takes axes from 0 to {axes - 1}.")
