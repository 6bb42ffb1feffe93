"""Step: search NAS-Unet's cells, then try the searched network against the planned U-Net."""

from dataclasses import replace
from pathlib import Path

import torch
from pydantic import Field

from scanloom.networks.architecture import Architecture
from scanloom.networks.device import Device
from scanloom.networks.genotype import Genotype
from scanloom.progress import say
from scanloom.search.objective import Search
from scanloom.search.supernet import Supernet
from scanloom.search.trial import judge_trial
from scanloom.steps.fitting import CheckpointFile, fit_resumably
from scanloom.steps.preprocess import Prepared
from scanloom.steps.run_folder import Run
from scanloom.steps.split import Split
from scanloom.steps.supervision import supervise
from scanloom.storage.store import Manifest, step_key
from scanloom.tasks.task import task_of
from scanloom.training.loop import History

# One training patient in this many is kept for the architecture steps.
ARCHITECTURE_PART = 3


class Searched(Manifest):
    winner: Architecture
    reason: str
    genotype: Genotype | None = None
    history: History | None = None
    trials: dict[str, History] = Field(default_factory=dict)


def search(run: Run, split: Split, prepared: Prepared) -> Searched:
    config, unet = run.config, prepared.plan.unet
    key = step_key("search", prepared.key, config.search, config.training, config.seed)

    def make(folder: Path) -> Searched:
        if parent := split.parent:
            network, reason = parent.spec.architecture, f"the run starts from version {parent.version}"
            return Searched(key=key, winner=network, reason=reason, genotype=network.genotype)
        if not config.search.enabled:
            return Searched(key=key, winner=unet, reason="the search is switched off")
        genotype, history = _search_cells(run, split, prepared, key)
        searched = replace(unet, genotype=genotype)
        if not config.search.trial:
            reason = "the settings ask for it, with no trial"
            return Searched(key=key, winner=searched, reason=reason, genotype=genotype, history=history)
        trials = {network.title: _try(run, split, prepared, network, key) for network in (unet, searched)}
        searched_wins, reason = judge_trial(unet=trials[unet.title], searched=trials[searched.title])
        winner = searched if searched_wins else unet
        return Searched(key=key, winner=winner, reason=reason, genotype=genotype, history=history, trials=trials)

    result = run.store.reuse_or_make(Searched, key, make)
    say(f"Network: the {result.winner.title}, as {result.reason}.")
    return result


def _search_cells(run: Run, split: Split, prepared: Prepared, key: str) -> tuple[Genotype, History]:
    config, unet, cases = run.config, prepared.plan.unet, split.training()
    apart = set(list(dict.fromkeys(case.patient for case in cases))[::ARCHITECTURE_PART])
    for_gates = [case for case in cases if case.patient in apart]
    for_weights = [case for case in cases if case.patient not in apart] or cases  # a lone patient serves both
    torch.manual_seed(config.seed)
    supernet = Supernet(unet, config.search.nodes)
    samplers = prepared.sampler(run, for_weights), prepared.sampler(run, for_gates)
    objective = Search(supernet, task_of(unet), *samplers, config.search, Device.named(config.device))
    budget = prepared.budget.share(config.search.share)
    history = fit_resumably("Search", objective, budget, seed=config.seed, checkpoint=CheckpointFile(run.store, key))
    return supernet.genotype(), history


def _try(run: Run, split: Split, prepared: Prepared, network: Architecture, key: str) -> History:
    objective = supervise(run, split, prepared, network, fold=0)
    budget = prepared.budget.share(run.config.search.trial_share / 2)
    checkpoint = CheckpointFile(run.store, key, f"trial-{'searched' if network.genotype else 'unet'}.pt")
    return fit_resumably(f"Trial, {network.title}", objective, budget, seed=run.config.seed, checkpoint=checkpoint)
