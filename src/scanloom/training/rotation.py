"""Which cases are on disk at each step, when not all of them fit."""

import math
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Mapping, Sequence

import numpy as np

CASES_AHEAD = 2  # the number of cases that are prefetched while training goes on


class Rotation:
    """A sliding window over a shuffled, circular list of the cases. The window advances one case at a time.

    The window depends on the step alone. So all ranks agree on it, and resuming gives the same weights.
    """

    def __init__(
        self, sizes: Mapping[int, int], classes: Mapping[int, str], *, limit: int, bytes_per_step: int, seed: int
    ) -> None:
        """`sizes` and `limit` are in bytes.

        `limit` covers the window and the prefetched cases. At least 3 cases are kept, even if they exceed it.
        """
        self._order = _spread_evenly(classes, np.random.default_rng(seed))
        self.case_count = len(self._order)
        self._positions = {case: position for position, case in enumerate(self._order)}
        ordered = [sizes[case] for case in self._order]
        totals = np.cumsum([0, *ordered, *ordered])

        def most_bytes(count: int) -> int:
            return int((totals[count:] - totals[:-count]).max())

        self.window = max(bisect_right(range(1, len(ordered) + 1), limit, key=most_bytes) - CASES_AHEAD, 1)
        self.steps_per_case = math.ceil(sum(ordered) / len(ordered) / bytes_per_step)

    @property
    def steps_to_see_all(self) -> int:
        return (self.case_count - self.window + 1) * self.steps_per_case

    def start_at(self, step: int) -> int:
        """The position of the window's first case. The position keeps growing after a full turn of the circle."""
        return step // self.steps_per_case

    def position_of(self, case: int) -> int:
        return self._positions[case]

    def window_at(self, step: int) -> set[int]:
        return self._arc(self.start_at(step), self.window)

    def ahead_at(self, step: int) -> set[int]:
        """The cases that enter the window next."""
        return self._arc(self.start_at(step) + self.window, CASES_AHEAD)

    def changes(self, step: int, new_step: int) -> tuple[set[int], set[int]]:
        """The cases that enter the window, and those that leave it."""
        if new_step < step:
            leaving, entering = self.changes(new_step, step)
            return entering, leaving
        start, new_start = self.start_at(step), self.start_at(new_step)
        count = min(new_start - start, self.window)
        head, tail = self._arc(new_start + self.window - count, count), self._arc(start, count)
        return head - tail, tail - head

    def _arc(self, start: int, count: int) -> set[int]:
        return {self._order[position % self.case_count] for position in range(start, start + count)}


class Subset:
    """One sampler's cases, which may repeat. They are sorted by position, so that a window is one slice of them."""

    def __init__(self, rotation: Rotation, cases: Sequence[int]) -> None:
        self._rotation = rotation
        ordered = sorted(cases, key=rotation.position_of)
        positions = np.array([rotation.position_of(case) for case in ordered])
        # Two turns, because a window may reach past the end of the first.
        self._cases, self._positions = np.tile(ordered, 2), np.concatenate([positions, positions + rotation.case_count])

    def at_step(self, step: int) -> np.ndarray:
        """The cases that are in the window at this step. If there are none, the next case to enter the window."""
        start = self._rotation.start_at(step) % self._rotation.case_count
        first = self._positions.searchsorted(start)
        last_position = max(start + self._rotation.window - 1, self._positions[first])
        return self._cases[first : self._positions.searchsorted(last_position, side="right")]


def _spread_evenly(classes: Mapping[int, str], random: np.random.Generator) -> list[int]:
    """Shuffle the cases, and set those of each class at equal distances round the circle."""
    groups = defaultdict(list)
    for case in random.permutation(sorted(classes)).tolist():
        groups[classes[case]].append(case)
    turns: dict[int, float] = {}
    for group in groups.values():
        offset = random.random()
        turns |= {case: (rank + offset) / len(group) for rank, case in enumerate(group)}
    return sorted(turns, key=turns.__getitem__)
