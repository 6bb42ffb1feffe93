"""Cases as they lie in the user's data."""

from pathlib import Path
from typing import Literal

from pydantic import BaseModel

from scanloom.data.audit.findings import Finding
from scanloom.errors import InputError
from scanloom.storage.root import Entry

SplitName = Literal["train", "validation", "test"]


class Source(BaseModel):
    name: str
    images: dict[str, Path]  # by channel
    members: dict[str, list[Path]] = {}  # by channel: a series' own files, where its folder may hold others
    labels: list[Path] = []  # one label map, or any number of SEG and RTSTRUCT files
    regions: dict[str, Path] = {}
    unlabelled: list[str] = []  # the labels that nobody looked for in this case
    class_name: str = ""
    patient: str = ""
    volume: str = ""
    site: str = ""
    side: SplitName | None = None
    pixel_spacing: tuple[float, ...] | None = None
    problems: list[str] = []  # found while listing
    objects: list[Entry] = []  # in S3: the objects as they were listed

    @property
    def first_image(self) -> Path:
        return next(iter(self.images.values()))

    @property
    def has_mask(self) -> bool:
        return bool(self.labels or self.regions)

    @property
    def paths(self) -> list[Path]:
        scans = [path for channel, image in self.images.items() for path in self.members.get(channel, [image])]
        return [*scans, *self.labels, *self.regions.values()]

    def moved(self, old_root: Path, new_root: Path) -> "Source":
        def move(path: Path) -> Path:
            return new_root / path.relative_to(old_root)

        update = {
            "images": {name: move(path) for name, path in self.images.items()},
            "members": {name: list(map(move, paths)) for name, paths in self.members.items()},
            "labels": list(map(move, self.labels)),
            "regions": {name: move(path) for name, path in self.regions.items()},
        }
        return self.model_copy(update=update)


class DataSet(BaseModel):
    root: Path
    bucket: str = ""  # for data in S3, the URI that `root` stands for
    sources: list[Source]
    label_names: dict[int, str] = {}
    problems: list[str] = []  # found while listing, and of no one case
    stray_labels: list[str] = []  # a problem on disk; in S3 their scans may yet arrive
    passed_over: list[Finding] = []
    may_be_patients: bool = False  # the folders that were taken for classes

    @property
    def has_classes(self) -> bool:
        """Masks come first, where there are both."""
        return any(each.class_name for each in self.sources) and not any(each.has_mask for each in self.sources)

    def labelled(self) -> list[bool]:
        """For each source."""
        has_classes = self.has_classes
        return [bool(source.class_name) if has_classes else source.has_mask for source in self.sources]

    def refuse_output_inside(self, out: Path, data: str | Path) -> None:
        """Beside a sheet or a lone scan, a new folder is fine. Inside a folder of scans it is not."""
        if self.bucket:
            return
        out, data = out.resolve(), Path(data)
        holders = {path if path.is_dir() else path.parent for source in self.sources for path in source.paths}
        closed = {folder.resolve() for folder in (holders - {self.root}) | ({data} if data.is_dir() else set())}
        if out == self.root.resolve() or not closed.isdisjoint([out, *out.parents]):
            raise InputError(f"{out} lies in your data, where scanloom writes nothing. Choose another --out.")
