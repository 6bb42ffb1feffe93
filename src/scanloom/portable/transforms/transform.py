"""What a preprocessing operation is, and how a list of them is run and stored."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import fields
from importlib import import_module
from typing import ClassVar, NamedTuple, Protocol

import numpy as np

# A network maps a float32 batch to a float32 batch. scanloom runs it with torch, and an export with onnxruntime.
Network = Callable[[np.ndarray], np.ndarray]


class ScanArray(NamedTuple):
    array: np.ndarray  # float32 (channel, *axes), along the standard axes
    spacing: tuple[float, ...] | None  # in millimetres; a 2D image may have none


class Transform(Protocol):
    """A frozen dataclass whose fields can be written as JSON. Only a field named `network` is not written."""

    __dataclass_fields__: ClassVar[dict]

    def __call__(self, scan: ScanArray) -> ScanArray:
        """Return the changed scan. The given array must stay as it is."""

    def describe(self) -> list[str]:
        """Instructions for an export's README, so that a reader can implement the operation in another language."""


def apply_transforms(transforms: Iterable[Transform], scan: ScanArray) -> ScanArray:
    for transform in transforms:
        scan = transform(scan)
    return scan


def to_json(transform: Transform) -> dict[str, object]:
    kind = type(transform)
    module = kind.__module__.rpartition(".")[2]
    values = {each.name: getattr(transform, each.name) for each in fields(transform) if each.name != "network"}
    return {"transform": f"{module}.{kind.__name__}", **values}


def from_json(stored: dict[str, object], load_network: Callable[[str], Network]) -> Transform:
    """Rebuild a transform from `to_json`'s output. `load_network` is given the name of the transform's module."""
    values = dict(stored)
    module, name = str(values.pop("transform")).split(".")
    kind = getattr(import_module(f".{module}", __package__), name)
    if any(each.name == "network" for each in fields(kind)):
        values["network"] = load_network(module)
    return kind(**values)


def slices_of(channel: np.ndarray, slice_axis: int | None) -> np.ndarray:
    """A view of (slice, row, column). A 2D image, whose `slice_axis` is None, is a single slice."""
    return channel[None] if slice_axis is None else np.moveaxis(channel, slice_axis, 0)


def map_slices(change: Callable[[np.ndarray], np.ndarray], channel: np.ndarray, slice_axis: int | None) -> np.ndarray:
    changed = [change(each) for each in slices_of(channel, slice_axis)]
    return changed[0] if slice_axis is None else np.stack(changed, slice_axis)


def describe_slices(slice_axis: int | None) -> str:
    return "the image" if slice_axis is None else f"each slice along axis {slice_axis}"


def describe_sizes(sizes: Sequence[float]) -> str:
    return " x ".join(map(str, sizes))
