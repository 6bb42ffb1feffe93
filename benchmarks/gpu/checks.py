"""Checks of a device against the CPU. Each gives an error, and passes if that is within its limit."""

import copy
import traceback
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import torch
from torch import Tensor, nn

from benchmarks.gpu.accuracy import predict
from benchmarks.gpu.arrays import generate_cases
from benchmarks.gpu.objectives import NETWORKS, OBJECTIVES, UNET_2D, UNET_3D, patches_for, supervised
from scanloom.networks.architecture import Architecture
from scanloom.networks.device import Device
from scanloom.networks.raters import Raters
from scanloom.optim import ACQNH, plain
from scanloom.optim.forms import fastest_update
from scanloom.planning.plan import Plan
from scanloom.tasks.calibration import Inference
from scanloom.training.budget import Budget
from scanloom.training.loop import fit
from scanloom.training.recipe import ACQNH_RECIPE
from scanloom.training.supervised import Supervised

CPU = Device("cpu", has_bfloat16=False)


@dataclass(frozen=True)
class Check:
    title: str
    find_error: Callable[[], float]
    limit: float


def report(device: Device) -> bool:
    """Print each check, and return whether all have passed."""
    print("\n| check | error | limit | |\n| --- | --- | --- | --- |")
    have_passed = True
    for check in all_checks(device):
        try:
            error = check.find_error()
        except Exception:  # the other checks can still tell something
            traceback.print_exc()
            error = float("nan")
        passes = error <= check.limit
        have_passed &= passes
        print(f"| {check.title} | {error:.2g} | {check.limit:g} | {'passed' if passes else 'FAILED'} |", flush=True)
    return have_passed


def all_checks(device: Device) -> Iterator[Check]:
    exact, half = replace(device, is_exact=True), replace(device, has_bfloat16=False)
    yield Check("augmented patches", partial(patch_error, device, layer_axis=None), 1e-4)
    yield Check("augmented patches of layers", partial(patch_error, device, layer_axis=0), 1e-4)
    for name, network in NETWORKS.items():
        yield Check(f"{name}: loss in float32", partial(loss_error, network, exact), 1e-4)
        yield Check(f"{name}: gradient in float32", partial(gradient_error, network, exact), 1e-2)
        yield Check(f"{name}: loss in 16 bits", partial(loss_error, network, device), 2e-2)
        yield Check(f"{name}: training step against plain torch", partial(replay_error, network, device), 2e-2)
    for order in 2, 3:
        yield Check(f"fused ACQN-H of order {order}, 25 steps", partial(optimizer_error, device, order), 1e-3)
    for name in OBJECTIVES:
        yield Check(f"{name}: waits for the GPU in a step", partial(waits_in_a_step, name, device), 0)
    for optimizer in "acqnh", "adamw", "sgd":
        yield Check(f"{optimizer}: a step after resuming on the CPU", partial(resume_error, device, optimizer), 1e-2)
    for each in dict.fromkeys([device, half]):
        yield Check(f"1 - Dice after 150 steps on {each}", partial(training_error, each), 0.15)
    for in_windows in True, False:
        inference = Inference(in_windows=in_windows, flip_axes=(0,))
        yield Check(f"voxels that differ, in {inference.describe()}", partial(mask_error, device, inference), 1e-4)


def relative_error(found: Iterable[Tensor], expected: Iterable[Tensor]) -> float:
    one, other = (torch.cat([each.detach().cpu().double().flatten() for each in side]) for side in (found, expected))
    return float((one - other).norm() / other.norm())


def patch_error(device: Device, *, layer_axis: int | None) -> float:
    """Without changes of intensity, because each device draws noise of its own."""
    sampler = replace(patches_for(UNET_3D), varies_intensities=False, layer_axis=layer_axis)
    found, expected = (sampler.draw(np.random.default_rng(0), each.kind) for each in (device, CPU))
    wrong_labels = (found.targets.cpu() != expected.targets).double().mean()
    return relative_error([found.images], [expected.images]) + float(wrong_labels)


def loss_and_gradient(objective: Supervised, network: nn.Module, seed: int = 0) -> tuple[Tensor, list[Tensor]]:
    """On a batch that is drawn on the CPU, so that it is the same for every device."""
    random, architecture, device = np.random.default_rng(seed), objective.architecture, objective.device
    images, targets, known = objective.sampler.draw(random)
    if architecture.raters:
        images, targets, known = Raters(architecture.labels, architecture.raters).weigh(images, targets, known, random)
    objective.network.zero_grad()
    with torch.backends.cudnn.flags(True, allow_tf32=False):
        loss = objective.loss(device.forward(network, images), targets.to(device.kind), known)
        loss.backward()
    return loss.detach(), [each.grad.clone() for each in objective.network.parameters() if each.grad is not None]


