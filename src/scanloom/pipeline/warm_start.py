"""Starting a run from the champion."""

import shutil
from pathlib import Path

from scanloom.config.schema import Config
from scanloom.data.splitting.ledger import read_ledger
from scanloom.errors import InputError
from scanloom.inference.model import Model
from scanloom.inference.spec import ModelSpec
from scanloom.pipeline.cohort import Parent, Split
from scanloom.pipeline.run_folder import Run
from scanloom.progress import say
from scanloom.registry.versions import downloaded_model, find_champion
from scanloom.storage.outages import retry_on_outage
from scanloom.storage.store import Manifest, step_key


class Adopted(Manifest):
    parent: Parent | None = None
    outcome: str  # the sentence to print


def adopt_champion(run: Run, result: Split) -> None:
    """Make the champion the run's parent, or say why the run starts afresh.

    The choice is stored, because the run's own model may be the champion by the time the run is resumed.
    """
    key = step_key("parent", result.key, result.signature, read_ledger(run.name).withdrawn)
    adopted = run.store.reuse_or_make(Adopted, key, lambda folder: _choose(run, result, key, folder))
    parent = adopted.parent
    if parent:
        result.key = step_key("split", result.key, parent.version)
        result.parent = parent
        result.slice_axis = parent.spec.slice_axis
    say(adopted.outcome)


@retry_on_outage
def _choose(run: Run, result: Split, key: str, folder: Path) -> Adopted:
    def afresh(cause: str) -> Adopted:
        return Adopted(key=key, outcome=f"Starting afresh: {cause}.")

    champion = find_champion(run.name)
    if champion is None:
        return afresh("there is no champion")
    ledger = read_ledger(run.name)
    if str(champion.version) not in ledger.fitted_on or champion.version in ledger.versions_with_withdrawn():
        return afresh("the champion was, or may have been, trained on a patient who has withdrawn")
    with downloaded_model(f"{run.name}/{champion.version}") as downloaded:
        try:
            spec = Model.load(downloaded, device="cpu").spec
        except InputError:
            return afresh("the champion is damaged, or of another format")
        if not (result.suits(spec) and _preprocesses_alike(run.config, spec)):
            return afresh("the channels, labels or preprocessing differ from the champion's")
        if not spec.real_units and any(case.traits.is_converted for case in result.fitting):
            return afresh("the champion reads these scans as release 0.1 did, and this run in real units")
        if spec.architecture.choice != result.network_choice(run.config):
            return afresh("the network or its raters differ from the champion's")
        shutil.copytree(downloaded, folder / "model", dirs_exist_ok=True)
    parent = Parent(key=key, version=champion.version, spec=spec)
    return Adopted(key=key, parent=parent, outcome=f"Starting from version {champion.version}.")


def _preprocesses_alike(config: Config, spec: ModelSpec) -> bool:
    wanted = config.super_resolution
    had = spec.super_resolution
    enlarges_alike = wanted.method == "off"
    if had:
        enlarges_alike = (had.method, had.scale, had.shrink_back) == (wanted.method, wanted.scale, wanted.shrink_back)
    plan = config.plan.for_slice_axis(spec.slice_axis, spec.architecture.neighbours)
    return enlarges_alike and config.morphology == spec.morphology and plan.allows(spec.plan.as_settings())
