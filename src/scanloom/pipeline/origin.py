"""What a run folder's results were made from. It lets a later run stop before it would make other results."""

from collections.abc import Mapping

from pydantic import BaseModel, ValidationError

from scanloom.data.splitting.ledger import read_ledger, update_ledger
from scanloom.errors import InputError
from scanloom.pipeline.replacement import ORIGIN_FILE, SUCCESSOR
from scanloom.pipeline.run_folder import WAY_OUT, Run
from scanloom.pipeline.steps.fingerprint import Listed
from scanloom.progress import say
from scanloom.storage.store import Manifest


class Origin(BaseModel):
    """It is written before the results are, and again when the run has finished."""

    fingerprint: str  # as in `Listed`
    signature: str
    identities: dict[str, str] = {}  # of the model's inputs, by `result_name`
    trainings: list[str] = []  # the keys of the results that only training could make again
    is_finished: bool = False
    outcome: str = ""  # a finished run's `Reported`, as JSON. It outlasts `work/`

    @classmethod
    def of(cls, run: Run) -> Origin | None:
        try:
            return cls.model_validate_json(run.store.root.read(ORIGIN_FILE) or "")
        except ValidationError:
            return None

    def save(self, run: Run) -> None:
        run.store.publish(ORIGIN_FILE, self.model_dump_json(indent=1))


class WorkLostError(InputError):
    """The data and the settings are unchanged, but `work/` no longer leads to the folder's results."""


def result_name(step: str, fold: int | None = None) -> str:
    return step if fold is None else f"{step}-{fold}"


def identities_of(results: Mapping[str, Manifest]) -> dict[str, str]:
    return {name: result.identity for name, result in results.items()}


def finish(run: Run, outcome: str = "") -> None:
    """Record that the run is finished. With `--overwrite`, its results now replace the earlier ones."""
    origin = Origin.of(run)
    if origin:
        origin.model_copy(update={"is_finished": True, "outcome": outcome}).save(run)
    run.succeed_earlier_run()


def require_same_origin(run: Run, name: str, result: Manifest) -> None:
    """Raise if a step's result shows that going on would replace the folder's results with others."""
    origin = Origin.of(run)
    if origin is None:
        raise refusal(run, "an earlier release made it, and this release would train anew")
    if isinstance(result, Listed):
        if result.fingerprint != origin.fingerprint:
            raise refusal(run, "the data has changed since")
        if result.signature != origin.signature:
            raise refusal(run, "a withdrawal, an upgrade or a changed weights file would now give another result")
        if origin.is_finished:
            say(f"{run.folder} is finished, and its data and settings are unchanged. Nothing is trained.")
        if not all(map(run.store.was_finished, origin.trainings)):
            raise refusal(run, "its working files have been removed, so it would be trained anew", WorkLostError)
    elif origin.identities.get(name, result.identity) != result.identity:
        raise refusal(run, "its working files no longer lead to it, so it would be trained anew", WorkLostError)


def refusal(run: Run, cause: str, kind: type[InputError] = InputError) -> InputError:
    """The error that ends a run which leaves the folder as it is."""
    leave_finished(run)
    held = "a study's results" if run.study else "a trained model"
    return kind(f"{run.folder} holds {held}, but {cause}.", fix=WAY_OUT)


def leave_finished(run: Run) -> None:
    """Take back the mark by which `convert` tells `clean` that a run is under way in this folder."""
    origin = Origin.of(run)
    if (origin and not origin.is_finished) or run.store.root.local(SUCCESSOR).exists():
        return
    if read_ledger(run.name).is_finished.get(run.folder) is False:
        update_ledger(run.name, lambda ledger: ledger.is_finished.update({run.folder: True}))
