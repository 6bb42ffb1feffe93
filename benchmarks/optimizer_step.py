"""Times one step of `ACQNH(params)` on a large 3D U-Net, against fused AdamW and against a whole training step."""

import argparse
import time
from collections.abc import Callable
from statistics import median

import torch
from common import hardware

from scanloom.networks.architecture import Architecture
from scanloom.networks.device import Device
from scanloom.optim import ACQNH

# The shape of nnU-Net's usual 3D network.
NETWORK = Architecture(1, 3, (32, 64, 128, 256, 384, 384, 384), ((3, 3, 3),) * 7, ((2, 2, 2),) * 5 + ((1, 1, 1),))
PATCH = (128, 128, 128)


def seconds(work: Callable[[], object], repeats: int) -> float:
    taken = []
    for _ in range(repeats + 1):
        started = time.perf_counter()
        work()
        if torch.cuda.is_available():
            torch.cuda.synchronize()
        taken.append(time.perf_counter() - started)
    return median(taken[1:])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--device", default="auto")
    device = Device.named(parser.parse_args().device)
    network, batch = device.place(NETWORK.build()), torch.randn(2, 1, *PATCH)
    passes = seconds(lambda: device.forward(network, batch).square().mean().backward(), 1)
    parameters = list(network.parameters())
    print(f"{hardware()}; {device}; {sum(each.numel() for each in parameters) / 1e6:.1f} million parameters")
    for options in {}, {"order": 5}, {"fused": False}:
        adamw = seconds(torch.optim.AdamW(parameters, 1e-6, fused=True).step, 15)
        own = seconds(ACQNH(parameters, **options).step, 15)
        shares = f"{own / adamw:.1f} times AdamW's {1000 * adamw:.1f} ms, {own / (own + passes):.1%} of a training step"
        print(f"ACQNH with {options or 'its defaults'}: {1000 * own:.1f} ms, {shares}")


if __name__ == "__main__":
    main()
