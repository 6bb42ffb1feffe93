"""The second step of inference: the other files of the paired cases, in families that each have one file a case."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice, product

from scanloom.data.layouts.alignment import TOKEN, plain_text, suffix_in_pattern
from scanloom.data.layouts.items import Item
from scanloom.data.layouts.matching import Key
from scanloom.data.layouts.pairing import Pairing
from scanloom.data.layouts.patterns import ANY_SUFFIX, with_splits
from scanloom.data.layouts.words import split_of_folder

MOST_READINGS_OF_A_PATH = 64

Span = tuple[int, int]


@dataclass(eq=False)
class Family:
    """The files that differ only in their case, such as all `{case}_t2.*`."""

    text: str
    items: list[Item]


def find_families(pairing: Pairing, items: Sequence[Item]) -> list[Family]:
    """The family of the paired scans, that of their masks, and then the others."""
    masks, scans = (list(each) for each in zip(*pairing.pairs.values(), strict=True))
    paired = {*masks, *scans}
    finder = _CaseFinder(pairing)
    readings = {item: finder.readings(item) for item in items if item not in paired}
    votes = Counter(text for texts in readings.values() for text in texts)
    members = defaultdict(list)
    for item, texts in readings.items():
        if texts:
            members[max(texts, key=votes.__getitem__)].append(item)
    # A second file with a paired one's name, but another suffix, is reported when the patterns are applied.
    others = [Family(text, members[text]) for text in sorted(members.keys() - {pairing.scan.text, pairing.mask.text})]
    return [Family(pairing.scan.text, scans), Family(pairing.mask.text, masks), *others]


class _CaseFinder:
    """Finds the names of the paired cases in other paths."""

    def __init__(self, pairing: Pairing) -> None:
        self._parts = [part for part in pairing.parts if part != "split"]
        self._splits: dict[Key, set[str]] = defaultdict(set)
        for key in pairing.pairs:
            values = dict(zip(pairing.parts, key, strict=True))
            self._splits[tuple(values[part] for part in self._parts)].add(values.get("split", ""))
        self._values = {value for key in self._splits for value in key}
        self._values_by_part = [set(values) for values in zip(*self._splits, strict=True)]
        self._lengths = sorted(set(map(len, self._values)), reverse=True)
        self._is_suffix_telling = pairing.mask.text.rpartition(".")[0] + ANY_SUFFIX == pairing.scan.text

    def readings(self, item: Item) -> list[str]:
        """The patterns that would give this path for some case, with the likeliest first.

        There can be several: in `1/1_t1`, each 1 may or may not be the case.
        """
        spans = self._spans(item.stem)
        choices = [[value for value in spans if value in known] for known in self._values_by_part]
        suffix = suffix_in_pattern(item, is_telling=self._is_suffix_telling)
        texts = []
        for key in islice(product(*choices), MOST_READINGS_OF_A_PATH):
            splits = self._splits.get(key)
            if splits and ("" in splits or _split_of(item.stem.rpartition("/")[0]) in (None, *splits)):
                texts += [with_splits(text + suffix) for text in self._with_parts(item.stem, key, spans)]
        return list(dict.fromkeys(texts))

    def _spans(self, stem: str) -> dict[str, list[Span]]:
        """Where the path has the value of a part, as whole words. Longer values come first."""
        edges = [0, *[token.end() for token in TOKEN.finditer(stem)]]
        ends = set(edges)
        found = defaultdict(list)
        for length in self._lengths:
            for start in edges:
                if start + length in ends and stem[start : start + length].lower() in self._values:
                    found[stem[start : start + length].lower()].append((start, start + length))
        return found

    def _with_parts(self, stem: str, key: Key, spans: dict[str, list[Span]]) -> Iterator[str]:
        places: dict[Span, list[str]] = {}
        for value, part in sorted(zip(key, self._parts, strict=True), key=lambda pair: -len(pair[0])):
            for start, end in spans[value]:
                if (start, end) in places or not any(start < last and first < end for first, last in places):
                    places.setdefault((start, end), []).append(part)
        for (start, end), parts in places.items():
            if end - start < 3:  # so short a value may be there by chance
                is_in_a_word = stem[start - 1 : start].isalpha() or stem[end : end + 1].isalpha()
                is_a_repeat = any(first < start for first, _ in spans[stem[start:end].lower()])
                parts.insert(0 if is_in_a_word or is_a_repeat else len(parts), "")
        ordered = sorted(places)
        for chosen in islice(product(*map(places.__getitem__, ordered)), MOST_READINGS_OF_A_PATH):
            if set(self._parts) <= set(chosen):
                text = ""
                done = 0
                for (start, end), part in zip(ordered, chosen, strict=True):
                    if part:
                        text += f"{_plain(stem[done:start])}{{{part}}}"
                        done = end
                yield text + _plain(stem[done:])


_plain = lru_cache(maxsize=4096)(plain_text)


@lru_cache(maxsize=4096)
def _split_of(folder: str) -> str | None:
    """The split that a folder lies in. A numbered name, such as `train_001`, is a case's."""
    names = (name for name in folder.split("/") if not re.search(r"\d$", name))
    return next(filter(None, map(split_of_folder, names)), None)
