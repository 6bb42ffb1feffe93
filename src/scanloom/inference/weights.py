"""Weights as safetensors files. Unlike a pickle, such a file cannot hold code."""

from pathlib import Path

from safetensors.torch import load_file, save
from torch import nn

from scanloom.networks.device import Device


def save_weights(network: nn.Module, path: Path) -> None:
    path.write_bytes(save({name: tensor.cpu().contiguous() for name, tensor in network.state_dict().items()}))


def load_weights[Network: nn.Module](network: Network, path: Path, device: Device) -> Network:
    """Load the weights into the network, move it to the device, and switch it to evaluation mode."""
    stored, tensors = load_file(path), network.state_dict()
    if stored.keys() != tensors.keys() or any(stored[name].shape != tensors[name].shape for name in stored):
        raise ValueError(f"{path.name} holds the weights of another network.")
    for name, tensor in tensors.items():
        tensor.copy_(stored[name])
    return device.place(network).eval()
