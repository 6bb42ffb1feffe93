"""Step: train a super-resolution network on the training patients, and enlarge the training and validation scans."""

import math
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from safetensors.torch import load_file

from scanloom.data.case import Case
from scanloom.errors import InputError, reading
from scanloom.evaluation.fidelity import Fidelity, measure_fidelity, restore_planes
from scanloom.inference.model import GENERATOR_FILE
from scanloom.inference.weights import load_weights, save_weights
from scanloom.networks.device import Device
from scanloom.networks.pretrained import load_features
from scanloom.networks.super_resolution import Discriminator, Generator
from scanloom.pipeline.cohort import Split
from scanloom.pipeline.resumable_training import total_budget, train_resumably
from scanloom.pipeline.run_folder import Run
from scanloom.pipeline.step_run import StepRun
from scanloom.planning import chain
from scanloom.planning.settings import SuperResolutionSettings
from scanloom.planning.super_resolution import SuperResolution
from scanloom.portable.transforms.normalisation import mean_and_deviation
from scanloom.portable.transforms.super_resolution import enlarged_spacing
from scanloom.portable.transforms.transform import ScanArray, apply_transforms, slices_of
from scanloom.progress import track
from scanloom.storage.case_files import CaseFiles
from scanloom.storage.files import file_digest
from scanloom.storage.root import fetch_file
from scanloom.storage.store import Manifest
from scanloom.training.loop import History
from scanloom.training.restoration import Adversarial, Restoration, draw_crops

TRAINING_CROPS = 4000
VALIDATION_CROPS = 64
MAX_LOW_RESOLUTION_SIDE = 24  # of a crop, in pixels
CROPS_FILE = "crops.png"


class SuperResolved(Manifest):
    generator: SuperResolution | None = None
    history: History | None = None
    # Measured on the validation patients. If `fidelity` is set, the step has also written `CROPS_FILE`.
    fidelity: Fidelity | None = None


def super_resolve(run: StepRun, split: Split) -> SuperResolved:
    settings = run.config.super_resolution
    if settings.method == "off":
        return run.store.save(SuperResolved(key=run.without(*run.step.settings).key()))
    device = Device.named(run.config.device)
    weights = fetch_file(settings.weights) if settings.weights else None
    spec = _size_generator(run, weights, device)
    if split.parent and split.parent.spec.super_resolution:
        spec = split.parent.spec.super_resolution
        weights = split.parent.generator_file(run)
    is_trained = settings.needs_training and not weights
    if is_trained:
        key = run.key(spec, total_budget(run.config, split))
    else:
        run = run.without("seed")  # so that a study's seeds share the result
        key = run.key(spec)

    def make(folder: Path) -> SuperResolved:
        if is_trained:
            torch.manual_seed(run.config.seed)
        generator = spec.build()
        result = SuperResolved(key=key, generator=spec)
        if weights:
            _load(generator, weights, spec, device)
        elif is_trained:
            result.history = _train(run, split, generator, spec, key=key)
        save_weights(generator.eval(), folder / GENERATOR_FILE)
        if spec.method != "bicubic":
            result.fidelity = _validate(run, split, generator, spec, folder=folder)
        # A retry whose checkpoint was lost may have trained another generator.
        files = CaseFiles(run.store, key, made_with=file_digest(folder / GENERATOR_FILE))
        for case in track(split.fitting, "Super-resolving"):
            name = f"{case.index}.npy"
            if files.are_uploaded(name):
                continue
            scan = chain.super_resolution(generator, split.slice_axis, device)(split.read_scan(run, case).straight())
            np.save(folder / name, scan.array)
            files.upload(name)
        return result

    return run.store.reuse_or_make(SuperResolved, key, make)


def read_enhanced(run: Run, split: Split, resolved: SuperResolved, case: Case) -> ScanArray:
    """A training or validation scan after super-resolution and morphology, where those are switched on."""
    if resolved.generator:
        spacing = case.shear.spacing if case.shear else case.spacing
        spacing = enlarged_spacing(spacing, resolved.generator.scale, split.slice_axis)
        scan = ScanArray(np.load(run.store.borrow(resolved.key, f"{case.index}.npy")), spacing)
    else:
        scan = split.read_scan(run, case).straight()
    return apply_transforms(chain.before_planning(run.config.morphology, resolved.generator, split.slice_axis), scan)


