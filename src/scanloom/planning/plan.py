"""The plan: how scans are normalised and resampled, and which network trains on which patches."""

from dataclasses import dataclass
from typing import Literal

from scanloom.imaging.image import describe_shape
from scanloom.imaging.layers import Layers
from scanloom.networks.architecture import Architecture
from scanloom.planning.settings import PlanSettings
from scanloom.portable.transforms.resample import Resample


@dataclass(frozen=True)
class Window:
    """CT has absolute units, so all scans are clipped and scaled alike."""

    low: float
    high: float
    mean: float
    deviation: float


@dataclass(kw_only=True)
class Plan:
    spacing: tuple[float, ...] | None  # None if the images keep their size
    windows: list[Window | None]  # for each channel. None means a z-score for each scan
    patch: tuple[int, ...]
    batch: int
    mirror_axes: tuple[int, ...]
    warped_share: float  # the share of patches that get spatial augmentation
    network: Architecture  # the planned network. The search may replace it
    layers: Layers | None = None  # the labels whose thickness is measured
    layer_axis: int | None = None  # the axis across layers, if sampling and augmentation are suited to them
    pooling: tuple[int, ...] | None = None  # a further downsampling factor for each axis
    usual_spacing: tuple[float, ...] | None = None  # the training scans' spacing, assumed for an image without one
    resize: tuple[int, int] | None = None  # the size that every 2D image is resized to
    paddings: tuple[float | None, ...] = ()  # for each channel, the value that its z-score leaves out
    members: int = 1  # the ensemble members that share a fold's budget

    def resampling(self) -> Resample:
        return Resample(self.spacing, self.usual_spacing, self.pooling, self.resize)

    def as_settings(self) -> PlanSettings:
        """The settings that give this plan again."""
        limits = {(each.low, each.high) for each in self.windows if each}
        is_sized = not self.network.encoder  # an encoder brings its own size
        return PlanSettings(
            spacing=self.spacing,
            pooling=self.pooling,
            resize=self.resize,
            window=limits.pop() if len(limits) == 1 else None,
            normalisation=tuple("ct" if window else "zscore" for window in self.windows),
            patch=self.patch,
            batch=self.batch,
            width=self.network.widths[0] if is_sized else None,
            depth=len(self.network.strides) if is_sized else None,
            blocks=self.network.blocks if is_sized else None,
            members=self.members,
            mirror_axes=self.mirror_axes,
            warped_share=self.warped_share,
            suit_layers=self.layer_axis is not None,
            layers=self._layers_setting(),
        )

    def _layers_setting(self) -> Literal["off", "measure", "order"]:
        if not self.layers:
            return "off"
        return "order" if self.layers.is_enforced else "measure"

    def describe(self) -> dict[str, str]:
        """The rows of the plan's table, in the terminal and the report."""
        rows = {"spacing": "unknown; images keep their size"}
        if self.spacing:
            rows["spacing"] = f"{describe_shape(self.spacing)} mm"
        elif self.resize:
            rows["spacing"] = f"images are resized to {describe_shape(self.resize)}"
        if self.pooling:
            rows["pooling"] = f"{describe_shape(self.pooling)} voxels into one"
        methods = [f"ct ({window.low:.0f} to {window.high:.0f})" if window else "zscore" for window in self.windows]
        rows["normalisation"] = ", ".join(methods)
        rows["patch"] = f"{describe_shape(self.patch)}, in batches of {self.batch}"
        if self.network.neighbours:
            rows["slices"] = f"each with {self.network.neighbours} on either side"
        if self.network.widths:
            rows["U-Net channels"] = ", ".join(map(str, self.network.widths))
        if self.members > 1:
            rows["ensemble"] = f"{self.members} networks share the steps, and are averaged"
        change = "rotated and zoomed" if self.layer_axis is None else "deformed along the layers"
        rows["augmentation"] = f"{self.warped_share:.0%} of the patches are {change}"
        rows["mirrored axes"] = ", ".join(map(str, self.mirror_axes)) or "none"
        return rows
