"""Turns the outcomes of a study's training runs into scores and comparisons."""

from collections import Counter
from collections.abc import Mapping
from itertools import chain
from statistics import fmean

import numpy as np
from pydantic import BaseModel

from scanloom.errors import InputError
from scanloom.metrics.maps import MAP_METRICS
from scanloom.pipeline.cohort import Split
from scanloom.studies.design import Study
from scanloom.studies.statistics import Difference, Estimate, compare_pairs, means_by
from scanloom.studies.training_runs import Finished, TrainingRun
from scanloom.tasks.masks.scores import MaskScores

Outcomes = Mapping[TrainingRun, Finished | None]


class ArmResult(BaseModel):
    """One arm's results. Steps and times are means over the finished training runs of the chosen candidates."""

    title: str
    levels: dict[str, str]
    score: Estimate
    iou: Estimate | None  # None for classification
    inf_net: dict[str, Estimate]  # by Inf-Net's protocol; empty unless every case has such scores
    by_patient: list[float]  # each patient's score
    candidates: int
    chosen: dict[str, int]  # the tuned values, with the number of folds that picked them
    networks: dict[str, int]  # which network was trained and why, with the number of training runs
    diverged: int
    steps: float | None
    minutes: float | None
    seconds_a_case: float | None
    curves: dict[str, list[tuple[float, float]]]


class Comparison(Difference):
    one: str
    other: str


class Results(BaseModel):
    """What `results.json` holds."""

    format: int = 1
    measure: str  # Dice or accuracy
    budget: str
    folds: int
    seeds: list[int]
    labels: list[str]
    patients: list[str]  # real ids
    arms: list[ArmResult]
    comparisons: list[Comparison]


