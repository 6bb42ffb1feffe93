"""Classes that can be told apart without looking at the anatomy, and classes that are rare."""

import math
import warnings
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

import numpy as np

from scanloom.data.audit.findings import Finding, finding_about, some
from scanloom.data.case import Case
from scanloom.wording import count

SHORTCUT = "shortcut"
RARE_CLASS = "rare class"
FOLDS = 5
MIN_PATIENTS = 5
# A shortcut closes at least this share of the gap between chance and a perfect score.
GAIN = 0.4
# A shortcut also beats chance by at least this many standard errors.
STANDARD_ERRORS = 3
FIX = "A model may learn this in place of the disease: draw all classes from the same sources, or test on a new source."


def find_shortcuts(cases: Sequence[Case]) -> Iterator[Finding]:
    members = defaultdict(list)
    for case in cases:
        if case.class_name:
            members[case.class_name.casefold()].append(case)
    classes = []
    for group in members.values():
        patients = len({case.patient or case.name for case in group})
        if patients >= MIN_PATIENTS:
            classes.append(group)
        else:
            problem = f"Class {group[0].class_name} has only {count(patients, 'patient')}."
            yield finding_about(RARE_CLASS, problem, "If it is a mistake, correct it; otherwise add cases.", group)
    if len(classes) < 2:
        return
    cases = [case for group in classes for case in group]
    chance = 1 / len(classes)
    clues = {
        "size": [" x ".join(map(str, case.shape)) for case in cases],
        "colour mode": ["colour" if case.is_stored_in_colour else "grey" for case in cases],
        "site": [case.site.casefold() for case in cases],
    }
    for clue, values in clues.items():
        features = np.array([_size_features(case) for case in cases]) if clue == "size" else _one_hot(values)
        accuracy, error = _balanced_accuracy(features, cases)
        if accuracy - chance >= max(GAIN * (1 - chance), STANDARD_ERRORS * error):
            problem = (
                f"The {clue} alone predicts the class, with a balanced accuracy of {accuracy:.0%} where chance is "
                f"{chance:.0%} ({_most_usual(cases, values)})."
            )
            yield Finding(severity="warning", kind=f"{SHORTCUT}: {clue}", problem=problem, fix=FIX)


def _size_features(case: Case) -> list[float]:
    three_sizes = (*case.shape, 1)[:3]
    return [*three_sizes, math.prod(case.shape), case.shape[0] / case.shape[1]]


def _one_hot(values: Sequence[str]) -> np.ndarray:
    return np.array(values)[:, None] == [value for value, _ in Counter(values).most_common(200)]


def _balanced_accuracy(features: np.ndarray, cases: Sequence[Case]) -> tuple[float, float]:
    """A small decision tree's balanced accuracy on held-out patients, and that score's standard error at chance."""
    from sklearn.model_selection import StratifiedGroupKFold, cross_val_predict  # slow to import
    from sklearn.tree import DecisionTreeClassifier

    classes = np.array([case.class_name.casefold() for case in cases])
    patients = np.array([case.patient or case.name for case in cases])
    tree = DecisionTreeClassifier(max_leaf_nodes=16, class_weight="balanced", random_state=0)
    with warnings.catch_warnings(action="ignore"):
        predictions = cross_val_predict(tree, features, classes, groups=patients, cv=StratifiedGroupKFold(FOLDS))
    names = np.unique(classes)
    chance = 1 / len(names)
    recalls = [(predictions[classes == name] == name).mean() for name in names]
    variance = sum((1 - chance) / len(names) / len(set(patients[classes == name])) for name in names)
    return float(np.mean(recalls)), variance**0.5 / len(names)


def _most_usual(cases: Sequence[Case], values: Sequence[str]) -> str:
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for case, value in zip(cases, values, strict=True):
        counts[case.class_name][value or "unknown"] += 1
    shares = []
    for name, seen in counts.items():
        value, number = seen.most_common(1)[0]
        shares.append(f"{number / seen.total():.0%} of {name} is {value}")
    return some(shares)
