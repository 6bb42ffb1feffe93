"""The labels of a data set: their numbers, their names, and the codes or structures that stand for them in masks."""

import operator
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from itertools import pairwise
from urllib.parse import quote

import numpy as np
from pydantic import BaseModel, Field

from scanloom.data.annotations.mask import MAJORITY, MAX_LABELS, Legend, Mask, Named
from scanloom.data.audit.findings import some
from scanloom.data.settings import DataSettings, is_named, name_key
from scanloom.errors import InputError
from scanloom.imaging.io.limits import require_regions_fit
from scanloom.imaging.io.masks import LARGEST_VALUE, WHITE
from scanloom.imaging.palette import COLOUR, colour_of
from scanloom.imaging.segmentation import FULL_AGREEMENT, IGNORED, Segmentation
from scanloom.task_kinds import TASK_KINDS, TaskName

BACKGROUND_NAME = "background"


class Label(BaseModel):
    """One label of a data set. `codes` are the values or colours that stand for it in mask files."""

    number: int
    name: str
    codes: list[int]  # predictions are painted with the first
    # The code that changed places with 0 in the masks that the label was read from.
    background: int = Field(default=0, exclude_if=operator.not_)
    # Of a region of nnU-Net. Such regions are predicted as one label map, in which each is painted over the last.
    is_painted_in_order: bool = Field(default=False, exclude_if=operator.not_)

    @property
    def folder(self) -> str:
        return as_folder(self.name)

    @property
    def has_name(self) -> bool:
        return self.name != str(self.number)

    def voxels(self, legend: Legend) -> int:
        named = sum(each.voxels for each in legend.named(self.name))
        return named + sum(legend.codes.get(code, 0) for code in self.codes)


def as_folder(name: str) -> str:
    """The name as a folder's name. Characters that are unsafe in a path are percent-encoded."""
    return "".join(c if c.isalnum() or c in " _-+" else quote(c, safe="").replace(".", "%2E") for c in name)


def class_legend(names: Iterable[str]) -> Legend:
    """A legend of class names, so that `find_labels` numbers classes as it numbers structures."""
    return Legend(
        structures={name: Named(number=0, voxels=1) for name in sorted(names, key=lambda name: (name_key(name), name))}
    )


def find_labels(legends: Sequence[Legend], *, names: Mapping[int, str], known: Sequence[Label] = ()) -> list[Label]:
    """Extend the `known` labels by what the masks hold. No known label changes its number or its name."""
    require_same_layers(legends)
    background = max((legend.background for legend in legends), default=0)
    if any(legend.background and legend.structures is None for legend in legends):
        names = _swapped_names(names, background)
    labels = _number_codes([legend.codes for legend in legends], known, names)
    _name_labels(labels.values(), legends, names, known)
    _add_structures(labels, legends, names)
    _give_region_values(labels.values(), legends, known)
    if not background and any(legend.has_black_ink for legend in legends):
        background = WHITE
    for label in labels.values():
        label.background = background or label.background
    counts = Counter(name_key(label.name) for label in labels.values())
    repeated = [name for name, count in counts.items() if count > 1]
    if repeated:  # their output files and scores would collide
        raise InputError(f"Several labels are named {repeated[0]!r}.", fix="Give each a name of its own.")
    if len(labels) > MAX_LABELS:
        raise InputError(
            f"The masks hold {len(labels)} labels; the limit is {MAX_LABELS}.",
            fix="Save smoothed masks as label maps, or pick from data.structures.",
        )
    return [labels[number] for number in sorted(labels)]


def _swapped_names(names: Mapping[int, str], background: int) -> dict[int, str]:
    """The names once the background has changed places with 0. A label that is stored as 0 keeps its name."""
    swapped = {code: name for code, name in names.items() if code not in (0, background)}
    if 0 in names and not is_named(names[0], BACKGROUND_NAME):
        swapped[background] = names[0]
    return swapped


