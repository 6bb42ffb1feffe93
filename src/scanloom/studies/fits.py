"""A study's fits. Each is a run in a folder of its own, and all keep their steps' results in the study's."""

import re
from collections import defaultdict
from collections.abc import Callable
from itertools import product

from pydantic import BaseModel

from scanloom.config.schema import Config
from scanloom.errors import InputError
from scanloom.evaluation.classes import ClassScores
from scanloom.evaluation.scores import Scores
from scanloom.pipeline.cohort import Split
from scanloom.pipeline.records import training_histories
from scanloom.pipeline.resumable_training import total_budget
from scanloom.pipeline.run_folder import FITS_FOLDER, Run
from scanloom.pipeline.steps.assemble import assemble
from scanloom.pipeline.steps.evaluate import evaluate
from scanloom.pipeline.steps.plan import plan
from scanloom.pipeline.steps.preprocess import Prepared, preprocess
from scanloom.pipeline.steps.search import search
from scanloom.pipeline.steps.super_resolve import SuperResolved, perceptual_features, super_resolve
from scanloom.pipeline.steps.train import train
from scanloom.progress import say
from scanloom.storage.root import fetch_file
from scanloom.storage.store import Manifest, digest, step_key
from scanloom.studies.design import Study
from scanloom.training.budget import Budget
from scanloom.training.loop import History


class Fit(BaseModel, frozen=True):
    seed: int
    fold: int
    arm: int
    candidate: int

    def title(self, study: Study) -> str:
        arm = study.arms[self.arm]
        parts = arm.title, list(arm.candidates)[self.candidate], f"fold {self.fold}", f"seed {self.seed}"
        return ", ".join(filter(None, parts))


class Finished(BaseModel):
    scores: Scores | ClassScores  # of the fold's patients, with real names
    validation_score: float | None
    network: str  # which was trained, and why
    training: History
    seconds: float  # of all fitting, in full even where other fits shared a step
    seconds_a_case: float


class Outcome(Manifest):
    finished: Finished | None  # None if the loss stopped being a number


def list_fits(study: Study) -> list[Fit]:
    """Arms take turns, so that a machine's changing speed falls on all alike."""
    return [
        Fit(seed=seed, fold=fold, arm=place, candidate=candidate)
        for seed, fold in product(study.seeds, range(study.shared.folds))
        for place, arm in enumerate(study.arms)
        for candidate in range(len(arm.candidates))
    ]


def budget_of_a_fit(study: Study, split: Split) -> Budget:
    one_fold = study.shared.model_copy(update={"folds": 1})
    return total_budget(one_fold, split.within_fold(0, study.shared.data.validation_share))


def check_study(study: Study, split: Split) -> None:
    """Refuse now what would stop the study half-way."""
    numbers = [label.number for label in split.labels]
    if absent := set(study.labels) - set(numbers):
        raise InputError(f"The data has no label {min(absent)}. Choose labels from {', '.join(map(str, numbers))}.")
    for fold in range(study.shared.folds):
        try:
            split.within_fold(fold, study.shared.data.validation_share)
        except InputError as error:
            raise InputError(
                f"Fold {fold} leaves too few patients to fit on. Add patients, or use more folds."
            ) from error
    for config in study.configs:
        config.plan.check_against_data(axes=len(split.test[0].shape), channels=sum(split.inputs.values()))
        split.network_choice(config)
    for settings in {config.super_resolution for config in study.configs}:
        if settings.weights:
            fetch_file(settings.weights)
        perceptual_features(settings)


def prepare_fold(
    run: Run, study: Study, split: Split, fold: int, on_prepared: Callable[[Config, Prepared], object] | None = None
) -> list[list[Fit]]:
    """Do the steps that a fold's fits may share. Return the fits in groups that can run side by side."""
    groups = defaultdict(list)
    for fit in (fit for fit in list_fits(study) if fit.fold == fold):
        own, own_split = open_fit(run, study, split, fit)
        try:
            _, prepared = _prepare(own, own_split)
            shared = prepared.key
            if on_prepared:
                on_prepared(own.config, prepared)
        except FloatingPointError as error:
            shared = _record_divergence(own, own_split, error).key
        groups[digest(shared, own.config.search, own.config.training, fit.seed)].append(fit)
    return list(groups.values())


def run_fit(run: Run, study: Study, split: Split, fit: Fit) -> Outcome:
    own, own_split = open_fit(run, study, split, fit)
    key = outcome_key(own, own_split)
    if run.store.has(key) and not (earlier := run.store.load(Outcome, key)).finished:
        return earlier
    try:
        resolved, prepared = _prepare(own, own_split)
        searched = search(own, own_split, prepared)
        trained = train(own, own_split, prepared, searched, 0)
    except FloatingPointError as error:
        return _record_divergence(own, own_split, error)
    assembled = assemble(own, own_split, resolved, prepared, searched, [trained])
    evaluated, stages = evaluate(own, own_split, assembled), training_histories(resolved, searched, assembled)
    network, reason = searched.winner, searched.reason.partition(" (")[0]
    width = f" of width {network.widths[0]}" if network.widths else ""
    finished = Finished(
        scores=evaluated.scores,
        validation_score=assembled.validation_score,
        network=f"the {network.title}{width}, as {reason}",
        training=trained.history,
        seconds=sum(history.seconds for histories in stages.values() for history in histories.values()),
        seconds_a_case=evaluated.seconds_a_case,
    )
    return run.store.save(Outcome(key=key, finished=finished))


def open_fit(run: Run, study: Study, split: Split, fit: Fit) -> tuple[Run, Split]:
    arm, budget = study.arms[fit.arm], budget_of_a_fit(study, split)
    tuned, config = list(arm.candidates.items())[fit.candidate]
    amount = {"steps": int(budget.amount)} if budget.unit == "steps" else {"minutes": float(budget.amount)}
    config = config.model_copy(update={"folds": 1, "seed": fit.seed, "device": study.shared.device, **amount})
    words = "-".join(re.findall(r"[A-Za-z0-9]+", f"{arm.title} {tuned}"))[:80]
    folder = f"{run.folder}/{FITS_FOLDER}/{fit.arm}.{fit.candidate}-{words}/fold-{fit.fold}-seed-{fit.seed}"
    own = run.model_copy(update={"folder": folder, "work_in": run.folder, "config": config, "study": ""})
    return own, split.within_fold(fit.fold, config.data.validation_share)


def outcome_key(own: Run, own_split: Split) -> str:
    return step_key("outcome", own_split.key, own.config)


def _record_divergence(own: Run, own_split: Split, error: FloatingPointError) -> Outcome:
    say(f"This fit counts as a score of 0. {error}")
    return own.store.save(Outcome(key=outcome_key(own, own_split), finished=None))


def _prepare(own: Run, split: Split) -> tuple[SuperResolved, Prepared]:
    resolved = super_resolve(own, split)
    return resolved, preprocess(own, split, resolved, plan(own, split, resolved))
