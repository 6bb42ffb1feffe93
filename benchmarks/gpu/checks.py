"""Checks of a device against the CPU. Each gives an error, and passes if that is within its limit."""

import copy
import traceback
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cache, partial
from itertools import product

import numpy as np
import torch
from torch import Tensor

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
    exact = replace(device, is_exact=True)
    # float16 is what a GPU without bfloat16 trains in.
    precisions = dict.fromkeys([device, replace(device, has_bfloat16=False)])
    yield Check("augmented patches", partial(patch_error, device, layer_axis=None), 1e-4)
    yield Check("augmented patches of layers", partial(patch_error, device, layer_axis=0), 1e-4)
    for name, network in NETWORKS.items():
        yield Check(f"{name}: logits in float32", partial(pass_error, network, exact, "logits"), 1e-4)
        yield Check(f"{name}: loss in float32", partial(pass_error, network, exact, "loss"), 1e-4)
        yield Check(f"{name}: gradient in float32", partial(pass_error, network, exact, "gradient"), 1e-2)
        for each in precisions:
            yield Check(f"{name}: logits on {each}", partial(pass_error, network, each, "logits"), 0.05)
    for order in 2, 3:
        yield Check(f"fused ACQN-H of order {order}, 25 steps", partial(optimizer_error, device, order), 1e-3)
    for name, each in product(OBJECTIVES, precisions):
        yield Check(f"{name}: waits for the GPU in a step on {each}", partial(waits_in_a_step, name, each), 0)
    for optimizer in "acqnh", "adamw", "sgd":
        yield Check(f"{optimizer}: a step after resuming on the CPU", partial(resume_error, device, optimizer), 1e-2)
    for each in precisions:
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


@cache
def forward_and_backward(architecture: Architecture, device: Device) -> dict[str, list[Tensor]]:
    """On a batch that is drawn on the CPU, so that it is the same for every device."""
    objective = supervised(architecture, device)
    random = np.random.default_rng(0)
    images, targets, known = objective.sampler.draw(random)
    if architecture.raters:
        images, targets, known = Raters(architecture.labels, architecture.raters).weigh(images, targets, known, random)
    logits = device.forward(objective.network, images)
    loss = objective.loss(logits, targets.to(device.kind), known)
    # scanloom takes no gradients in float32 on a GPU, so `Device` keeps TF32 out of the forward pass only.
    with torch.backends.cudnn.flags(True, allow_tf32=False):
        loss.backward()
    gradient = [weight.grad.cpu() for weight in objective.network.parameters() if weight.grad is not None]
    return {"logits": [logits.detach().cpu()], "loss": [loss.detach().cpu()], "gradient": gradient}


def pass_error(network: Architecture, device: Device, part: str) -> float:
    return relative_error(forward_and_backward(network, device)[part], forward_and_backward(network, CPU)[part])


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
    """torch raises an error at the first wait. The search may wait after an architecture step, but not in 8 or 9."""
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
