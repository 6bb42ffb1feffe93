"""Plain training on a fold, as the trial and the train step both set it up."""

import numpy as np
import torch

from scanloom.networks.architecture import Architecture
from scanloom.networks.device import Device
from scanloom.pipeline.cohort import Split
from scanloom.pipeline.network_choice import pretrained_encoder
from scanloom.pipeline.run_folder import Run
from scanloom.pipeline.steps.preprocess import Prepared
from scanloom.training.supervised import LastFit, Supervised

VALIDATION_BATCHES = 12
SEEDS_APART = 1000  # so that runs with neighbouring seeds share no member


def supervised_objective(
    run: Run,
    split: Split,
    prepared: Prepared,
    architecture: Architecture,
    fold: int,
    *,
    member: int = 0,
    is_final: bool = False,
) -> Supervised:
    """Every network of a fold is measured on the same validation patches."""
    config, device = run.config, Device.named(run.config.device)
    held_out = prepared.sampler(run, split.validation(fold))
    validation = held_out.draw_validation(VALIDATION_BATCHES, np.random.default_rng(0), device.kind)
    seed = config.seed + fold + member * SEEDS_APART
    torch.manual_seed(seed)
    network, last_fit = architecture.build(), None
    is_pretrained = bool(architecture.encoder) and config.network.pretrained
    if is_pretrained and not split.parent:  # whose weights would replace them
        architecture.encoder_in(network).load_state_dict(pretrained_encoder(run, architecture).state_dict())
    # Other folds train on this one's validation patients, and those that a sheet marks are meant to stay apart.
    is_free = config.folds == 1 and not any(case.side == "validation" for case in split.fitting)
    if is_final and is_free and config.training.last_fit:
        last_fit = LastFit(network, prepared.sampler(run, split.fitting).cases, 1 - config.training.last_fit)
    seed = 2 * seed + is_final
    averages = is_final and prepared.plan.layer_axis is not None  # it has been seen to pay on layers alone
    return Supervised(
        network,
        architecture,
        prepared.sampler(run, split.training(fold)),
        validation,
        config.training,
        device,
        seed=seed,
        last_fit=last_fit,
        averages=averages,
        is_pretrained=is_pretrained,
    )
