"""The same command on a finished run: it gives the earlier outcome, even if `work/` is gone."""

from collections.abc import Callable
from contextlib import suppress

from scanloom.errors import InputError, OutageError
from scanloom.pipeline.origin import Origin, WorkLostError, leave_finished
from scanloom.pipeline.run_folder import Run
from scanloom.pipeline.runner import Runner
from scanloom.pipeline.steps.report import Reported
from scanloom.registry.versions import resolve_version


def run_or_recall(run: Run, run_steps: Callable[[Run], Reported]) -> Reported:
    """Run the steps. If they cannot reuse a finished run's work, return that run's outcome."""
    try:
        return run_steps(run)
    except WorkLostError:
        origin = Origin.of(run)
        if not (origin and origin.is_finished):
            raise
    reported = Reported.model_validate_json(origin.outcome)
    with suppress(InputError, OutageError):  # the version's aliases may have moved since
        version = resolve_version(f"{run.name}/{reported.version.version}")
        if version.run_id == reported.version.run_id:
            reported.version = version
    return reported


def is_finished(run: Run) -> bool:
    """Whether the folder holds this very run, finished. Raises if the run would replace the folder's results."""
    if not run.keeps_results:
        return False
    origin = Origin.of(run)
    has_finished = bool(origin and origin.is_finished)
    try:
        Runner(run).run_until("fingerprint")
    except WorkLostError:
        if not has_finished:
            raise
    if has_finished:
        leave_finished(run)
    return has_finished
