"""Picking, renaming and merging the named parts of a mask into its structures."""

from collections.abc import Iterable, Sequence

import numpy as np

from scanloom.data.annotations.mask import MAJORITY, Mask
from scanloom.data.settings import DataSettings, is_named, name_key

IGNORE = "ignore"


def is_ignored_name(name: str, settings: DataSettings) -> bool:
    return is_named(name, IGNORE) or is_named(name, settings.ignore_label or IGNORE)


def names_for(name: str, number: int, settings: DataSettings, mask: Mask) -> list[tuple[str, int]]:
    """The name and number of each structure that the segment, ROI or layer `name` is merged into.

    An empty name in the result means that the voxels are ignored.
    """
    if is_ignored_name(name, settings):
        return [("", 0)]
    if not name.strip():
        name = f"unnamed {number}"
    picked = settings.picks(name) if settings.structures else [(name, number)]
    if not picked:
        mask.legend.not_picked.append(name)
    return picked


def group_parts[Part](
    parts: Iterable[tuple[str, int, Part]], settings: DataSettings, mask: Mask
) -> list[tuple[str, int, list[Part]]]:
    """Group segments or ROIs by the structure that they are merged into. Each comes with its name and number."""
    groups: dict[str, tuple[str, int, list[Part]]] = {}
    for own_name, own_number, part in parts:
        for name, number in names_for(own_name, own_number, settings, mask):
            _, _, members = groups.setdefault(name_key(name), (name, number, []))
            members.append(part)
    return list(groups.values())


def merge_into(mask: Mask, name: str, number: int, parts: Sequence[np.ndarray], origins: Sequence[str]) -> None:
    """Merge the parts into one structure. With an empty name, they become ignored voxels."""
    merged = parts[0] if len(parts) == 1 else np.maximum.reduce(parts)
    if name:
        mask.add(name, number, merged, origins)
    else:
        mask.ignore(merged >= MAJORITY)
