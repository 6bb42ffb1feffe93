"""Step: list the data, and digest its content. Never cached, so that new or changed scans are seen."""

from pathlib import Path

from scanloom.cases.find import find_cases
from scanloom.cases.sheet import relative_name
from scanloom.cases.sources import DataSet, Source
from scanloom.imaging.files import files_of
from scanloom.progress import track
from scanloom.steps.run_folder import Run
from scanloom.storage.files import file_digest
from scanloom.storage.store import Manifest, digest, step_key


class Listed(Manifest):
    data: DataSet
    fingerprint: str


def fingerprint(run: Run) -> Listed:
    data = find_cases(run.data)
    cases = [_describe(source, data.root) for source in track(data.sources, "Listing files")]
    found = digest(cases, data.label_names, data.problems)
    return run.store.save(Listed(key=step_key("fingerprint", found), data=data, fingerprint=found))


def _describe(source: Source, root: Path) -> object:
    """Paths count from the data's root, so that a moved data set keeps its fingerprint."""
    contents = [[file_digest(file) for file in files_of(path) if file.exists()] for path in source.paths]
    facts = source.model_dump(exclude={"images", "label"})
    return facts, list(source.images), relative_name(source.first_image, root), contents
