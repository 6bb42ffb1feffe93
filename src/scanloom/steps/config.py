"""The one configuration. Each section is declared beside the code that it configures."""

from dataclasses import dataclass
from typing import Literal, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

from scanloom.cases.ledger import NAME_PATTERN
from scanloom.cases.settings import DataSettings
from scanloom.evaluation.gate import GateSettings
from scanloom.imaging.morphology import Morphology
from scanloom.preprocess.settings import PlanSettings
from scanloom.search.settings import SearchSettings
from scanloom.setting import setting
from scanloom.training.settings import TrainingSettings

PRESETS: dict[str, dict[str, object]] = {
    "default": {},
    "full": {
        "super_resolution.method": "srgan",
        "morphology.operations": ["erosion", "closing"],
        "search.enabled": True,
        "search.trial": False,
        "training.optimizer": "acqnh",
    },
}


@dataclass(frozen=True)
class SuperResolutionSettings:
    method: Literal["off", "srgan"] = setting("off", "Fit SRGAN on the training patients, and enlarge every scan.")
    scale: int = setting(2, "2 or 4.")
    share: float = setting(0.1, "Its share of the budget.", gt=0, lt=1)
    blocks: int | None = setting(None, "Residual blocks. Auto: 16 on a GPU, as published, and 4 on a CPU.", ge=1)
    width: int | None = setting(None, "Channels. Auto: 64 on a GPU, as published, and 16 on a CPU.", ge=4)

    def __post_init__(self) -> None:
        if self.scale not in (2, 4):
            raise ValueError(f"scale must be 2 or 4, not {self.scale}")


class Config(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    name: str | None = Field(None, description="The model's name. Auto: the data folder's.", pattern=NAME_PATTERN)
    preset: Literal["default", "full"] = Field("default", description="Settings to start from.")
    minutes: float | None = Field(None, description="Wall time for all fitting together.", gt=0)
    steps: int | None = Field(None, description="Steps for all fitting together, in place of minutes.", gt=0)
    seed: int = Field(
        0, description="For weights, sampling and the search. It does not move the split.", ge=0, lt=2**32
    )
    device: Literal["auto", "cpu", "cuda"] = Field("auto", description="Auto: CUDA where there is one.")
    folds: int = Field(
        1, description="Above 1, a network is trained for each fold, and they are averaged.", ge=1, le=20
    )
    share_pictures: bool = Field(False, description="Show overlays of test scans in the report that MLflow gets.")
    warm_start: bool = Field(False, description="Start from the champion's plan, genotype and weights.")
    data: DataSettings = DataSettings()
    super_resolution: SuperResolutionSettings = SuperResolutionSettings()
    morphology: Morphology = Morphology()
    plan: PlanSettings = PlanSettings()
    search: SearchSettings = SearchSettings()
    training: TrainingSettings = TrainingSettings()
    gate: GateSettings = GateSettings()

    def training_share(self, *, with_search: bool) -> float:
        """What the other fits leave of the budget."""
        enlarging = self.super_resolution.share * (self.super_resolution.method != "off")
        return 1 - self.search.whole_share * with_search - enlarging

    @property
    def scoring_device(self) -> str:
        """On a cluster only the fits get a GPU, so other steps take what they find."""
        return "cpu" if self.device == "cpu" else "auto"

    @model_validator(mode="after")
    def _check_budget(self) -> Self:
        if self.minutes and self.steps:
            raise ValueError("give minutes or steps, not both")
        if self.training_share(with_search=self.search.enabled is not False) < 0.05:
            raise ValueError("the shares of the search, the trial and super-resolution leave no budget for training")
        return self

    def flat(self) -> dict[str, object]:
        return flatten(self.model_dump(mode="json"))


def flatten(tree: dict, prefix: str = "") -> dict[str, object]:
    flat: dict[str, object] = {}
    for key, value in tree.items():
        flat |= flatten(value, f"{prefix}{key}.") if isinstance(value, dict) else {f"{prefix}{key}": value}
    return flat
