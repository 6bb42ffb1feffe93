"""Grouping things that share a key."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence


def joined_by[Item](items: Sequence[Item], *keys: Callable[[Item], Hashable]) -> list[list[Item]]:
    """Group the items that share any of the keys, directly or through other items. An empty key joins nothing.

    The groups, and the items in each, keep their order.
    """
    from scipy.cluster.hierarchy import DisjointSet  # slow to import

    sets = DisjointSet(range(len(items)))
    for key in keys:
        firsts: dict[Hashable, int] = {}
        for position, value in enumerate(map(key, items)):
            if value:
                sets.merge(firsts.setdefault(value, position), position)
    groups = defaultdict(list)
    for position, item in enumerate(items):
        groups[sets[position]].append(item)
    return list(groups.values())
