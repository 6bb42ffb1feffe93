"""The first step of inference: from one mask to the patterns that pair all masks like it with their scans.

What the paths of a mask and its scan have in common identifies the case. What differs says which is which.
"""

import math
import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence, Set
from dataclasses import dataclass
from difflib import SequenceMatcher
from functools import cached_property, lru_cache
from heapq import nlargest
from itertools import takewhile
from typing import NamedTuple

from scanloom.data.layouts.items import Item
from scanloom.data.layouts.patterns import ANY_SUFFIX, FOLDER, PIECE, Pattern, literal
from scanloom.data.layouts.words import (
    MASK_WORDS,
    SCAN_WORDS,
    SPLIT_NAMES,
    VERSION_WORDS,
    WORD,
    names_a_mask,
    split_named,
    split_words,
    words_in,
)

TOKEN = re.compile(f"{WORD.pattern}|.", re.DOTALL)
NEIGHBOURS = 4  # by each measure of closeness
CLOSE = 300  # the files among which neighbours are sought
# A number this long that is no part of the case's name is a date or a serial number, which differs in each file.
SERIAL_NUMBER = re.compile(r"\d{5,}")
PATIENT_FOLDER = re.compile(r"(p|pt|pat|patient|subj|subject|participant)[-_ ]?\d+|sub-[a-z0-9]+", re.IGNORECASE)
COMMON_WORDS = MASK_WORDS | SCAN_WORDS | VERSION_WORDS | SPLIT_NAMES.keys() | {"tr", "ts", "va"}

Key = tuple[str, ...]  # a case's values of the identifying parts, in lower case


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


class _Run(NamedTuple):
    """Text within one name of a path."""

    depth: int
    start: int
    end: int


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
        """The ways to pair the mask with a file of a similar path, with the one that pairs the most cases first.

        `among` must be found in that file's path.
        """
        found = {}
        for scan in self._neighbours(mask, among):
            for texts in _generalise(mask, scan):
                if texts not in found:
                    found[texts] = self.pair(*texts)
        plausible = [each for each in found.values() if each and _is_plausible(each)]
        return sorted(plausible, key=lambda each: (-len(each.pairs), -each.shared_length))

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
            if others and has_wildcard and len(others) + len(masks[key]) > 2:
                return None  # the wildcard would hide several channels or structures
            if others:
                pairs[key] = first, others[0]
        return Pairing(mask, scan, parts, pairs) if pairs else None

    def simplify(self, pairing: Pairing) -> Pairing:
        """Write out the parts that never change, join those that are always equal, and give the rest their names."""
        parts = [part for part in pairing.parts if part != "split"]
        values = {part: [key[pairing.parts.index(part)] for key in pairing.pairs] for part in parts}
        _, scan = next(iter(pairing.pairs.values()))
        example = pairing.scan.match(scan.stem, scan.suffix)
        assert example
        *folders, file_name = pairing.scan.text.split("/")
        patients = [
            part for part in parts if f"{{{part}}}" in folders and all(map(PATIENT_FOLDER.fullmatch, values[part]))
        ]
        varying = [part for part in parts if len(set(values[part])) > 1]
        kept = varying or sorted(parts, key=lambda part: len(example[part]))[-1:]
        first_equal = {
            part: next(other for other in parts if values[other] == values[part]) for part in (*kept, *patients[:1])
        }
        distinct = [part for part in parts if part in first_equal.values()]
        names = dict.fromkeys([first_equal[part] for part in patients[:1]], "patient")
        in_file_name = {first for part, first in first_equal.items() if f"{{{part}}}" in file_name}
        others = [part for part in distinct if part not in names]
        cases = [part for part in others if part in in_file_name] or others[-1:]
        for title, group in ("case", cases), ("folder", [part for part in others if part not in cases]):
            names |= {part: f"{title}{number if number > 1 else ''}" for number, part in enumerate(group, 1)}

        def rewrite(piece: re.Match[str]) -> str:
            part = piece["part"]
            if part not in values:
                return piece[0]
            return f"{{{names[first_equal[part]]}}}" if part in first_equal else literal(example[part])

        mask_text, scan_text = (with_splits(PIECE.sub(rewrite, each.text)) for each in (pairing.mask, pairing.scan))
        simpler = self.pair(mask_text, scan_text)
        return simpler if simpler and len(simpler.pairs) >= len(pairing.pairs) else pairing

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


def common_length(lists: Sequence[list[str]]) -> int:
    """The number of tokens with which all lists start."""
    return len(list(takewhile(lambda column: len(set(column)) == 1, zip(*lists, strict=False))))


def match_item(pattern: Pattern, item: Item) -> re.Match[str] | None:
    """A JSON or CSV file may be about anything, so it matches only a pattern that has its suffix."""
    if item.is_drawing and not pattern.text.lower().endswith(item.suffix):
        return None
    return pattern.match(item.stem, item.suffix)


def key_of(match: re.Match[str], parts: Sequence[str]) -> Key:
    return tuple([_split_key(match[part]) if part == "split" else match[part].lower() for part in parts])


def _split_key(word: str) -> str:
    try:
        return split_named(word)
    except KeyError:  # a value that the pattern lists
        return word


def suffix_in_pattern(item: Item, *, is_telling: bool) -> str:
    return item.suffix if is_telling or item.is_drawing or item.suffix == FOLDER else ANY_SUFFIX


