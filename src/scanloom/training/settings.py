"""The choice of optimizer."""

from dataclasses import dataclass
from typing import Literal

from scanloom.setting import setting

# At the paper's rate of 0.1, ACQN-H is momentum SGD with far too short a step.
LEARNING_RATES = {"acqnh": 1.0, "adamw": 4e-3, "sgd": 0.1}


@dataclass(frozen=True)
class TrainingSettings:
    optimizer: Literal["acqnh", "adamw", "sgd"] = setting("acqnh", "The optimizer for the trial and for training.")
    learning_rate: float | None = setting(None, "The peak rate. Auto: 1 for acqnh, 0.004 for adamw, 0.1 for sgd.", gt=0)
    weight_decay: float = setting(3e-5, "Passed to the optimizer.", ge=0)
    order: float = setting(2.0, "ACQN-H's order h.", ge=1, le=10)

    last_fit: float = setting(
        0.5,
        "The last share of training in which the validation patients join in, with one fold and none marked.",
        ge=0,
        le=0.9,
    )

    @property
    def peak_rate(self) -> float:
        return self.learning_rate or LEARNING_RATES[self.optimizer]
