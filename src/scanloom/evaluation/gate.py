"""Whether a challenger may replace the champion, given both models' scores on the same cases."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from pydantic import BaseModel, Field

from scanloom.evaluation.intervals import lower_bound_of_mean, mean_where_defined, t_lower_bound
from scanloom.setting import setting
from scanloom.wording import count

# A schedule gives a worse model a new try every night. If the differences are normal, one try passes with a
# probability of 0.05%. So 30 tries pass with about 1.5%, even though they all share the champion's scores.
CONFIDENCE = 0.999
DEFAULT_PATIENTS = 10
# A clear win is a gain on every patient. It needs no interval, so few patients are enough.
CLEAR_WIN_PATIENTS = 4
CLEAR_GAIN = 0.1
DECIMALS = 9  # differences are rounded, so that 0.9 - 0.8 is 0.1


@dataclass(frozen=True)
class GateSettings:
    patients: int = setting(
        DEFAULT_PATIENTS,
        "The minimum number of test patients needed to replace the champion. "
        f"A clear win needs only {CLEAR_WIN_PATIENTS}, unless this is raised above its default.",
        ge=2,
        public=True,
    )
    margin: float = setting(
        0.01,
        "The loss in Dice or accuracy that the gate must rule out. "
        f"It applies to the lower end of the mean difference's {CONFIDENCE:.1%} interval.",
        gt=0,
        public=True,
    )
    label_margin: float = setting(
        0.03, "Like `gate.margin`, but for each label, and with a 95% interval.", gt=0, public=True
    )

    @property
    def patients_for_clear_win(self) -> int:
        if self.patients > DEFAULT_PATIENTS:
            return self.patients
        return min(self.patients, CLEAR_WIN_PATIENTS)


@dataclass(frozen=True)
class CaseResult:
    """How one model did on one case."""

    scores: Sequence[float | None]  # by label, such as Dice; None where it is undefined
    marked_volume: float = 0  # the predicted foreground, in voxels times their size
    # (true label, predicted label): the score if the one were taken for the other. NaN where the truth lacks the label.
    cross_scores: np.ndarray | None = None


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
    had_champion: bool = Field(default=True, exclude_if=bool)


class _Check(NamedTuple):
    passed: bool
    text: str


def judge(pairs: Sequence[Pair], label_names: Sequence[str], settings: GateSettings, measure: str = "Dice") -> Decision:
    """Promote the challenger if it passes every check. The reasons list the failed checks first."""
    differences = _differences_by_patient(pairs)
    overall = {patient: float(np.nanmean(row)) for patient, row in differences.items()}
    table = np.reshape(list(differences.values()), (-1, len(label_names)))
    columns = zip(label_names, table.T, strict=True)
    by_label = {name: column[~np.isnan(column)] for name, column in columns if not np.isnan(column).all()}
    by_patient = np.array(list(overall.values()))
    if _is_clear_win(overall, pairs, settings):
        checks = _clear_win_checks(by_patient, by_label, settings, measure)
    else:
        checks = _interval_checks(by_patient, by_label, settings, measure) + _empty_case_checks(pairs)
    checks.sort(key=lambda check: bool(check.passed))
    reasons = [f"{'Passed' if passed else 'Failed'}: {text}." for passed, text in checks]
    return Decision(promote=all(check.passed for check in checks), reasons=reasons)


def _is_clear_win(overall: dict[str, float], pairs: Sequence[Pair], settings: GateSettings) -> bool:
    if len(overall) < settings.patients_for_clear_win or _mean(list(overall.values())) < CLEAR_GAIN:
        return False
    for patient, difference in overall.items():
        if difference < 0:
            return False
        if difference == 0:  # any false finding has a Dice of 0, so the smaller one is the better
            new, old = _marked_in_empty_cases([pair for pair in pairs if pair.patient == patient])
            if new >= old:
                return False
    return True


def _clear_win_checks(
    by_patient: np.ndarray, by_label: dict[str, np.ndarray], settings: GateSettings, measure: str
) -> list[_Check]:
    """Only a clear loss on one label stops a clear win. False findings already count in each patient's score."""
    text = f"it is better on each of {len(by_patient)} test patients, by {by_patient.mean():+.4f} {measure} on average"
    checks = [_Check(True, text)]
    margin = max(settings.label_margin, CLEAR_GAIN)
    for name, column in by_label.items():
        text = f"the mean difference for label {name} is {column.mean():+.4f}; it must be above -{margin}"
        checks.append(_Check(_mean(column) > -margin, text))
    return checks


def _interval_checks(
    by_patient: np.ndarray, by_label: dict[str, np.ndarray], settings: GateSettings, measure: str
) -> list[_Check]:
    text = f"{count(len(by_patient), 'test patient')}; gate.patients asks for {settings.patients}"
    checks = [_Check(len(by_patient) >= settings.patients, text)]
    if len(by_patient):
        # A tie is no evidence: a worse classifier often gives the champion's answers on every test patient.
        mean = _mean(by_patient)
        checks.append(_Check(mean > 0, f"the mean {measure} difference is {mean:+.4f}; it must be above 0"))
    if len(by_patient) > 1:
        bound = t_lower_bound(by_patient, CONFIDENCE)
        text = f"its lower bound is {bound:+.4f}; it must be above -{settings.margin}"
        checks.append(_Check(bound > -settings.margin, text))
    for name, column in by_label.items():
        bound = lower_bound_of_mean(column)
        text = f"the lower bound for label {name} is {bound:+.4f}; it must be above -{settings.label_margin}"
        checks.append(_Check(bound > -settings.label_margin, text))
    return checks


def _empty_case_checks(pairs: Sequence[Pair]) -> list[_Check]:
    empty = sum(pair.is_empty for pair in pairs)
    if not empty:
        return []
    new, old = _marked_in_empty_cases(pairs)
    return [_Check(new <= old, f"in {count(empty, 'empty case')} it marks {new:.0f}, and the champion {old:.0f}")]


def _marked_in_empty_cases(pairs: Sequence[Pair]) -> tuple[float, float]:
    """The challenger's volume and the champion's."""
    empty = [pair for pair in pairs if pair.is_empty]
    return sum(pair.challenger.marked_volume for pair in empty), sum(pair.champion.marked_volume for pair in empty)


def _mean(differences: Sequence[float] | np.ndarray) -> float:
    return round(float(np.mean(differences)), DECIMALS)


def _differences_by_patient(pairs: Sequence[Pair]) -> dict[str, np.ndarray]:
    """The challenger's scores minus the champion's, by label. A patient without any score is left out.

    A correctly empty prediction has no Dice. It scores 1 if the other model predicts the label in that case.
    """
    cases = defaultdict(list)
    for pair in pairs:
        scores = np.array([pair.challenger.scores, pair.champion.scores], float)
        is_missing = np.isnan(scores)
        if not is_missing.all():
            challenger, champion = np.where(is_missing, 1, scores)
            cases[pair.patient].append(np.where(is_missing.all(axis=0), np.nan, challenger - champion))
    return {patient: mean_where_defined(np.array(rows)) for patient, rows in cases.items()}
