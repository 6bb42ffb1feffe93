"""Encoders from timm, and their pretrained weights."""

from pathlib import Path

import torch
from torch import nn

from scanloom.errors import InputError

MAX_STAGES = 5
LAST_REDUCTIONS = [4, 8, 16, 32]


def build_encoder(name: str, channels: int) -> nn.Module:
    """An encoder with random weights, so nothing is downloaded. It gives a feature map for each stage."""
    import timm  # slow to import

    if not timm.is_model(name):
        raise InputError(f"timm has no network named {name!r}. Choose one such as resnet34.tv_in1k.")
    try:
        encoder = timm.create_model(name.partition(".")[0], features_only=True, in_chans=channels)
        with torch.no_grad():
            shapes = [tuple(each.shape[1:]) for each in encoder.eval()(torch.zeros(1, channels, 64, 96))]
    except (RuntimeError, AssertionError):
        shapes = []
    wanted = [(64 // reduction, 96 // reduction) for reduction in LAST_REDUCTIONS]
    if [shape[1:] for shape in shapes[-len(wanted) :]] != wanted:
        raise InputError(f"{name} does not halve an image of any size five times. Choose a convolutional encoder.")
    return encoder.train()


def stage_widths(encoder: nn.Module) -> list[int]:
    return encoder.feature_info.channels()[-MAX_STAGES:]  # type: ignore[union-attr, operator]


def load_encoder(name: str, channels: int, weights: Path | None) -> nn.Module:
    """The same encoder as `build_encoder` gives, but with pretrained weights."""
    return _load(name, weights, {"in_chans": channels})


def load_features(name: str, weights: Path | None) -> nn.Module:
    """A frozen feature extractor that gives the second-to-last stage's map."""
    return _load(name, weights, {"out_indices": (-2,)}).requires_grad_(False).eval()


def _load(name: str, weights: Path | None, options: dict) -> nn.Module:
    """Load a pretrained network. Without a `weights` file, the weights come from the model hub."""
    import timm

    def create(seed: int) -> nn.Module:
        overlay = {"file": str(weights)} if weights else None
        with torch.random.fork_rng(devices=[]):
            torch.default_generator.manual_seed(seed)
            return timm.create_model(name, True, features_only=True, pretrained_cfg_overlay=overlay, **options)

    try:
        network = create(0)
        # If the file lacks a weight, timm silently leaves it random. A second load with another seed reveals that.
        if not all(map(torch.equal, network.parameters(), create(1).parameters())):
            raise ValueError("some of its weights are not there")
        return network
    except Exception as error:  # the hub's client and each file format have errors of their own
        raise InputError(
            f"The pretrained network {name!r} cannot be loaded from {weights or 'the model hub'} "
            f"({' '.join(str(error).split())[:200]}). Check the name, or give its weights as a file."
        ) from error
