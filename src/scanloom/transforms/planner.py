"""From the training cases, the budget and the device to a plan."""

import math
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from scanloom.errors import InputError
from scanloom.imaging.layers import Layers
from scanloom.networks.architecture import Architecture, NetworkChoice
from scanloom.transforms.case_stats import (
    CaseStats,
    ct_window,
    find_layer_axis,
    looks_like_ct,
    safe_mirror_axes,
    target_spacing,
)
from scanloom.transforms.plan import Plan, Window, resampled_shape
from scanloom.transforms.settings import PlanSettings
from scanloom.transforms.stages import lay_out

MOST_CHANNELS, MOST_POOLING = 320, 4
SHARE_IN_A_PATCH, VOXELS_ACROSS_A_LABEL = 1 / 16, 12
# From so many passes over the training voxels to the share of patches that are warped.
SPATIAL_AUGMENTATION_PASSES, SPATIAL_AUGMENTATION_SHARES = (4, 64), (0.1, 0.8)
# Past these, further steps gain less than a further network does.
PASSES_A_MEMBER, STEPS_A_MEMBER, MOST_MEMBERS = 64, 7000, 5


@dataclass(frozen=True)
class Size:
    steps: int  # it is chosen only if the budget buys this many
    width: int
    depth: int
    voxels: int
    batch: int
    blocks: int = 1


# By the number of axes. A CPU takes one of the first three.
SIZES = {
    2: (
        Size(steps=0, width=8, depth=4, voxels=128**2, batch=3),
        Size(steps=1000, width=16, depth=4, voxels=160**2, batch=3),
        Size(steps=8000, width=24, depth=5, voxels=256**2, batch=4, blocks=2),
        Size(steps=15_000, width=32, depth=6, voxels=384**2, batch=8, blocks=3),
        Size(steps=50_000, width=32, depth=7, voxels=512**2, batch=8, blocks=4),
    ),
    3: (
        Size(steps=0, width=8, depth=3, voxels=40**3, batch=2),
        Size(steps=800, width=16, depth=3, voxels=40**3, batch=2, blocks=2),
        Size(steps=8000, width=24, depth=4, voxels=64**3, batch=2, blocks=2),
        Size(steps=15_000, width=32, depth=4, voxels=96**3, batch=2, blocks=3),
        Size(steps=50_000, width=32, depth=5, voxels=128**3, batch=2, blocks=4),
    ),
}
SIZES_ON_A_CPU = 3
CLASSIFIER_IMAGE_SIZE, IMAGES_IN_A_BATCH = (224, 224), 16


def make_plan(
    surveys: Sequence[CaseStats],
    label_names: Sequence[str],
    settings: PlanSettings,
    *,
    on_gpu: bool,
    network_choice: NetworkChoice = NetworkChoice(),
    layers: Layers | None = None,
    steps_affordable: Callable[[Plan], float],
) -> tuple[Plan, float]:
    """The largest plan that the budget can train for long enough, and the steps that it buys.

    Whatever `settings` gives is kept.
    """
    axes, channels = len(surveys[0].shape), len(surveys[0].lowest)
    if not network_choice.task.has_masks:
        settings = _for_classes(settings)
    outputs = len(label_names) + network_choice.has_background
    finest = None if settings.resize else target_spacing(surveys)
    if settings.spacing and not finest:
        raise InputError("plan.spacing is set, but the pictures have none. Add a spacing column, or unset it.")
    windows = _windows(surveys, settings)
    mirror_axes = (
        safe_mirror_axes(surveys, label_names, layers) if settings.mirror_axes is None else settings.mirror_axes
    )
    layer_axis = _layer_axis(surveys, settings, layers)

    def sized(size: Size, steps_taken: float = 0) -> Plan:
        spacing = settings.spacing or finest
        if spacing and not (settings.spacing or settings.patch):
            spacing = _coarsen(surveys, spacing, size.voxels)
        is_fixed = settings.patch or settings.resize
        pooling = settings.pooling or (None if is_fixed else _pool_along(layer_axis, surveys, spacing))
        shapes = [
            settings.resize or resampled_shape(each.shape, each.spacing or finest, spacing, pooling) for each in surveys
        ]
        steps = spacing or (1,) * axes
        # Layers have no extent of their own along the scan, so their patch is measured in voxels.
        lengths = np.array(steps) if layer_axis is None else np.ones(axes)
        patch, kernels, strides = lay_out(
            network_choice,
            settings.patch,
            shape=np.median(shapes, axis=0),
            proportions=_proportions(surveys, shapes, lengths),
            voxels=size.voxels / math.sqrt(math.prod(pooling or ())),  # pooling buys both a wider view and more steps
            spacing=steps,
            depth=settings.depth or size.depth + (network_choice.slice_axis is not None),  # a slab is wider than a cube
        )
        batch = settings.batch or size.batch
        passes = steps_taken * batch * math.prod(patch) / sum(map(math.prod, shapes))
        members = settings.members or _members(passes, steps_taken)
        width, blocks = settings.width or size.width, 1 if network_choice.encoder else settings.blocks or size.blocks
        widths = tuple(min(width * 2**level, 8 * width, MOST_CHANNELS) for level in range(len(kernels)))
        return Plan(
            spacing=spacing,
            windows=windows,
            patch=patch,
            batch=batch,
            members=members,
            warped_share=_spatial_augmentation_share(passes / members)
            if settings.warped_share is None
            else settings.warped_share,
            mirror_axes=mirror_axes,
            layers=layers,
            layer_axis=layer_axis,
            pooling=pooling,
            usual_spacing=finest,
            resize=settings.resize,
            network=Architecture(channels, outputs, widths, kernels, strides, blocks=blocks, **vars(network_choice)),
        )

    smallest, *larger = SIZES[axes][: None if on_gpu else SIZES_ON_A_CPU]
    chosen, bought = smallest, dict[Size, float]()
    for size in larger:
        # A larger size buys fewer steps still, so it is timed only if it has a chance.
        if bought.get(chosen, math.inf) < size.steps:
            break
        bought[size] = steps_affordable(sized(size))
        if bought[size] < size.steps:
            break
        chosen = size
    steps = steps_affordable(sized(chosen)) if chosen is smallest else bought[chosen]
    return sized(chosen, steps), steps


