"""The time and memory of a training step at each of the planner's sizes, with every patch augmented.

It also times a CUDA graph and torch.compile, which scanloom does not use, to show whether they would pay.
"""

import time

import numpy as np
import torch
from torch import Tensor, nn
from torch.profiler import ProfilerActivity, profile

from benchmarks.gpu.arrays import generate_cases
from scanloom.networks.device import Device
from scanloom.planning.case_stats import CaseStats
from scanloom.planning.plan import Plan
from scanloom.planning.planner import make_plan
from scanloom.planning.settings import PlanSettings
from scanloom.planning.sizes import SIZES, SIZES_ON_A_CPU
from scanloom.training.loop import Objective
from scanloom.training.sampling import PatchSampler, TrainingCase, find_anchors
from scanloom.training.settings import TrainingSettings
from scanloom.training.step_cost import measure_step
from scanloom.training.supervised import Supervised

SCAN_SHAPE = (256, 256, 256)
TIMED_STEPS = 40
COMPILED_VOXELS = 128**3  # compiling is slow, so it is tried at this size alone


def report(device: Device) -> None:
    (case,) = generate_cases(1, SCAN_SHAPE)
    stats = CaseStats.of(case.image, case.spacing, case.label)
    anchors = find_anchors([case.label == 1, case.label == 2], SCAN_SHAPE)
    cases = [TrainingCase(case.image, case.label[None], np.ones(2, bool), anchors)]
    print("\n| batch | network | seconds to start | ms per step | GPU busy | GiB |\n" + "| --- " * 6 + "|")
    for size in SIZES[3][SIZES_ON_A_CPU - 1 :]:
        settings = PlanSettings(spacing=case.spacing, warped_share=1)
        plan, _ = make_plan([stats], "ab", settings, on_gpu=True, steps_affordable=lambda _, size=size: size.steps)
        sampler = PatchSampler(cases, plan.patch, plan.batch, case.spacing, (0,), plan.warped_share)
        batch = " x ".join(map(str, (plan.batch, *plan.patch)))
        for variant in VARIANTS:
            if variant != "compiled" or size.voxels == COMPILED_VOXELS:
                print(f"| {batch} | {variant} | {_describe_step(plan, sampler, device, variant)} |", flush=True)


class Graphed(nn.Module):
    """Records the network's forward and backward passes as CUDA graphs on the first batch, and then replays them."""

    def __init__(self, network: nn.Module) -> None:
        super().__init__()
        self.network = nn.Sequential(network)  # torch replaces the forward method of the module that it is given
        self.is_recorded = False

    def forward(self, batch: Tensor) -> Tensor:
        if not self.is_recorded:
            torch.cuda.make_graphed_callables(self.network, (batch.clone(),))
            self.is_recorded = True
        return self.network(batch)


VARIANTS = {"as in scanloom": lambda network: network, "CUDA graph": Graphed, "compiled": torch.compile}


def _describe_step(plan: Plan, sampler: PatchSampler, device: Device, variant: str) -> str:
    def make() -> Supervised:
        objective = Supervised(plan.network.build(), plan.network, sampler, [], TrainingSettings(), device)
        objective.in_training = VARIANTS[variant](objective.network)
        return objective

    started = time.perf_counter()
    cost = measure_step(make, device)
    starting = time.perf_counter() - started  # with cuDNN's tuning, any compiling, and 20 steps
    if not cost.fits():
        return "does not fit | | |"
    seconds, busy = time_steps(make())
    return f"{starting:.0f} | {1000 * seconds:.1f} | {busy:.0%} | {cost.gpu_bytes / 2**30:.1f}"


def time_steps(objective: Objective) -> tuple[float, float]:
    """The seconds that a step takes, and the share of them in which the GPU runs a kernel. Copies do not count."""

    def run(steps: int) -> float:
        started = time.perf_counter()
        for step in range(steps):
            objective.step(step, 0.5, np.random.default_rng(step))
        torch.cuda.synchronize()
        return time.perf_counter() - started

    run(TIMED_STEPS // 2)
    seconds = run(TIMED_STEPS)
    # The profiler slows the host, so it gives the kernels' time alone, for the same steps.
    with profile(activities=[ProfilerActivity.CUDA]) as profiler:
        run(TIMED_STEPS)
    on_gpu = [event for event in profiler.events() if event.device_type == torch.autograd.DeviceType.CUDA]
    microseconds = _covered([event.time_range for event in on_gpu if not event.name.startswith("Memcpy HtoD")])
    return seconds / TIMED_STEPS, microseconds / 1e6 / seconds


def _covered(intervals: list) -> float:
    """The length of their union."""
    total, reached = 0.0, -np.inf
    for interval in sorted(intervals, key=lambda each: each.start):
        total += max(interval.end - max(interval.start, reached), 0)
        reached = max(reached, interval.end)
    return total