def perceptual_features(settings: SuperResolutionSettings) -> torch.nn.Module | None:
    """The pretrained network for SRGAN's perceptual loss. None if the settings do not use that loss."""
    if not (
        settings.method == "srgan" and settings.needs_training and settings.adversarial_share and settings.perceptual
    ):
        return None
    file = fetch_file(settings.perceptual_weights) if settings.perceptual_weights else None
    return load_features(settings.perceptual, file)


def _size_generator(run: Run, weights: Path | None, device: Device) -> SuperResolution:
    settings = run.config.super_resolution
    blocks, width = (16, 64) if device.kind == "cuda" else (4, 16)
    if settings.method == "bicubic":
        blocks = width = 0
    elif weights:
        with reading(weights):
            stored = load_file(weights)
        blocks = len({name.split(".")[1] for name in stored if name.startswith("blocks.")})
        width = len(stored.get("head.0.bias", [0]))
    return SuperResolution(
        method=settings.method,
        scale=settings.scale,
        blocks=settings.blocks or blocks,
        width=settings.width or width,
        shrink_back=settings.shrink_back,
    )


def _load(generator: Generator, weights: Path, spec: SuperResolution, device: Device) -> None:
    try:
        load_weights(generator, weights, device)
    except ValueError as error:
        raise InputError(
            f"{weights} does not hold the weights of scanloom's {spec.title}. "
            "Set super_resolution.method and super_resolution.scale as they were when it was trained."
        ) from error


def _train(run: Run, split: Split, generator: Generator, spec: SuperResolution, *, key: str) -> History:
    config = run.config
    settings = config.super_resolution
    device = Device.named(config.device)
    crops = _crops(run, split, split.training(), TRAINING_CROPS)
    validation = _crops(run, split, split.validation(), VALIDATION_CROPS)
    if spec.method == "srgan":
        discriminator = Discriminator(spec.width)
        features = perceptual_features(settings)
        objective: Restoration = Adversarial(
            generator,
            crops,
            validation,
            device,
            discriminator=discriminator,
            share=settings.adversarial_share,
            features=features,
        )
    else:
        objective = Restoration(generator, crops, validation, device)
    budget = total_budget(config, split).share(settings.share)
    return train_resumably(spec.title, objective, budget, seed=config.seed, store=run.store, key=key)


def _validate(run: Run, split: Split, generator: Generator, spec: SuperResolution, *, folder: Path) -> Fidelity:
    """Measure the generator on the validation patients, and draw an example."""
    from scanloom.reporting.figures import draw_restored  # Matplotlib is slow to import

    device = Device.named(run.config.device)
    cases = split.validation()
    shown = next(restore_planes(split.read_scan(run, cases[0]), generator, split.slice_axis, device))
    (folder / CROPS_FILE).write_bytes(draw_restored(shown, spec.title, is_slice=split.slice_axis is not None))
    return measure_fidelity(
        (case.patient, restored)
        for case in cases
        for restored in restore_planes(split.read_scan(run, case), generator, split.slice_axis, device)
    )


def _crops(run: Run, split: Split, cases: Sequence[Case], count: int) -> torch.Tensor:
    random = np.random.default_rng(run.config.seed)
    scale = run.config.super_resolution.scale
    narrowest = min(np.delete(split.training()[0].shape, [] if split.slice_axis is None else split.slice_axis))
    side = scale * int(np.clip(narrowest // scale, 8, MAX_LOW_RESOLUTION_SIDE))
    crops = []
    for index in random.permutation(len(cases))[:count]:
        planes: list[np.ndarray] = []
        for channel in split.read_scan(run, cases[index]).array:
            mean, deviation = mean_and_deviation(channel)
            planes.extend(slices_of((channel - mean) / deviation, split.slice_axis))
        crops.append(draw_crops(planes, side, math.ceil(count / len(cases)), random))
    return torch.cat(crops)
