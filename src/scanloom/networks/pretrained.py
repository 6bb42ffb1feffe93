"""Pretrained networks from timm."""

from pathlib import Path

from torch import nn

from scanloom.errors import InputError


def load_features(name: str, weights: Path | None) -> nn.Module:
    """Frozen, and cut after its last stage but one. Without a file, the weights come from the model hub."""
    import timm  # slow to import

    try:
        overlay = {"file": str(weights)} if weights else None
        network = timm.create_model(
            name, pretrained=True, features_only=True, out_indices=(-2,), pretrained_cfg_overlay=overlay
        )
    except Exception as error:  # the hub's client and each file format have errors of their own
        raise InputError(
            f"The pretrained network {name!r} cannot be loaded from {weights or 'the model hub'} "
            f"({' '.join(str(error).split())[:200]}). Check the name, or give its weights as a file."
        ) from error
    return network.requires_grad_(False).eval()
