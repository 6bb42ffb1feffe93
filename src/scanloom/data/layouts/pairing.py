"""The first step of inference: from one mask to the patterns that pair all masks like it with their scans.

What the paths of a mask and its scan have in common identifies the case. What differs says which is which.
"""

import math
import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence, Set
from dataclasses import dataclass
from functools import cached_property, lru_cache
from heapq import nlargest

from scanloom.data.layouts.alignment import TOKEN, candidate_patterns, common_length
from scanloom.data.layouts.items import Item
from scanloom.data.layouts.matching import Key, key_of, match_item
from scanloom.data.layouts.patterns import ANY_SUFFIX, FOLDER, Pattern
from scanloom.data.layouts.words import COMMON_WORDS, MASK_WORDS, SCAN_WORDS, names_a_mask, words_in

NEIGHBOURS = 4  # by each measure of closeness
CLOSE = 300  # the files among which neighbours are sought


@dataclass
class Pairing:
    """Two patterns, and the files that they pair."""

    mask: Pattern
    scan: Pattern
    parts: tuple[str, ...]  # those that both have
    pairs: dict[Key, tuple[Item, Item]]  # each case's mask and scan

    @property
    def shared_length(self) -> float:
        return sum(len(value) for key in self.pairs for value in key) / len(self.pairs)


