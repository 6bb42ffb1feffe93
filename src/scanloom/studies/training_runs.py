"""A study's training runs. Each has its own run folder, and all share the study's `work/`."""

import re
from collections import defaultdict
from collections.abc import Callable
from itertools import product

from pydantic import BaseModel

from scanloom.config.schema import Config
from scanloom.errors import InputError
from scanloom.pipeline.cohort import Split
from scanloom.pipeline.graph import model_versions, step_named, steps_until
from scanloom.pipeline.records import training_histories
from scanloom.pipeline.replacement import FITS_FOLDER
from scanloom.pipeline.resumable_training import total_budget
from scanloom.pipeline.run_folder import Run
from scanloom.pipeline.runner import Runner
from scanloom.pipeline.step_settings import keyed_values
from scanloom.pipeline.steps.assemble import Assembled
from scanloom.pipeline.steps.evaluate import Evaluated
from scanloom.pipeline.steps.preprocess import Prepared
from scanloom.pipeline.steps.search import Searched
from scanloom.pipeline.steps.super_resolve import SuperResolved, perceptual_features
from scanloom.pipeline.steps.train import Trained
from scanloom.progress import say
from scanloom.storage.root import fetch_file
from scanloom.storage.store import Manifest, step_key
from scanloom.studies.design import Study
from scanloom.tasks.task import AnyScores
from scanloom.training.budget import Budget
from scanloom.training.loop import History


class TrainingRun(BaseModel, frozen=True):
    """One candidate of one arm, trained with one seed and scored on one fold."""

    seed: int
    fold: int
    arm: int  # an index into the study's arms
    candidate: int  # an index into that arm's candidates

    def title(self, study: Study) -> str:
        arm = study.arms[self.arm]
        parts = arm.title, list(arm.candidates)[self.candidate], f"fold {self.fold}", f"seed {self.seed}"
        return ", ".join(part for part in parts if part)


class Finished(BaseModel):
    """The result of a training run that did not diverge."""

    scores: AnyScores  # on the held-out fold, with the patients' real names
    validation_score: float | None
    network: str  # which network was trained, and why
    training: History
    # The time of super-resolution, the search and training. A step that runs share counts in full for each run.
    seconds: float
    seconds_a_case: float  # the median prediction time


class Outcome(Manifest):
    finished: Finished | None  # None if the training diverged


class _FoldRunner(Runner):
    """Runs the steps after `split` for one training run. The earlier steps' results come from the study's runner."""

    def __init__(self, run: Run, split: Split, study_runner: Runner) -> None:
        super().__init__(run)
        self.split = split
        self._study_runner = study_runner
        self._shared = [step.name for step in steps_until("split") if step.name != "split"] + ["record_split"]
        self.keep("split", split)

    def has(self, name: str, fold: int | None = None) -> bool:
        return name in self._shared or super().has(name, fold)

    def find(self, name: str, fold: int | None = None) -> Manifest:
        if name in self._shared:
            return self._study_runner.find(name, fold)
        return super().find(name, fold)


def list_training_runs(study: Study) -> list[TrainingRun]:
    """All training runs in order. The arms alternate, so that a change in the machine's speed affects them equally."""
    return [
        TrainingRun(seed=seed, fold=fold, arm=index, candidate=candidate)
        for seed, fold in product(study.seeds, range(study.shared.folds))
        for index, arm in enumerate(study.arms)
        for candidate in range(len(arm.candidates))
    ]


def budget_per_run(study: Study, split: Split) -> Budget:
    one_fold = study.shared.model_copy(update={"folds": 1})
    return total_budget(one_fold, split.within_fold(0, study.shared.data.validation_share))


def check_study(study: Study, split: Split) -> None:
    """Check the study against the data before training, so that it does not stop half-way."""
    numbers = [label.number for label in split.labels]
    absent = set(study.labels) - set(numbers)
    if absent:
        raise InputError(f"The data has no label {min(absent)}. Choose labels from {', '.join(map(str, numbers))}.")
    for fold in range(study.shared.folds):
        try:
            split.within_fold(fold, study.shared.data.validation_share)
        except InputError as error:
            raise InputError(
                f"Fold {fold} leaves too few patients to train on. Add patients, or use more folds."
            ) from error
    for config in study.configs:
        config.plan.check_against_data(axes=len(split.test[0].shape), channels=sum(split.inputs.values()))
        split.network_choice(config)
    for settings in {config.super_resolution for config in study.configs}:
        if settings.weights:
            fetch_file(settings.weights)
        perceptual_features(settings)


