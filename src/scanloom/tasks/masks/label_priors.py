"""What the training and validation masks show about each label."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from scanloom.imaging.segmentation import Segmentation
from scanloom.portable.components import Components
from scanloom.tasks.calibration import Calibration
from scanloom.tasks.cases import Cases, SplitCase
from scanloom.tasks.masks.volume_range import volume_range
from scanloom.tasks.predictor import Spec

NEARLY_ALL = 0.95
SPECK_VOXELS = 10  # a smaller component beside a larger one is a slip of the annotator's brush
# A component is lesion-sized from a quarter of a small true one, since a second lesion is often smaller than the first.
SMALL_PERCENTILE = 5
LESION_SHARE = 0.25

ReadTruth = Callable[[SplitCase], Segmentation]


def with_label_sizes(spec: Spec, cases: Cases, read_truth: ReadTruth) -> Calibration:
    """The model's calibration, with each label's lesion size and range of volumes. Each mask is read once."""
    voxel_sizes = [np.prod(case.spacing) for case in cases if case.spacing]
    usual = float(np.median(voxel_sizes)) if voxel_sizes else None
    rules = replace(spec.postprocessing, usual_voxel_size=usual)
    labels = range(1, len(cases.labels) + 1)
    lesions: dict[int, list[float]] = defaultdict(list)
    volumes = defaultdict(list)
    for case in cases:
        truth = read_truth(case)
        voxel_size = rules.voxel_size(case.shape, case.spacing)
        is_whole = truth.counted.all()
        for label in set(labels) - set(truth.unknown):
            components = Components(truth.mask(label))
            is_speck = components.all_but_largest() & (components.voxels < SPECK_VOXELS)
            lesions[label] += (components.voxels[~is_speck] * voxel_size).tolist()
            if is_whole:
                volumes[label].append((case.patient_pseudonym, components.voxels.sum() * voxel_size))
    return replace(
        spec.calibration,
        usual_voxel_size=usual,
        lesion_sizes=[LESION_SHARE * float(np.percentile(lesions[label] or 0, SMALL_PERCENTILE)) for label in labels],
        volume_ranges=[volume_range(volumes[label]) for label in labels],
    )


def is_within(mask: np.ndarray, other: np.ndarray) -> bool:
    """Whether nearly all voxels of `mask` lie in `other`."""
    return bool(np.count_nonzero(mask & other) >= NEARLY_ALL * np.count_nonzero(mask))
