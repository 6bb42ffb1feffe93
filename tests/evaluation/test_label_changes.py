import numpy as np

from scanloom.evaluation.label_changes import cross_classes, cross_dice, find_changed_label
from scanloom.imaging.segmentation import IGNORED, Segmentation

RIGHT, SWAPPED, MISSED = np.eye(2) * 0.9, np.eye(2)[::-1] * 0.9, np.diag([0.9, 0])


def change(cases, recorded=(0.9, 0.9)):
    return find_changed_label(cases, recorded, ["liver", "spleen"])


def test_cross_dice_leaves_out_what_was_not_annotated():
    truth = Segmentation(np.array([[[1, 1, 2, 0, IGNORED, 3]]], np.uint8), unknown=(3,))
    prediction = Segmentation(np.array([[[2, 2, 1, 1, 1, 3]]], np.uint8))
    np.testing.assert_allclose(cross_dice(truth, prediction, 3), [[0, 1, 0], [2 / 3, 0, 0], [np.nan] * 3])
    empty = Segmentation(np.zeros((1, 2, 2), np.uint8))
    assert np.isnan(cross_dice(empty, empty, 2)).all()


def test_cross_dice_of_regions_that_overlap():
    regions = np.array([[[100, 100, 100]], [[0, 100, 0]]], np.uint8)
    scores = cross_dice(Segmentation(regions, True), Segmentation(regions[::-1], True), 2)
    np.testing.assert_allclose(scores, [[0.5, 1], [1, 0.5]])


def test_a_swap_is_noticed_in_all_cases_or_in_some():
    assert change([SWAPPED] * 10) == "What is now labelled liver is what the champion calls spleen"
    assert change([SWAPPED] * 10, (None, None))
    assert change([np.array([[0.5, 0.9], [0.9, 0.5]])] * 10)
    assert change([SWAPPED] * 2 + [RIGHT] * 8).startswith("In 2 test cases")
    assert change([MISSED] * 10) == "The champion's score for label spleen has fallen from 0.900 to 0.000"


def test_the_champions_own_faults_are_no_change_of_meaning():
    assert not change([RIGHT] * 10) and not change([SWAPPED] + [RIGHT] * 9) and not change([])
    assert not change([MISSED] * 10, (0.9, 0.05))
    assert not change([SWAPPED] * 10, (0, 0))
    assert not change([RIGHT] * 3 + [RIGHT * 0] * 7)  # new patients, on whom it fails


def test_swapped_classes_are_noticed():
    assert change([cross_classes(truth, 1 - truth, 2) for truth in (0, 1) * 5])
    assert not change([cross_classes(truth, called, 2) for truth, called in [(0, 0), (1, 1)] * 4 + [(0, 1), (1, 0)]])
