"""What a model learns from the data besides its weights."""

from dataclasses import dataclass, field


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
class Calibration:
    """The fields of `model.json` that the task sets. `ModelSpec` describes each."""

    thresholds: tuple[float, ...]
    inference: Inference = field(default_factory=Inference)
    largest_component: list[int] = field(default_factory=list)
    enclosures: list[tuple[int, int]] = field(default_factory=list)
    class_shares: list[float] = field(default_factory=list)
