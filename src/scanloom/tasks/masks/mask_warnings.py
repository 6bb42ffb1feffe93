"""Reasons to check a prediction that lie in its mask."""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from scanloom.imaging.segmentation import Segmentation
from scanloom.planning.scan import Scan
from scanloom.portable.postprocess import CONFIDENT, Erased
from scanloom.tasks.masks.label_priors import SPECK_VOXELS
from scanloom.tasks.masks.volume_range import is_cut_off
from scanloom.tasks.predictor import Spec

NOTHING_MARKED = "nothing was marked"
# A model of release 0.1 knows no lesion size. For it, a lesion is this share of what was kept, or a ball of 10 mm.
LESION_SHARE = 0.02
LESION_SIZES = {2: 78, 3: 520}  # by the number of axes, in mm² and mm³


def mask_warnings(spec: Spec, scan: Scan, segmentation: Segmentation, erased: Sequence[Erased]) -> list[str]:
    warnings = list(_unusual_volumes(spec, scan, segmentation)) if segmentation.values.any() else [NOTHING_MARKED]
    if not spec.calibration.lesion_sizes:
        warnings += _erased_findings(spec, scan, segmentation, erased)
    return warnings


def _unusual_volumes(spec: Spec, scan: Scan, segmentation: Segmentation) -> Iterator[str]:
    voxel_size = spec.postprocessing.voxel_size(segmentation.shape, scan.spacing)
    short_axes = [] if spec.plan.resize else spec.familiar.short_axes(segmentation.shape, scan.spacing)
    for label, usual in enumerate(spec.calibration.volume_ranges, 1):
        if usual is None:
            continue
        mask = segmentation.mask(label)
        voxels = int(np.count_nonzero(mask))
        is_small = voxels * voxel_size < usual.low and not is_cut_off(mask, short_axes)
        if is_small or voxels * voxel_size > usual.high:
            yield (
                f"label {spec.labels[label - 1].name} measures {_describe_size(voxels, scan)}, far "
                f"{'less' if is_small else 'more'} than in any training scan "
                f"(usually {_describe_size(usual.median / voxel_size, scan)})"
            )


def _erased_findings(spec: Spec, scan: Scan, segmentation: Segmentation, erased: Sequence[Erased]) -> Iterator[str]:
    for each in erased:
        lesion_voxels = LESION_SHARE * int(np.count_nonzero(segmentation.mask(each.label)))
        if scan.spacing:
            lesion_voxels = min(lesion_voxels, LESION_SIZES[len(scan.spacing)] / math.prod(scan.spacing))
        findings = each.voxels[(each.confidences >= CONFIDENT) & (each.voxels >= max(lesion_voxels, SPECK_VOXELS))]
        if len(findings):
            yield (
                f"post-processing erased {_describe_size(findings.sum(), scan)} of label "
                f"{spec.labels[each.label - 1].name} that the network was confident of. "
                "Train the model again to keep such findings"
            )


def _describe_size(voxels: float, scan: Scan) -> str:
    if not scan.spacing:
        return f"{voxels:,.0f} pixels"
    size = voxels * math.prod(scan.spacing)
    size, unit = (size / 1000, "ml") if len(scan.spacing) == 3 else (size, "square mm")
    return f"{np.format_float_positional(size, precision=3, fractional=False, trim='-')} {unit}"