def _give_region_values(labels: Collection[Label], legends: Sequence[Legend], known: Sequence[Label]) -> None:
    """Give each region of nnU-Net the value that it is painted with."""
    structures = [pair for legend in legends for pair in (legend.structures or {}).items()]
    values = {name_key(name): each.value for name, each in structures if each.value is not None}
    if not values:
        return
    others = [label.name for label in known if name_key(label.name) not in values]
    if others and not any(legend.codes for legend in legends):
        raise InputError(
            f"This model has the labels {some(others)}, but dataset.json joins the masks' values into other regions.",
            fix="Choose another --name, or list the model's labels in dataset.json.",
        )
    is_in_order = [name_key(label.name) for label in labels] == list(values)
    for label in labels:
        label.is_painted_in_order = is_in_order
        if is_in_order:
            label.codes = [values[name_key(label.name)]]


def require_same_layers(legends: Sequence[Legend], cases: Sequence[str] = ()) -> None:
    """Refuse cases whose boundary lines differ, since one label map cannot hold two divisions of the same tissue."""
    kinds: dict[tuple, tuple[str, list[str]]] = {}
    for position, legend in enumerate(legends):
        if legend.is_of_lines and legend.structures:
            kind = tuple((name_key(name), *layer.parts) for name, layer in legend.structures.items())
            _, members = kinds.setdefault(kind, (", ".join(legend.structures), []))
            if cases:
                members.append(cases[position])
    if len(kinds) > 1:
        listed = "; ".join(f"{layers} in {some(names) or 'some cases'}" for layers, names in kinds.values())
        raise InputError(
            f"The cases differ in their boundary lines, and so in their layers: {listed}.",
            fix=(
                "Give every case the same lines, and leave untraced ones empty. "
                "Or pick the layers that the cases share with data.structures."
            ),
        )


def _number_codes(masks: Sequence[Collection[int]], known: Sequence[Label], named: Collection[int]) -> dict[int, Label]:
    """Give each new code a label number.

    A mask value is its own number. A colour takes the next free number. In binary masks, 255 becomes 1.
    """
    labels = {label.number: label.model_copy(deep=True) for label in known}
    old = {code for label in known for code in label.codes}
    codes = (old | {code for mask in masks for code in mask}) - {0}
    has_colours = max(codes, default=0) >= COLOUR
    is_binary = codes <= {1, WHITE} and not any(1 in mask and WHITE in mask for mask in (*masks, named))
    for code in sorted(codes - old, key=colour_of):
        if any(label.number == code for label in known):
            number = code  # a mask that `convert` numbered
        elif has_colours:
            number = max(labels, default=0) + 1
        else:
            number = 1 if is_binary and WHITE not in labels else code
        labels.setdefault(number, Label(number=number, name=str(number), codes=[])).codes.append(code)
    return labels


def _name_labels(
    labels: Iterable[Label], legends: Sequence[Legend], names: Mapping[int, str], known: Sequence[Label]
) -> None:
    """Give each label its name from `names`. Raise if a known name has been replaced, or has another number now."""
    fix = "Restore the earlier names and numbers, or choose another --name."
    numbers = {name_key(label.name): label.number for label in known if label.has_name}
    codes = {code for legend in legends for code in legend.codes}
    structures = {name_key(name) for legend in legends for name in legend.structures or ()}
    for label in labels:
        if name_key(label.name) in structures and codes.isdisjoint(label.codes):
            continue  # a structure is known by its name, whatever its number
        name = next(filter(None, map(names.get, (label.number, *label.codes))), None)
        if name is None or name == str(label.number):
            continue
        if label.has_name and name_key(name) != name_key(label.name):
            raise InputError(f"Label {label.number} was {label.name!r} in earlier runs, and is now {name!r}.", fix=fix)
        earlier = numbers.get(name_key(name), label.number)
        if earlier != label.number:
            raise InputError(f"{name!r} was label {earlier} in earlier runs, and is now label {label.number}.", fix=fix)
        label.name = name


