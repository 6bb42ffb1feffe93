"""Whether a case's several scans are the channels of one, or only some of them are."""

import re
from collections import defaultdict
from collections.abc import Sequence

from scanloom.data.layouts.families import Family
from scanloom.data.layouts.family_patterns import MOST_READINGS, Named, Reading, family_names, patterns_of, with_part
from scanloom.data.layouts.patterns import Patterns
from scanloom.data.layouts.words import CHANNEL_WORDS, COPY_WORDS, DOUBTFUL_CHANNEL_WORDS, MODALITY_WORDS, words_in
from scanloom.imaging.io.files import RASTER_SUFFIXES


def readings_of_scans(scans: list[Family], families: Sequence[Family], channels: Sequence[str]) -> list[Reading]:
    """`channels` are a model's inputs, which tell which of the scans are wanted."""
    if len(scans) == 1:
        return [Reading(Patterns(images=patterns_of(scans)))]
    names = family_names(scans)

    def only(chosen: list[Family]) -> Reading:
        unwanted = patterns_of([family for family in scans if family not in chosen])
        texts = patterns_of(chosen)
        if len(chosen) == 1:
            return Reading(Patterns(texts, ignore_files=unwanted), f"only {texts[0]} is the scan")
        patterns = Patterns(with_part("channel", chosen, names, families), ignore_files=unwanted)
        return Reading(patterns, f"{' and '.join(texts)} are the channels of one scan")

    wanted = [family for family in scans if channel_name(names[family.text].name) in channels]
    if channels and len(wanted) == len(channels):
        unwanted = patterns_of([family for family in scans if family not in wanted])
        return [Reading(Patterns(with_part("channel", wanted, names, families), ignore_files=unwanted))]
    if _are_clearly_channels(scans, names):
        return [Reading(only(scans).patterns)]
    return [only(chosen) for chosen in _choices_of_scans(scans, names)]


def _are_clearly_channels(scans: Sequence[Family], names: dict[str, Named]) -> bool:
    own = [each.name for each in names.values()]
    # Without such a word as `resampled`, a copy has its original's name, or none.
    originals = [tuple(word for word in words_in(name) if word not in COPY_WORDS) for name in own if name]
    if not all(originals) or len(set(originals)) < len(originals):
        return False
    if any(DOUBTFUL_CHANNEL_WORDS.intersection(words_in(name)) for name in own):
        return False
    if scans[0].items[0].suffix in RASTER_SUFFIXES:  # a second picture is as often a processed copy as a channel
        return all(map(_is_a_modality, own))
    # Above the cases' names, folders such as `patients/` and `controls/` may each number other people from 1.
    if all("/" in each.after and "{" not in each.before.replace("{split}", "") for each in names.values()):
        return any(_is_a_modality(name) or CHANNEL_WORDS.intersection(words_in(name)) for name in own)
    return True


def _choices_of_scans(scans: list[Family], names: dict[str, Named]) -> list[list[Family]]:
    """All families; those that are neither copies nor doubtful; those of each folder; and each by itself."""
    telling = COPY_WORDS | DOUBTFUL_CHANNEL_WORDS
    plain = [family for family in scans if telling.isdisjoint(words_in(names[family.text].name))]
    by_folder = defaultdict(list)
    for family in scans:
        by_folder[family.text.rpartition("/")[0]].append(family)
    choices: list[list[Family]] = []
    for chosen in scans, plain, *by_folder.values():
        have_own_names = len({names[family.text].name.lower() for family in chosen}) == len(chosen)
        if len(chosen) > 1 and have_own_names and chosen not in choices:
            choices.append(chosen)
    return choices + [[family] for family in scans[:MOST_READINGS]]


def _is_a_modality(name: str) -> bool:
    return not MODALITY_WORDS.isdisjoint(words_in(name)) or bool(re.match(r"t[12]|000\d$|(ch|c)\d", name.lower()))


def channel_name(text: str) -> str:
    return "_".join(re.findall(r"[\w.+-]+", text.lower()))
