"""Step: infer the plan from the training cases, the budget and the device."""

from dataclasses import replace
from pathlib import Path

from scanloom.config.schema import Config
from scanloom.data.scan_stats import usual_paddings
from scanloom.domains.oct.layers import plan_layers
from scanloom.errors import InputError
from scanloom.imaging.image import describe_shape
from scanloom.imaging.layers import Layers
from scanloom.networks.device import Device
from scanloom.pipeline.cohort import Split
from scanloom.pipeline.network_choice import pretrained_encoder
from scanloom.pipeline.resumable_training import total_budget
from scanloom.pipeline.run_folder import Run
from scanloom.pipeline.step_run import StepRun
from scanloom.pipeline.steps.super_resolve import SuperResolved, read_enhanced
from scanloom.planning.case_stats import CaseStats
from scanloom.planning.modality import stated_ct
from scanloom.planning.plan import Plan
from scanloom.planning.planner import MAX_MEMBERS, make_plan
from scanloom.progress import say, track
from scanloom.search.objective import Search
from scanloom.search.supernet import Supernet
from scanloom.storage.store import Manifest, lasting_digest
from scanloom.tasks.criterion import criterion_of
from scanloom.training.budget import Budget
from scanloom.training.step_cost import measure_step, member_bytes, random_patches
from scanloom.training.supervised import Supervised


class Planned(Manifest):
    plan: Plan
    budget: Budget
    searches: bool

    @property
    def identity(self) -> str:
        """A digest of the plan itself. Planning uses measured times, so the same key can give different plans."""
        return lasting_digest(self)


def plan(run: StepRun, split: Split, resolved: SuperResolved) -> Planned:
    """Make the plan. Planning times training steps, so it must run on the kind of device that will train."""
    config = run.config
    device = Device.named(config.device)
    budget = total_budget(config, split)
    training = fold_budget(budget, run, with_search=bool(config.search.enabled))
    if device.kind == "cuda" and config.search.enabled:  # the supernet must fit into the GPU's memory too
        key = run.key(budget, training, config.search.method, config.search.nodes)
    else:
        key = run.key(budget, training)

    def make(folder: Path) -> Planned:
        if split.parent:
            return Planned(key=key, plan=split.parent.spec.plan, budget=budget, searches=False)
        case_stats = []
        for case in track(split.training(), "Planning"):
            scan = read_enhanced(run, split, resolved, case)
            classes = split.read_target(run, case, scan.array.shape[1:]).flat()
            is_ct = stated_ct(split.inputs, case.traits.modalities, case.described_channels)
            case_stats.append(CaseStats.of(scan.array, scan.spacing, classes, is_ct))
        names = [label.name for label in split.labels]
        network_choice = split.network_choice(config)
        chosen, steps = make_plan(
            case_stats,
            names,
            config.plan.for_slice_axis(split.slice_axis, network_choice.neighbours),
            on_gpu=device.kind == "cuda",
            network_choice=network_choice,
            layers=_layers(run, split),
            steps_affordable=lambda candidate: _steps_affordable(candidate, training, config, device),
        )
        if not steps:
            raise InputError(
                f"A batch of {chosen.batch} patches of {describe_shape(chosen.patch)} does not fit into the GPU's "
                "memory. Lower plan.patch, plan.batch or plan.width, or leave them at auto."
            )
        if chosen.members > max(steps, 1):
            raise InputError(f"The budget has fewer steps than the {chosen.members} networks. Lower plan.members.")
        if chosen.network.encoder and config.network.pretrained:
            pretrained_encoder(run, chosen.network)  # fail before training if the encoder cannot be loaded
        paddings = usual_paddings([case.traits for case in split.training()], list(split.inputs.values()))
        if any(padding is not None and not window for padding, window in zip(paddings, chosen.windows, strict=True)):
            chosen = replace(chosen, paddings=paddings)
        return Planned(key=key, plan=chosen, budget=budget, searches=bool(config.search.enabled))

    planned = run.store.reuse_or_make(Planned, key, make)
    # A patch size that the user gave is written back unchanged, because `training.crop` must match it.
    patch = config.plan.patch or planned.plan.patch
    run.write_config(replace(planned.plan.as_settings(), patch=patch, window=config.plan.window))
    say(f"Plan, for {planned.budget} on {device} (editable in config.yaml):")
    for topic, text in planned.plan.describe().items():
        say(f"  {topic:<16}{text}")
    return planned


def _layers(run: Run, split: Split) -> Layers | None:
    readable = split.fitting_cases(run)
    cases = [case for case in split.training() if not case.unknown] or split.training()
    truths = (split.task.read_truth(readable, case) for case in cases)
    return plan_layers(run.config.plan.layers, split.task.kind, truths)


def fold_budget(total: Budget, run: StepRun, *, with_search: bool) -> Budget:
    """One fold's part of the budget.

    Folds that train in parallel each get all the minutes. Steps are always divided, so that all runners agree.
    """
    share = run.config.training_share(with_search=with_search)
    if run.folds_in_parallel and total.unit == "minutes":
        return total.share(share)
    return total.share(share / run.config.folds)


def _steps_affordable(candidate: Plan, budget: Budget, config: Config, device: Device) -> float:
    """How many training steps the budget allows. It is 0 if a step does not fit into the GPU's memory."""
    if budget.unit == "steps" and device.kind == "cpu":
        return budget.amount
    network = candidate.network
    sampler = random_patches(network, candidate.patch, candidate.batch)

    def training() -> Supervised:
        return Supervised(network.build(), network, sampler, validation=[], settings=config.training, device=device)

    def search() -> Search:
        supernet = Supernet(network, config.search.nodes)
        return Search(
            supernet,
            criterion_of(network),
            weight_sampler=sampler,
            architecture_sampler=sampler,
            settings=config.search,
            device=device,
        )

    cost = measure_step(training, device)
    if device.kind == "cuda":
        # The ensemble's size is chosen later, from the number of steps. Reserve memory for the largest ensemble.
        other_members = (config.plan.members or MAX_MEMBERS) - 1
        if not cost.fits(other_members * member_bytes(network)):
            return 0
        # The search's supernet takes several times the memory of the U-Net.
        if config.search.enabled and not measure_step(search, device).fits():
            return 0
    return budget.amount if budget.unit == "steps" else 60 * budget.amount / cost.seconds
