"""The one training loop. It keeps the budget, saves checkpoints and resumes. An objective says what a step does."""

import math
import time
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Protocol, runtime_checkable

import numpy as np
import torch

from scanloom.training.budget import Budget
from scanloom.training.distributed import from_leader, is_leader
from scanloom.training.recipe import match_memory_layout

POINTS_IN_A_CURVE = 50
POINTS_BETWEEN_MEASUREMENTS = 5
# Validation costs as much as several steps. With a budget in minutes, it runs at most once per this many steps,
# on average. It always runs at the end.
STEPS_PER_MEASUREMENT = 20
# If the last checkpoint took over a second to save, this interval is multiplied by those seconds.
SECONDS_BETWEEN_CHECKPOINTS = 20
AFTER_DIVERGING = "Lower training.learning_rate."


class Objective(Protocol):
    """What is being trained, and how."""

    @property
    def parts(self) -> dict[str, torch.nn.Module | torch.optim.Optimizer]:
        """The networks and optimizers that a checkpoint must hold."""

    def step(self, step: int, spent: float, random: np.random.Generator) -> dict[str, torch.Tensor]:
        """Take one step and return the losses. `spent` is the share of the budget that is used up."""

    def measure(self) -> dict[str, float]:
        """Figures such as validation Dice, which cost too much to compute at every step."""


@runtime_checkable
class FetchesCases(Protocol):
    """An objective whose cases may have to be downloaded before its first step."""

    def fetch_cases(self, step: int) -> None: ...


class Checkpoints(Protocol):
    def load(self) -> dict | None: ...

    def save(self, state: dict) -> None: ...


@dataclass
class History:
    """How long training has run, and its curves. A curve is a list of (step, value)."""

    steps: int = 0
    seconds: float = 0
    curves: dict[str, list[tuple[int, float]]] = field(default_factory=dict)

    def record(self, figures: dict[str, float]) -> None:
        for name, value in figures.items():
            self.curves.setdefault(name, []).append((self.steps, value))

    def last(self, name: str) -> float:
        return self.curves[name][-1][1]


def fit(
    objective: Objective,
    budget: Budget,
    *,
    seed: int,
    checkpoints: Checkpoints | None = None,
    on_progress: Callable[[float], None] | None = None,
    must_stop: Callable[[], bool] = lambda: False,
) -> History:
    """Train until the budget is used up. Each step has its own seed, so resuming gives the same weights."""
    history = _resume(objective, checkpoints)
    if isinstance(objective, FetchesCases):
        objective.fetch_cases(history.steps)  # before the clock starts
    saved_at = time.monotonic()
    seconds_to_save = 0.0
    started = saved_at - history.seconds
    losses: dict[str, list[torch.Tensor]] = defaultdict(list)
    spent = budget.spent(steps=history.steps, seconds=history.seconds)
    while spent < 1:
        for name, loss in objective.step(history.steps, spent, np.random.default_rng([seed, history.steps])).items():
            losses[name].append(loss)
        history.steps += 1
        history.seconds = from_leader(time.monotonic() - started)
        spent_before = spent
        spent = budget.spent(steps=history.steps, seconds=history.seconds)

        stops = bool(from_leader(must_stop()))
        is_checkpoint_old = time.monotonic() - saved_at >= SECONDS_BETWEEN_CHECKPOINTS * max(seconds_to_save, 1)
        saves = spent == 1 or stops or is_checkpoint_old
        # Reading the losses waits for the GPU, so it is done only for a point of the curve or for a checkpoint.
        if _curve_point(spent) > _curve_point(spent_before):
            history.record(_finite_means(losses, history.steps))
            losses.clear()
        elif saves:
            _finite_means(losses, history.steps)
        if _is_measurement_due(budget, history.steps, spent_before, spent):
            history.record(objective.measure())
        if saves:
            _require_finite_weights(objective, history.steps)
            seconds_to_save = _save(objective, history, checkpoints)
            saved_at = time.monotonic()
        if stops:
            raise KeyboardInterrupt
        if on_progress:
            on_progress(spent)
    return history


def _curve_point(spent: float) -> int:
    return int(spent * POINTS_IN_A_CURVE)


def _is_measurement_due(budget: Budget, steps: int, spent_before: float, spent: float) -> bool:
    number = _curve_point(spent) // POINTS_BETWEEN_MEASUREMENTS
    if number == _curve_point(spent_before) // POINTS_BETWEEN_MEASUREMENTS:
        return False
    return budget.unit == "steps" or spent == 1 or steps >= STEPS_PER_MEASUREMENT * number


def _finite_means(losses: dict[str, list[torch.Tensor]], steps: int) -> dict[str, float]:
    means = {name: torch.stack(values).mean().item() for name, values in losses.items()}
    for name, mean in means.items():
        if not math.isfinite(mean):
            raise FloatingPointError(f"The {name} had become {mean} by step {steps}. {AFTER_DIVERGING}")
    return means


def _require_finite_weights(objective: Objective, steps: int) -> None:
    """A finite loss is not enough, because the update that follows it may diverge."""
    networks = [part for part in objective.parts.values() if isinstance(part, torch.nn.Module)]
    if not all(tensor.isfinite().all() for network in networks for tensor in network.state_dict().values()):
        raise FloatingPointError(f"The weights were no longer finite by step {steps}. {AFTER_DIVERGING}")


def _save(objective: Objective, history: History, checkpoints: Checkpoints | None) -> float:
    """Save a checkpoint, and return the seconds that saving took."""
    started = time.monotonic()
    if checkpoints is not None and is_leader():
        parts = {name: part.state_dict() for name, part in objective.parts.items()}
        checkpoints.save({"history": vars(history), "parts": parts})
    return time.monotonic() - started


def _resume(objective: Objective, checkpoints: Checkpoints | None) -> History:
    state = None if checkpoints is None else checkpoints.load()
    if state is None:
        return History()
    for name, part in objective.parts.items():
        part.load_state_dict(state["parts"][name])
        if isinstance(part, torch.optim.Optimizer):
            match_memory_layout(part)
    return History(**state["history"])
