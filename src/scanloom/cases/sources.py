"""Cases as they lie in the user's data."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from pydantic import BaseModel

from scanloom.errors import InputError
from scanloom.setting import setting
from scanloom.storage.place import Entry

Side = Literal["train", "validation", "test"]

ONLY_CHANNEL = "image"


@dataclass(frozen=True)
class DataSettings:
    patient_pattern: str | None = setting(
        None,
        "A regular expression whose groups pick the patient from an image's path within the data, less its suffix.",
    )
    test_share: float = setting(0.2, "The share of patients to test on, where the data gives no split.", gt=0, lt=1)
    validation_share: float = setting(0.1, "The share of the other patients to validate on; at least one.", gt=0, lt=1)
    fill_nan: float | None = setting(None, "The value for NaN and infinite voxels. Unset, such scans are refused.")
    settle_minutes: float = setting(
        5.0, "In S3, a DICOM series waits until it has been left alone for this long.", ge=0
    )

    def __post_init__(self) -> None:
        try:
            if self.patient_pattern and not re.compile(self.patient_pattern).groups:
                raise ValueError("patient_pattern needs a (group) around the patient's id")
        except re.error as error:
            raise ValueError(f"patient_pattern is not a regular expression: {error}") from error


class Source(BaseModel):
    name: str
    images: dict[str, Path]  # by channel
    label: Path | None = None
    patient: str = ""
    volume: str = ""
    site: str = ""
    side: Side | None = None
    pixel_spacing: tuple[float, ...] | None = None
    objects: list[Entry] = []  # in S3: the objects as they were listed

    @property
    def first_image(self) -> Path:
        return next(iter(self.images.values()))

    @property
    def paths(self) -> list[Path]:
        return [*self.images.values(), *([self.label] if self.label else [])]

    def moved(self, old_root: Path, new_root: Path) -> "Source":
        images = {name: new_root / path.relative_to(old_root) for name, path in self.images.items()}
        return self.model_copy(
            update={"images": images, "label": self.label and new_root / self.label.relative_to(old_root)}
        )


class DataSet(BaseModel):
    root: Path
    bucket: str = ""  # for data in S3, the URI that `root` stands for
    sources: list[Source]
    label_names: dict[int, str] = {}
    problems: list[str] = []  # found while listing, and reported with the audit's
    stray_labels: list[str] = []  # a problem on disk; in S3 their scans may yet arrive

    def refuse_output_inside(self, out: Path, data: str | Path) -> None:
        """Beside a sheet or a lone scan, a new folder is fine. Inside a folder of scans it is not."""
        if self.bucket:
            return
        out, data = out.resolve(), Path(data)
        holders = {path if path.is_dir() else path.parent for source in self.sources for path in source.paths}
        closed = {folder.resolve() for folder in (holders - {self.root}) | ({data} if data.is_dir() else set())}
        if out == self.root.resolve() or not closed.isdisjoint([out, *out.parents]):
            raise InputError(f"{out} lies in your data, where scanloom writes nothing. Choose another --out.")