def _add_structures(labels: dict[int, Label], legends: Sequence[Legend], names: Mapping[int, str]) -> None:
    """Add a label for each new structure.

    Its number comes from `names`, or else from the first file that has the structure.
    If that number is taken or out of range, the next free number is used.
    """
    keys = {name_key(label.name) for label in labels.values()}
    unnamed = [label.name for label in labels.values() if not label.has_name]
    stated = {name_key(name): (number, name) for number, name in names.items()}
    structures = [pair for legend in legends for pair in (legend.structures or {}).items()]
    for name, structure in structures:
        if name_key(name) in keys:
            continue
        if unnamed and any(legend.codes for legend in legends):
            raise InputError(
                f"Some cases have structures such as {name!r}, and others the unnamed values {some(unnamed)}.",
                fix='Name the values in a dataset.json: {"labels": {"liver": 1}}.',
            )
        number, name = stated.get(name_key(name), (structure.number, name))
        if number in labels or not 0 < number < LARGEST_VALUE:
            number = max(labels, default=0) + 1
        labels[number] = Label(number=number, name=name, codes=[number])
        keys.add(name_key(name))


def task_for(legends: Sequence[Legend], settings: DataSettings) -> TaskName:
    """The task that is set, or else the task that the masks' `legends` imply. Without masks, it is classification."""
    if settings.task:
        return settings.task
    if not legends:
        return "classes"
    return "regions" if any(legend.needs_regions for legend in legends) else "labels"


def unknown_labels(legend: Legend, labels: Sequence[Label], settings: DataSettings) -> tuple[int, ...]:
    """The labels that were not annotated in this case, as positions in `labels` counted from 1."""
    listed = set(map(name_key, legend.structures or ()))
    unlabelled = set(map(name_key, legend.unlabelled))

    def is_unknown(label: Label) -> bool:
        if name_key(label.name) in unlabelled or str(label.number) in unlabelled:
            return True
        if legend.structures is None or legend.lists_only_present or name_key(label.name) in listed:
            return False
        return not any(is_named(label.name, pattern) for pattern in settings.empty_if_missing)

    return tuple(position for position, label in enumerate(labels, 1) if is_unknown(label))


def agreement_of(mask: Mask, label: Label) -> np.ndarray:
    """The share of raters who marked each voxel with the label, from 0 to 255."""
    if mask.legend.structures is None:
        return np.isin(mask.codes, label.codes) * np.uint8(WHITE)
    found = mask.agreement(label.name)
    return np.zeros(mask.codes.shape, np.uint8) if found is None else found


def as_percent(greys: np.ndarray) -> np.ndarray:
    """Rescale agreements from 0-255 to 0-100."""
    return np.rint(np.arange(WHITE + 1) * FULL_AGREEMENT / WHITE).astype(np.uint8)[greys]


def to_segmentation(mask: Mask, labels: Sequence[Label], task: TaskName, unknown: tuple[int, ...] = ()) -> Segmentation:
    """The mask in the data set's numbering, as a label map or as a channel for each region."""
    as_regions = TASK_KINDS[task].for_regions
    if as_regions:
        require_regions_fit(len(labels), mask.codes.size)
    values = np.zeros((len(labels) if as_regions else 1, *mask.codes.shape), np.uint8)
    # In a label map, smaller structures are painted last, so they win where structures overlap.
    for position, label in sorted(enumerate(labels, 1), key=lambda pair: -pair[1].voxels(mask.legend)):
        if as_regions:
            values[position - 1] = as_percent(agreement_of(mask, label))
        elif label.voxels(mask.legend):
            values[0][agreement_of(mask, label) >= MAJORITY] = position
    if TASK_KINDS[task].is_nested:
        for inner, outer in pairwise(values[::-1]):
            np.maximum(inner, outer, out=outer)
    if mask.ignored is not None:
        values[:, mask.ignored] = IGNORED
    return Segmentation(values, as_regions, unknown)
