import numpy as np
import pytest

from scanloom.data.labels import Label
from scanloom.evaluation.first_champion import dice_shortfall
from scanloom.tasks.classes.scores import ClassCase, summarise_classes


def shortfall(truths, predictions, classes=2):
    cases = [
        ClassCase(case=str(number), patient=str(number), truth=truth, probabilities=np.eye(classes)[called].tolist())
        for number, (truth, called) in enumerate(zip(truths, predictions, strict=True))
    ]
    labels = [Label(number=number, name=str(number), codes=[number]) for number in range(1, classes + 1)]
    return summarise_classes(cases, labels).shortfall()


def test_a_first_model_needs_a_dice_of_a_tenth():
    assert "0.099" in dice_shortfall(0.099) and "no Dice" in dice_shortfall(None)
    assert dice_shortfall(0.1) is None


def test_always_answering_the_commonest_class_is_chance():
    assert "0.500 is no better than chance" in shortfall([0] * 18 + [1] * 2, [0] * 20)
    assert "all test cases are of one class" in shortfall([0] * 5, [0] * 5)


@pytest.mark.parametrize(
    ("truths", "predictions"),
    [
        ([0, 1], [0, 1]),
        ([0] * 4 + [1] * 4, [0] * 5 + [1] * 3),
        ([0] * 18 + [1] * 2, [0] * 17 + [1] * 3),
        ([0] * 190 + [1] * 10, [0] * 171 + [1] * 28 + [0]),
        ([0, 1, 2] * 20, [0, 1, 2] * 12 + [1, 2, 0] * 8),
    ],
)
def test_a_classifier_that_has_learnt_is_of_use(truths, predictions):
    assert shortfall(truths, predictions, classes=3) is None


def test_lucky_guesses_seldom_count_as_learning():
    random = np.random.default_rng(0)
    assert np.mean([shortfall([0, 1] * 10, random.integers(2, size=20)) is None for _ in range(100)]) < 0.1
