"""The steps in order, in one process."""

from pathlib import Path

from scanloom.config.schema import Config
from scanloom.networks.device import Device
from scanloom.pipeline.cohort import Split
from scanloom.pipeline.run_folder import Run, claim_folder
from scanloom.pipeline.steps.assemble import assemble
from scanloom.pipeline.steps.convert import convert
from scanloom.pipeline.steps.evaluate import evaluate
from scanloom.pipeline.steps.fingerprint import fingerprint
from scanloom.pipeline.steps.gate import gate
from scanloom.pipeline.steps.plan import Planned, plan
from scanloom.pipeline.steps.preprocess import preprocess
from scanloom.pipeline.steps.register import register
from scanloom.pipeline.steps.report import Reported, report
from scanloom.pipeline.steps.search import search
from scanloom.pipeline.steps.split import split
from scanloom.pipeline.steps.super_resolve import SuperResolved, super_resolve
from scanloom.pipeline.steps.train import train
from scanloom.pipeline.webhook import notify_failure
from scanloom.progress import say


def run_pipeline(data: str | Path, out: str | Path, config: Config, *, overwrite: bool = False) -> Reported:
    with claim_folder(data, out, config, overwrite=overwrite) as run:
        try:
            return run_steps(run)
        except Exception:
            notify_failure(run.name)
            raise


def plan_only(data: str | Path, out: str | Path, config: Config, *, overwrite: bool = False) -> None:
    with claim_folder(data, out, config, overwrite=overwrite) as run:
        _up_to_plan(run)


def run_steps(run: Run) -> Reported:
    cases, resolved, planned = _up_to_plan(run)
    prepared = preprocess(run, cases, resolved, planned)
    searched = search(run, cases, prepared)
    folds = [train(run, cases, prepared, searched, fold) for fold in range(run.config.folds)]
    assembled = assemble(run, cases, resolved, prepared, searched, folds)
    evaluated = evaluate(run, cases, assembled)
    registered = register(run, cases, resolved, searched, assembled, evaluated, gate(run, cases, assembled, evaluated))
    return report(run, cases, resolved, searched, assembled, evaluated, registered)


def up_to_split(run: Run) -> Split:
    Device.named(run.config.device)  # an absent GPU is refused before any work
    converted = convert(run, fingerprint(run))
    for finding in converted.findings:  # with real names, which a step must keep out of a pod's log
        if finding.severity == "warning":
            say(f"Warning: {finding}")
    return split(run, converted)


def _up_to_plan(run: Run) -> tuple[Split, SuperResolved, Planned]:
    cases = up_to_split(run)
    resolved = super_resolve(run, cases)
    return cases, resolved, plan(run, cases, resolved)
