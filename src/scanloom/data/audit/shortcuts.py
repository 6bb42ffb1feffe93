"""Classes that can be told apart without looking at the anatomy, and classes that are rare."""

import math
import warnings
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

import numpy as np

from scanloom.data.audit.findings import Finding, some
from scanloom.data.case import Case

SHORTCUT, RARE_CLASS = "shortcut", "rare class"
FOLDS, FEWEST_PATIENTS = 5, 5
# A shortcut takes a guess at least this share of the way from chance to certainty, and beyond luck.
GAIN, STANDARD_ERRORS = 0.4, 3
FIX = "A model may learn this in place of the disease: draw all classes from the same sources, or test on another's."


def find_shortcuts(cases: Sequence[Case]) -> Iterator[Finding]:
    members = defaultdict(list)
    for case in (case for case in cases if case.class_name):
        members[case.class_name.casefold()].append(case)
    for key, group in list(members.items()):
        if (count := len({case.patient or case.name for case in group})) < FEWEST_PATIENTS:
            problem = f"Class {members.pop(key)[0].class_name} has only {count} patient(s)."
            fix, names = "If it is a slip, correct it; otherwise add cases.", [case.name for case in group]
            yield Finding(severity="warning", kind=RARE_CLASS, problem=problem, fix=fix, cases=names)
    if len(members) < 2:
        return
    cases, chance = [case for group in members.values() for case in group], 1 / len(members)
    clues = {
        "size": [" x ".join(map(str, case.shape)) for case in cases],
        "colour mode": ["colour" if case.is_stored_in_colour else "grey" for case in cases],
        "site": [case.site.casefold() for case in cases],
    }
    for clue, values in clues.items():
        features = np.array([_proportions(case) for case in cases]) if clue == "size" else _one_hot(values)
        accuracy, error = _balanced_accuracy(features, cases)
        if accuracy - chance >= max(GAIN * (1 - chance), STANDARD_ERRORS * error):
            problem = (
                f"The {clue} alone predicts the class, with a balanced accuracy of {accuracy:.0%} where chance is "
                f"{chance:.0%} ({_most_usual(cases, values)})."
            )
            yield Finding(severity="warning", kind=f"{SHORTCUT}: {clue}", problem=problem, fix=FIX)


def _proportions(case: Case) -> list[float]:
    return [*(*case.shape, 1)[:3], math.prod(case.shape), case.shape[0] / case.shape[1]]


def _one_hot(values: Sequence[str]) -> np.ndarray:
    return np.array(values)[:, None] == [value for value, _ in Counter(values).most_common(200)]


def _balanced_accuracy(features: np.ndarray, cases: Sequence[Case]) -> tuple[float, float]:
    """Of a small tree on patients that it has not seen, and the standard error of a blind guess."""
    from sklearn.model_selection import StratifiedGroupKFold, cross_val_predict  # slow to import
    from sklearn.tree import DecisionTreeClassifier

    classes = np.array([case.class_name.casefold() for case in cases])
    patients = np.array([case.patient or case.name for case in cases])
    tree = DecisionTreeClassifier(max_leaf_nodes=16, class_weight="balanced", random_state=0)
    with warnings.catch_warnings(action="ignore"):
        predictions = cross_val_predict(tree, features, classes, groups=patients, cv=StratifiedGroupKFold(FOLDS))
    names = np.unique(classes)
    variance = sum((1 - 1 / len(names)) / len(names) / len(set(patients[classes == name])) for name in names)
    return float(np.mean([(predictions[classes == name] == name).mean() for name in names])), variance**0.5 / len(names)


def _most_usual(cases: Sequence[Case], values: Sequence[str]) -> str:
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for case, value in zip(cases, values, strict=True):
        counts[case.class_name][value or "unknown"] += 1
    tops = {name: (*seen.most_common(1)[0], seen.total()) for name, seen in counts.items()}
    return some(f"{count / total:.0%} of {name} is {value}" for name, (value, count, total) in tops.items())
