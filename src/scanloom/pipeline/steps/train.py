"""Step: train the chosen network on one fold."""

from pathlib import Path

from scanloom.inference.weights import load_weights, save_weights
from scanloom.pipeline.cohort import Split
from scanloom.pipeline.resumable_training import train_resumably
from scanloom.pipeline.run_folder import Run
from scanloom.pipeline.steps.plan import fold_budget
from scanloom.pipeline.steps.preprocess import Prepared
from scanloom.pipeline.steps.search import START_FILE, Searched
from scanloom.pipeline.supervised_setup import supervised_objective
from scanloom.storage.store import Manifest, step_key
from scanloom.training.distributed import is_leader, world_size
from scanloom.training.ensemble import EnsembleObjective
from scanloom.training.loop import History
from scanloom.training.supervised import Supervised


def weights_file(member: int, *, before_last_fit: bool = False) -> str:
    return f"{'before-last-fit' if before_last_fit else 'weights'}-{member}.safetensors"


class Trained(Manifest):
    fold: int
    history: History
    had_last_fit: bool


def train(
    run: Run, split: Split, prepared: Prepared, searched: Searched, fold: int, in_parallel: bool = False
) -> Trained:
    """`in_parallel` says that other folds train meanwhile, each in a pod of its own."""
    config = run.config
    budget = fold_budget(prepared.budget, run, with_search=prepared.searches, in_parallel=in_parallel)
    key = step_key("train", prepared.key, searched.key, config.training, budget, config.seed, fold, world_size())

    def make(folder: Path) -> Trained:
        members = [_start(run, split, prepared, searched, fold, member) for member in range(prepared.plan.members)]
        title = "Training" if config.folds == 1 else f"Training fold {fold}"
        history = train_resumably(
            title, EnsembleObjective(members), budget, seed=config.seed + fold, store=run.store, key=key
        )
        had_last_fit = any(member.unseen is not member.network for member in members)
        for place, member in enumerate(members):
            member.finish(history.steps - 1)
            if is_leader():
                save_weights(member.network, folder / weights_file(place))
            if is_leader() and had_last_fit:
                save_weights(member.unseen, folder / weights_file(place, before_last_fit=True))
        return Trained(key=key, fold=fold, history=history, had_last_fit=had_last_fit)

    if is_leader() or run.store.has(key):
        return run.store.reuse_or_make(Trained, key, make)
    return make(run.store.folder(key))


def _start(run: Run, split: Split, prepared: Prepared, searched: Searched, fold: int, member: int) -> Supervised:
    objective, weights = (
        supervised_objective(run, split, prepared, searched.winner, fold, member=member, is_final=True),
        None,
    )
    if split.parent:
        weights = split.parent.weights_file(run, fold, member)
    elif searched.genotype and run.config.search.keep_weights and fold == member == 0:
        # The search has seen the other folds' validation patients, and members gain from differing.
        weights = run.store.fetch(searched.key, START_FILE)
    if weights:
        load_weights(objective.network, weights, objective.device).train()
    return objective