def _on_both(network: Architecture, device: Device) -> list[tuple[Tensor, list[Tensor]]]:
    objectives = supervised(network, device), supervised(network, CPU)
    return [loss_and_gradient(objective, objective.network) for objective in objectives]


def loss_error(network: Architecture, device: Device) -> float:
    (found, _), (expected, _) = _on_both(network, device)
    return relative_error([found], [expected])


def gradient_error(network: Architecture, device: Device) -> float:
    (_, found), (_, expected) = _on_both(network, device)
    return relative_error(found, expected)


def replay_error(network: Architecture, device: Device) -> float:
    """Training replays a CUDA graph. On a second batch it must give the gradient and statistics of a plain pass."""
    replayed, eager = supervised(network, device), supervised(network, device)
    for seed in 0, 1:
        _, found = loss_and_gradient(replayed, replayed.in_training, seed)
        _, expected = loss_and_gradient(eager, eager.network, seed)
    states = (each.network.state_dict().values() for each in (replayed, eager))
    return max(relative_error(found, expected), relative_error(*states))


def optimizer_error(device: Device, order: float) -> float:
    """Against the plain form in float64, down a quadratic."""
    if fastest_update(torch.zeros(1, device=device.kind).device, torch.float32, order == 2) is plain.update:
        raise RuntimeError("The fused form is not in use.")
    generator, moves = torch.Generator().manual_seed(0), []
    starts = [torch.randn(shape, generator=generator) for shape in [(7,), (33, 9, 3, 3, 3), (300, 500)]]
    for kind, dtype, fused in (device.kind, torch.float32, True), ("cpu", torch.float64, False):
        weights = [start.to(kind, dtype, copy=True).requires_grad_() for start in starts]
        optimizer = ACQNH(weights, order=order, weight_decay=5e-4, fused=fused, **ACQNH_RECIPE)
        for _ in range(25):
            optimizer.zero_grad()
            sum((weight - 3).square().sum() for weight in weights).backward()
            optimizer.step()
        moves.append([weight.detach().cpu() - start for weight, start in zip(weights, starts, strict=True)])
    return relative_error(*moves)


def waits_in_a_step(name: str, device: Device) -> float:
    """Steps 7 and 8 of the search follow an architecture step, so step 7 must read the gates' probabilities."""
    objective = OBJECTIVES[name](device)
    for step in range(8):
        objective.step(step, 0.5, np.random.default_rng(step))
    torch.cuda.set_sync_debug_mode("error")
    try:
        losses = [objective.step(step, 0.5, np.random.default_rng(step)) for step in (8, 9)]
    finally:
        torch.cuda.set_sync_debug_mode("default")
    if not all(loss.isfinite() for each in losses for loss in each.values()):
        raise FloatingPointError("A loss is not finite.")
    return 0


class _Memory(list):
    def load(self) -> dict | None:
        return copy.deepcopy(self[-1]) if self else None

    def save(self, state: dict) -> None:
        self.append(copy.deepcopy(state))


def resume_error(device: Device, optimizer: str) -> float:
    """The CPU lays the weights out differently. Given the same gradients, it must still take the same step."""
    first, resumed, checkpoints = supervised(UNET_2D, device, optimizer), supervised(UNET_2D, CPU, optimizer), _Memory()
    for objective in first, resumed:
        fit(objective, Budget(5, "steps"), seed=0, checkpoints=checkpoints)
    moves = []
    for objective in first, resumed:
        weights, generator = list(objective.network.parameters()), torch.Generator().manual_seed(0)
        starts = [weight.detach().clone() for weight in weights]
        for weight in weights:
            weight.grad = torch.empty_like(weight).copy_(torch.randn(weight.shape, generator=generator) / 100)
        objective.optimizer.step()
        moves.append([weight - start for weight, start in zip(weights, starts, strict=True)])
    return relative_error(*moves)


def training_error(device: Device) -> float:
    return 1 - fit(supervised(UNET_3D, device), Budget(150, "steps"), seed=0).last("validation_dice")


def mask_error(device: Device, inference: Inference) -> float:
    objective = supervised(UNET_3D, device)
    fit(objective, Budget(40, "steps"), seed=0)
    patch, (case,) = objective.sampler.patch, generate_cases(1, (70, 60, 50))
    plan = Plan(
        spacing=(1.3,) * 3, windows=[None], patch=patch, batch=4, mirror_axes=(), warped_share=0, network=UNET_3D
    )
    masks = []
    for each in device, CPU:
        exact = replace(each, is_exact=True)
        masks.append(predict(case, [exact.place(objective.network).eval()], plan, inference, exact))
    if len(np.unique(masks[1])) < 3:
        raise RuntimeError("The network does not yet mark each label, so its masks prove nothing.")
    return float(np.mean(masks[0] != masks[1]))