def gather(study: Study, split: Split, outcomes: Outcomes, budget: str) -> Results:
    chosen = [_choose_candidates(study, outcomes, arm) for arm in range(len(study.arms))]
    labels = [label for label in split.labels if not study.labels or label.number in study.labels]
    numbers = [label.number for label in labels]
    dice = _case_scores(study, split, outcomes, chosen, labels=numbers, metric="dice")
    iou = _case_scores(study, split, outcomes, chosen, labels=numbers, metric="iou")
    counted = np.flatnonzero(np.isfinite(dice[0, 0]))
    if not len(counted):
        raise InputError(
            "No training run has a score for the study's labels. Check the labels, and lower the learning rate."
        )
    cases = [split.fitting[index] for index in counted]
    folds = {case.patient: case.held_out_in for case in cases}
    patients = [case.patient for case in cases]
    dice = means_by(patients, dice[..., counted])  # (arm, seed, patient)
    iou = means_by(patients, iou[..., counted])
    by_patient = dice.mean(axis=1)
    by_run = means_by(list(folds.values()), dice).reshape(len(dice), -1)  # (arm, seed and fold)

    arms = [
        _arm_result(study, split, outcomes, training_runs, scores=by_patient[arm], iou=iou[arm].mean(axis=0))
        for arm, training_runs in enumerate(chosen)
    ]
    pairs = study.pairs()
    comparisons = [
        Comparison(one=arms[one].title, other=arms[other].title, **difference.model_dump())
        for (one, other), difference in zip(pairs, compare_pairs(by_patient, by_run, pairs), strict=True)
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


def _choose_candidates(study: Study, outcomes: Outcomes, arm: int) -> list[TrainingRun]:
    """In each fold, choose the arm's candidate with the best mean validation score. Return its training runs."""

    def validation_score(training_run: TrainingRun) -> float:
        finished = outcomes[training_run]
        if finished is None:
            return -1  # worse than any run that finished
        return finished.validation_score or 0

    chosen = []
    for fold in range(study.shared.folds):
        by_candidate = [
            [TrainingRun(seed=seed, fold=fold, arm=arm, candidate=candidate) for seed in study.seeds]
            for candidate in range(len(study.arms[arm].candidates))
        ]
        chosen += max(by_candidate, key=lambda training_runs: fmean(map(validation_score, training_runs)))
    return chosen


def _case_scores(
    study: Study, split: Split, outcomes: Outcomes, chosen: list[list[TrainingRun]], *, labels: list[int], metric: str
) -> np.ndarray:
    """The mean over labels, with the shape (arm, seed, case). All arms are scored on the same labels and cases."""
    indices = {case.name: index for index, case in enumerate(split.fitting)}
    table = np.full((len(chosen), len(study.seeds), len(indices), len(labels)), np.nan)
    has_diverged = np.zeros(table.shape, bool)
    for training_run in chain.from_iterable(chosen):
        row = training_run.arm, study.seeds.index(training_run.seed)
        outcome = outcomes[training_run]
        if outcome:
            for case, by_label in outcome.scores.by_case(metric).items():
                table[row][indices[case]] = [by_label.get(label) for label in labels]
        else:
            has_diverged[row][[indices[case.name] for case in split.validation(training_run.fold)]] = True
    # A label that is absent from a case is scored only if some run predicts it there. The other runs then score 1.
    counts = np.isfinite(table).any(axis=(0, 1))
    filled = np.where(has_diverged, 0, np.nan_to_num(table, nan=1))
    with np.errstate(invalid="ignore"):
        return (filled * counts).sum(axis=-1) / counts.sum(axis=-1)


def _by_inf_net(finished: list[Finished]) -> dict[str, Estimate]:
    cases = [case for outcome in finished if isinstance(outcome.scores, MaskScores) for case in outcome.scores.cases]
    rows = [[case.inf_net[metric] for metric in MAP_METRICS] for case in cases if case.inf_net]
    if not rows or len(rows) < len(cases):
        return {}
    by_patient = means_by([case.patient for case in cases], np.transpose(rows))
    return dict(zip(MAP_METRICS, map(Estimate.of, by_patient), strict=True))


def _arm_result(
    study: Study,
    split: Split,
    outcomes: Outcomes,
    training_runs: list[TrainingRun],
    *,
    scores: np.ndarray,
    iou: np.ndarray,
) -> ArmResult:
    arm = study.arms[training_runs[0].arm]
    arm_outcomes = [outcomes[training_run] for training_run in training_runs]
    finished = [outcome for outcome in arm_outcomes if outcome]
    picked = Counter(
        list(arm.candidates)[training_run.candidate]
        for training_run in training_runs
        if training_run.seed == study.seeds[0]
    )

    curves = "loss", f"validation_{split.measure.lower()}"

    def mean(values: list[float]) -> float | None:
        return fmean(values) if values else None

    return ArmResult(
        title=arm.title,
        levels=arm.levels,
        score=Estimate.of(scores),
        iou=Estimate.of(iou) if split.task.kind.has_masks else None,
        inf_net=_by_inf_net(finished) if len(finished) == len(training_runs) else {},
        by_patient=scores.tolist(),
        candidates=len(arm.candidates),
        chosen={title: count for title, count in picked.items() if title},
        networks=Counter(outcome.network for outcome in finished),
        diverged=len(training_runs) - len(finished),
        steps=mean([outcome.training.steps for outcome in finished]),
        minutes=mean([outcome.seconds / 60 for outcome in finished]),
        seconds_a_case=mean([outcome.seconds_a_case for outcome in finished]),
        curves={name: mean_curve([outcome.training.curves.get(name, []) for outcome in finished]) for name in curves},
    )


def mean_curve(curves: list[list[tuple[int, float]]]) -> list[tuple[float, float]]:
    """Average curves at the same fractions of their lengths. Under a time budget, the lengths differ."""
    count = min(map(len, curves), default=0)
    if not count:
        return []
    fractions = np.arange(1, count + 1) / count
    resampled = []
    for steps, values in map(np.transpose, curves):
        sampled_steps = fractions * steps[-1]
        resampled.append([sampled_steps, np.interp(sampled_steps, steps, values)])
    return np.mean(resampled, axis=0).T.tolist()
