"""Cases as they lie in the user's data."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from pydantic import BaseModel

from scanloom.errors import InputError
from scanloom.setting import setting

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

    @property
    def first_image(self) -> Path:
        return next(iter(self.images.values()))

    @property
    def paths(self) -> list[Path]:
        return [*self.images.values(), *([self.label] if self.label else [])]


class DataSet(BaseModel):
    root: Path
    sources: list[Source]
    label_names: dict[int, str] = {}
    problems: list[str] = []  # found while listing, and reported with the audit's

    def refuse_output_inside(self, out: Path, data: Path) -> None:
        """Beside a sheet or a lone scan, a new folder is fine. Inside a folder of scans it is not."""
        out = out.resolve()
        holders = {path if path.is_dir() else path.parent for source in self.sources for path in source.paths}
        closed = {folder.resolve() for folder in (holders - {self.root}) | ({data} if data.is_dir() else set())}
        if out == self.root.resolve() or not closed.isdisjoint([out, *out.parents]):
            raise InputError(f"{out} lies in your data, where scanloom writes nothing. Choose another --out.")
