"""The one training loop. It owns the budget, checkpoints and resuming; an objective owns the step."""

import math
import time
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Protocol, runtime_checkable

import numpy as np
import torch

from scanloom.training.budget import Budget
from scanloom.training.distributed import is_leader, leaders
from scanloom.training.recipe import match_memory_layout

POINTS_IN_A_CURVE = 50
POINTS_BETWEEN_MEASUREMENTS = 5
STEPS_A_MEASUREMENT = 20  # at least, on the clock: one costs as much as several steps
SECONDS_BETWEEN_CHECKPOINTS = 20  # for each second that the last one took, so that large ones do not eat the budget
AFTER_DIVERGING = "Lower training.learning_rate."


class Objective(Protocol):
    @property
    def parts(self) -> dict[str, torch.nn.Module | torch.optim.Optimizer]:
        """All that changes as it trains."""

    def step(self, step: int, spent: float, random: np.random.Generator) -> dict[str, torch.Tensor]:
        """Take one step, with `spent` of the budget gone, and return the losses."""

    def measure(self) -> dict[str, float]:
        """Figures that cost too much to take at every step."""


@runtime_checkable
class FetchesCases(Protocol):
    """An objective whose cases may have to be downloaded before its first step."""

    def fetch_cases(self, step: int) -> None: ...


class Checkpoints(Protocol):
    def load(self) -> dict | None: ...

    def save(self, state: dict) -> None: ...


@dataclass
class History:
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
    """Spend what is left of the budget. Each step has a seed of its own, so a resumed fit repeats an unbroken one."""
    history = _resume(objective, checkpoints)
    if isinstance(objective, FetchesCases):
        objective.fetch_cases(history.steps)  # before the clock starts
    saved_at, saving_took = time.monotonic(), 0.0
    started = saved_at - history.seconds
    losses: dict[str, list[torch.Tensor]] = defaultdict(list)
    spent = budget.spent(steps=history.steps, seconds=history.seconds)
    while spent < 1:
        for name, loss in objective.step(history.steps, spent, np.random.default_rng([seed, history.steps])).items():
            losses[name].append(loss)
        history.steps += 1
        history.seconds = leaders(time.monotonic() - started)
        last_point = int(spent * POINTS_IN_A_CURVE)
        spent = budget.spent(steps=history.steps, seconds=history.seconds)

        point, stops = int(spent * POINTS_IN_A_CURVE), bool(leaders(must_stop()))
        is_due = spent == 1 or stops or time.monotonic() - saved_at >= SECONDS_BETWEEN_CHECKPOINTS * max(saving_took, 1)
        # Only now are the losses read, which makes the processor wait for a GPU.
        means = _finite_means(losses, history.steps) if point > last_point or is_due else {}
        if point > last_point:
            history.record(means)
            losses.clear()
        measurement = point // POINTS_BETWEEN_MEASUREMENTS
        is_affordable = budget.unit == "steps" or spent == 1 or history.steps >= STEPS_A_MEASUREMENT * measurement
        if is_affordable and measurement > last_point // POINTS_BETWEEN_MEASUREMENTS:
            history.record(objective.measure())
        if is_due:
            _require_finite_weights(objective, history.steps)
            saving_took, saved_at = _save(objective, history, checkpoints), time.monotonic()
        if stops:
            raise KeyboardInterrupt
        if on_progress:
            on_progress(spent)
    return history


def _finite_means(losses: dict[str, list[torch.Tensor]], steps: int) -> dict[str, float]:
    means = {name: torch.stack(values).mean().item() for name, values in losses.items()}
    for name, mean in means.items():
        if not math.isfinite(mean):
            raise FloatingPointError(f"The {name} had become {mean} by step {steps}. {AFTER_DIVERGING}")
    return means


def _require_finite_weights(objective: Objective, steps: int) -> None:
    """A step's loss is taken before its update, which may be the one that diverges."""
    networks = [part for part in objective.parts.values() if isinstance(part, torch.nn.Module)]
    if not all(tensor.isfinite().all() for network in networks for tensor in network.state_dict().values()):
        raise FloatingPointError(f"The weights were no longer finite by step {steps}. {AFTER_DIVERGING}")


def _save(objective: Objective, history: History, checkpoints: Checkpoints | None) -> float:
    """Return the seconds that it took."""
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
