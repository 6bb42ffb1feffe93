"""Whether a challenger may replace the champion, given both models' scores on the same cases."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from pydantic import BaseModel

from scanloom.evaluation.intervals import lower_bound_of_mean
from scanloom.setting import setting
from scanloom.wording import count


@dataclass(frozen=True)
class GateSettings:
    patients: int = setting(
        10, "The minimum number of test patients needed to promote a new version.", ge=2, public=True
    )
    margin: float = setting(
        0.01,
        "How much worse than the champion a new version may be, in Dice or accuracy. "
        "It applies to the 95% lower bound of the difference.",
        gt=0,
        public=True,
    )
    label_margin: float = setting(0.03, "Like `gate.margin`, but for each label.", gt=0, public=True)


@dataclass(frozen=True)
class CaseResult:
    """How one model did on one case."""

    scores: Sequence[float | None]  # by label, such as Dice; None where it is undefined
    marked_volume: float = 0  # the predicted foreground, in voxels times their size


@dataclass(frozen=True)
class Pair:
    """How both models did on one case."""

    patient: str
    is_empty: bool  # whether the true mask is empty
    challenger: CaseResult
    champion: CaseResult


class Decision(BaseModel):
    promote: bool
    reasons: list[str]


def judge(pairs: Sequence[Pair], label_names: Sequence[str], settings: GateSettings, measure: str = "Dice") -> Decision:
    """Promote the challenger if it passes every check. The reasons list the failed checks first."""
    by_label = _differences_by_patient(pairs, len(label_names))
    scored = np.ma.masked_invalid(by_label)
    overall = scored.mean(axis=1).compressed()
    checks = [
        (len(overall) >= settings.patients, f"{len(overall)} test patients; gate.patients asks for {settings.patients}")
    ]
    if len(overall):
        mean, bound = overall.mean(), lower_bound_of_mean(overall)
        checks.append((mean >= 0, f"the mean {measure} difference is {mean:+.4f}; it must be at least 0"))
        checks.append(
            (bound > -settings.margin, f"its lower bound is {bound:+.4f}; it must be above -{settings.margin}")
        )
    for name, column in zip(label_names, scored.T, strict=True):
        if column.count():
            bound = lower_bound_of_mean(column.compressed())
            text = f"the lower bound for label {name} is {bound:+.4f}; it must be above -{settings.label_margin}"
            checks.append((bound > -settings.label_margin, text))
    empty = [pair for pair in pairs if pair.is_empty]
    if empty:
        new, old = np.sum([(pair.challenger.marked_volume, pair.champion.marked_volume) for pair in empty], axis=0)
        checks.append(
            (new <= old, f"in {count(len(empty), 'empty case')} it marks {new:.0f}, and the champion {old:.0f}")
        )
    checks.sort(key=lambda check: bool(check[0]))
    reasons = [f"{'Passed' if passed else 'Failed'}: {text}." for passed, text in checks]
    return Decision(promote=all(passed for passed, _ in checks), reasons=reasons)


def _differences_by_patient(pairs: Sequence[Pair], labels: int) -> np.ndarray:
    """The challenger's scores minus the champion's, as (patient, label).

    A correctly empty prediction has no Dice. It scores 1 if the other model predicts the label in that case.
    """
    cases = defaultdict(list)
    for pair in pairs:
        scores = np.array([pair.challenger.scores, pair.champion.scores], float)
        challenger, champion = np.nan_to_num(scores, nan=1)
        cases[pair.patient].append(np.where(np.isnan(scores).all(axis=0), np.nan, challenger - champion))
    means = [np.ma.masked_invalid(rows).mean(axis=0).filled(np.nan) for rows in cases.values()]
    return np.reshape(means, (-1, labels))
