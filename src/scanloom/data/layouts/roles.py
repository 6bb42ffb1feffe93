"""The third step of inference: whether each family of files is a channel, a structure, a rater's mask or a part."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

from scanloom.data.layouts.content import Look, Sample
from scanloom.data.layouts.families import Family
from scanloom.data.layouts.pairing import common_length, match_item
from scanloom.data.layouts.patterns import ANY_SUFFIX, Pattern, Patterns
from scanloom.data.layouts.words import (
    LABEL_WORDS,
    MASK_WORDS,
    MODALITY_WORDS,
    PREDICTION_WORDS,
    PREVIEW_WORDS,
    RATER_WORDS,
    SCAN_WORDS,
    UNLABELLED_WORDS,
    VERSION_WORDS,
    WORD,
    names_a_mask,
    words_in,
)
from scanloom.imaging.io.files import LINE_TABLE, RASTER_SUFFIXES

MONAI_LABEL_MASKS = "labels/final/"
MONAI_LABEL_DRAFTS = "labels/original/"
MOST_CHANNELS = 16
MOST_READINGS = 4
# With more families than this, only the first few are looked at, and a family's name is believed.
FEW_FAMILIES = 8
TOKEN = re.compile(rf"\{{[^}}]*\}}|(?:{WORD.pattern})|.", re.DOTALL)
SEPARATORS = "_-. "


@dataclass
class Reading:
    """One way to read the families. `meaning` completes "If ...", for a user who must choose."""

    patterns: Patterns
    meaning: str = ""


@dataclass
class _Sorted:
    scans: list[Family]
    masks: list[Family]
    ignored: list[Family] = field(default_factory=list)


def read_families(
    families: Sequence[Family], sample: Sample, *, has_mask: bool = True, channels: Sequence[str] = ()
) -> list[Reading]:
    """The plausible readings. Without `has_mask`, the first two families are both scans.

    `channels` are a model's inputs, which tell which families of scans are wanted.
    """
    found = _sort(families, sample, has_mask=has_mask)
    if len(found.scans) > MOST_CHANNELS:
        return []
    readings = []
    for scans in _readings_of_scans(found.scans, families, channels):
        for masks in _readings_of_masks(found.masks, families, sample):
            patterns = scans.patterns | masks.patterns | Patterns(ignore_files=_texts(found.ignored))
            readings.append(Reading(patterns, ", and ".join(filter(None, (scans.meaning, masks.meaning)))))
    return readings


def _sort(families: Sequence[Family], sample: Sample, *, has_mask: bool) -> _Sorted:
    scan, partner, *others = families
    found = _Sorted([scan], [partner]) if has_mask else _Sorted([scan, partner], [])
    # Scans without noise look like masks, and then only the names tell.
    is_content_telling = not sample.look(scan.items[0]).is_mask
    shared = set(_own_words(scan))
    are_many = len(others) > FEW_FAMILIES
    for family in others:
        first = family.items[0]
        words = [word for word in _own_words(family) if word not in shared]
        is_named = names_a_mask(words)
        is_a_picture_of_a_volume = first.suffix in RASTER_SUFFIXES and not (
            scan.items[0].suffix in RASTER_SUFFIXES or partner.items[0].suffix in RASTER_SUFFIXES
        )
        if first.is_drawing:
            if first.suffix != LINE_TABLE and sample.look(first).is_mask:
                found.masks.append(family)
        elif not UNLABELLED_WORDS.isdisjoint(words):
            continue
        elif is_a_picture_of_a_volume or not PREVIEW_WORDS.isdisjoint(words):
            found.ignored.append(family)
        else:
            look = Look.UNCLEAR
            if is_content_telling and not (is_named and are_many):
                look = sample.first_clear_look(family.items[:2])
            # Among many masks, a blank file is a structure that the scan does not show.
            is_likely = is_named or (len(found.masks) > 2 and SCAN_WORDS.isdisjoint(words))
            if look.is_mask or look == Look.BLANK or (look != Look.SCAN and is_likely):
                found.masks.append(family)
            elif 2 * len(family.items) >= len(scan.items) and not _is_another_case(family, words):
                found.scans.append(family)
    return found


def _is_another_case(family: Family, words: Sequence[str]) -> bool:
    """`a_2` beside `a` is not a channel of it, but `a_t2` and nnU-Net's `a_0001` are."""
    numbers = re.findall(r"(?<![^\W_])(?!000\d)\d+", family.text)
    return bool(words) and set(words) <= set(numbers)


