"""Records the cases that a batch prediction from S3 to S3 has finished, so that a retried pod skips them."""

from collections import defaultdict
from collections.abc import Iterable

from pydantic import BaseModel, ValidationError

from scanloom.data.sources import Source
from scanloom.storage.root import Entry, StorageRoot, home
from scanloom.storage.store import code_version, digest

PREDICTIONS = "predictions"  # a folder in the store
PROGRESS = "progress-"  # the prefix of each batch's folder in it


class Predicted(BaseModel):
    warnings: str
    rows: dict[str, list[dict[str, str]]]  # by table
    checksums: dict[str, str] = {}  # of the case's files in the destination


class BatchProgress:
    """Records finished cases in the store until the batch ends.

    `recipe` holds everything that affects the results. A batch with a different recipe does not use these records.
    """

    def __init__(self, out: StorageRoot, *recipe: object) -> None:
        self._out = out
        self._folder = f"{PREDICTIONS}/{PROGRESS}{digest(code_version(), out.uri, *recipe)}"
        self._earlier = {entry.name for entry in (home() / self._folder).entries()}

    def find(self, source: Source) -> Predicted | None:
        """The case's recorded result. None if the case is unfinished, or if its scan or output files have changed."""
        if digest(source) not in self._earlier:
            return None
        try:
            predicted = Predicted.model_validate_json(home().read(f"{self._folder}/{digest(source)}") or "")
        except ValidationError:
            return None
        return predicted if self._checksums(predicted.checksums) == predicted.checksums else None

    def add(self, source: Source, predicted: Predicted, files: Iterable[str]) -> None:
        predicted = predicted.model_copy(update={"checksums": self._checksums(files)})
        home().write(f"{self._folder}/{digest(source)}", predicted.model_dump_json().encode())

    def end(self) -> None:
        home().delete(self._folder)

    def _checksums(self, files: Iterable[str]) -> dict[str, str]:
        return {name: self._out.checksums(name).get(name, "") for name in files}


def unfinished_batches() -> dict[str, list[Entry]]:
    """The progress files of running and stopped batches, by their folder in the store. They hold case names."""
    batches = defaultdict(list)
    for entry in (home() / PREDICTIONS).entries():
        if entry.name.startswith(PROGRESS):
            batches[f"{PREDICTIONS}/{entry.name.partition('/')[0]}"].append(entry)
    return batches
