"""`scanloom evaluate`: scoring predictions that any program wrote."""

import re
from abc import ABC, abstractmethod
from collections import Counter, defaultdict
from collections.abc import Container
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory

from scanloom.data.audit.findings import Finding
from scanloom.data.loading import take_each
from scanloom.data.paths import relative_name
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
        return defaultdict(list, {case: files.get(self.name_among(case, files), []) for case in self._other_names})

    def name_among(self, case: str, names: Container[str]) -> str:
        """The name under which the case was predicted. It is the case's own if no other is among `names`."""
        return next((name for name in (case, *self._other_names[case]) if name in names), case)

    @cached_property
    def _other_names(self) -> dict[str, list[str]]:
        """For each case to score, the other names that can mean only that case."""
        names = {source.name: _other_names(source, self.data.root) for source in _rows_to_score(self.data).sources}
        counts = Counter(name for own in names.values() for name in own)
        counts.update(source.name for source in self.data.sources)
        return {case: [name for name in own if counts[name] == 1] for case, own in names.items()}


def _other_names(source: Source, root: Path) -> list[str]:
    """What `predict` calls the scan when it is given a folder further down, and what other programs call it."""
    folders = relative_name(source.first_image, root).split("/")
    by_path = ["_".join(folders[start:]) for start in range(len(folders))]
    channel = rf"[-_](000\d|{re.escape(next(iter(source.images)))})$"
    without_channel = [re.sub(channel, "", name, flags=re.IGNORECASE) for name in by_path]
    # The case's name may start with its split, or with the folder that `predict` was given.
    without_prefix = [source.name.removeprefix(f"{prefix}_") for prefix in (source.side, *folders[:-1]) if prefix]
    by_mask = [without_suffix(path.name) for path in source.labels]
    return list(dict.fromkeys([*by_path, *without_channel, f"{source.name}_0000", *by_mask, *without_prefix]))


def _rows_to_score(data: DataSet) -> DataSet:
    """The test cases; or the validation cases, if only those are set apart; or else all cases."""
    splits = {source.side for source in data.sources}
    scored = "validation" if splits == {None, "validation"} else "test"
    tested = data.model_copy(update={"sources": [s for s in data.sources if s.side == scored or not any(splits)]})
    if not tested.sources:
        raise InputError(f"{data.root}: no row is marked test. Mark some, or remove the split column.")
    return tested
