"""The processor to compute on, with the precision and memory layout that suit it."""

import re
import warnings
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, replace

import numpy as np
import torch
from torch import Tensor, nn

from scanloom.errors import InputError

_CHANNELS_LAST = {4: torch.channels_last, 5: torch.channels_last_3d}
FIRST_LOSS_SCALE = 2.0**12


@dataclass(frozen=True)
class Device:
    kind: str
    # Without hardware support, bfloat16 is up to 100 times slower than float32.
    has_bfloat16: bool
    is_exact: bool = False  # computes in float32, whatever the hardware offers

    @classmethod
    def named(cls, name: str = "auto") -> "Device":
        """`auto` takes a GPU if there is one that torch can use. It warns of a GPU that torch cannot use."""
        if name not in ("auto", "cpu", "cuda"):
            raise InputError(f"Device {name!r} is not available here. Use auto, cpu or cuda.")
        if name != "cpu":
            fault = _gpu_fault()
            if not fault and torch.cuda.is_available():
                return cls("cuda", torch.cuda.is_bf16_supported(including_emulation=False))
            if name == "cuda":
                raise InputError(f"Device 'cuda' is not available here. {fault or 'Use auto or cpu.'}")
            if fault:
                warnings.warn(f"scanloom runs on the CPU, because the GPU cannot be used. {fault}", stacklevel=1)
        return cls("cpu", bool(torch.cpu.get_capabilities().get("avx512_bf16")))

    @classmethod
    def to_predict(cls, name: str) -> "Device":
        """Prediction uses float32. In 16 bits, a mask's edges would depend on the processor."""
        return replace(cls.named(name), is_exact=True)

    @property
    def precision(self) -> torch.dtype:
        """The type in which the networks train."""
        if self.has_bfloat16:
            return torch.bfloat16
        return torch.float16 if self.kind == "cuda" else torch.float32

    def __str__(self) -> str:
        return f"{self.kind}, {str(self.precision).removeprefix('torch.')}"

    def loss_scaler(self) -> torch.amp.GradScaler | None:
        """A gradient scaler for float16, in which small gradients would round to zero. Other types get None."""
        return torch.amp.GradScaler(self.kind, FIRST_LOSS_SCALE) if self.precision == torch.float16 else None

    def place[Network: nn.Module](self, network: Network) -> Network:
        network.to(self.kind)
        for parameter in network.parameters():
            parameter.data = self._lay_out(parameter.data)
        return network

    def forward(self, network: nn.Module, batch: Tensor) -> Tensor:
        """Run a network that `place` has moved to the device. The result is float32, on the device."""
        with self._arithmetic():
            return network(self._lay_out(batch.to(self.kind))).float()

    def _arithmetic(self) -> AbstractContextManager:
        if self.is_exact and self.kind == "cuda":
            # By default, cuDNN's float32 convolutions keep only ten bits.
            return torch.backends.cudnn.flags(True, allow_tf32=False)
        if self.is_exact or self.precision == torch.float32:
            return nullcontext()
        # Each weight is used once in a pass, so a cache of casts saves nothing. CUDA graphs also need it off.
        return torch.autocast(self.kind, self.precision, cache_enabled=False)

    def _lay_out(self, tensor: Tensor) -> Tensor:
        """Use channels-last with 16-bit types, where it is faster. In float32 on a CPU, it is up to twice as slow."""
        if self.precision != torch.float32 and tensor.ndim in _CHANNELS_LAST:
            return tensor.to(memory_format=_CHANNELS_LAST[tensor.ndim])
        return tensor


def send(array: np.ndarray, device: str) -> Tensor:
    """Copy an array to the device. A copy from pinned memory does not wait for the work that is queued on a GPU."""
    dtype = torch.from_numpy(np.empty(0, array.dtype)).dtype
    tensor = torch.empty(array.shape, dtype=dtype, pin_memory=device == "cuda")
    np.copyto(tensor.numpy(), array)
    return tensor.to(device, non_blocking=True)


def _gpu_fault() -> str:
    """Why torch cannot use this machine's NVIDIA GPU. Empty if the GPU is usable, or if there is no GPU."""
    if not torch.cuda.device_count():  # this also counts a GPU whose driver is too old
        return ""
    try:
        torch.cuda.init()
    except RuntimeError as error:
        return f"torch {torch.__version__} needs an NVIDIA driver for CUDA {torch.version.cuda}. It reports: {error}"
    major, minor = torch.cuda.get_device_capability()
    oldest = min((int(number) for number in re.findall(r"_(\d+)", " ".join(torch.cuda.get_arch_list()))), default=0)
    if 10 * major + minor < oldest:
        return (
            f"The {torch.cuda.get_device_name()} has compute capability {major}.{minor}, and torch {torch.__version__} "
            f"needs at least {oldest / 10}. Use a newer GPU, or install a build of torch for an older CUDA."
        )
    return ""
