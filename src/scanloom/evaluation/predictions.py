"""`scanloom evaluate`: scoring predictions that any program wrote."""

from abc import ABC, abstractmethod
from collections import defaultdict
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory

from scanloom.data.audit.findings import Finding
from scanloom.data.loading import take_each
from scanloom.data.settings import DataSettings
from scanloom.data.sources import DataSet, Source
from scanloom.errors import InputError, raise_problems
from scanloom.evaluation.scores import PrintableScores
from scanloom.imaging.io.files import files_of, suffix_of, without_suffix


class FileScorer[Read](ABC):
    """Scores the predictions at `path`. A subclass knows one form of prediction."""

    def __init__(self, data: DataSet, path: Path, settings: DataSettings) -> None:
        self.data = data
        self.path = path
        self.settings = settings
        self.problems: list[str] = []  # errors in the predictions, which data.skip_bad_cases does not skip

    @abstractmethod
    def read_case(self, source: Source, scratch: Path) -> Read | None:
        """Keep what `score` needs of the case. Large arrays go in `scratch`, which is this case's own folder."""

    @abstractmethod
    def score(self, cases: list[Read], /) -> PrintableScores: ...

    def run(self) -> tuple[PrintableScores, list[Finding]]:
        """The scores, and the warnings about the data."""
        tested = _rows_to_score(self.data)
        with TemporaryDirectory() as scratch:

            def read(index: int) -> Read | None:
                folder = Path(scratch, str(index))
                folder.mkdir()
                return self.read_case(tested.sources[index], folder)

            cases, findings = take_each(tested, read, self.settings)
            raise_problems([str(finding) for finding in findings if finding.severity == "error"] + self.problems)
            if not cases:
                raise InputError(
                    *map(str, findings), f"{self.data.root}: no case has a label to score. Check the labels."
                )
            return self.score([case for case in cases if case is not None]), findings

    @cached_property
    def files(self) -> dict[str, list[Path]]:
        """The images in the folder and in its direct subfolders, by case."""
        files = defaultdict(list)
        for path in files_of(self.path):
            if suffix_of(path.name) and self.path in path.parents[:2]:
                files[without_suffix(path.name)].append(path)
        return files


def _rows_to_score(data: DataSet) -> DataSet:
    """The test rows, or all cases where there is no split."""
    has_split = any(source.side for source in data.sources)
    tested = data.model_copy(update={"sources": [s for s in data.sources if s.side == "test" or not has_split]})
    if not tested.sources:
        raise InputError(f"{data.root}: no row is marked test. Mark some, or remove the split column.")
    return tested
