"""Step: train the chosen network on one fold."""

from pathlib import Path

from scanloom.inference.weights import load_weights, save_weights
from scanloom.pipeline.cohort import Split
from scanloom.pipeline.resumable_training import train_resumably
from scanloom.pipeline.run_folder import Run
from scanloom.pipeline.step_run import StepRun
from scanloom.pipeline.steps.plan import fold_budget
from scanloom.pipeline.steps.preprocess import Prepared
from scanloom.pipeline.steps.search import START_FILE, Searched
from scanloom.pipeline.supervised_setup import supervised_objective
from scanloom.storage.store import Manifest, lasting_digest
from scanloom.training.distributed import is_leader, world_size
from scanloom.training.ensemble import EnsembleObjective
from scanloom.training.loop import History
from scanloom.training.supervised import Supervised


def weights_file(member: int, *, before_last_fit: bool = False) -> str:
    return f"{'before-last-fit' if before_last_fit else 'weights'}-{member}.safetensors"


class Trained(Manifest):
    fold: int
    history: History
    had_last_fit: bool  # training ended on the training and validation patients together

    @property
    def identity(self) -> str:
        """A digest that includes the measured training time, so that retraining under one key gives a new model id."""
        return lasting_digest(self)


def train(run: StepRun, split: Split, prepared: Prepared, searched: Searched, *, fold: int) -> Trained:
    config = run.config
    budget = fold_budget(prepared.budget, run, with_search=prepared.searches)
    key = run.key(budget, world_size())

    def make(folder: Path) -> Trained:
        members = [
            _start_member(run, split, prepared, searched, fold=fold, member=member)
            for member in range(prepared.plan.members)
        ]
        title = "Training" if config.folds == 1 else f"Training fold {fold}"
        history = train_resumably(
            title, EnsembleObjective(members), budget, seed=config.seed + fold, store=run.store, key=key
        )
        had_last_fit = any(member.unseen is not member.network for member in members)
        for index, member in enumerate(members):
            member.finish(history.steps - 1)
            if is_leader():
                save_weights(member.network, folder / weights_file(index))
            if is_leader() and had_last_fit:
                save_weights(member.unseen, folder / weights_file(index, before_last_fit=True))
        return Trained(key=key, fold=fold, history=history, had_last_fit=had_last_fit)

    if is_leader() or run.store.has(key):
        return run.store.reuse_or_make(Trained, key, make)
    return make(run.store.folder(key))  # the other processes train too, but store nothing


def _start_member(
    run: Run, split: Split, prepared: Prepared, searched: Searched, *, fold: int, member: int
) -> Supervised:
    """One network of the fold's ensemble, with its initial weights."""
    objective = supervised_objective(run, split, prepared, searched.winner, fold=fold, member=member, is_final=True)
    weights = None
    if split.parent:
        weights = split.parent.weights_file(run, fold, member)
    elif searched.genotype and run.config.search.keep_weights and fold == member == 0:
        # Only the first member of fold 0 starts from the search's weights. The search has seen the other folds'
        # validation patients, and ensemble members should start from different weights.
        weights = run.store.fetch(searched.key, START_FILE)
    if weights:
        load_weights(objective.network, weights, objective.device).train()
    return objective
