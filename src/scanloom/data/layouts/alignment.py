"""Turning the paths of one mask and one scan into patterns, by finding the text that they share."""

import re
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from itertools import takewhile
from typing import NamedTuple

from scanloom.data.layouts.items import Item
from scanloom.data.layouts.patterns import ANY_SUFFIX, FOLDER, literal, with_splits
from scanloom.data.layouts.words import COMMON_WORDS, WORD, split_words, words_in

TOKEN = re.compile(f"{WORD.pattern}|.", re.DOTALL)  # a word, a number, or any other single character
# A number this long that is no part of the case's name is a date or a serial number, which differs in each file.
SERIAL_NUMBER = re.compile(r"\d{5,}")


class _Run(NamedTuple):
    """Text within one name of a path."""

    depth: int
    start: int
    end: int


def candidate_patterns(mask: Item, scan: Item) -> Iterator[tuple[str, str]]:
    """Pairs of patterns that give the mask's path and the scan's, with a part for each piece of text that they share.

    `gt/a7_seg` and `img/a7` give `gt/{case0}_seg.*` and `img/{case0}.*`. Further pairs have wildcards for the names
    that the paths do not share, since those may differ from case to case.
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


def common_length(lists: Sequence[list[str]]) -> int:
    """The number of tokens with which all lists start."""
    return len(list(takewhile(lambda column: len(set(column)) == 1, zip(*lists, strict=False))))


def suffix_in_pattern(item: Item, *, is_telling: bool) -> str:
    """Any format, unless the suffix is what tells the file from others."""
    return item.suffix if is_telling or item.is_drawing or item.suffix == FOLDER else ANY_SUFFIX


def plain_text(text: str) -> str:
    """Text of a path that is the same in all cases, for a pattern."""
    return SERIAL_NUMBER.sub("*", literal(text))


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