def _readings_of_scans(scans: list[Family], families: Sequence[Family], channels: Sequence[str]) -> list[Reading]:
    if len(scans) == 1:
        return [Reading(Patterns(images=_texts(scans)))]
    names = _names(scans)
    wanted = [family for family in scans if channel_name(names[family.text].name) in channels]
    if channels and len(wanted) == len(channels):
        unwanted = [family for family in scans if family not in wanted]
        return [Reading(Patterns(_with_part("channel", wanted, names, families), ignore_files=_texts(unwanted)))]
    together = Reading(Patterns(images=_with_part("channel", scans, names, families)))
    is_picture = scans[0].items[0].suffix in RASTER_SUFFIXES
    are_modalities = all(_is_a_modality(each.name) for each in names.values())
    if not is_picture or are_modalities:
        return [together]
    # A second picture is as often a processed copy as a channel.
    together.meaning = f"{' and '.join(_texts(scans))} are the channels of one scan"
    alone = [
        Reading(
            Patterns(images=_texts([family]), ignore_files=_texts([each for each in scans if each is not family])),
            f"only {_texts([family])[0]} is the scan",
        )
        for family in scans[:MOST_READINGS]
    ]
    return [together, *alone]


def _is_a_modality(name: str) -> bool:
    return not MODALITY_WORDS.isdisjoint(words_in(name)) or bool(re.match(r"t[12]|000\d$|(ch|c)\d", name.lower()))


def _readings_of_masks(masks: list[Family], families: Sequence[Family], sample: Sample) -> list[Reading]:
    def only(chosen: list[Family], texts: tuple[str, ...], meaning: str = "") -> Reading:
        return Reading(
            Patterns(masks=texts, ignore_files=_briefly([each for each in masks if each not in chosen], families[0])),
            meaning,
        )

    approved = [family for family in masks if MONAI_LABEL_MASKS in family.text]
    approved = approved or [family for family in masks if PREDICTION_WORDS.isdisjoint(_own_words(family))]
    if len(masks) <= 1:
        return [only(masks, _texts(masks))]
    if approved and len(approved) < len(masks):
        predicted = only(approved, ()).patterns
        return [
            Reading(each.patterns | predicted, each.meaning) for each in _readings_of_masks(approved, families, sample)
        ]
    names = _names(masks)
    words = {text: set(words_in(each.name)) for text, each in names.items()}
    own = {text: {word for word in each - MASK_WORDS if not word.isdecimal()} for text, each in words.items()}
    largest = max(masks, key=lambda family: len(family.items))
    are_numbered_labels = all(
        each.name.isdecimal() and not LABEL_WORDS.isdisjoint(words_in(each.before)[-1:]) for each in names.values()
    )
    if not any(own.values()) and not are_numbered_labels:
        is_numbered = all(names[family.text].name.isdecimal() for family in masks if family is not largest)
        if is_numbered and sum(len(family.items) == len(largest.items) for family in masks) == 1:
            return [only(masks, _as_parts(masks, names))]
    are_raters = all(not RATER_WORDS.isdisjoint(_own_words(family)) or _is_ordinal(family) for family in masks)
    structures = [
        family
        for family in masks
        if own[family.text] - VERSION_WORDS and not _is_ordinal(family) and not family.items[0].is_drawing
    ]
    are_binary = all(sample.look(family.items[0]) != Look.LABEL_MAP for family in structures[:2] or masks[:2])
    if are_raters and are_binary:
        return [only(masks, _with_part("rater", masks, names, families))]
    if (are_numbered_labels or len(structures) == len(masks)) and are_binary:
        return [only(masks, _with_part("label", masks, names, families))]

    readings = []
    if len(structures) > 1 and are_binary:
        texts = _with_part("label", structures, _names(structures), families)
        readings.append(only(structures, texts, f"each of {', '.join(texts)} is a structure"))
    single = sorted(masks, key=lambda family: (family in structures, -len(family.items)))[:MOST_READINGS]
    readings += [only([family], _texts([family]), f"only {_texts([family])[0]} is the mask") for family in single]
    if are_binary and len(structures) < 2 and all(each.name for each in names.values()):
        for part, meaning in ("label", "each mask is another structure"), ("rater", "each mask is another rater's"):
            readings.append(only(masks, _with_part(part, masks, names, families), meaning))
    if all(each.name.isdecimal() or not each.name for each in names.values()):
        readings.append(only(masks, _as_parts(masks, names), "a case's masks add up to one"))
    return readings


