"""Settings of the search and the trial."""

from dataclasses import dataclass

from scanloom.setting import setting


@dataclass(frozen=True)
class SearchSettings:
    enabled: bool = setting(True, "Search for NAS-Unet cells. If not, the planned U-Net is trained.")
    share: float = setting(0.1, "The search's share of the budget.", gt=0, lt=1)
    trial: bool = setting(True, "Try the searched network against the planned U-Net. If not, it is trained regardless.")
    trial_share: float = setting(0.08, "The trial's share of the budget, for both networks together.", gt=0, lt=1)
    nodes: int = setting(3, "Intermediate nodes in a cell (M). The OCT paper has 7.", ge=1, le=10)
    architecture_rate: float = setting(0.05, "Adam's rate for the gates. ProxylessNAS has 0.001, for long runs.", gt=0)
    architecture_every: int = setting(3, "Weight steps to one architecture step. ProxylessNAS has 5.", ge=1)
