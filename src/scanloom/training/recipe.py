"""The optimizers, their learning rate schedule, and one step of descent."""

from collections.abc import Iterable, Sequence

import torch
from torch.optim import SGD, Adam, AdamW, Optimizer

from scanloom.optim import ACQNH
from scanloom.training.settings import TrainingSettings

WARM_UP_STEPS = 30
LARGEST_GRADIENT_NORM = 1.0
# Spatial augmentation blurs the scans. It stops after this share of the budget, so that training matches inference.
SPATIAL_AUGMENTATION_UNTIL = 0.85
ACQNH_RECIPE: dict = {
    "floor": "gradient",
    "theta": 150,
    "smallest_gradient": 5e-4,
    "secant_every": 10,
    "secant_memory": 0.5,
    "eps": 1e-12,
    "decoupled_decay": True,
}


def make_optimizer(
    weights: Iterable[torch.Tensor], settings: TrainingSettings, pretrained: Iterable[torch.Tensor] = ()
) -> Optimizer:
    """Build the optimizer. `pretrained` is the subset of `weights` that gets a lower learning rate."""
    learning_rate = settings.peak_learning_rate
    decay = settings.decay
    encoder_weights = list(pretrained)
    in_encoder = set(encoder_weights)
    parameters: list[dict] = [{"params": [each for each in weights if each not in in_encoder]}]
    if encoder_weights:
        parameters.append({"params": encoder_weights, "share": settings.encoder_rate})
    if settings.optimizer == "acqnh":
        options = {} if settings.as_published else ACQNH_RECIPE
        return ACQNH(
            parameters, learning_rate, order=settings.order, weight_decay=decay, curvature=settings.curvature, **options
        )
    if settings.optimizer in ("adamw", "adam"):
        kind = AdamW if settings.optimizer == "adamw" else Adam
        return kind(parameters, learning_rate, weight_decay=decay, fused=True)
    if settings.optimizer == "sgd":
        return SGD(parameters, learning_rate, momentum=0.9, nesterov=True, weight_decay=decay, fused=True)
    from pytorch_optimizer import AdaBound, ApolloDQN  # slow to import

    if settings.optimizer == "adabound":
        return AdaBound(parameters, learning_rate, weight_decay=decay, weight_decouple=False)
    # The library multiplies eps by 100 for each tensor in a group, which would swamp Apollo's curvature.
    # So each tensor gets a group of its own.
    groups = [group | {"params": [each]} for group in parameters for each in group["params"]]
    return ApolloDQN(groups, learning_rate, weight_decay=decay, warmup_steps=0)


def repeats_batch(optimizer: Optimizer, step: int) -> bool:
    """Whether ACQN-H measures curvature at this step, counted from 0. Such a step repeats the last batch."""
    group = optimizer.param_groups[0]
    every = group.get("secant_every", 1)
    return every > 1 and group["curvature"] and (step + 1) % every == 0


def warm_up_then_decay(step: int, spent: float) -> float:
    """The share of the peak learning rate to use."""
    return min((step + 1) / WARM_UP_STEPS, 1) * (1 - spent) ** 0.9


def descend(
    optimizer: Optimizer, loss: torch.Tensor, learning_rate: float, scaler: torch.amp.GradScaler | None = None
) -> torch.Tensor:
    """Take one optimizer step with a clipped gradient, and return the loss. `scaler` is for float16."""
    parameters = []
    for group in optimizer.param_groups:
        group["lr"] = learning_rate * group.get("share", 1)
        parameters += group["params"]
    find_gradients(optimizer, loss, scaler)
    torch.nn.utils.clip_grad_norm_(parameters, LARGEST_GRADIENT_NORM, foreach=True)
    optimizer.step()
    return loss.detach()


def find_gradients(
    optimizer: Optimizer,
    loss: torch.Tensor,
    scaler: torch.amp.GradScaler | None,
    inputs: Sequence[torch.Tensor] | None = None,
) -> None:
    """Run the backward pass, for `inputs` alone if they are given.

    When float16 overflows, the gradients become zero and the loss scale is halved. torch's usual way is to skip
    the step. Skipping waits for the GPU, and ACQN-H would lose count of the steps that repeat a batch.
    """
    optimizer.zero_grad()
    if scaler is None:
        loss.backward(inputs=inputs)
        return
    scaler.scale(loss).backward(inputs=inputs)
    scaler.unscale_(optimizer)
    scaler.update()
    gradients = [each.grad for group in optimizer.param_groups for each in group["params"] if each.grad is not None]
    has_overflowed = ~torch.nn.utils.get_total_norm(gradients).isfinite()
    for gradient in gradients:
        gradient.masked_fill_(has_overflowed, 0)


def match_memory_layout(optimizer: Optimizer) -> None:
    """Give a loaded optimizer state the same memory layout as its weights.

    A checkpoint may come from a processor that used another layout, and fused optimizers walk memory in order.
    """
    for weight, state in optimizer.state.items():
        for name, value in state.items():
            if isinstance(value, torch.Tensor) and value.shape == weight.shape and value.stride() != weight.stride():
                state[name] = torch.empty_like(weight).copy_(value)
