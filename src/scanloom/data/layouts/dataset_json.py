"""dataset.json, as Decathlon and nnU-Net write it."""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Self

from pydantic import BaseModel, ValidationError, model_validator

from scanloom.data.annotations.label_regions import LabelRegion
from scanloom.data.layouts.layout import DataTree
from scanloom.data.sources import DataSet
from scanloom.errors import InputError
from scanloom.imaging.io.masks import LARGEST_VALUE

FILE_NAME = "dataset.json"


class Description(BaseModel):
    """The content of dataset.json. In `labels`, Decathlon maps numbers to names, and nnU-Net names to numbers."""

    labels: dict[str, int | str | list[int]] = {}
    channel_names: dict[int, str] = {}
    modality: dict[int, str] = {}
    regions_class_order: list[int] | None = None

    @model_validator(mode="after")
    def _has_a_value_for_each_region(self) -> Self:
        order = self.regions_class_order
        if self._region_values and order and len(order) != len(self._region_values):
            raise ValueError(f"regions_class_order has {len(order)} values for {len(self._region_values)} regions")
        if not all(0 <= value < LARGEST_VALUE for value in order or ()):
            raise ValueError("regions_class_order has a value that no label map can hold")
        return self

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
        """The names of the masks' values. Regions are named in `regions` instead."""
        if all(key.isdecimal() for key in self.labels):
            names = {int(key): str(name) for key, name in self.labels.items()}
        else:
            names = {values[0]: name for name, values in self._values.items() if name not in self._region_values}
        return {number: name for number, name in names.items() if name.strip()}

    @property
    def regions(self) -> list[LabelRegion]:
        order: Sequence[int | None] = self.regions_class_order or [None] * len(self._region_values)
        pairs = zip(self._region_values.items(), order, strict=False)
        return [LabelRegion(name=name, values=values, painted_as=painted) for (name, values), painted in pairs]

    @property
    def _values(self) -> dict[str, list[int]]:
        listed = {name: each if isinstance(each, list) else [each] for name, each in self.labels.items()}
        return {
            name: [int(value) for value in values]
            for name, values in listed.items()
            if values and all(str(value).isdecimal() for value in values)
        }

    @property
    def _region_values(self) -> dict[str, list[int]]:
        """As in nnU-Net, once a label joins several values, all but the background and `ignore` are regions."""
        if all(len(values) == 1 for values in self._values.values()):
            return {}
        return {name: values for name, values in self._values.items() if any(values) and name.lower() != "ignore"}


def description_files(tree: DataTree) -> list[Path]:
    """The path of dataset.json, as `Layout.side_files` for a layout that reads no other table or description."""
    return [tree.root / FILE_NAME]


def describe_channels(data: DataSet, side_files: Iterable[Path]) -> None:
    """Give each case the channel names and regions of dataset.json, if the layout reads that file."""
    for path in side_files:
        if path.name == FILE_NAME:
            description = read_description(path.parent)
            channels = description.channels
            regions = description.regions
            for source in data.sources:
                source.described_channels = channels
                source.label_regions = regions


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
