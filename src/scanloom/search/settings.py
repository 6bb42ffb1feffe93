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
        "gates (binary gates), darts (runs every operation at each step) or random (a random cell, as a baseline).",
        public=True,
    )
    cost_weight: float = setting(
        0.1, "The weight of compute cost in the architecture loss. An average cell costs 1.", ge=0, public=True
    )
    share: float = setting(0.1, "The search's share of the budget.", gt=0, lt=1, public=True)
    trial: bool = setting(
        True, "Train the searched network and the planned U-Net briefly, and keep the better one.", public=True
    )
    trial_share: float = setting(
        0.08, "The trial's share of the budget, for both networks together.", gt=0, lt=1, public=True
    )
    keep_weights: bool = setting(True, "Start training from the weights of the search and the trial.", public=True)
    nodes: int = setting(3, "Intermediate nodes in a cell (M). The OCT paper has 7.", ge=1, le=10, public=True)
    architecture_rate: float = setting(
        0.05, "Adam's learning rate for the gates. ProxylessNAS uses 0.001, for long runs.", gt=0, public=True
    )
    architecture_every: int = setting(
        3, "Weight steps for each architecture step. ProxylessNAS uses 5.", ge=1, public=True
    )

    @property
    def whole_share(self) -> float:
        """The share of the budget that the search and the trial take together."""
        share = 0 if self.method == "random" else self.share
        return share + self.trial_share if self.trial else share