class Pairer:
    """Pairs files among `items`. `everywhere` are the words that all paths of DATA have, which tell nothing."""

    def __init__(self, items: Sequence[Item], everywhere: Set[str] | None = None) -> None:
        self.items = items
        if everywhere is None:
            everywhere = {word for word, holders in self._holders.items() if len(holders) == len(items)}
        self.everywhere = everywhere
        self.known_masks: set[Item] = set()  # they are not tried as scans again
        self._matches: dict[tuple[str, tuple[str, ...]], dict[Key, list[Item]]] = {}

    @cached_property
    def _words(self) -> list[tuple[str, ...]]:
        split = (item.stem.rpartition("/") for item in self.items)
        return [(*_folder_words(folder), *words_in(name)) for folder, _, name in split]

    @cached_property
    def _holders(self) -> dict[str, list[int]]:
        """The items that have each word in their paths."""
        holders = defaultdict(list)
        for index, words in enumerate(self._words):
            for word in set(words):
                holders[word].append(index)
        return holders

    def words_of(self, item: Item) -> list[str]:
        return [word for word in words_in(item.stem) if word not in self.everywhere]

    def is_named_a_mask(self, item: Item) -> bool:
        return names_a_mask(self.words_of(item))

    @cached_property
    def named_masks(self) -> dict[Item, tuple[str, ...]]:
        """The items that are named like masks, with the usual words of their paths."""
        found = {index for word in MASK_WORDS - self.everywhere for index in self._holders.get(word, ())}
        is_telling = (COMMON_WORDS - self.everywhere).__contains__
        words = {index: tuple(filter(is_telling, self._words[index])) for index in sorted(found)}
        of_masks = set(filter(names_a_mask, set(words.values())))
        return {self.items[index]: own for index, own in words.items() if own in of_masks}

    def pairings(self, mask: Item, among: re.Pattern[str] | None = None) -> list[Pairing]:
        """The ways to pair the mask with a file of a similar path, with the likeliest first.

        `among` must be found in that file's path.
        """
        found = {}
        for scan in self._neighbours(mask, among):
            for texts in candidate_patterns(mask, scan):
                if texts not in found:
                    found[texts] = self.pair(*texts)
        plausible = [each for each in found.values() if each and _is_plausible(each)]
        most = max((len(each.pairs) for each in plausible), default=0)

        def rank(pairing: Pairing) -> tuple[bool, int, float]:
            # A picture beside a volume's mask is a screenshot, unless few such masks have a volume too.
            _, scan = next(iter(pairing.pairs.values()))
            is_unlikely = (scan.is_picture and mask.is_volume) or 2 * len(pairing.pairs) < most
            return is_unlikely, -len(pairing.pairs), -pairing.shared_length

        return sorted(plausible, key=rank)

    def pair(self, mask_text: str, scan_text: str) -> Pairing | None:
        mask, scan = Pattern(mask_text), Pattern(scan_text)
        parts = tuple(part for part in scan.identifying_parts if part in mask.identifying_parts)
        masks = self._matching(mask, parts)
        scans = self._matching(scan, parts)
        pairs = {}
        has_wildcard = "*" in mask_text.removesuffix(ANY_SUFFIX) + scan_text.removesuffix(ANY_SUFFIX)
        for key in filter(scans.__contains__, masks):
            first = masks[key][0]
            others = [item for item in scans[key] if item is not first and not item.is_drawing]
            if len(others) > 1 and first.is_volume:  # a picture beside the scan is a screenshot
                others = [item for item in others if not item.is_picture] or others
            if others and has_wildcard and len(others) + len(masks[key]) > 2:
                return None  # the wildcard would hide several channels or structures
            if others:
                pairs[key] = first, others[0]
        return Pairing(mask, scan, parts, pairs) if pairs else None

    def _matching(self, pattern: Pattern, parts: tuple[str, ...]) -> dict[Key, list[Item]]:
        if (pattern.text, parts) not in self._matches:
            found = defaultdict(list)
            for item in self._having_the_words_of(pattern):
                match = match_item(pattern, item)
                if match:
                    found[key_of(match, parts)].append(item)
            self._matches[pattern.text, parts] = found
        return self._matches[pattern.text, parts]

    def _having_the_words_of(self, pattern: Pattern) -> Sequence[Item]:
        """Fewer items to try: those with the rarest of the words that stand by themselves in the pattern."""
        stem = pattern.text.rpartition(".")[0] if not pattern.text.endswith(FOLDER) else pattern.text
        words = [word for text in re.split(r"[/_. -]", stem) if text.isalnum() for word in words_in(text)]
        if not words:
            return self.items
        return [self.items[index] for index in min((self._holders.get(word, []) for word in words), key=len)]

    def _neighbours(self, mask: Item, among: re.Pattern[str] | None) -> list[Item]:
        """The files that could be the mask's scan: those that share its rarest words, and those that lie nearest."""
        words = words_in(mask.stem)
        scores: dict[int, float] = defaultdict(float)
        for word in sorted(set(words) - MASK_WORDS):
            holders = self._holders.get(word, [])
            weight = math.log((len(self.items) + 1) / max(len(holders), 1))
            for index in holders:
                scores[index] += weight
        position = bisect_left(self.items, mask[:2], key=lambda item: item[:2])
        nearby = range(max(position - CLOSE, 0), min(position + CLOSE, len(self.items)))
        close = {
            self.items[index]: scores[index] for index in (*nlargest(CLOSE, scores, key=scores.__getitem__), *nearby)
        }
        own_words = {
            item: self.words_of(item)
            for item in close
            if item != mask
            and item not in self.known_masks
            and not item.is_drawing
            and (not among or among.search(item.stem))
        }

        def best(items: Iterable[Item], closeness: Callable[[Item], float]) -> list[Item]:
            def rank(item: Item) -> tuple[bool, float, bool, int]:
                own = own_words[item]
                return not names_a_mask(own), round(closeness(item), 6), not SCAN_WORDS.isdisjoint(own), -len(own)

            return nlargest(NEIGHBOURS, items, key=rank)

        def common_start(item: Item) -> int:
            return common_length([TOKEN.findall(item.stem), TOKEN.findall(mask.stem)])

        def common_start_of_names(item: Item) -> int:
            return common_length([TOKEN.findall(each.stem.rpartition("/")[2]) for each in (item, mask)])

        # Other masks may be the closest of all: those of the same structure, or those of the same case.
        ending = re.split(r"[-_. /]", mask.stem)[-1]
        folder = mask.stem.rpartition("/")[0]
        found = [
            *best(own_words, close.__getitem__),
            *best((item for item in own_words if not item.stem.endswith(ending)), close.__getitem__),
            *best((item for item in own_words if item.stem.rpartition("/")[0] != folder), close.__getitem__),
            *best((item for item, own in own_words.items() if not SCAN_WORDS.isdisjoint(own)), close.__getitem__),
            *best(own_words, common_start),
            *best(own_words, common_start_of_names),
        ]
        return list(dict.fromkeys(found))


@lru_cache(maxsize=1024)
def _folder_words(folder: str) -> tuple[str, ...]:
    return tuple(words_in(folder))


def _is_plausible(pairing: Pairing) -> bool:
    """One pair proves little: `case7_mask` and `case8` share a word too. It must share a whole name."""
    if len(pairing.pairs) > 1:
        return True
    own_names = [
        re.sub(r"\{[^}]*\}", "\0", each.text.rstrip("/").rpartition("/")[2]) for each in (pairing.mask, pairing.scan)
    ]
    mask_words, scan_words = (set(words_in(name.partition(".")[0])) - MASK_WORDS - SCAN_WORDS for name in own_names)
    are_both_numbered = all(any(map(str.isdecimal, words)) for words in (mask_words, scan_words))
    is_in_a_case_folder = "{" in pairing.mask.text.replace("{split}", "").rpartition("/")[0]
    return not mask_words or not scan_words or (is_in_a_case_folder and not are_both_numbered)
