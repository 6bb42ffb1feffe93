"""How far a new patient may lie from those seen so far."""

import numpy as np
from scipy.special import stdtrit

MIN_PATIENTS = 5  # fewer give no useful bound, and their mean would say too much about each of them


def prediction_bound(values: np.ndarray, chance: float, patients: int) -> np.ndarray:
    """For each column, what a new value exceeds with this chance, if the values are normal. Fewer patients widen it."""
    factor = stdtrit(patients - 1, 1 - chance) * np.sqrt(1 + 1 / patients)
    return values.mean(axis=0) + factor * values.std(axis=0, ddof=1)
