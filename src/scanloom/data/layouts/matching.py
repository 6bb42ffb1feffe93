"""Applying patterns: which items are scans and masks, and which belong together."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache
from re import Match
from typing import NamedTuple

from scanloom.data.layouts.items import Item
from scanloom.data.layouts.patterns import Pattern, Patterns
from scanloom.data.layouts.words import SPLIT_ENDINGS, SPLIT_FOLDERS, SplitName, split_named, split_of_folder

Key = tuple[str, ...]  # a case's values of the identifying parts, in lower case


class Matched(NamedTuple):
    item: Item
    pattern: Pattern
    match: Match[str]

    def part(self, name: str) -> str:
        return self.match[name] if name in self.pattern.parts else ""

    @property
    def split(self) -> SplitName | None:
        word = self.part("split").lower()
        if word:
            return SPLIT_FOLDERS.get(word) or SPLIT_ENDINGS.get(word)
        folders = (self.match[part] for part in self.pattern.parts if part.startswith("folder"))
        return next(filter(None, map(split_of_folder, folders)), None)  # such as `Test400`


@dataclass(slots=True)
class CaseFiles:
    scans: list[Matched]
    masks: list[Matched]


@dataclass
class Matching:
    cases: list[CaseFiles] = field(default_factory=list)
    stray_masks: list[Matched] = field(default_factory=list)
    ignored: list[Item] = field(default_factory=list)
    unmatched: list[Item] = field(default_factory=list)


def apply_patterns(patterns: Patterns, items: Sequence[Item]) -> Matching:
    """If several patterns match a file, the narrower wins. Otherwise ignoring comes first, and then masks."""
    images, masks, ignored = ([Pattern(text) for text in texts] for texts in vars(patterns).values())
    found = Matching()
    cases: dict[tuple[tuple[str, ...], Key], CaseFiles] = {}
    matched_masks = []
    for item in items:
        scan = None if item.is_drawing else _best_match(images, item)
        mask = _best_match(masks, item)
        if mask and scan and _is_narrower(scan.pattern, mask.pattern, item.suffix):
            mask = None
        used = mask or scan
        unwanted = _best_match(ignored, item) if ignored else None
        if unwanted and not (used and _is_narrower(used.pattern, unwanted.pattern, item.suffix)):
            found.ignored.append(item)
        elif mask:
            matched_masks.append(mask)
        elif scan:
            parts = _sorted_parts(scan.pattern)
            cases.setdefault((parts, key_of(scan.match, parts)), CaseFiles([], [])).scans.append(scan)
        else:
            found.unmatched.append(item)
    found.cases = list(cases.values())

    @cache
    def cases_by(mask_parts: tuple[str, ...]) -> dict[tuple[str, ...], dict[Key, list[CaseFiles]]]:
        """A mask's path may lack a part that its scan's has, such as the split. The parts that both have count."""
        index: dict[tuple[str, ...], dict[Key, list[CaseFiles]]] = defaultdict(lambda: defaultdict(list))
        for (parts, key), case in cases.items():
            shared = parts if parts == mask_parts else tuple(part for part in parts if part in mask_parts)
            index[shared][key if shared == parts else key_of(case.scans[0].match, shared)].append(case)
        return index

    for mask in matched_masks:
        parts = _sorted_parts(mask.pattern)
        candidates = [
            (len(shared), by_key.get(key_of(mask.match, shared), []))
            for shared, by_key in cases_by(parts).items()
            if not parts or set(shared) - {"split"}
        ]
        _, owners = max(candidates, key=lambda each: (bool(each[1]), each[0]), default=(0, []))
        if len(owners) > 1:
            owners = _of_one_split(owners)
        for case in owners:
            case.masks.append(mask)
        if not owners:
            found.stray_masks.append(mask)
    return found


def _of_one_split(owners: list[CaseFiles]) -> list[CaseFiles]:
    """If each split numbers its scans from 1, masks that name no split are those of the training scans."""
    training = [case for case in owners if case.scans[0].split == "train"]
    return training or owners


def match_item(pattern: Pattern, item: Item) -> Match[str] | None:
    """A JSON or CSV file may be about anything, so it matches only a pattern that has its suffix."""
    if item.is_drawing and not pattern.text.lower().endswith(item.suffix):
        return None
    return pattern.match(item.stem, item.suffix)


def key_of(match: Match[str], parts: Sequence[str]) -> Key:
    return tuple([_split_key(match[part]) if part == "split" else match[part].lower() for part in parts])


def _split_key(word: str) -> str:
    try:
        return split_named(word)
    except KeyError:  # a value that the pattern lists
        return word


def _best_match(patterns: Sequence[Pattern], item: Item) -> Matched | None:
    best = None
    for pattern in patterns:
        match = match_item(pattern, item)
        if match and (best is None or _is_narrower(pattern, best.pattern, item.suffix)):
            best = Matched(item, pattern, match)
    return best


@cache
def _is_narrower(one: Pattern, other: Pattern, suffix: str) -> bool:
    return other.covers(one, suffix) and not one.covers(other, suffix)


@cache
def _sorted_parts(pattern: Pattern) -> tuple[str, ...]:
    return tuple(sorted(pattern.identifying_parts))
