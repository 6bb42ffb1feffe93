"""Weights as safetensors, which unlike a pickle can hold no code."""

from pathlib import Path

from safetensors.torch import load_file, save
from torch import Tensor, nn

from scanloom.networks.device import Device, Network


def save_weights(network: nn.Module, path: Path) -> None:
    path.write_bytes(save({name: tensor.cpu().contiguous() for name, tensor in _tensors(network).items()}))


def load_weights(network: Network, path: Path, device: Device) -> Network:
    """Ready the network for prediction."""
    stored, tensors = load_file(path), _tensors(network)
    if stored.keys() != tensors.keys() or any(stored[name].shape != tensors[name].shape for name in stored):
        raise ValueError(f"{path.name} holds the weights of another network.")
    for name, tensor in tensors.items():
        tensor.copy_(stored[name])
    return device.place(network).eval()


def _tensors(network: nn.Module) -> dict[str, Tensor]:
    """Not the state dict, in which MONAI's U-Net lists each tensor under two names."""
    return {name: tensor.detach() for name, tensor in (*network.named_parameters(), *network.named_buffers())}
