"""From a scan to its mask."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

import numpy as np
import torch
from torch import Tensor

from scanloom.domains.domain import Decoding, Domain
from scanloom.domains.find import find_domains
from scanloom.errors import about
from scanloom.imaging.geometry import from_standard_axes
from scanloom.imaging.image import Image, describe_shape
from scanloom.imaging.io.limits import require_regions_fit, require_size
from scanloom.imaging.io.masks import WHITE
from scanloom.imaging.oct import b_scans, stack_b_scans
from scanloom.imaging.segmentation import Segmentation
from scanloom.planning.scan import Scan
from scanloom.portable.postprocess import keep_enclosed, keep_largest_components
from scanloom.portable.transforms.resample import Resample
from scanloom.tasks.criterion import mask_criterion_of
from scanloom.tasks.masks.prediction import Prediction
from scanloom.tasks.predictor import Predictor, Spec

NOTHING_MARKED = "nothing was marked"
MAX_WARNINGS = 5  # for an OCT volume, whose B-scans may each give the same warning with other numbers


def domains_of(spec: Spec) -> list[Domain]:
    return find_domains(spec.labels, len(spec.plan.patch), spec.plan.layers)


def domain_decoding(spec: Spec) -> Decoding | None:
    return next(filter(None, (domain.decoding() for domain in domains_of(spec))), None)


def segment(model: Predictor, scan: Scan, prepared: np.ndarray | None = None) -> Segmentation:
    """The labels on the scan's grid. Give `prepared` if the scan has already been preprocessed."""
    decode, uncut_axis = _decoder(model.spec)
    if prepared is None:
        prepared = model.prepare(scan)
    return _postprocess(model.spec, model.decode_by_tiles(scan, prepared, decode, uncut_axis))


def segment_and_map(model: Predictor, scan: Scan, *, with_maps: bool) -> tuple[Segmentation, np.ndarray | None]:
    """Segment the scan. If `with_maps` is true, also return each label's probability map, from 0 to 255.

    Post-processing changes the segmentation, but not the maps.
    """
    if not with_maps:
        return segment(model, scan), None
    label_count = len(model.spec.labels)
    decode, uncut_axis = _decoder(model.spec)

    def decode_and_keep(probabilities: Tensor) -> Tensor:
        return torch.cat([decode(probabilities), (WHITE * probabilities[-label_count:]).round().byte()])

    values = model.decode_by_tiles(scan, model.prepare(scan), decode_and_keep, uncut_axis)
    return _postprocess(model.spec, values[:-label_count]), values[-label_count:]


def predict_images(model: Predictor, images: Sequence[Image], *, with_maps: bool) -> Prediction:
    """From raw images to a prediction in their own array layout."""
    spec = model.spec
    if len(spec.plan.patch) == 2:
        stacks = [b_scans(image) for image in images]
        if all(stacks):
            parts = [predict_images(model, each, with_maps=with_maps) for each in zip(*stacks, strict=True)]
            return _stack(parts, images[0])
    image = model.join(images)
    scan = Scan.of(image)
    with about(f"at the model's spacing, where its own is {describe_shape(scan.spacing or ())} mm"):
        require_size(Resample(spec.plan.spacing).shape_for(scan.array.shape[1:], scan.spacing), 4 * image.channels)
    if spec.architecture.for_regions or with_maps:
        require_regions_fit(len(spec.labels), scan.array[0].size)
    segmentation, maps = segment_and_map(model, scan, with_maps=with_maps)
    warnings = model.warnings(images)
    if not segmentation.values.any():
        warnings.append(NOTHING_MARKED)
    return Prediction(
        replace(segmentation, values=from_standard_axes(segmentation.values, image.affine)),
        image,
        spec.labels,
        tuple(warnings),
        maps=None if maps is None else from_standard_axes(maps, image.affine),
        domains=domains_of(spec),
        own_axes=tuple(_own_axis(axis, image) for axis in range(len(image.shape))),
    )


def _stack(parts: Sequence[Prediction], volume: Image) -> Prediction:
    """Join the predictions that a 2D model made for each B-scan of an OCT volume."""
    first = parts[0]
    values = stack_b_scans([part.segmentation.values for part in parts])
    maps = [part.maps for part in parts if part.maps is not None]
    warnings = dict.fromkeys(warning for part in parts for warning in part.warnings)
    if values.any():
        warnings.pop(NOTHING_MARKED, None)
    return replace(
        first,
        segmentation=replace(first.segmentation, values=values),
        scan=volume,
        warnings=tuple(warnings)[:MAX_WARNINGS],
        maps=stack_b_scans(maps) if maps else None,
        own_axes=tuple(1 - axis for axis in first.own_axes),  # stacking transposes each B-scan
    )


def _decoder(spec: Spec) -> tuple[Callable[[Tensor], Tensor], int | None]:
    """The function that decodes a tile, and the axis along which tiles must span the scan."""
    decoding = domain_decoding(spec)
    if decoding:
        return decoding.decode, decoding.uncut_axis
    return partial(mask_criterion_of(spec.architecture).decode, thresholds=spec.calibration.thresholds), None


def _postprocess(spec: Spec, values: np.ndarray) -> Segmentation:
    are_regions = spec.architecture.for_regions
    keep_largest_components(values, spec.calibration.largest_component, are_regions=are_regions)
    keep_enclosed(values, spec.calibration.enclosures)
    return Segmentation(values, are_regions)


def _own_axis(standard_axis: int, image: Image) -> int:
    """The index of a standard axis in the image's own layout.

    It is found by reorienting a probe array that has length 2 on that axis and length 1 on the others.
    """
    probe = np.empty([1, *(2 if axis == standard_axis else 1 for axis in range(len(image.shape)))])
    return from_standard_axes(probe, image.affine).shape[1:].index(2)
