"""Settings of the search and the trial."""

from dataclasses import dataclass
from typing import Literal

from scanloom.setting import setting


@dataclass(frozen=True)
class SearchSettings:
    enabled: bool | None = setting(
        None, "Search for NAS-Unet cells. Auto: off, because the search has not been measured to help.", public=True
    )
    method: Literal["gates", "darts", "random"] = setting(
        "gates",
        "gates, or to hold them against: darts, which runs every operation, or random, a cell by chance.",
        public=True,
    )
    cost_weight: float = setting(
        0.1, "What the cost of a mean cell adds to the loss of the architecture steps.", ge=0, public=True
    )
    share: float = setting(0.1, "The search's share of the budget.", gt=0, lt=1, public=True)
    trial: bool = setting(
        True, "Try the searched network against the planned U-Net. If not, it is trained regardless.", public=True
    )
    trial_share: float = setting(
        0.08, "The trial's share of the budget, for both networks together.", gt=0, lt=1, public=True
    )
    keep_weights: bool = setting(
        True, "Train on from the weights of the search and the trial, and not afresh.", public=True
    )
    nodes: int = setting(3, "Intermediate nodes in a cell (M). The OCT paper has 7.", ge=1, le=10, public=True)
    architecture_rate: float = setting(
        0.05, "Adam's rate for the gates. ProxylessNAS has 0.001, for long runs.", gt=0, public=True
    )
    architecture_every: int = setting(
        3, "Weight steps to one architecture step. ProxylessNAS has 5.", ge=1, public=True
    )

    @property
    def whole_share(self) -> float:
        return self.share * (self.method != "random") + self.trial_share * self.trial
