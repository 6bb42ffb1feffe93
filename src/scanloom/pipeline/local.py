"""Runs the graph in this process."""

from pathlib import Path

from scanloom.config.schema import Config
from scanloom.networks.device import Device
from scanloom.pipeline.finished_run import is_finished, run_or_recall
from scanloom.pipeline.run_folder import Run, claim_folder
from scanloom.pipeline.runner import Runner
from scanloom.pipeline.steps.convert import Converted
from scanloom.pipeline.steps.report import Reported
from scanloom.pipeline.webhook import notify_failure
from scanloom.progress import say


def run_pipeline(data: str | Path, out: str | Path, config: Config, *, overwrite: bool = False) -> Reported:
    with claim_folder(data, out, config, overwrite=overwrite) as run:
        try:
            return run_or_recall(run, run_steps)
        except Exception:
            notify_failure(run.name)
            raise


def plan_only(data: str | Path, out: str | Path, config: Config, *, overwrite: bool = False) -> Path:
    """Stop after planning, and return the file that holds the plan."""
    with claim_folder(data, out, config, overwrite=overwrite) as run:
        if not is_finished(run):
            up_to_split(run).run_until("plan")
        return run.config_file


def run_steps(run: Run) -> Reported:
    runner = up_to_split(run)
    runner.run_all()
    return runner.result("report", Reported)


def up_to_split(run: Run) -> Runner:
    """Run the steps up to the split, and print the audit's warnings. Return the runner, which can go on from there."""
    Device.named(run.config.device)  # refuses an absent GPU before any work
    runner = Runner(run)
    # The patterns and the warnings hold real names. The steps cannot print them, because they also run in pods.
    runner.run_until("fingerprint")
    for line in run.patterns.describe():
        say(line)
    runner.run_until("convert")
    for finding in runner.result("convert", Converted).findings:
        if finding.severity == "warning":
            say(f"Warning: {finding}")
    runner.run_until("split")
    return runner
