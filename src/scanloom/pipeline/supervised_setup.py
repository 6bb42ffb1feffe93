"""Sets up supervised training on a fold, for the search's trial and for the step `train`."""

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
SEEDS_APART = 1000  # so that ensemble members of runs with neighbouring seeds never share a seed


def supervised_objective(
    run: Run,
    split: Split,
    prepared: Prepared,
    architecture: Architecture,
    *,
    fold: int,
    member: int = 0,
    is_final: bool = False,
) -> Supervised:
    """Build one network with its samplers and training settings.

    `is_final` is false for the search's trial. All networks of a fold are validated on the same patches.
    """
    config = run.config
    device = Device.named(config.device)
    validation = []
    if member == 0:  # only the first ensemble member is measured, and these batches take GPU memory
        held_out = prepared.sampler(run, split.validation(fold))
        validation = held_out.draw_validation(VALIDATION_BATCHES, np.random.default_rng(0), device.kind)
    seed = config.seed + fold + member * SEEDS_APART
    torch.manual_seed(seed)
    network = architecture.build()
    is_pretrained = bool(architecture.encoder) and config.network.pretrained
    if is_pretrained and not split.parent:  # a parent's weights would replace the pretrained ones
        architecture.encoder_in(network).load_state_dict(pretrained_encoder(run, architecture).state_dict())
    # The end of training may include the validation patients. That needs a single fold, and no case that the case sheet
    # marks as validation.
    last_fit = None
    may_use_validation = config.folds == 1 and not any(case.side == "validation" for case in split.fitting)
    if is_final and may_use_validation and config.training.last_fit:
        last_fit = LastFit(network, prepared.sampler(run, split.fitting).cases, 1 - config.training.last_fit)
    seed = 2 * seed + 1 if is_final else 2 * seed  # the trial and the final training draw different batches
    averages = is_final and prepared.plan.layer_axis is not None  # weight averaging has helped only for layered anatomy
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