@lru_cache(maxsize=4096)
def with_splits(text: str) -> str:
    """The pattern with `{split}` for the word that names one. In a file's name, such a word only repeats a folder's."""
    names = text.split("/")
    split = ""
    for depth, name in enumerate(names):
        # Parts are blanked, so that the words of their names are not read.
        found = split_words(re.sub(r"\{[^}]*\}", lambda part: "\0" * len(part[0]), name))
        if "{split}" in name:
            return text
        if not found or (not split and depth == len(names) - 1):
            continue
        split = split or split_named(found[0][0])
        for match in reversed(found):
            if split_named(match[0]) == split:
                names[depth] = f"{names[depth][: match.start()]}{{split}}{names[depth][match.end() :]}"
    return "/".join(names)


def plain_text(text: str) -> str:
    """Text of a path that is the same in all cases, for a pattern."""
    return SERIAL_NUMBER.sub("*", literal(text))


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


def _generalise(mask: Item, scan: Item) -> Iterator[tuple[str, str]]:
    """The two paths as patterns, with a part for each piece of text that they share.

    Then the same with wildcards for the names that they do not share, since those may differ from case to case.
    """
    mask_names, scan_names = mask.stem.split("/"), scan.stem.split("/")
    in_mask: dict[_Run, str] = {}
    in_scan: dict[_Run, str] = {}
    aligned = [pair for depth in range(len(mask_names)) for pair in _best_alignment(mask_names, depth, scan_names)]
    for own, other in sorted(aligned, key=lambda pair: pair[0].start - pair[0].end):  # the longest first
        if other in in_scan or not any(_overlap(other, run) for run in in_scan):
            in_mask[own] = in_scan.setdefault(other, f"case{len(in_scan)}")
    # A scan's path may hold the case's name twice, as in `P1/P1_ct`.
    unaligned = set(range(len(scan_names))) - {run.depth for run in in_scan}
    for run, part in list(in_scan.items()):
        value = scan_names[run.depth][run.start : run.end]
        for depth in sorted(unaligned):
            again = re.search(rf"(?<![^\W_]){re.escape(value)}(?![^\W_])", scan_names[depth])
            if again:
                in_scan[_Run(depth, *again.span())] = part
                unaligned.remove(depth)

    def texts(item: Item, runs: dict[_Run, str]) -> list[str]:
        names = item.stem.split("/")
        written = [
            _with_parts(name, {run: part for run, part in runs.items() if run.depth == depth})
            for depth, name in enumerate(names)
        ]
        wild = [name if "{" in name or not COMMON_WORDS.isdisjoint(words_in(name)) else "*" for name in written]
        suffix = suffix_in_pattern(item, is_telling=item is mask and mask.stem == scan.stem)
        variants = (written, [*wild[:-1], written[-1]], wild) if runs else (written,)
        return list(dict.fromkeys(with_splits("/".join(each) + suffix) for each in variants))

    for mask_text in texts(mask, in_mask):
        for scan_text in texts(scan, in_scan):
            yield mask_text, scan_text


def _with_parts(name: str, runs: dict[_Run, str]) -> str:
    text = ""
    end = 0
    for run in sorted(runs):
        text += f"{plain_text(name[end : run.start])}{{{runs[run]}}}"
        end = run.end
    return text + plain_text(name[end:])


def _overlap(one: _Run, other: _Run) -> bool:
    return one.depth == other.depth and one.start < other.end and other.start < one.end


def _best_alignment(mask_names: list[str], depth: int, scan_names: list[str]) -> list[tuple[_Run, _Run]]:
    """The text that one name of the mask's path shares with the most similar name of the scan's path."""
    name = mask_names[depth]
    is_folder = depth < len(mask_names) - 1

    def alignment(other_depth: int) -> list[tuple[_Run, _Run]]:
        other = scan_names[other_depth]
        runs = []
        for start, other_start, length in _shared_text(name, other):
            text = name[start : start + length]
            names_a_split = is_folder and bool(split_words(text)) and not any(map(str.isdecimal, text))
            is_common = set(words_in(text)) <= COMMON_WORDS and name != other
            is_within_a_word = is_folder and name[start + length :][:1].isalpha() and text.isdecimal()
            if not (names_a_split or is_common or is_within_a_word):
                runs.append((_Run(depth, start, start + length), _Run(other_depth, other_start, other_start + length)))
        return runs

    def quality(other_depth: int) -> tuple[int, int]:
        distance = abs((len(mask_names) - depth) - (len(scan_names) - other_depth))
        is_the_same_folder = mask_names[: depth + 1] == scan_names[: other_depth + 1]
        return sum(run.end - run.start for run, _ in alignment(other_depth)), 1 if is_the_same_folder else -distance

    return alignment(max(range(len(scan_names)), key=quality))


def _shared_text(one: str, other: str) -> Iterator[tuple[int, int, int]]:
    """The start in each name, and the length, of each run of whole words that the two have in common."""
    tokens, others = ([token.lower() for token in TOKEN.findall(name)] for name in (one, other))
    lengths, other_lengths = (list(map(len, TOKEN.findall(name))) for name in (one, other))

    def continues(words: list[str], index: int) -> bool:
        return 0 <= index < len(words) and words[index].isdecimal()

    for first, other_first, size in SequenceMatcher(None, tokens, others, autojunk=False).get_matching_blocks():
        last = first + size
        shift = other_first - first
        # `a_T1` and `a_T2` share `a`, and not `a_T`.
        if size and continues(tokens, last) and continues(others, last + shift):
            last -= 1
        while first < last and tokens[first] in "_-. )]":
            first += 1
        while first < last and tokens[last - 1] in "_-. ([":
            last -= 1
        if any(map(str.isalnum, tokens[first:last])):
            yield sum(lengths[:first]), sum(other_lengths[: first + shift]), sum(lengths[first:last])