def _briefly(unwanted: Sequence[Family], scans: Family) -> tuple[str, ...]:
    """Patterns for families to ignore. Many in a folder of their own get one wildcard."""
    by_folder = defaultdict(list)
    for family in unwanted:
        by_folder[family.text.rpartition("/")[0]].append(family)
    texts: list[str] = []
    for folder, members in by_folder.items():
        is_own_folder = folder and folder != scans.text.rpartition("/")[0]
        texts += [f"{folder}/*"] if is_own_folder and len(members) > 2 else _texts(members)
    return tuple(texts)


def _is_ordinal(family: Family) -> bool:
    return bool(re.search(r"(?<!\d)(1st|2nd|3rd|\dth)", family.text))


@dataclass(frozen=True)
class _Named:
    """A family's pattern, cut around the text that tells it from the others."""

    before: str
    name: str
    after: str


def _names(families: Sequence[Family]) -> dict[str, _Named]:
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
        named[family.text] = _Named(before, "".join(own[first:last]), after)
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


def _with_part(
    part: str, chosen: Sequence[Family], names: dict[str, _Named], families: Sequence[Family]
) -> tuple[str, ...]:
    """Patterns for the chosen families. They list the part's values only if they would otherwise misread a file."""
    groups: dict[tuple[str, str], list[Family]] = {}
    texts: list[str] = []
    for family in chosen:
        named = names[family.text]
        if named.name:
            groups.setdefault((named.before, named.after), []).append(family)
        else:
            texts += _texts([family])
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


def _as_parts(masks: Sequence[Family], names: dict[str, _Named]) -> tuple[str, ...]:
    texts = []
    for family in masks:
        named = names[family.text]
        text = f"{named.before}{{part}}{named.after}" if named.name.isdecimal() else family.text
        texts.append(_with_suffix(text, masks))
    return tuple(dict.fromkeys(texts))


def channel_name(text: str) -> str:
    return "_".join(re.findall(r"[\w.+-]+", text.lower()))


def _own_words(family: Family) -> list[str]:
    return words_in(re.sub(r"\{[^}]*\}", " ", family.text.removesuffix(_suffix_of(family))))


def _suffix_of(family: Family) -> str:
    return ANY_SUFFIX if family.text.endswith(ANY_SUFFIX) else family.items[0].suffix


def _texts(families: Sequence[Family]) -> tuple[str, ...]:
    return tuple(_with_suffix(family.text, [family]) for family in families)


def _with_suffix(text: str, families: Sequence[Family]) -> str:
    """The pattern with its files' suffix, if they all have the same."""
    suffixes = {item.suffix for family in families for item in family.items}
    if text.endswith(ANY_SUFFIX) and len(suffixes) == 1:
        return text.removesuffix(ANY_SUFFIX) + suffixes.pop()
    return text
