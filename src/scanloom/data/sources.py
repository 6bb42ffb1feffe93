"""The cases of a data set, as paths. Nothing here has been read yet."""

import operator
from collections.abc import Callable
from pathlib import Path
from typing import Annotated

from pydantic import BaseModel, Field, PlainSerializer, PlainValidator

from scanloom.data.annotations.label_regions import LabelRegion
from scanloom.data.audit.findings import Finding, some
from scanloom.data.layouts.patterns import Patterns
from scanloom.data.layouts.words import SplitName
from scanloom.errors import InputError, Problem
from scanloom.imaging.image import CineFrame
from scanloom.storage.root import Entry
from scanloom.wording import count

STRAY_LABEL_FIX = "Give it its scan's name, add the scan, or remove it."


def _store_problem(problem: Problem) -> dict[str, str]:
    return {"cause": problem.cause, "fix": problem.fix}


def _load_problem(stored: dict[str, str] | str) -> Problem:
    """A manifest of release 0.1 holds the whole message as one string."""
    if isinstance(stored, dict):
        return Problem(stored["cause"], fix=stored["fix"])
    return Problem.of(stored)


StoredProblem = Annotated[Problem, PlainValidator(_load_problem), PlainSerializer(_store_problem)]


class Source(BaseModel):
    """One case: its files, and what the layout knows about it."""

    name: str
    images: dict[str, Path]  # by channel
    members: dict[str, list[Path]] = {}  # by channel: the files of a DICOM series, whose folder may hold others too
    labels: list[Path] = []  # one label map, or any number of SEG and RTSTRUCT files
    regions: dict[str, Path] = {}
    # Unlike a sheet's regions, these make a label map unless they overlap. Stored only if true, to keep digests.
    has_structure_files: bool = Field(False, exclude_if=lambda value: not value)
    unlabelled: list[str] = []  # the labels that nobody looked for in this case
    label_regions: list[LabelRegion] = Field(default=[], exclude_if=operator.not_)  # those of nnU-Net's dataset.json
    coco: str = Field(default="", exclude_if=operator.not_)  # this image's part of a COCO file, as JSON
    class_name: str = ""
    patient: str = ""
    possible_patients: dict[str, str] = {}  # by heading: a sheet's id-like cells, if it has no patient column
    volume: str = ""  # the stack that a 2D image belongs to, or the cine that a frame belongs to
    frame: CineFrame | None = Field(None, exclude_if=lambda frame: frame is None)
    site: str = ""
    side: SplitName | None = None  # the split, if the data gives one
    pixel_spacing: tuple[float, ...] | None = None
    described_channels: list[str] = []  # the channel names of dataset.json
    problems: list[StoredProblem] = []  # found while listing
    objects: list[Entry] = []  # in S3: the objects as they were listed

    @property
    def first_image(self) -> Path:
        return next(iter(self.images.values()))

    @property
    def has_mask(self) -> bool:
        return bool(self.labels or self.regions or self.coco)

    @property
    def paths(self) -> list[Path]:
        scans = [path for channel, image in self.images.items() for path in self.members.get(channel, [image])]
        return [*scans, *self.labels, *self.regions.values()]

    def moved(self, old_root: Path, new_root: Path) -> Source:
        """A copy whose paths lie below `new_root`."""

        def move(path: Path) -> Path:
            return new_root / path.relative_to(old_root)

        update = {
            "images": {name: move(path) for name, path in self.images.items()},
            "members": {name: list(map(move, paths)) for name, paths in self.members.items()},
            "labels": list(map(move, self.labels)),
            "regions": {name: move(path) for name, path in self.regions.items()},
        }
        return self.model_copy(update=update)


class FileGroup(BaseModel):
    """Files of DATA that are used in the same way, or ignored for the same reason."""

    is_used: bool
    what: str
    files: list[str]  # within DATA

    def describe(self) -> str:
        files = count(len(self.files), "file")
        if self.is_used:
            return f"used: {files} ({self.what})"
        return f"ignored: {files} ({self.what}): {some(self.files)}"


class DataSet(BaseModel):
    """What a layout finds in the DATA argument."""

    root: Path
    bucket: str = ""  # for data in S3, the URI that `root` stands for
    sources: list[Source]
    label_names: dict[int, str] = {}
    problems: list[StoredProblem] = []  # found while listing, and not about a single case
    stray_labels: list[str] = []  # a message for each label with no scan. In S3, the scan may still arrive
    passed_over: list[Finding] = []  # findings about files that are not used
    may_be_patients: bool = False  # whether the folders that were read as classes could be patients
    patterns: Patterns = Patterns()  # empty if a table or DICOM headers say what belongs together
    files: list[FileGroup] = []  # every file of DATA, if the caller asked for them

    @property
    def has_classes(self) -> bool:
        """Whether the labels are classes. If the data has both classes and masks, the masks are used."""
        return any(each.class_name for each in self.sources) and not any(each.has_mask for each in self.sources)

    def labelled(self) -> list[bool]:
        """Whether each source has a label."""
        has_classes = self.has_classes
        return [bool(source.class_name) if has_classes else source.has_mask for source in self.sources]

    def stray_problems(self) -> list[Problem]:
        """The labels that have no scan, each with its fix."""
        return [Problem(message, fix=STRAY_LABEL_FIX) for message in self.stray_labels]

    def reword_messages(self, change: Callable[[str], str]) -> None:
        """Apply `change` to every message that listing has left."""
        self.problems = [problem.reworded(change) for problem in self.problems]
        self.stray_labels = list(map(change, self.stray_labels))
        for source in self.sources:
            source.problems = [problem.reworded(change) for problem in source.problems]
        for finding in self.passed_over:
            finding.problem = change(finding.problem)

    def refuse_output_inside(self, out: Path, data: str | Path) -> None:
        """Refuse an output folder inside a folder of scans. A new folder beside a sheet or a single scan is allowed."""
        if self.bucket:
            return
        folders = {path if path.is_dir() else path.parent for source in self.sources for path in source.paths}
        folders.discard(self.root)
        if Path(data).is_dir():
            folders.add(Path(data))
        protected = {folder.resolve() for folder in folders}
        out = out.resolve()
        if out == self.root.resolve() or not protected.isdisjoint([out, *out.parents]):
            raise InputError(f"{out} lies in your data, where scanloom writes nothing.", fix="Choose another --out.")
