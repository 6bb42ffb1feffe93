import numpy as np
import pytest

from scanloom.training.rotation import Rotation, Subset

SIZES = np.random.default_rng(0).integers(50, 400, size=40)


def rotation_of(sizes, limit, bytes_per_step=1000):
    classes = dict.fromkeys(range(len(sizes)), "")
    return Rotation(dict(enumerate(sizes)), classes, limit=limit, bytes_per_step=bytes_per_step, seed=0)


@pytest.mark.parametrize("limit", [1300, 4000, SIZES.sum() - 1])
def test_the_window_keeps_to_the_limit_and_gives_each_case_the_same_time(limit):
    rotation = rotation_of(SIZES, limit, bytes_per_step=100)
    steps = range(len(SIZES) * rotation.steps_per_case)
    turn = [([*rotation.window_at(step)], [*rotation.ahead_at(step)]) for step in steps]
    assert limit / 2 < max(SIZES[window + ahead].sum() for window, ahead in turn) <= limit
    assert len(set(np.bincount([case for window, _ in turn for case in window], minlength=len(SIZES)))) == 1
    assert len({case for window, _ in turn[: rotation.steps_to_see_all] for case in window}) == len(SIZES)


def test_a_sampler_gets_its_own_cases_with_their_repeats_and_never_none():
    rotation, own = rotation_of(SIZES, 2000), [3, 3, 7, 20]
    for step in range(2 * len(SIZES)):
        drawn = sorted(Subset(rotation, own).at_step(step))
        expected = [case for case in own if case in rotation.window_at(step)]
        assert drawn == expected if expected else drawn in ([3, 3], [7], [20])


def test_a_case_that_is_not_on_the_circle_is_not_taken_for_another():
    rotation = Rotation({0: 1, 2: 1}, {0: "", 2: ""}, limit=1, bytes_per_step=1, seed=0)
    with pytest.raises(KeyError):
        Subset(rotation, [1])


def test_a_limit_below_one_case_leaves_a_window_of_one():
    assert rotation_of([10, 10, 10, 10], 1).window == 1


@pytest.mark.parametrize("limit", [1, 2000, SIZES.sum() - 1])
def test_the_changes_lead_from_any_window_to_any_other(limit):
    rotation = rotation_of(SIZES, limit)
    for step in range(100):
        old, new = rotation.window_at(45), rotation.window_at(step)
        assert rotation.changes(45, step) == (new - old, old - new)


@pytest.mark.parametrize("seed", range(3))
def test_every_window_has_its_share_of_a_rare_class(seed):
    classes = {case: "rare" if case < 15 else "common" for case in range(300)}
    rotation = Rotation(dict.fromkeys(classes, 1), classes, limit=22, bytes_per_step=1, seed=seed)
    assert rotation.window == 20
    assert {sum(case < 15 for case in rotation.window_at(step)) for step in range(300)} == {1}
