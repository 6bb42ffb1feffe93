"""Writing families as patterns, with a part such as `{channel}` for the text that tells them apart."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from scanloom.data.layouts.alignment import common_length
from scanloom.data.layouts.families import Family
from scanloom.data.layouts.matching import match_item
from scanloom.data.layouts.patterns import ANY_SUFFIX, Pattern, Patterns
from scanloom.data.layouts.words import MASK_WORDS, WORD, words_in

TOKEN = re.compile(rf"\{{[^}}]*\}}|(?:{WORD.pattern})|.", re.DOTALL)
SEPARATORS = "_-. "
MOST_READINGS = 4  # that each take one family alone


@dataclass
class Reading:
    """One way to read the families. `meaning` completes "If ...", for a user who must choose."""

    patterns: Patterns
    meaning: str = ""


@dataclass(frozen=True)
class Named:
    """A family's pattern, cut around the text that tells it from the others."""

    before: str
    name: str
    after: str


def family_names(families: Sequence[Family]) -> dict[str, Named]:
    """Name each family by the last name in its path in which all differ, or else by the last in which any do."""
    suffixes = [_suffix_of(family) for family in families]
    paths = [family.text.removesuffix(suffix).split("/") for family, suffix in zip(families, suffixes, strict=True)]
    depths = range(-1, -min(map(len, paths)) - 1, -1)
    depth = max(depths, key=lambda each: len({path[each] for path in paths}))
    tokens = [TOKEN.findall(path[depth]) for path in paths]
    lead = common_length(tokens)
    trail = common_length([each[lead:][::-1] for each in tokens])
    named = {}
    for family, path, own, suffix in zip(families, paths, tokens, suffixes, strict=True):
        first, last = _whole_words(own, lead, len(own) - trail)
        folders = path[:depth]
        rest = path[len(path) + depth + 1 :]
        before = "/".join([*folders, "".join(own[:first])])
        after = "/".join(["".join(own[last:]), *rest]) + suffix
        named[family.text] = Named(before, "".join(own[first:last]), after)
    return named


def _whole_words(tokens: list[str], first: int, last: int) -> tuple[int, int]:
    """The text from `first` to `last`, up to any part, without separators at its ends and with no word cut in two."""

    def is_text(index: int) -> bool:
        return tokens[index] != "*" and not tokens[index].startswith("{")

    def joins(index: int, inner: int) -> bool:
        is_one_word = tokens[index].isalnum() and tokens[inner].isalnum()
        return is_one_word and tokens[index].lower() not in MASK_WORDS

    while first < last and (tokens[first] in SEPARATORS or not is_text(first)):
        first += 1
    last = next((index for index in range(first, last) if not is_text(index)), last)
    while first < last and tokens[last - 1] in SEPARATORS:
        last -= 1
    # `t1` and `t1ce` share their start, so the first has no text of its own yet.
    if first == last and first and tokens[first - 1].isalnum() and tokens[first - 1].lower() not in MASK_WORDS:
        first -= 1
    while 0 < first < last and joins(first - 1, first):
        first -= 1
    while first < last < len(tokens) and joins(last, last - 1):
        last += 1
    return first, last


def with_part(
    part: str, chosen: Sequence[Family], names: dict[str, Named], families: Sequence[Family]
) -> tuple[str, ...]:
    """Patterns for the chosen families. They list the part's values only if they would otherwise misread a file."""
    groups: dict[tuple[str, str], list[Family]] = {}
    texts: list[str] = []
    for family in chosen:
        named = names[family.text]
        if named.name:
            groups.setdefault((named.before, named.after), []).append(family)
        else:
            texts += patterns_of([family])
    for (before, after), members in groups.items():
        values = {family.text: names[family.text].name for family in members}
        after = _with_suffix(after, members)
        plain = Pattern(f"{before}{{{part}}}{after}")
        is_exact = len(groups) == 1 and not texts and _reads_exactly(plain, part, values, families)
        texts.append(plain.text if is_exact else f"{before}{{{part}:{'|'.join(sorted(values.values()))}}}{after}")
    return tuple(texts)


def _reads_exactly(pattern: Pattern, part: str, values: dict[str, str], families: Sequence[Family]) -> bool:
    for family in families:
        # A scan's pattern may match masks too, since masks are taken first.
        if part == "channel" and family.text not in values and family is families[1]:
            continue
        for item in family.items[:: len(family.items) // 100 + 1]:
            match = match_item(pattern, item)
            if (match[part].lower() if match else "") != values.get(family.text, "").lower():
                return False
    return True


def as_parts(masks: Sequence[Family], names: dict[str, Named]) -> tuple[str, ...]:
    texts = []
    for family in masks:
        named = names[family.text]
        text = f"{named.before}{{part}}{named.after}" if named.name.isdecimal() else family.text
        texts.append(_with_suffix(text, masks))
    return tuple(dict.fromkeys(texts))


def briefly(unwanted: Sequence[Family], scans: Family) -> tuple[str, ...]:
    """Patterns for families to ignore. Many in a folder of their own get one wildcard."""
    by_folder = defaultdict(list)
    for family in unwanted:
        by_folder[family.text.rpartition("/")[0]].append(family)
    texts: list[str] = []
    for folder, members in by_folder.items():
        is_own_folder = folder and folder != scans.text.rpartition("/")[0]
        texts += [f"{folder}/*"] if is_own_folder and len(members) > 2 else patterns_of(members)
    return tuple(texts)


def own_words(family: Family) -> list[str]:
    return words_in(re.sub(r"\{[^}]*\}", " ", family.text.removesuffix(_suffix_of(family))))


def _suffix_of(family: Family) -> str:
    return ANY_SUFFIX if family.text.endswith(ANY_SUFFIX) else family.items[0].suffix


def patterns_of(families: Sequence[Family]) -> tuple[str, ...]:
    return tuple(_with_suffix(family.text, [family]) for family in families)


def _with_suffix(text: str, families: Sequence[Family]) -> str:
    """The pattern with its files' suffix, if they all have the same."""
    suffixes = {item.suffix for family in families for item in family.items}
    if text.endswith(ANY_SUFFIX) and len(suffixes) == 1:
        return text.removesuffix(ANY_SUFFIX) + suffixes.pop()
    return text