def prepare_fold(
    runner: Runner, study: Study, fold: int, on_prepared: Callable[[Config, Prepared], object] | None = None
) -> list[list[TrainingRun]]:
    """Run the steps that a fold's training runs share. Return those runs in groups that can run in parallel.

    Runs that share their search are in one group, so that no two pods write the same step.
    """
    groups = defaultdict(list)
    for training_run in list_training_runs(study):
        if training_run.fold != fold:
            continue
        own = _runner_for(runner, study, training_run)
        try:
            own.run_until("preprocess")
        except FloatingPointError as error:
            groups[_record_divergence(own, error).key].append(training_run)
            continue
        if on_prepared:
            on_prepared(own.run.config, own.result("preprocess", Prepared))
        groups[own.step_run(step_named("search")).key()].append(training_run)
    return list(groups.values())


def train_and_score(runner: Runner, study: Study, training_run: TrainingRun) -> Outcome:
    """Train one run of the study, and score it on its held-out fold. Finished steps are reused."""
    own = _runner_for(runner, study, training_run)
    store = runner.run.store
    key = outcome_key(own.run, own.split)
    if store.has(key):
        earlier = store.load(Outcome, key)
        if earlier.finished is None:  # the run diverged before, and would diverge again
            return earlier
    try:
        own.run_until("train")
    except FloatingPointError as error:
        return _record_divergence(own, error)
    own.run_until("evaluate")
    resolved = own.result("super_resolve", SuperResolved)
    searched = own.result("search", Searched)
    assembled = own.result("assemble", Assembled)
    evaluated = own.result("evaluate", Evaluated)
    stages = training_histories(resolved, searched, assembled)
    network = searched.winner
    reason = searched.reason.partition(" (")[0]
    width = f" of width {network.widths[0]}" if network.widths else ""
    finished = Finished(
        scores=evaluated.scores,
        validation_score=assembled.validation_score,
        network=f"the {network.title}{width}, as {reason}",
        training=own.result("train", Trained, fold=0).history,
        seconds=sum(history.seconds for histories in stages.values() for history in histories.values()),
        seconds_a_case=evaluated.seconds_a_case,
    )
    return store.save(Outcome(key=key, finished=finished))


def open_training_run(run: Run, study: Study, split: Split, training_run: TrainingRun) -> tuple[Run, Split]:
    """The run folder and the split of one training run. Its held-out fold takes the role of the test set."""
    arm = study.arms[training_run.arm]
    budget = budget_per_run(study, split)
    tuned, config = list(arm.candidates.items())[training_run.candidate]
    amount = {"steps": int(budget.amount)} if budget.unit == "steps" else {"minutes": float(budget.amount)}
    config = config.model_copy(update={"folds": 1, "seed": training_run.seed, "device": study.shared.device, **amount})
    words = "-".join(re.findall(r"[A-Za-z0-9]+", f"{arm.title} {tuned}"))[:80]
    candidate_folder = f"{run.store.root.uri}/{FITS_FOLDER}/{training_run.arm}.{training_run.candidate}-{words}"
    folder = f"{candidate_folder}/fold-{training_run.fold}-seed-{training_run.seed}"
    own = {"folder": folder, "work_in": run.folder, "config": config, "study": "", "is_successor": False}
    own_run = run.model_copy(update=own)
    return own_run, split.within_fold(training_run.fold, config.data.validation_share)


def outcome_key(own_run: Run, own_split: Split) -> str:
    return step_key("outcome", own_split.key, keyed_values(own_run.config), model_versions())


def _runner_for(runner: Runner, study: Study, training_run: TrainingRun) -> _FoldRunner:
    own_run, own_split = open_training_run(runner.run, study, runner.result("split", Split), training_run)
    return _FoldRunner(own_run, own_split, runner)


def _record_divergence(own: _FoldRunner, error: FloatingPointError) -> Outcome:
    say(f"This training run diverged, and counts as a score of 0. {error}")
    return own.run.store.save(Outcome(key=outcome_key(own.run, own.split), finished=None))
