"""What a model learns from the data besides its weights."""

from dataclasses import dataclass, field

from scanloom.portable.postprocess import StrayLimit


@dataclass(frozen=True)
class Inference:
    """How the networks are run. These options are chosen on the validation patients."""

    in_windows: bool = True  # half-overlapping windows of the patch's size; otherwise a whole tile at once
    flip_axes: tuple[int, ...] = ()  # the axes of test-time mirroring

    def describe(self) -> str:
        text = "overlapping windows" if self.in_windows else "whole tiles"
        if self.flip_axes:
            text += f", also mirrored along axis {', '.join(map(str, self.flip_axes))}"
        return text


@dataclass(frozen=True)
class VolumeRange:
    """A label's volume or area in the training masks. A prediction beyond `low` or `high` gets a warning."""

    low: float
    median: float
    high: float


@dataclass(frozen=True)
class Calibration:
    """The fields of `model.json` that the task sets. `ModelSpec` describes each."""

    thresholds: tuple[float, ...]
    inference: Inference = field(default_factory=Inference)
    usual_voxel_size: float | None = None
    lesion_sizes: list[float] = field(default_factory=list)
    volume_ranges: list[VolumeRange | None] = field(default_factory=list)
    stray_limits: list[StrayLimit] = field(default_factory=list)
    enclosures: list[tuple[int, int]] = field(default_factory=list)
    class_shares: list[float] = field(default_factory=list)
