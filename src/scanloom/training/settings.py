"""The choice of optimizer."""

from dataclasses import dataclass
from typing import Literal

from scanloom.setting import setting

LEARNING_RATES = {"acqnh": 1.0, "adamw": 5e-3, "sgd": 0.1}
WEIGHT_DECAYS = {"acqnh": 5e-4, "adamw": 0.1, "sgd": 3e-5}


@dataclass(frozen=True)
class TrainingSettings:
    optimizer: Literal["acqnh", "adamw", "sgd"] = setting("acqnh", "The optimizer for the trial and for training.")
    learning_rate: float | None = setting(None, "The peak rate. Auto: 1 for acqnh, 0.005 for adamw, 0.1 for sgd.", gt=0)
    weight_decay: float | None = setting(
        None, "Auto: 0.0005 for acqnh and 0.1 for adamw, decoupled; else 0.00003.", ge=0
    )
    as_published: bool = setting(False, "Run ACQN-H as its paper has it, without scanloom's changes.")
    curvature: bool = setting(True, "Whether ACQN-H measures curvature. Switch it off to see what that is worth.")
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

    @property
    def decay(self) -> float:
        usual = WEIGHT_DECAYS["sgd" if self.optimizer == "acqnh" and self.as_published else self.optimizer]
        return usual if self.weight_decay is None else self.weight_decay
