"""dataset.json, as Decathlon and nnU-Net write it."""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from pydantic import BaseModel, ValidationError

from scanloom.data.audit.findings import Finding
from scanloom.data.layouts.layout import DataTree
from scanloom.data.sources import DataSet
from scanloom.errors import InputError

FILE_NAME = "dataset.json"


class Description(BaseModel):
    """The content of dataset.json. In `labels`, Decathlon maps numbers to names, and nnU-Net names to numbers."""

    labels: dict[str, int | str | list[int]] = {}
    channel_names: dict[int, str] = {}
    modality: dict[int, str] = {}

    @property
    def channels(self) -> list[str]:
        stated = self.channel_names or self.modality
        names = ["_".join(re.findall(r"\w+", name.lower())) for _, name in sorted(stated.items())]
        if len(set(names)) == len(names):
            return names
        return [f"{name}_{number}" for number, name in enumerate(names)]

    def channels_or(self, model_channels: Sequence[str]) -> Sequence[str]:
        """The channel names that a scan's file name may end in.

        They come from dataset.json. If it lists none, `model_channels` is used, provided that there are several.
        """
        if self.channels:
            return self.channels
        return model_channels if len(model_channels) > 1 else ()

    @property
    def label_names(self) -> dict[int, str]:
        if all(key.isdecimal() for key in self.labels):
            names = {int(key): str(name) for key, name in self.labels.items()}
        else:
            names = {int(str(number)): name for name, number in self.labels.items() if str(number).isdecimal()}
        return {number: name for number, name in names.items() if name.strip()}

    def unused_regions(self) -> list[Finding]:
        """A warning if the file lists nnU-Net regions, since scanloom does not train on those."""
        names = [name for name, values in self.labels.items() if isinstance(values, list)]
        if not names:
            return []
        problem = f"dataset.json joins labels into the regions {', '.join(names)}; each label is learnt by itself."
        fix = "To learn the regions, give them as label_<name> columns of a case sheet."
        return [Finding(severity="warning", kind="unused regions", problem=problem, fix=fix)]


def description_files(tree: DataTree) -> list[Path]:
    """The path of dataset.json, as `Layout.side_files` for a layout that reads no other table or description."""
    return [tree.root / FILE_NAME]


def describe_channels(data: DataSet, side_files: Iterable[Path]) -> None:
    """Give each case the channel names of dataset.json, if that is among the files that the layout reads."""
    for path in side_files:
        if path.name == FILE_NAME:
            channels = read_description(path.parent).channels
            for source in data.sources:
                source.described_channels = channels


def read_description(folder: Path) -> Description:
    """Read the folder's dataset.json. If there is none, the description is empty."""
    path = folder / FILE_NAME
    if not path.is_file():
        return Description()
    try:
        return Description.model_validate_json(path.read_text(encoding="utf-8-sig"))
    except (ValidationError, UnicodeError) as error:
        cause = error.errors()[0]["msg"] if isinstance(error, ValidationError) else error
        raise InputError(
            f"{path}: it is not a Decathlon or nnU-Net description ({cause}).", fix="Correct the file."
        ) from error
