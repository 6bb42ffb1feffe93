"""How long training may run."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Budget:
    amount: float
    unit: Literal["minutes", "steps"]

    def share(self, fraction: float) -> "Budget":
        amount = self.amount * fraction
        return Budget(max(round(amount), 1) if self.unit == "steps" else amount, self.unit)

    def spent(self, *, steps: int, seconds: float) -> float:
        """The share used up so far."""
        return min((steps if self.unit == "steps" else seconds / 60) / self.amount, 1)

    def __str__(self) -> str:
        return f"{self.amount:.0f} steps" if self.unit == "steps" else f"{round(self.amount, 2):g} minutes"
