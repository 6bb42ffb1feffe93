from itertools import combinations

import numpy as np
import pytest
from scipy import stats

from scanloom.studies.statistics import compare_pairs, holm, means_by


def test_a_difference_agrees_with_scipy_on_students_sleep_data():
    sleep = np.array(
        [[1.9, 0.8, 1.1, 0.1, -0.1, 4.4, 5.5, 1.6, 4.6, 3.4], [0.7, -1.6, -0.2, -1.2, -0.1, 3.4, 3.7, 0.8, 0, 2]]
    )
    (found,), expected = compare_pairs(sleep, sleep, [(0, 1)]), stats.ttest_rel(*sleep)
    assert found.p == found.p_patients == pytest.approx(expected.pvalue) == pytest.approx(0.002833, abs=1e-6)
    assert found.interval == pytest.approx(tuple(expected.confidence_interval()))
    assert (found.mean, found.verdict) == (pytest.approx(1.58), "better")
    assert compare_pairs(sleep, sleep, [(1, 0)])[0].verdict == "worse"
    assert compare_pairs(sleep, np.array([[2, 3], [1, 0.5]]), [(0, 1)])[0].verdict == "too few fits"


def test_holms_correction():
    assert holm(np.array([0.04, 0.01, 0.03, 0.005, 0.6])) == pytest.approx([0.09, 0.04, 0.09, 0.025, 0.6])


@pytest.mark.parametrize(
    ("scores", "verdict"), [([[0.5, 0.7]] * 2, "no effect"), ([[0.9], [0.1]], "cannot be told apart")]
)
def test_equal_scores_and_a_lone_patient_show_nothing(scores, verdict):
    (found,) = compare_pairs(np.array(scores), np.array(scores), [(0, 1)])
    assert (found.p, found.verdict) == (1, verdict)


def share_of_studies_with_a_claim(trials, *, arms, patients, luck, gain=0.0):
    """Five folds and two seeds. A patient has 5 to 60 slices, which share that patient's liking for each arm."""
    random, claims = np.random.default_rng(0), 0
    owners, folds = np.repeat(range(patients), random.integers(5, 60, patients)), np.arange(patients) % 5
    for _ in range(trials):
        by_patient = random.normal(0.8, 0.05, patients) - random.exponential(0.02, (arms, 1, patients))
        by_patient = by_patient + random.normal(0, luck, (arms, 2, 5))[..., folds]
        by_patient[0] += gain
        scores = means_by(owners, by_patient[..., owners] + random.normal(0, 0.02, (arms, 2, len(owners))))
        by_fit = means_by(folds, scores).reshape(arms, -1)
        found = compare_pairs(scores.mean(axis=1), by_fit, list(combinations(range(arms), 2)))
        claims += any(each.verdict in ("better", "worse") for each in found)
    return claims / trials


@pytest.mark.parametrize(("arms", "patients", "luck"), [(2, 6, 0), (2, 40, 0), (4, 20, 0), (2, 60, 0.03)])
def test_with_no_true_difference_about_one_study_in_twenty_at_most_claims_one(arms, patients, luck):
    share = share_of_studies_with_a_claim(600, arms=arms, patients=patients, luck=luck)
    print(f"{share:.1%}")
    assert share <= 0.06


def test_a_true_difference_is_found():
    assert share_of_studies_with_a_claim(50, arms=2, patients=40, luck=0.005, gain=0.03) > 0.9
