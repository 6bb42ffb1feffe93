"""Which cases are on disk at each step, when not all of them fit."""

import math
from bisect import bisect_right
from collections.abc import Sequence

import numpy as np

CASES_AHEAD = 2  # are downloaded while training goes on


class Rotation:
    """The cases lie on a circle in a seeded order, and a window of them moves round it, one case at a time.

    The window depends on the step alone. So all ranks agree on it, and a resumed training repeats an unbroken one.
    """

    def __init__(self, sizes: Sequence[int], *, limit: int, bytes_a_step: int, seed: int) -> None:
        """`sizes` are the cases' bytes. The window and the cases ahead of it stay within `limit`, if three cases do."""
        self._order = np.random.default_rng(seed).permutation(len(sizes))
        self._places = np.argsort(self._order)
        totals = np.cumsum([0, *np.tile(np.asarray(sizes)[self._order], 2)])

        def most_bytes(count: int) -> int:
            return int((totals[count:] - totals[:-count]).max())

        self.window = max(bisect_right(range(1, len(sizes) + 1), limit, key=most_bytes) - CASES_AHEAD, 1)
        self.steps_a_case = math.ceil(sum(sizes) / len(sizes) / bytes_a_step)

    @property
    def steps_to_see_all(self) -> int:
        return (len(self._order) - self.window + 1) * self.steps_a_case

    def cases_at(self, step: int) -> tuple[list[int], list[int]]:
        """The cases in the window, and those that enter it next."""
        start = step // self.steps_a_case
        cases = self._order.take(np.arange(start, start + self.window + CASES_AHEAD), mode="wrap").tolist()
        return cases[: self.window], cases[self.window :]

    def among(self, cases: np.ndarray, step: int) -> np.ndarray:
        """Those of `cases` that are in the window. If there are none, the next of them to enter it."""
        distances = (self._places[cases] - step // self.steps_a_case) % len(self._order)
        return cases[distances <= max(self.window - 1, distances.min())]
