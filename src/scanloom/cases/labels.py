"""The labels of a data set: their numbers, their names, and the codes that stand for them in masks."""

from collections.abc import Collection, Mapping, Sequence

import numpy as np
from pydantic import BaseModel

from scanloom.errors import InputError
from scanloom.imaging.masks import COLOUR, colour_of

MOST_LABELS = 255
WHITE = 255


class Label(BaseModel):
    number: int
    name: str
    codes: list[int]  # predictions are painted with the first


def find_labels(
    masks: Sequence[Collection[int]], *, names: Mapping[int, str], known: Sequence[Label] = ()
) -> list[Label]:
    """Extend the `known` labels by the codes that each mask holds. No known label changes its number."""
    labels = {label.number: label.model_copy(deep=True) for label in known}
    old = {code for label in known for code in label.codes}
    codes = (old | {code for mask in masks for code in mask}) - {0}
    has_colours = max(codes, default=0) >= COLOUR
    is_binary = codes <= {1, WHITE} and not any(1 in mask and WHITE in mask for mask in masks)
    for code in sorted(codes - old, key=colour_of):
        if any(label.number == code for label in known):
            number = code  # a mask that `convert` numbered
        elif has_colours:
            number = max(labels, default=0) + 1
        else:
            number = 1 if is_binary and WHITE not in labels else code
        labels.setdefault(number, Label(number=number, name=str(number), codes=[])).codes.append(code)
    if len(labels) > MOST_LABELS:
        raise InputError(f"The masks hold {len(labels)} labels; the limit is {MOST_LABELS}. Are they label maps?")

    for label in labels.values():
        name = names.get(label.number) or names.get(label.codes[0], label.name)
        if label.name not in (name, str(label.number)) and name in (other.name for other in known):
            raise InputError(
                f"Label {label.number} was {label.name!r} in earlier runs, and is now {name!r}. "
                "Restore the numbering, or choose another --name."
            )
        label.name = name
    return [labels[number] for number in sorted(labels)]


def to_classes(codes: np.ndarray, labels: Sequence[Label]) -> np.ndarray:
    """Class n + 1 is `labels[n]`, and class 0 the background."""
    classes = np.zeros(codes.shape, np.uint8)
    for index, label in enumerate(labels, 1):
        for code in label.codes:
            classes[codes == code] = index
    return classes
