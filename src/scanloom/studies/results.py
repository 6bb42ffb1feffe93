"""From the outcomes of a study's fits to its tables."""

from collections import Counter
from collections.abc import Mapping
from statistics import fmean

import numpy as np
from pydantic import BaseModel

from scanloom.errors import InputError
from scanloom.evaluation.classes import ClassScores
from scanloom.evaluation.scores import Scores
from scanloom.metrics.maps import MAP_METRICS
from scanloom.pipeline.cohort import Split
from scanloom.studies.design import Study
from scanloom.studies.fits import Finished, Fit
from scanloom.studies.statistics import Difference, Estimate, compare_pairs, means_by

Outcomes = Mapping[Fit, Finished | None]


class ArmResult(BaseModel):
    """Costs are means over the fits that were chosen and finished."""

    title: str
    levels: dict[str, str]
    score: Estimate
    iou: Estimate | None  # None for classes
    inf_net: dict[str, Estimate]  # by that protocol, if every chosen fit has scored every case by it
    by_patient: list[float]  # the score
    candidates: int
    chosen: dict[str, int]  # the tuned values, with the number of folds that picked them
    networks: dict[str, int]  # which was trained and why, with the number of fits
    diverged: int
    steps: float | None
    minutes: float | None
    seconds_a_case: float | None
    curves: dict[str, list[tuple[float, float]]]


class Comparison(Difference):
    one: str
    other: str


class Results(BaseModel):
    format: int = 1
    measure: str  # what a score is: Dice or accuracy
    budget: str
    folds: int
    seeds: list[int]
    labels: list[str]
    patients: list[str]  # real ids
    arms: list[ArmResult]
    comparisons: list[Comparison]


def gather(study: Study, split: Split, outcomes: Outcomes, budget: str) -> Results:
    chosen = [_choose(study, outcomes, arm) for arm in range(len(study.arms))]
    labels = [label for label in split.labels if label.number in study.labels or not study.labels]
    numbers = [label.number for label in labels]
    dice, iou = (_table(study, split, outcomes, chosen, numbers, metric) for metric in ("dice", "iou"))
    counted = np.flatnonzero(np.isfinite(dice[0, 0]))
    if not len(counted):
        raise InputError("No fit has a score for the study's labels. Check the labels, and lower the learning rate.")
    cases = [split.fitting[place] for place in counted]
    folds = {case.patient: case.held_out_in for case in cases}
    dice, iou = (means_by([case.patient for case in cases], table[..., counted]) for table in (dice, iou))
    by_patient, by_fit = dice.mean(axis=1), means_by(list(folds.values()), dice).reshape(len(dice), -1)

    arms = [
        _arm_result(study, split, outcomes, fits, by_patient[arm], iou[arm].mean(axis=0))
        for arm, fits in enumerate(chosen)
    ]
    pairs = study.pairs()
    comparisons = [
        Comparison(one=arms[one].title, other=arms[other].title, **difference.model_dump())
        for (one, other), difference in zip(pairs, compare_pairs(by_patient, by_fit, pairs), strict=True)
    ]
    return Results(
        measure=split.measure,
        budget=budget,
        folds=study.shared.folds,
        seeds=study.seeds,
        labels=[label.name for label in labels],
        patients=list(folds),
        arms=arms,
        comparisons=comparisons,
    )


def _choose(study: Study, outcomes: Outcomes, arm: int) -> list[Fit]:
    """In each fold, the fits of the candidate that did best on that fold's validation patients."""

    def merit(fits: list[Fit]) -> float:
        return fmean((done.validation_score or 0) if (done := outcomes[fit]) else -1 for fit in fits)

    chosen = []
    for fold in range(study.shared.folds):
        candidates = range(len(study.arms[arm].candidates))
        chosen += max(
            ([Fit(seed=seed, fold=fold, arm=arm, candidate=each) for seed in study.seeds] for each in candidates),
            key=merit,
        )
    return chosen


