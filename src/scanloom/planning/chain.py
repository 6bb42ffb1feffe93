"""The order of the preprocessing operations. Training, prediction and the export all use this order."""

from functools import partial
from typing import TYPE_CHECKING

import numpy as np
import torch

from scanloom.networks.device import Device
from scanloom.networks.super_resolution import Generator
from scanloom.planning.plan import Plan
from scanloom.planning.settings import Morphology
from scanloom.portable.transforms.morphology import GreyMorphology
from scanloom.portable.transforms.normalisation import Normalise
from scanloom.portable.transforms.shrink_back import ShrinkBack
from scanloom.portable.transforms.super_resolution import SuperResolve
from scanloom.portable.transforms.transform import Transform

if TYPE_CHECKING:  # that module needs pydantic, which a bare GPU machine lacks
    from scanloom.planning.super_resolution import SuperResolution


def super_resolution(generator: Generator, slice_axis: int | None, device: Device) -> SuperResolve:
    """The super-resolution transform, which runs first. It is slow, so training stores its results."""
    return SuperResolve(partial(_run, generator, device), generator.scale, generator.reach, slice_axis)


def before_planning(
    morphology: Morphology, enlarged: "SuperResolution | None", slice_axis: int | None
) -> list[Transform]:
    """The operations that the settings ask for. The planner sees the scans after these."""
    transforms: list[Transform] = []
    if morphology.operations:
        transforms.append(GreyMorphology(morphology.operations, morphology.size, slice_axis))
    if enlarged and enlarged.shrink_back:
        transforms.append(ShrinkBack(enlarged.scale, slice_axis))
    return transforms


def after_planning(plan: Plan) -> list[Transform]:
    windows = [None if each is None else (each.low, each.high, each.mean, each.deviation) for each in plan.windows]
    return [
        Normalise(windows, plan.paddings),
        plan.resampling(),
    ]


@torch.inference_mode()
def _run(generator: Generator, device: Device, batch: np.ndarray) -> np.ndarray:
    return device.forward(generator, torch.tensor(batch)).cpu().numpy()