def _for_classes(settings: PlanSettings) -> PlanSettings:
    """A class may depend on any part of the picture, and on its side."""
    resize = settings.resize or CLASSIFIER_IMAGE_SIZE
    if settings.spacing or settings.pooling or settings.patch not in (None, resize):
        raise InputError("A classifier sees whole pictures. Set plan.resize, and no spacing, pooling or patch.")
    batch, mirror_axes = settings.batch or IMAGES_IN_A_BATCH, settings.mirror_axes or ()
    return replace(settings, resize=resize, patch=resize, batch=batch, mirror_axes=mirror_axes)


def _windows(surveys: Sequence[CaseStats], settings: PlanSettings) -> list[Window | None]:
    channels = range(len(surveys[0].lowest))
    methods = settings.normalisation or ["ct" if looks_like_ct(surveys, index) else "zscore" for index in channels]
    if settings.window and "ct" not in methods:
        raise InputError(
            "plan.window is set, but the scans are not in Hounsfield units. "
            "Set plan.window=auto, or plan.normalisation=ct if they are."
        )
    return [ct_window(surveys, index, settings.window) if methods[index] == "ct" else None for index in channels]


def _members(passes: float, steps: float) -> int:
    return int(np.clip(min(passes / PASSES_A_MEMBER, steps / STEPS_A_MEMBER), 1, MOST_MEMBERS))


def _spatial_augmentation_share(passes: float) -> float:
    """The more often each voxel is seen, the more there is to gain from seeing it changed."""
    return round(
        float(np.interp(math.log2(max(passes, 1)), np.log2(SPATIAL_AUGMENTATION_PASSES), SPATIAL_AUGMENTATION_SHARES)),
        2,
    )


def _coarsen(surveys: Sequence[CaseStats], spacing: tuple[float, ...], voxels: int) -> tuple[float, ...]:
    """Until a patch shows enough of the body to tell where it is, as far as the thinnest label allows."""
    measured = [(survey, np.array(survey.spacing)) for survey in surveys if survey.spacing]
    extent = np.median([survey.shape * own for survey, own in measured], axis=0)
    widths = [
        np.median([survey.widths[index] * own for survey, own in measured if index in survey.widths], axis=0)
        for index in {index for survey, _ in measured for index in survey.widths}
    ]
    coarsest, steps = np.min([extent, *widths], axis=0) / VOXELS_ACROSS_A_LABEL, np.array(spacing)
    while (extent / steps).prod() * SHARE_IN_A_PATCH > voxels and (free := 1.05 * steps <= coarsest).any():
        steps[free & (steps < 1.05 * steps[free].min())] *= 1.05
    return tuple(float(f"{step:.5g}") for step in steps)


def _layer_axis(surveys: Sequence[CaseStats], settings: PlanSettings, layers: Layers | None) -> int | None:
    if settings.suit_layers is False:
        return None
    axis = layers.axis if layers else find_layer_axis(surveys)
    if axis is None and settings.suit_layers:
        raise InputError("plan.suit_layers is set, but the labels are not layers that span the scans. Unset it.")
    return axis


def _pool_along(
    layer_axis: int | None, surveys: Sequence[CaseStats], spacing: tuple[float, ...] | None
) -> tuple[int, ...] | None:
    """Layers are thin across and smooth along, so joining columns costs little, and a patch then shows more."""
    if layer_axis is None:
        return None
    runs = defaultdict(list)
    for survey in surveys:
        scale = np.divide(resampled_shape(survey.shape, survey.spacing, spacing), survey.shape)
        for index, widths in survey.widths.items():
            runs[index].append(widths * scale)
    shortest = np.min([np.median(each, axis=0) for each in runs.values()], axis=0)
    # A volume's B-scans lie too far apart to be joined, so it is the finest axis alone.
    along = min(
        (axis for axis in range(len(shortest)) if axis != layer_axis), key=lambda axis: spacing[axis] if spacing else 0
    )
    factor = min(round(shortest[along] / VOXELS_ACROSS_A_LABEL), MOST_POOLING)
    return tuple(factor if axis == along else 1 for axis in range(len(shortest))) if factor > 1 else None


def _proportions(surveys: Sequence[CaseStats], shapes: Sequence[tuple[int, ...]], lengths: np.ndarray) -> np.ndarray:
    """Of a patch's sides, in voxels of those `lengths`. It reaches furthest along axes on which labels change often."""
    rates = sum(
        survey.boundaries / math.prod(survey.shape) * survey.shape / shape / lengths
        for survey, shape in zip(surveys, shapes, strict=True)
    )
    return np.sqrt(np.clip((rates + 1e-12) / (np.max(rates) + 1e-12), 0.1, 1)) / lengths
