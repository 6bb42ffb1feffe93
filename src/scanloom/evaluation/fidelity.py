"""PSNR and SSIM of super-resolution and of bicubic enlargement. Each restores scans that were first shrunk."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np
import torch
from pydantic import BaseModel

from scanloom.metrics.fidelity import psnr, ssim
from scanloom.networks.device import Device
from scanloom.networks.super_resolution import Generator, enlarge_bicubic, shrink_bicubic
from scanloom.planning import chain
from scanloom.planning.scan import Scan
from scanloom.portable.transforms.normalisation import mean_and_deviation
from scanloom.portable.transforms.transform import slices_of

SLICES_PER_CHANNEL = 3


class Fidelity(BaseModel):
    """Means over patients."""

    patients: int
    bicubic_psnr: float
    bicubic_ssim: float
    psnr: float
    ssim: float


class Restored(NamedTuple):
    """One slice as it was and as it was restored, scaled so that the scan's own values run from 0 to 1."""

    real: np.ndarray
    bicubic: np.ndarray
    learnt: np.ndarray


def restore_planes(scan: Scan, generator: Generator, slice_axis: int | None, device: Device) -> Iterator[Restored]:
    """Shrink and restore a few evenly spaced slices of each channel."""
    scale = generator.scale
    enlarge = chain.super_resolution(generator, slice_axis, device).enlarge_slice
    for channel in scan.array:
        mean, deviation = mean_and_deviation(channel)
        planes = slices_of((channel - mean) / deviation, slice_axis)
        planes = np.pad(planes, [(0, 0), *((0, -size % scale) for size in planes.shape[1:])], mode="symmetric")
        low = planes.min()
        span = np.ptp(planes) or 1
        for index in np.unique(np.linspace(0, len(planes), SLICES_PER_CHANNEL + 2)[1:-1].astype(int)):
            small = shrink_bicubic(torch.tensor(planes[index])[None, None], scale)
            bicubic = enlarge_bicubic(small, scale)
            learnt = enlarge(small[0, 0].numpy())
            yield Restored(*((plane - low) / span for plane in (planes[index], bicubic[0, 0].numpy(), learnt)))


def measure_fidelity(planes: Iterable[tuple[str, Restored]]) -> Fidelity:
    """`planes` are pairs of a patient and one of that patient's slices."""
    by_patient = defaultdict(list)
    for patient, (real, *predictions) in planes:
        by_patient[patient].append(
            [metric(real, prediction, 1) for prediction in predictions for metric in (psnr, ssim)]
        )
    means = np.mean([np.mean(rows, axis=0) for rows in by_patient.values()], axis=0).tolist()
    return Fidelity(
        patients=len(by_patient), bicubic_psnr=means[0], bicubic_ssim=means[1], psnr=means[2], ssim=means[3]
    )
