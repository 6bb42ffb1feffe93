"""A data set as plain arrays in one .npz file, so that reading it needs no imaging library."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from pathlib import Path

import numpy as np
from scipy import ndimage


@dataclass(frozen=True)
class ArrayCase:
    image: np.ndarray  # float32 (channel, *axes), along scanloom's standard axes
    label: np.ndarray  # uint8, with 0 for the background
    spacing: tuple[float, ...]
    patient: str
    is_test: bool


def save_cases(cases: Sequence[ArrayCase], file: Path) -> None:
    arrays = {f"{number}/{name}": value for number, case in enumerate(cases) for name, value in vars(case).items()}
    np.savez_compressed(file, **arrays)


def load_cases(file: Path) -> list[ArrayCase]:
    cases = []
    with np.load(file) as stored:
        for number in range(len(stored) // len(fields(ArrayCase))):
            image, label, spacing, patient, is_test = (stored[f"{number}/{each.name}"] for each in fields(ArrayCase))
            cases.append(ArrayCase(image, label, tuple(spacing.tolist()), str(patient), bool(is_test)))
    return cases


def generate_cases(count: int = 16, shape: tuple[int, ...] = (96, 96, 96)) -> list[ArrayCase]:
    """Smooth random blobs of two brightnesses, under noise. Every fourth case is a test case."""
    cases = []
    for number in range(count):
        random = np.random.default_rng(number)
        field = random.standard_normal([max(side // 12, 4) for side in shape])
        field = ndimage.zoom(field, np.divide(shape, field.shape), order=1)
        label = np.digitize(field, np.quantile(field, [0.6, 0.85])).astype(np.uint8)
        image = label + random.normal(0, 0.4, shape)
        cases.append(
            ArrayCase(image[None].astype(np.float32), label, (1.0,) * len(shape), str(number), number % 4 == 3)
        )
    return cases
