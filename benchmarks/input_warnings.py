"""Measures how often `predict` warns of ordinary and of altered scans. It trains nothing, and reads no test patient.

The training patients of each data set are cut into five folds. Each fold is checked against the other four.
Volumes are those of the true masks. "Missed" is a label at a fifteenth of its volume.
"""

import argparse
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
from common import SHARED

from scanloom.data.loading import load_case
from scanloom.data.open_data import open_data
from scanloom.data.scan_stats import ScanStats
from scanloom.data.settings import DataSettings
from scanloom.data.training_range import Preprocessing, TrainingRange
from scanloom.imaging.geometry import standard_spacing, to_standard_axes
from scanloom.imaging.image import Image
from scanloom.tasks.masks.volume_range import volume_range

DATA_SETS = "hippocampus", "acdc", "head_neck", "glioma", "oct_layers", "covid_ct", "fundus", "chest_xray"
FOLDS = 5
MISSED_SHARE = 1 / 15


@dataclass(frozen=True)
class Measured:
    patient: str
    stats: dict[str, ScanStats]  # by change
    volumes: dict[int, float]  # by label


def changed_stats(images: list[Image]) -> Iterator[tuple[str, ScanStats]]:
    """The header stays as it is, as in a file that was exported wrongly."""
    is_volume = images[0].affine is not None
    affine = np.diag([*standard_spacing(images[0]), 1]) if is_volume else None
    arrays = [to_standard_axes(image.array, image.affine).astype(np.float32) for image in images]
    changes = {
        "ordinary": lambda array: array,
        "times 300": lambda array: 300 * array,
        "times 2": lambda array: 2 * array,
        "plus 1024": lambda array: array + 1024,
        "inverted": lambda array: array.max() + array.min() - array,
        "upside down": lambda array: np.flip(array, 3 if is_volume else 1),
        "left-right": lambda array: np.flip(array, 1 if is_volume else 2),
        "transposed": lambda array: array.swapaxes(1, 2),
    }
    if is_volume:
        changes["front-back"] = lambda array: np.flip(array, 2)
    for name, change in changes.items():
        altered = [
            replace(image, array=change(array), affine=affine) for image, array in zip(images, arrays, strict=True)
        ]
        stats = ScanStats.of(altered)
        yield name, stats
        if name == "ordinary":
            for title, factor in ("8 times the pixels", 8), ("an eighth", 1 / 8):
                shape = tuple(round(side * factor ** (1 / len(stats.shape))) for side in stats.shape)
                yield title, stats.model_copy(update={"shape": shape})


def measure(name: str) -> list[Measured]:
    settings = DataSettings()
    data = open_data(SHARED / "data" / name / "cases.csv", settings)
    cases = []
    for source in (source for source in data.sources if source.side == "train"):
        case = load_case(data, source, settings)
        volumes = {}
        if case.mask:
            voxel_size = np.prod(case.images[0].spacing or 1)
            volumes = {label: np.count_nonzero(where) * voxel_size for label, where in case.mask.parts()}
        cases.append(Measured(case.patient or source.name, dict(changed_stats(case.images)), volumes))
    return cases


def count_warnings(name: str, cases: list[Measured]) -> dict[str, list[bool]]:
    """By change: whether each scan, or each label, gets a warning. No axis is mirrored."""
    window_lows = [-1000.0 if name == "head_neck" else None] * len(cases[0].stats["ordinary"].darkest)
    preprocessing = Preprocessing(window_lows, resizes=name == "chest_xray")
    patients = sorted({case.patient for case in cases})
    flags = defaultdict(list)
    for fold in range(FOLDS):
        held_out = set(patients[fold::FOLDS])
        training = [case for case in cases if case.patient not in held_out]
        known = TrainingRange.of([case.stats["ordinary"] for case in training], patients=len(patients) - len(held_out))
        for case in (case for case in cases if case.patient in held_out):
            for change, stats in case.stats.items():
                flags[change].append(bool(known.warnings(stats, preprocessing)))
            for label, volume in case.volumes.items():
                # In head_neck, an organ that a mask lacks was not drawn.
                others = [each for each in training if label in each.volumes or name != "head_neck"]
                usual = volume_range([(each.patient, each.volumes.get(label, 0)) for each in others])
                for change, size in ("true volume", volume), ("missed", MISSED_SHARE * volume):
                    flags[change].append(usual is not None and not usual.low <= size <= usual.high)
    return flags


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", nargs="*", default=DATA_SETS)
    for name in parser.parse_args().data:
        flags = count_warnings(name, measure(name))
        print(f"{name}: {', '.join(f'{change} {sum(each)}/{len(each)}' for change, each in flags.items())}", flush=True)


if __name__ == "__main__":
    main()
