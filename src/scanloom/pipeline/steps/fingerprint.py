"""Step: list the data, and digest its content. Never cached, so that new or changed scans are seen."""

from pathlib import Path

from scanloom.data.open_data import open_data
from scanloom.data.paths import relative_name
from scanloom.data.sources import DataSet, Source
from scanloom.data.splitting.ledger import read_ledger, update_ledger
from scanloom.errors import InputError
from scanloom.imaging.io.files import files_of
from scanloom.pipeline.run_folder import Run
from scanloom.progress import say, track
from scanloom.storage.files import file_digest
from scanloom.storage.store import Manifest, code_version, digest, step_key

WAITING_FILE = "waiting.txt"


class Listed(Manifest):
    data: DataSet
    digests: list[str]  # by source
    fingerprint: str
    waiting: int
    signature: str  # of the data, the settings and the code
    is_unchanged: bool  # since the last finished run


def fingerprint(run: Run) -> Listed:
    data, ledger = open_data(run.data, run.config.data), read_ledger(run.name)
    data.sources = [each for each in data.sources if not ledger.has_withdrawn(case=each.name, patient=each.patient)]
    waiting = _set_aside_unready(data, run.config.data.settle_minutes) if data.bucket else []
    run.store.publish(WAITING_FILE, "".join(f"{line}\n" for line in waiting) or None)
    if waiting:
        say(f"{len(waiting)} case(s) wait for the next run; {WAITING_FILE} lists them.")
    if not data.sources:
        raise InputError(f"{run.data}: no case is ready. Run again later.\n" + "\n".join(waiting[:10]))
    if data.bucket:
        from scanloom.data.layouts.bucket import measure_objects  # boto3 is slow to import

        measure_objects(data, run.data)
    digests = [source_digest(source, data.root) for source in track(data.sources, "Listing files")]
    found = digest(digests, data.label_names, data.problems, data.stray_labels)
    signature = digest(found, ledger.withdrawn, run.config, code_version())
    listed = Listed(
        key=step_key("fingerprint", found),
        data=data,
        digests=digests,
        fingerprint=found,
        waiting=len(waiting),
        signature=signature,
        is_unchanged=signature == ledger.last_finished,
    )
    # A new ledger is not written until the data has passed. A run that may end here has nothing to clean up.
    if ledger.is_test and not listed.is_unchanged:
        update_ledger(run.name, lambda current: current.is_finished.update({run.folder: False}))
    return run.store.save(listed)


def source_digest(source: Source, root: Path) -> str:
    """Paths count from the data's root, so that a moved data set keeps its fingerprint."""
    contents: list = [(entry.name, entry.size, entry.md5) for entry in source.objects] or [
        [file_digest(file) for file in files_of(path) if file.exists()] for path in source.paths
    ]
    names = list(source.images), list(source.regions), [len(files) for files in source.members.values()]
    facts = source.model_dump(exclude={"images", "members", "labels", "regions", "problems", "objects"})
    return digest(facts, names, len(source.problems), relative_name(source.first_image, root), contents)


def _set_aside_unready(data: DataSet, settle_minutes: float) -> list[str]:
    """A bucket is live, so what is incomplete there is not an error."""
    from scanloom.data.layouts.bucket import why_waiting  # boto3 is slow to import

    channels = max((len(source.images) for source in data.sources), default=0)
    causes = {
        source.name: why_waiting(data, source, channels=channels, settle_minutes=settle_minutes)
        if is_labelled
        else "it has no label yet"
        for source, is_labelled in zip(data.sources, data.labelled(), strict=True)
    }
    waiting = [f"{name}: {cause}" for name, cause in causes.items() if cause] + data.stray_labels
    data.sources, data.stray_labels = [source for source in data.sources if not causes[source.name]], []
    return waiting
