"""Choosing the plan from the training cases, the budget and the device."""

import math
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from scanloom.errors import InputError
from scanloom.imaging.layers import Layers
from scanloom.networks.architecture import Architecture, NetworkChoice
from scanloom.planning.case_stats import CaseStats, ct_window, find_layer_axis, target_spacing
from scanloom.planning.mirroring import safe_mirror_axes
from scanloom.planning.modality import is_in_hounsfield_units
from scanloom.planning.plan import Plan, Window
from scanloom.planning.settings import PlanSettings
from scanloom.planning.sizes import SIZES, SIZES_ON_A_CPU, Size, choose_size
from scanloom.planning.stages import lay_out
from scanloom.portable.transforms.resample import Resample

MAX_CHANNELS = 320
MAX_POOLING = 4
SHARE_IN_A_PATCH = 1 / 16  # a patch should cover at least this share of the median scan
VOXELS_ACROSS_A_LABEL = 12  # the thinnest label stays this many voxels wide when a scan is downsampled
# In one pass (an epoch), the network sees as many voxels as the training cases have.
# The share of patches with spatial augmentation rises with the number of passes, between these limits.
SPATIAL_AUGMENTATION_PASSES = (4, 64)
SPATIAL_AUGMENTATION_SHARES = (0.1, 0.8)
# After this much training, adding an ensemble member helps more than training the same network for longer.
PASSES_PER_MEMBER = 64
STEPS_PER_MEMBER = 7000
MAX_MEMBERS = 5
CLASSIFIER_IMAGE_SIZE = (224, 224)
CLASSIFIER_BATCH = 16


def make_plan(
    cases: Sequence[CaseStats],
    label_names: Sequence[str],
    settings: PlanSettings,
    *,
    on_gpu: bool,
    network_choice: NetworkChoice = NetworkChoice(),
    layers: Layers | None = None,
    steps_affordable: Callable[[Plan], float],
) -> tuple[Plan, float]:
    """The largest plan that the budget can train for long enough, and its number of training steps.

    Each value that `settings` gives is kept. `steps_affordable` is 0 for a plan that does not fit into memory.
    """
    axes = len(cases[0].shape)
    channels = len(cases[0].lowest)
    if not network_choice.task.has_masks:
        settings = _for_classes(settings)
    outputs = len(label_names) + 1 if network_choice.has_background else len(label_names)
    usual_spacing = None if settings.resize else target_spacing(cases)
    if settings.spacing and not usual_spacing:
        raise InputError(
            "plan.spacing is set, but the images have no spacing. Add a spacing column, or unset plan.spacing."
        )
    windows = _windows(cases, settings)
    mirror_axes = settings.mirror_axes
    if mirror_axes is None:
        mirror_axes = safe_mirror_axes(cases, label_names, layers)
    layer_axis = _layer_axis(cases, settings, layers)

    def plan_of(size: Size, steps: float = 0) -> Plan:
        spacing = settings.spacing or usual_spacing
        if spacing and not (settings.spacing or settings.patch):
            spacing = _coarsen(cases, spacing, size.voxels)
        pooling = settings.pooling
        if not (pooling or settings.patch or settings.resize):
            pooling = _pool_along(layer_axis, cases, spacing)
        resampling = Resample(spacing, usual_spacing, pooling, settings.resize)
        shapes = [resampling.shape_for(case.shape, case.spacing) for case in cases]
        voxel_size = spacing or (1,) * axes
        # Layers span the whole scan, so their patch's proportions are chosen in voxels, not in millimetres.
        lengths = np.array(voxel_size) if layer_axis is None else np.ones(axes)
        # A patch of a few slices is wider than a cube of the same volume, so the network can downsample once more.
        usual_depth = size.depth if network_choice.slice_axis is None else size.depth + 1
        patch, kernels, strides = lay_out(
            network_choice,
            settings.patch,
            shape=np.median(shapes, axis=0),
            proportions=_proportions(cases, shapes, lengths),
            # With pooling, a smaller patch still shows more of the scan, and its steps are faster.
            voxels=size.voxels / math.sqrt(math.prod(pooling or ())),
            spacing=voxel_size,
            depth=settings.depth or usual_depth,
        )
        width = settings.width or size.width
        widths = tuple(min(width * 2**level, 8 * width, MAX_CHANNELS) for level in range(len(kernels)))
        blocks = settings.blocks or size.blocks
        if network_choice.encoder:
            blocks = 1
        batch = settings.batch or size.batch
        passes = steps * batch * math.prod(patch) / sum(map(math.prod, shapes))
        members = settings.members or _members(passes, steps)
        spatial_share = settings.warped_share
        if spatial_share is None:
            spatial_share = _spatial_augmentation_share(passes / members)
        return Plan(
            spacing=spacing,
            windows=windows,
            patch=patch,
            batch=batch,
            members=members,
            warped_share=spatial_share,
            mirror_axes=mirror_axes,
            layers=layers,
            layer_axis=layer_axis,
            pooling=pooling,
            usual_spacing=usual_spacing,
            resize=settings.resize,
            network=Architecture(channels, outputs, widths, kernels, strides, blocks=blocks, **vars(network_choice)),
        )

    sizes = SIZES[axes] if on_gpu else SIZES[axes][:SIZES_ON_A_CPU]
    chosen, steps = choose_size(sizes, lambda size: steps_affordable(plan_of(size)))
    return plan_of(chosen, steps), steps


