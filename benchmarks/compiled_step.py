"""Times a training step with and without torch.compile, and times the compilation."""

import argparse
import time
from statistics import median

import numpy as np
import torch
from common import hardware

from scanloom.networks.architecture import Architecture
from scanloom.networks.device import Device
from scanloom.training.sampling import PatchSampler, TrainingCase
from scanloom.training.settings import TrainingSettings
from scanloom.training.supervised import Supervised

# The patch, batch and U-Net that are planned for 10 minutes on two cores, with plan.suit_layers=false.
PLANS = {
    "hippocampus": ((32, 48, 32), 2, Architecture(1, 3, (16, 32, 64, 128), ((3,) * 3,) * 4, ((2,) * 3,) * 3, blocks=2)),
    "oct_layers": ((224, 112), 3, Architecture(1, 10, (16, 32, 64, 128, 128), ((3, 3),) * 5, ((2, 2),) * 4)),
}
ROUNDS, STEPS_PER_ROUND = 5, 10


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("plan", choices=PLANS)
    patch, batch, unet = PLANS[parser.parse_args().plan]
    random, device = np.random.default_rng(0), Device.named()
    image, target = (
        random.standard_normal((1, *patch), np.float32),
        random.integers(3, size=(1, *patch), dtype=np.uint8),
    )
    case = TrainingCase(image, target, np.ones(unet.labels, bool), np.empty(0))
    sampler = PatchSampler([case], patch, batch, (1,) * len(patch))
    plain, compiled = (Supervised(unet.build(), unet, sampler, [], TrainingSettings(), device) for _ in range(2))
    compiled.in_training = torch.compile(compiled.network)

    def seconds(objective: Supervised, steps: int) -> float:
        started = time.perf_counter()
        torch.stack([objective.step(step, 0, random)["loss"] for step in range(steps)]).sum().item()
        return (time.perf_counter() - started) / steps

    seconds(plain, STEPS_PER_ROUND)
    with torch.compiler.config.patch(force_disable_caches=True):  # as in a new pod
        compiling = seconds(compiled, 1)
    rounds = [[seconds(objective, STEPS_PER_ROUND) for objective in (plain, compiled)] for _ in range(ROUNDS)]
    before, after = map(median, zip(*rounds, strict=True))
    print(f"{hardware()}; {device}")
    print(
        f"{1000 * after:.0f} ms against {1000 * before:.0f}: {after / before:.2f} times. Compiling: {compiling:.0f} s"
    )


if __name__ == "__main__":
    main()
