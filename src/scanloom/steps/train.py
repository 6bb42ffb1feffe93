"""Step: train the chosen network on one fold."""

from pathlib import Path

from scanloom.model.model import fold_file
from scanloom.model.weights import load_weights, save_weights
from scanloom.steps.fitting import CheckpointFile, fit_resumably
from scanloom.steps.plan import fold_budget
from scanloom.steps.preprocess import Prepared
from scanloom.steps.run_folder import Run
from scanloom.steps.search import START_FILE, Searched
from scanloom.steps.split import Split
from scanloom.steps.supervision import supervise
from scanloom.storage.store import Manifest, step_key
from scanloom.training.distributed import is_leader, world_size
from scanloom.training.loop import History

WEIGHTS_FILE = "weights.safetensors"
UNSEEN_FILE = "before-last-fit.safetensors"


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
        objective = supervise(run, split, prepared, searched.winner, fold, is_final=True)
        if split.parent:
            weights = split.parent_folder(run) / fold_file(fold % split.parent.spec.folds)
            load_weights(objective.network, weights, objective.device).train()
        elif searched.genotype and config.search.keep_weights and fold == 0:
            # The search has seen the other folds' validation patients.
            load_weights(objective.network, run.store.fetch(searched.key, START_FILE), objective.device).train()
        title = "Training" if config.folds == 1 else f"Training fold {fold}"
        checkpoint = CheckpointFile(run.store, key)
        history = fit_resumably(title, objective, budget, seed=config.seed + fold, checkpoint=checkpoint)
        objective.finish()
        unseen = objective.last_fit.unseen if objective.last_fit and objective.last_fit.has_begun else None
        if is_leader():
            save_weights(objective.network, folder / WEIGHTS_FILE)
            if unseen:
                save_weights(unseen, folder / UNSEEN_FILE)
        return Trained(key=key, fold=fold, history=history, had_last_fit=unseen is not None)

    if is_leader() or run.store.has(key):
        return run.store.reuse_or_make(Trained, key, make)
    return make(run.store.folder(key))
