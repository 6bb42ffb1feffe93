"""Settings of the optimizer, the loss and the patches."""

from dataclasses import dataclass
from typing import Literal

from scanloom.setting import setting

LEARNING_RATES = {"acqnh": 1.0, "adamw": 5e-3, "adam": 5e-3, "sgd": 0.1, "adabound": 5e-3, "apollo": 0.01}
DECOUPLED_DECAYS = {"acqnh": 5e-4, "adamw": 0.1}
COUPLED_DECAY = 3e-5


@dataclass(frozen=True)
class TrainingSettings:
    optimizer: Literal["acqnh", "adamw", "adam", "sgd", "adabound", "apollo"] = setting(
        "acqnh", "The optimizer: acqnh, adamw, adam, sgd, adabound or apollo.", public=True
    )
    learning_rate: float | None = setting(
        None,
        "The peak learning rate. Auto: 1 for acqnh, 0.1 for sgd, 0.01 for apollo, and 0.005 for the others.",
        gt=0,
        public=True,
    )
    encoder_rate: float = setting(
        0.05, "A pretrained encoder's learning rate, as a share of the rest of the network's.", ge=0, le=1, public=True
    )
    weight_decay: float | None = setting(
        None, "Auto: 0.0005 for acqnh and 0.1 for adamw, both decoupled; 0.00003 for the others.", ge=0, public=True
    )
    as_published: bool = setting(False, "Run ACQN-H as published, without scanloom's changes.", public=True)
    curvature: bool = setting(True, "Whether ACQN-H measures curvature. Switch it off for an ablation.", public=True)
    order: float = setting(2.0, "ACQN-H's order h.", ge=1, le=10, public=True)
    entropy_weight: float = setting(
        1.0,
        "The weight of cross-entropy beside the Dice loss. At 0, Dice includes the background. Inf-Net ignores it.",
        ge=0,
        public=True,
    )
    crop: tuple[int, ...] | None = setting(
        None,
        "Train on half-overlapping crops of this size from a fixed grid, and not on random patches.",
        public=True,
    )
    vary_intensities: bool = setting(True, "Augment with gamma, noise, contrast and brightness.", public=True)
    last_fit: float = setting(
        0.5,
        "The share of training, at its end, that also trains on the validation patients. "
        "It applies only with one fold, and if the case sheet marks no validation rows.",
        ge=0,
        le=0.9,
        public=True,
    )

    def __post_init__(self) -> None:
        if not all(side > 0 for side in self.crop or ()):
            raise ValueError(f"crop takes values above 0, not {self.crop}")

    @property
    def peak_learning_rate(self) -> float:
        return self.learning_rate or LEARNING_RATES[self.optimizer]

    @property
    def decay(self) -> float:
        is_published = self.optimizer == "acqnh" and self.as_published
        usual = COUPLED_DECAY if is_published else DECOUPLED_DECAYS.get(self.optimizer, COUPLED_DECAY)
        return usual if self.weight_decay is None else self.weight_decay
