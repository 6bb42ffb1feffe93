"""The configuration of a whole run. Each section is declared beside the code that it configures."""

from operator import le
from typing import Literal, Self

from pydantic import BaseModel, ConfigDict, model_validator

from scanloom.config.presets import PRESETS
from scanloom.data.settings import DataSettings
from scanloom.data.splitting.ledger import NAME_PATTERN
from scanloom.evaluation.gate import GateSettings
from scanloom.networks.settings import NetworkSettings
from scanloom.planning.settings import Morphology, PlanSettings, SuperResolutionSettings
from scanloom.search.settings import SearchSettings
from scanloom.setting import setting
from scanloom.training.settings import TrainingSettings


class Config(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    name: str | None = setting(
        None, "The model's name. Auto: the name of the data folder.", pattern=NAME_PATTERN, public=True
    )
    preset: str = setting("default", f"Settings to start from: {', '.join(PRESETS)}.", public=True, ignore_case=True)
    minutes: float | None = setting(
        None, "The budget in wall time, shared by super-resolution, the search and training.", gt=0, public=True
    )
    steps: int | None = setting(None, "The budget in steps, instead of minutes.", gt=0, public=True)
    epochs: int | None = setting(
        None,
        "The budget in passes over the crops of `training.crop`. `minutes` or `steps` overrides it.",
        gt=0,
        public=True,
    )
    seed: int = setting(
        0, "The seed for weights, sampling and the search. It does not change the split.", ge=0, lt=2**32, public=True
    )
    device: Literal["auto", "cpu", "cuda"] = setting(
        "auto", "auto, cpu or cuda. Auto: CUDA if it is available.", public=True
    )
    folds: int = setting(
        1, "Above 1, one network is trained per fold, and their predictions are averaged.", ge=1, le=20, public=True
    )
    share_pictures: bool = setting(False, "Show overlays of test scans in the report that MLflow gets.", public=True)
    warm_start: bool = setting(False, "Start from the champion's plan, genotype and weights.", public=True)
    data: DataSettings = DataSettings()
    super_resolution: SuperResolutionSettings = SuperResolutionSettings()
    morphology: Morphology = Morphology()
    network: NetworkSettings = NetworkSettings()
    plan: PlanSettings = PlanSettings()
    search: SearchSettings = SearchSettings()
    training: TrainingSettings = TrainingSettings()
    gate: GateSettings = GateSettings()

    def training_share(self, *, with_search: bool) -> float:
        """The share of the budget that is left for training after super-resolution and the search."""
        search_share = self.search.whole_share if with_search else 0.0
        super_resolution_share = self.super_resolution.share if self.super_resolution.needs_training else 0.0
        return 1 - search_share - super_resolution_share

    @property
    def scoring_device(self) -> str:
        """The device for steps that only predict. It is never `cuda`, because the report's pod has no GPU."""
        return "cpu" if self.device == "cpu" else "auto"

    @model_validator(mode="after")
    def _check_together(self) -> Self:
        if self.preset not in PRESETS:
            raise ValueError(f"preset cannot be {self.preset!r}; use one of {', '.join(PRESETS)}")
        crop = self.training.crop
        patch = self.plan.patch or ()
        if crop and not (self.plan.batch and len(crop) == len(patch) and all(map(le, crop, patch, strict=True))):
            raise ValueError("training.crop needs a plan.batch, and a plan.patch that holds the crop")
        if self.epochs and not crop:
            raise ValueError("epochs are counted in crops, so they need training.crop")
        if self.minutes and self.steps:
            raise ValueError("give minutes or steps, not both")
        if self.training_share(with_search=self.search.enabled is not False) < 0.05:
            raise ValueError("the shares of the search, the trial and super-resolution leave no budget for training")
        return self

    def flat(self) -> dict[str, object]:
        """Every setting by its dotted key, as JSON values."""
        return flatten(self.model_dump(mode="json"))


def flatten(tree: dict, prefix: str = "") -> dict[str, object]:
    """Turn nested dictionaries into one with dotted keys."""
    flat: dict[str, object] = {}
    for key, value in tree.items():
        if isinstance(value, dict):
            flat |= flatten(value, f"{prefix}{key}.")
        else:
            flat[f"{prefix}{key}"] = value
    return flat
