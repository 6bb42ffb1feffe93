import numpy as np
import pytest

from scanloom.training.rotation import Rotation

SIZES = np.random.default_rng(0).integers(50, 400, size=40)


@pytest.mark.parametrize("limit", [1300, 4000, SIZES.sum() - 1])
def test_the_window_keeps_to_the_limit_and_gives_each_case_the_same_time(limit):
    rotation = Rotation(SIZES.tolist(), limit=limit, bytes_a_step=100, seed=0)
    turn = [rotation.cases_at(step) for step in range(len(SIZES) * rotation.steps_a_case)]
    assert limit / 2 < max(SIZES[window + ahead].sum() for window, ahead in turn) <= limit
    assert len(set(np.bincount([case for window, _ in turn for case in window], minlength=len(SIZES)))) == 1
    assert len({case for window, _ in turn[: rotation.steps_to_see_all] for case in window}) == len(SIZES)


def test_a_sampler_gets_its_own_cases_with_their_repeats_and_never_none():
    rotation, own = Rotation(SIZES.tolist(), limit=2000, bytes_a_step=1000, seed=0), np.array([3, 3, 7, 20])
    for step in range(len(SIZES)):
        window, drawn = rotation.cases_at(step)[0], rotation.among(own, step).tolist()
        expected = [case for case in own if case in window]
        assert drawn == expected if expected else drawn in ([3, 3], [7], [20])


def test_a_limit_below_one_case_leaves_a_window_of_one():
    assert Rotation([10, 10, 10, 10], limit=1, bytes_a_step=1, seed=0).window == 1
