"""Which stray components validation may have removed."""

import numpy as np
import pytest

from scanloom.portable.components import Components
from scanloom.portable.postprocess import CONFIDENT, StrayLimit
from scanloom.tasks.masks.strays import LabelOutcome, choose_limits, mean_dice

LESION = 100, 0.95, True
LESION_SIZE = 25


def outcome(*parts):
    """Each part is a predicted component's size and confidence, and whether it is true."""
    predicted = np.concatenate([[True] * size + [False] for size, _, _ in parts])
    real = np.concatenate([[is_true] * size + [False] for size, _, is_true in parts])
    confidences = np.array([confidence for _, confidence, _ in parts])
    counted = np.ones_like(real)
    return LabelOutcome.of(
        Components(predicted), confidences, real=real, predicted=predicted, counted=counted, voxel_size=1
    )


@pytest.mark.parametrize("cases", [1, 60])
def test_nothing_is_removed_if_nothing_was_false(cases):
    assert choose_limits(1, [outcome(LESION)] * cases, LESION_SIZE) == []


def test_limits_reach_as_far_as_the_small_and_the_faint_false_components():
    outcomes = [outcome(LESION, (3, 0.9, False), (60, 0.6, False)), outcome(LESION, (5, 0.8, False))]
    limits = choose_limits(1, outcomes, LESION_SIZE)
    assert limits == [StrayLimit(1, 5, 0.9), StrayLimit(1, 60, 0.6)]
    assert mean_dice(outcomes) == pytest.approx((200 / 263 + 200 / 205) / 2) and mean_dice(outcomes, limits) == 1


def test_a_true_lesion_like_the_false_ones_prevents_their_removal():
    outcomes = [outcome(LESION, (8, 0.6, False))] * 9 + [outcome(LESION, (12, 0.62, True))]
    assert choose_limits(1, outcomes, LESION_SIZE) == []


@pytest.mark.parametrize("seed", range(10))
def test_no_limit_reaches_a_confident_lesion_sized_component_or_lowers_dice(seed):
    random = np.random.default_rng(seed)
    outcomes = []
    for _ in range(8):
        parts = [(random.integers(1, 45), random.uniform(0.5, 1), random.random() < 0.03) for _ in range(4)]
        outcomes.append(outcome(LESION, *parts))
    limits = choose_limits(1, outcomes, LESION_SIZE)
    assert not any(limit.covers(np.array(LESION_SIZE), np.array(CONFIDENT)) for limit in limits)
    assert mean_dice(outcomes, limits) >= mean_dice(outcomes)
