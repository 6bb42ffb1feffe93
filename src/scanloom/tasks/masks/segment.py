"""From a scan to its mask."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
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
from scanloom.portable.postprocess import Erased
from scanloom.portable.transforms.resample import Resample
from scanloom.tasks.criterion import mask_criterion_of
from scanloom.tasks.masks.mask_warnings import NOTHING_MARKED, mask_warnings
from scanloom.tasks.masks.prediction import Prediction
from scanloom.tasks.masks.removed import list_removed
from scanloom.tasks.predictor import Predictor, Spec

MAX_WARNINGS = 5  # for an OCT volume, whose B-scans may each give the same warning with other numbers


@dataclass(frozen=True)
class Decoded:
    """The networks' output on the scan's grid, along the standard axes."""

    segmentation: Segmentation
    evidence: np.ndarray  # see `Postprocessing.evidence`. It has no channels unless it was asked for
    maps: np.ndarray | None  # (label, *axes): probabilities from 0 to 255


def domains_of(spec: Spec) -> list[Domain]:
    return find_domains(spec.labels, len(spec.plan.patch), spec.plan.layers)


def domain_decoding(spec: Spec) -> Decoding | None:
    return next(filter(None, (domain.decoding() for domain in domains_of(spec))), None)


def decode_scan(
    model: Predictor, scan: Scan, prepared: np.ndarray, *, with_evidence: bool, with_maps: bool = False
) -> Decoded:
    """The labels before post-processing."""
    spec = model.spec
    rules, label_count = spec.postprocessing, len(spec.labels)
    decode, uncut_axis = _decoder(spec)

    def decode_and_keep(probabilities: Tensor) -> Tensor:
        parts = [decode(probabilities)]
        if with_evidence:
            parts.append(rules.evidence(probabilities, torch).byte())
        if with_maps:
            parts.append((WHITE * probabilities[-label_count:]).round().byte())
        return torch.cat(parts)

    channels = model.decode_by_tiles(scan, prepared, decode_and_keep, uncut_axis)
    maps = None
    if with_maps:
        channels, maps = np.split(channels, [-label_count])
    values, evidence = np.split(channels, [label_count if rules.are_regions else 1])
    return Decoded(Segmentation(values, rules.are_regions), evidence, maps)


def segment_and_map(model: Predictor, scan: Scan, *, with_maps: bool) -> tuple[Decoded, list[Erased]]:
    """Segment the scan, and say what post-processing erased. It changes the segmentation, but not the maps."""
    rules = model.spec.postprocessing
    decoded = decode_scan(model, scan, model.prepare(scan), with_evidence=rules.can_erase, with_maps=with_maps)
    return decoded, rules.apply(decoded.segmentation.values, decoded.evidence, scan.spacing)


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
    decoded, erased = segment_and_map(model, scan, with_maps=with_maps)
    segmentation, maps = decoded.segmentation, decoded.maps
    warnings = model.warnings(images) + mask_warnings(spec, scan, segmentation, erased)
    return Prediction(
        replace(segmentation, values=from_standard_axes(segmentation.values, image.affine)),
        image,
        spec.labels,
        tuple(warnings),
        removed=list_removed(erased, spec.labels, image),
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
    removed = [
        replace(each, centre=each.centre and (*each.centre[::-1], index))
        for index, part in enumerate(parts)
        for each in part.removed
    ]
    return replace(
        first,
        segmentation=replace(first.segmentation, values=values),
        scan=volume,
        warnings=tuple(warnings)[:MAX_WARNINGS],
        removed=tuple(removed),
        maps=stack_b_scans(maps) if maps else None,
        own_axes=tuple(1 - axis for axis in first.own_axes),  # stacking transposes each B-scan
    )


def _decoder(spec: Spec) -> tuple[Callable[[Tensor], Tensor], int | None]:
    """The function that decodes a tile, and the axis along which tiles must span the scan."""
    decoding = domain_decoding(spec)
    if decoding:
        return decoding.decode, decoding.uncut_axis
    return partial(mask_criterion_of(spec.architecture).decode, thresholds=spec.calibration.thresholds), None


def _own_axis(standard_axis: int, image: Image) -> int:
    """The index of a standard axis in the image's own layout.

    It is found by reorienting a probe array that has length 2 on that axis and length 1 on the others.
    """
    probe = np.empty([1, *(2 if axis == standard_axis else 1 for axis in range(len(image.shape)))])
    return from_standard_axes(probe, image.affine).shape[1:].index(2)