def _for_classes(settings: PlanSettings) -> PlanSettings:
    """A classifier sees whole, unmirrored images. A class may depend on any part of the image, or on laterality."""
    resize = settings.resize or CLASSIFIER_IMAGE_SIZE
    if settings.spacing or settings.pooling or settings.patch not in (None, resize):
        raise InputError(
            "A classifier sees whole images. Use plan.resize, and unset plan.spacing, plan.pooling and plan.patch."
        )
    batch = settings.batch or CLASSIFIER_BATCH
    return replace(settings, resize=resize, patch=resize, batch=batch, mirror_axes=settings.mirror_axes or ())


def _windows(cases: Sequence[CaseStats], settings: PlanSettings) -> list[Window | None]:
    channels = range(len(cases[0].lowest))
    methods = settings.normalisation or [
        "ct" if is_in_hounsfield_units(cases, index) else "zscore" for index in channels
    ]
    if settings.window and "ct" not in methods:
        raise InputError(
            "plan.window is set, but the scans are not in Hounsfield units. "
            "Set plan.window=auto, or plan.normalisation=ct if they are."
        )
    return [ct_window(cases, index, settings.window) if methods[index] == "ct" else None for index in channels]


def _members(passes: float, steps: float) -> int:
    return int(np.clip(min(passes / PASSES_PER_MEMBER, steps / STEPS_PER_MEMBER), 1, MAX_MEMBERS))


def _spatial_augmentation_share(passes: float) -> float:
    """The share of patches to augment. It rises with the number of passes over the training cases."""
    return round(
        float(np.interp(math.log2(max(passes, 1)), np.log2(SPATIAL_AUGMENTATION_PASSES), SPATIAL_AUGMENTATION_SHARES)),
        2,
    )


def _coarsen(cases: Sequence[CaseStats], spacing: tuple[float, ...], voxels: int) -> tuple[float, ...]:
    """Coarsen the spacing until a patch shows enough anatomy. The thinnest label limits the coarsening."""
    measured = [(case, np.array(case.spacing)) for case in cases if case.spacing]
    extent = np.median([case.shape * own for case, own in measured], axis=0)
    widths = [
        np.median([case.widths[index] * own for case, own in measured if index in case.widths], axis=0)
        for index in {index for case, _ in measured for index in case.widths}
    ]
    coarsest = np.min([extent, *widths], axis=0) / VOXELS_ACROSS_A_LABEL
    steps = np.array(spacing)
    while (extent / steps).prod() * SHARE_IN_A_PATCH > voxels:
        can_grow = 1.05 * steps <= coarsest
        if not can_grow.any():
            break
        steps[can_grow & (steps < 1.05 * steps[can_grow].min())] *= 1.05  # the finest axes first
    return tuple(float(f"{step:.5g}") for step in steps)


def _layer_axis(cases: Sequence[CaseStats], settings: PlanSettings, layers: Layers | None) -> int | None:
    if settings.suit_layers is False:
        return None
    axis = layers.axis if layers else find_layer_axis(cases)
    if axis is None and settings.suit_layers:
        raise InputError(
            "plan.suit_layers is set, but the labels are not layers that span the scans. Unset plan.suit_layers."
        )
    return axis


def _pool_along(
    layer_axis: int | None, cases: Sequence[CaseStats], spacing: tuple[float, ...] | None
) -> tuple[int, ...] | None:
    """The factors by which to downsample along layers. Layers are smooth along the scan, so little is lost."""
    if layer_axis is None:
        return None
    runs = defaultdict(list)
    for case in cases:
        scale = np.divide(Resample(spacing).shape_for(case.shape, case.spacing), case.shape)
        for index, widths in case.widths.items():
            runs[index].append(widths * scale)
    shortest = np.min([np.median(each, axis=0) for each in runs.values()], axis=0)
    # Only the finest axis is pooled, because a volume's B-scans lie too far apart.
    along = min(
        (axis for axis in range(len(shortest)) if axis != layer_axis), key=lambda axis: spacing[axis] if spacing else 0
    )
    factor = min(round(shortest[along] / VOXELS_ACROSS_A_LABEL), MAX_POOLING)
    return tuple(factor if axis == along else 1 for axis in range(len(shortest))) if factor > 1 else None


def _proportions(cases: Sequence[CaseStats], shapes: Sequence[tuple[int, ...]], lengths: np.ndarray) -> np.ndarray:
    """The patch's aspect ratio, for a voxel size of `lengths`. The patch is longer where labels change often."""
    rates = sum(
        case.boundaries / math.prod(case.shape) * case.shape / shape / lengths
        for case, shape in zip(cases, shapes, strict=True)
    )
    return np.sqrt(np.clip((rates + 1e-12) / (np.max(rates) + 1e-12), 0.1, 1)) / lengths