def _table(
    study: Study, split: Split, outcomes: Outcomes, chosen: list[list[Fit]], labels: list[int], metric: str
) -> np.ndarray:
    """(arm, seed, case): the mean over labels. Every arm is scored on the same labels of the same cases."""
    places = {case.name: place for place, case in enumerate(split.fitting)}
    table = np.full((len(chosen), len(study.seeds), len(places), len(labels)), np.nan)
    has_diverged = np.zeros(table.shape, bool)
    for fit in (fit for fits in chosen for fit in fits):
        row = fit.arm, study.seeds.index(fit.seed)
        if done := outcomes[fit]:
            for case, by_label in _by_case(done.scores, metric).items():
                table[row][places[case]] = [by_label.get(label) for label in labels]
        else:
            has_diverged[row][[places[case.name] for case in split.validation(fit.fold)]] = True
    # Where one fit marks a label that is not there, those that rightly leave it out score 1.
    counts = np.isfinite(table).any(axis=(0, 1))
    filled = np.where(has_diverged, 0, np.nan_to_num(table, nan=1))
    with np.errstate(invalid="ignore"):
        return (filled * counts).sum(axis=-1) / counts.sum(axis=-1)


def _by_case(scores: Scores | ClassScores, metric: str) -> dict[str, dict[int, float | None]]:
    """By the label's number. A classified case has its own class alone, with 1 if that was named."""
    if isinstance(scores, ClassScores):
        return {case.case: {scores.labels[case.truth].number: case.guess == case.truth} for case in scores.cases}
    return {case.case: {label: each[metric] for label, each in case.labels.items()} for case in scores.cases}


def _by_inf_net(finished: list[Finished]) -> dict[str, Estimate]:
    cases = [case for done in finished if isinstance(done.scores, Scores) for case in done.scores.cases]
    rows = [[case.inf_net[metric] for metric in MAP_METRICS] for case in cases if case.inf_net]
    if not rows or len(rows) < len(cases):
        return {}
    by_patient = means_by([case.patient for case in cases], np.transpose(rows))
    return dict(zip(MAP_METRICS, map(Estimate.of, by_patient), strict=True))


def _arm_result(
    study: Study, split: Split, outcomes: Outcomes, fits: list[Fit], scores: np.ndarray, iou: np.ndarray
) -> ArmResult:
    arm, finished = study.arms[fits[0].arm], [done for fit in fits if (done := outcomes[fit])]
    picked = Counter(list(arm.candidates)[fit.candidate] for fit in fits if fit.seed == study.seeds[0])

    curves = "loss", f"validation_{split.measure.lower()}"

    def mean(values: list[float]) -> float | None:
        return fmean(values) if values else None

    return ArmResult(
        title=arm.title,
        levels=arm.levels,
        score=Estimate.of(scores),
        iou=None if split.task == "classes" else Estimate.of(iou),
        inf_net=_by_inf_net(finished) if len(finished) == len(fits) else {},
        by_patient=scores.tolist(),
        candidates=len(arm.candidates),
        chosen={title: count for title, count in picked.items() if title},
        networks=Counter(done.network for done in finished),
        diverged=len(fits) - len(finished),
        steps=mean([done.training.steps for done in finished]),
        minutes=mean([done.seconds / 60 for done in finished]),
        seconds_a_case=mean([done.seconds_a_case for done in finished]),
        curves={name: mean_curve([done.training.curves.get(name, []) for done in finished]) for name in curves},
    )


def mean_curve(curves: list[list[tuple[int, float]]]) -> list[tuple[float, float]]:
    """Fits on the clock differ in their steps and points, so each is read at the same shares of its length."""
    count = min(map(len, curves), default=0)
    if not count:
        return []
    shares, read = np.arange(1, count + 1) / count, []
    for steps, values in map(np.transpose, curves):
        read.append([shares * steps[-1], np.interp(shares * steps[-1], steps, values)])
    return np.mean(read, axis=0).T.tolist()
