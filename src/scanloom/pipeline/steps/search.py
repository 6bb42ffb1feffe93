"""Step: search NAS-Unet's cells, then try the searched network against the planned U-Net."""

from dataclasses import replace
from pathlib import Path

import torch
from pydantic import Field
from torch import nn

from scanloom.inference.weights import save_weights
from scanloom.networks.architecture import Architecture
from scanloom.networks.device import Device
from scanloom.networks.genotype import Genotype
from scanloom.pipeline.cohort import Split
from scanloom.pipeline.resumable_training import train_resumably
from scanloom.pipeline.run_folder import Run
from scanloom.pipeline.step_run import StepRun
from scanloom.pipeline.steps.preprocess import Prepared
from scanloom.pipeline.supervised_setup import supervised_objective
from scanloom.progress import say
from scanloom.search.costs import price_gates
from scanloom.search.objective import Search
from scanloom.search.supernet import Supernet
from scanloom.search.trial import judge_trial
from scanloom.storage.store import Manifest
from scanloom.tasks.criterion import criterion_of
from scanloom.training.loop import History

# One training patient in this many is set aside for the architecture steps.
ARCHITECTURE_PART = 3
START_FILE = "start.safetensors"  # the winner's weights, from which the first fold starts


class Searched(Manifest):
    winner: Architecture
    reason: str
    genotype: Genotype | None = None
    history: History | None = None
    trials: dict[str, History] = Field(default_factory=dict)


def search(run: StepRun, split: Split, prepared: Prepared) -> Searched:
    config = run.config
    unet = prepared.plan.network
    key = run.key()

    def make(folder: Path) -> Searched:
        if split.parent:
            network = split.parent.spec.architecture
            reason = f"the run starts from version {split.parent.version}"
            return Searched(key=key, winner=network, reason=reason, genotype=network.genotype)
        if not unet.spec.is_searchable:
            return Searched(key=key, winner=unet, reason="the task and the settings ask for it")
        if not will_search(split, prepared):
            is_off = config.search.enabled is False
            reason = "the search is switched off" if is_off else "the search is off by default"
            return Searched(key=key, winner=unet, reason=reason)
        supernet, history = _search_cells(run, split, prepared, key)
        searched = replace(unet, genotype=supernet.genotype())
        networks: dict[Architecture, nn.Module] = {searched: supernet.chosen_network()}
        trials = {}
        winner = searched
        reason = "the settings ask for it, with no trial"
        if config.search.trial:
            for each in unet, searched:
                networks[each], trials[each.title] = _train_for_trial(
                    run, split, prepared, each, start=networks.get(each), key=key
                )
            searched_wins, reason = judge_trial(unet=trials[unet.title], searched=trials[searched.title])
            winner = searched if searched_wins else unet
        save_weights(networks[winner], folder / START_FILE)
        return Searched(
            key=key,
            winner=winner,
            reason=reason,
            genotype=searched.genotype,
            history=history,
            trials=trials,
        )

    result = run.store.reuse_or_make(Searched, key, make)
    say(f"Network: the {result.winner.title}, as {result.reason}.")
    return result


def will_search(split: Split, prepared: Prepared) -> bool:
    """Whether the step will search. Without a search, the step only records the network, and needs no GPU."""
    return prepared.searches and not split.parent and prepared.plan.network.spec.is_searchable


def _search_cells(run: Run, split: Split, prepared: Prepared, key: str) -> tuple[Supernet, History | None]:
    config = run.config
    unet = prepared.plan.network
    cases = split.training()
    patients = list(dict.fromkeys(case.patient for case in cases))
    apart = set(patients[::ARCHITECTURE_PART])
    for_gates = [case for case in cases if case.patient in apart]
    for_weights = [case for case in cases if case.patient not in apart] or cases  # a single patient is used for both
    torch.manual_seed(config.seed)
    supernet = Supernet(unet, config.search.nodes)
    if config.search.method == "random":
        for gate in supernet.gates():
            nn.init.normal_(gate.alpha, std=0.01)
        return supernet, None
    samplers = prepared.sampler(run, for_weights), prepared.sampler(run, for_gates)
    device = Device.named(config.device)
    criterion = criterion_of(unet, config.training.entropy_weight)
    objective = Search(supernet, criterion, *samplers, config.search, device)
    budget = prepared.budget
    price_gates(
        supernet,
        torch.zeros(prepared.plan.batch, unet.channels, *prepared.plan.patch),
        device,
        timed=budget.unit == "minutes",
    )
    return supernet, train_resumably(
        "Search", objective, budget.share(config.search.share), seed=config.seed, store=run.store, key=key
    )


def _train_for_trial(
    run: Run, split: Split, prepared: Prepared, network: Architecture, *, start: nn.Module | None, key: str
) -> tuple[nn.Module, History]:
    objective = supervised_objective(run, split, prepared, network, fold=0)
    if start and run.config.search.keep_weights:
        objective.network.load_state_dict(start.state_dict())
    budget = prepared.budget.share(run.config.search.trial_share / 2)
    title = f"Trial, {network.title}"
    key = f"{key}-trial-{'searched' if network.genotype else 'unet'}"
    history = train_resumably(title, objective, budget, seed=run.config.seed, store=run.store, key=key)
    return objective.network, history
