"""Step: fit SRGAN on the training patients, and enlarge the training and validation scans."""

import math
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch

from scanloom.cases.case import Case
from scanloom.model.model import GENERATOR_FILE
from scanloom.model.weights import load_weights, save_weights
from scanloom.networks.device import Device
from scanloom.networks.srgan import Discriminator
from scanloom.preprocess import enhance
from scanloom.preprocess.enhance import Scan, SuperResolution
from scanloom.progress import track
from scanloom.steps.fitting import CheckpointFile, fit_resumably, total_budget
from scanloom.steps.run_folder import Run
from scanloom.steps.split import Split
from scanloom.storage.store import Manifest, step_key
from scanloom.training.adversarial import Adversarial, draw_crops
from scanloom.training.loop import History

TRAINING_CROPS, VALIDATION_CROPS = 4000, 64
LARGEST_SMALL_SIDE = 24


class SuperResolved(Manifest):
    generator: SuperResolution | None = None
    history: History | None = None


def super_resolve(run: Run, split: Split) -> SuperResolved:
    config, settings = run.config, run.config.super_resolution
    if settings.method == "off":
        return run.store.save(SuperResolved(key=step_key("super-resolve")))
    device, budget = Device.named(config.device), total_budget(config, split).share(settings.share)
    blocks, width = (16, 64) if device.kind == "cuda" else (4, 16)
    spec = SuperResolution(scale=settings.scale, blocks=settings.blocks or blocks, width=settings.width or width)
    spec = (split.parent and split.parent.spec.super_resolution) or spec
    key = step_key("super-resolve", split.key, spec, budget, config.seed)

    def make(folder: Path) -> SuperResolved:
        torch.manual_seed(config.seed)
        generator, history = spec.build(), None
        if split.parent:
            load_weights(generator, split.parent_folder(run) / GENERATOR_FILE, device)
        else:
            crops = _crops(run, split, split.training(), TRAINING_CROPS)
            validation = _crops(run, split, split.validation(), VALIDATION_CROPS)
            objective = Adversarial(generator, Discriminator(spec.width), crops, validation, device)
            checkpoint = CheckpointFile(run.store, key)
            history = fit_resumably("SRGAN", objective, budget, seed=config.seed, checkpoint=checkpoint)
        save_weights(generator.eval(), folder / GENERATOR_FILE)
        for case in track(split.fitting, "Super-resolving"):
            scan = enhance.super_resolve(split.read_scan(run, case).straight(), generator, split.slice_axis, device)
            np.save(folder / f"{case.index}.npy", scan.array)
        return SuperResolved(key=key, generator=spec, history=history)

    return run.store.reuse_or_make(SuperResolved, key, make)


def read_enhanced(run: Run, split: Split, resolved: SuperResolved, case: Case) -> Scan:
    """A training or validation scan after super-resolution and morphology, as far as they are on."""
    if resolved.generator:
        spacing = case.shear.spacing if case.shear else case.spacing
        spacing = enhance.enlarged_spacing(spacing, resolved.generator.scale, split.slice_axis)
        scan = Scan(np.load(run.store.fetch(resolved.key, f"{case.index}.npy")), spacing)
    else:
        scan = split.read_scan(run, case).straight()
    return enhance.apply_morphology(scan, run.config.morphology, split.slice_axis)


def _crops(run: Run, split: Split, cases: Sequence[Case], count: int) -> torch.Tensor:
    random, scale = np.random.default_rng(run.config.seed), run.config.super_resolution.scale
    narrowest = min(np.delete(split.training()[0].shape, [] if split.slice_axis is None else split.slice_axis))
    side = scale * int(np.clip(narrowest // scale, 8, LARGEST_SMALL_SIDE))
    crops = []
    for index in random.permutation(len(cases))[:count]:
        planes: list[np.ndarray] = []
        for channel in split.read_scan(run, cases[index]).array:
            mean, deviation = enhance.mean_and_deviation(channel)
            planes.extend(enhance.planes_of((channel - mean) / deviation, split.slice_axis))
        crops.append(draw_crops(planes, side, math.ceil(count / len(cases)), random))
    return torch.cat(crops)
