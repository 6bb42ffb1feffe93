"""What a task may use of a trained model. `scanloom.inference` implements both protocols."""

from collections.abc import Callable, Sequence
from typing import Protocol, Self

import numpy as np
from torch import Tensor

from scanloom.data.labels import Label
from scanloom.data.training_range import TrainingRange
from scanloom.imaging.image import Image
from scanloom.networks.architecture import Architecture
from scanloom.planning.plan import Plan
from scanloom.planning.scan import Scan
from scanloom.portable.postprocess import Postprocessing
from scanloom.tasks.calibration import Calibration


class Spec(Protocol):
    """See `ModelSpec`."""

    labels: list[Label]
    familiar: TrainingRange
    plan: Plan
    architecture: Architecture

    @property
    def calibration(self) -> Calibration: ...

    @property
    def postprocessing(self) -> Postprocessing: ...


class Predictor(Protocol):
    """See `Model`."""

    @property
    def spec(self) -> Spec: ...

    def of_fold(self, fold: int) -> Self: ...

    def with_calibration(self, calibration: Calibration) -> Self: ...

    def join(self, images: Sequence[Image]) -> Image: ...

    def warnings(self, images: Sequence[Image]) -> list[str]: ...

    def prepare(self, scan: Scan) -> np.ndarray: ...

    def logits(self, batch: Tensor) -> Tensor: ...

    def mean_probabilities(self, batch: Tensor) -> Tensor: ...

    def forward_whole(self, prepared: np.ndarray) -> Tensor: ...

    def decode_by_tiles(
        self, scan: Scan, prepared: np.ndarray, decode: Callable[[Tensor], Tensor], uncut_axis: int | None
    ) -> np.ndarray: ...
