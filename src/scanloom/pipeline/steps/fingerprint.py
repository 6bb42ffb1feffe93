"""Step: list the data, and digest its content. It runs every time, so that new or changed scans are seen."""

from pathlib import Path

from scanloom.data.open_data import open_data
from scanloom.data.paths import relative_name
from scanloom.data.sources import DataSet, Source
from scanloom.data.splitting.ledger import read_ledger
from scanloom.errors import InputError
from scanloom.imaging.io.files import files_of
from scanloom.pipeline.graph import model_versions
from scanloom.pipeline.replacement import WAITING_FILE
from scanloom.pipeline.step_run import StepRun
from scanloom.pipeline.step_settings import keyed_values
from scanloom.progress import say, track
from scanloom.storage.files import file_digest
from scanloom.storage.store import Manifest, digest
from scanloom.wording import count


class Listed(Manifest):
    data: DataSet
    digests: list[str]  # one for each of the data's sources
    fingerprint: str  # a digest of all the data
    waiting: int  # the number of cases that have not fully arrived in S3
    signature: str  # a digest of all that decides the model: the data, the settings and the steps' versions
    is_unchanged: bool  # the last finished run had the same signature


def fingerprint(run: StepRun) -> Listed:
    data = open_data(run.data, run.config.data)
    run.record_patterns(data.patterns)
    ledger = read_ledger(run.name)
    waiting = _set_aside_unready(data, run.config.data.settle_minutes) if data.bucket else []
    run.store.publish(WAITING_FILE, "".join(f"{line}\n" for line in waiting) or None)
    if waiting:
        say(f"Left for the next run: {count(len(waiting), 'case')}. {WAITING_FILE} says why.")
    if not data.sources:
        raise InputError(f"{run.data}: no case is ready. Run again later.\n" + "\n".join(waiting[:10]))
    if data.bucket:
        from scanloom.data.layouts.bucket import measure_objects  # boto3 is slow to import

        measure_objects(data, run.data)
    digests = [source_digest(source, data.root) for source in track(data.sources, "Listing files")]
    data_digest = _data_digest(data, digests)
    signature = digest(data_digest, ledger.withdrawn, keyed_values(run.config), model_versions())
    listed = Listed(
        key=run.key(data_digest),
        data=data,
        digests=digests,
        fingerprint=data_digest,
        waiting=len(waiting),
        signature=signature,
        is_unchanged=signature == ledger.last_finished,
    )
    return run.store.save(listed)


def source_digest(source: Source, root: Path) -> str:
    """A digest of one case's files. Paths are relative to `root`, so that a moved data set keeps its fingerprint."""
    contents: list
    if source.objects:
        contents = [(entry.name, entry.size, entry.md5) for entry in source.objects]
    else:
        contents = [[file_digest(file) for file in files_of(path) if file.exists()] for path in source.paths]
    names = list(source.images), list(source.regions), [len(files) for files in source.members.values()]
    facts = source.model_dump(
        exclude={"images", "members", "labels", "regions", "problems", "objects", "possible_patients"}
    )
    return digest(facts, names, len(source.problems), relative_name(source.first_image, root), contents)


def _data_digest(data: DataSet, digests: list[str]) -> str:
    """A digest of the data set. Only the number of problems is hashed, so rewording a message changes nothing."""
    return digest(digests, data.label_names, [""] * len(data.problems), [""] * len(data.stray_labels))


def _set_aside_unready(data: DataSet, settle_minutes: float) -> list[str]:
    """Remove the incomplete cases from `data`, and return a line on each.

    An incomplete case is not an error, because its files may still be uploading.
    """
    from scanloom.data.layouts.bucket import why_waiting  # boto3 is slow to import

    channels = max((len(source.images) for source in data.sources), default=0)
    ready = []
    waiting = []
    for source, is_labelled in zip(data.sources, data.labelled(), strict=True):
        cause: str | None = "it has no label yet"
        if is_labelled:
            cause = why_waiting(data, source, channels=channels, settle_minutes=settle_minutes)
        if cause:
            waiting.append(f"{source.name}: {cause}")
        else:
            ready.append(source)
    waiting += data.stray_labels
    data.sources = ready
    data.stray_labels = []
    return waiting
