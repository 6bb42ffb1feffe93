"""The third step of inference: whether each family of files is a channel, a structure, a rater's mask or a part."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from scanloom.data.layouts.channels import readings_of_scans
from scanloom.data.layouts.content import Look, Sample
from scanloom.data.layouts.families import Family
from scanloom.data.layouts.family_patterns import (
    MOST_READINGS,
    Reading,
    as_parts,
    briefly,
    family_names,
    own_words,
    patterns_of,
    with_part,
)
from scanloom.data.layouts.patterns import Patterns
from scanloom.data.layouts.words import (
    LABEL_WORDS,
    MASK_WORDS,
    PREDICTION_WORDS,
    PREVIEW_WORDS,
    RATER_WORDS,
    SCAN_WORDS,
    UNLABELLED_WORDS,
    VERSION_WORDS,
    names_a_mask,
    words_in,
)
from scanloom.imaging.io.files import LINE_TABLE, RASTER_SUFFIXES

MONAI_LABEL_MASKS = "labels/final/"
MONAI_LABEL_DRAFTS = "labels/original/"
MOST_CHANNELS = 16
# With more families than this, only the first few are looked at, and a family's name is believed.
FEW_FAMILIES = 8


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
    for scans in readings_of_scans(found.scans, families, channels):
        for masks in _readings_of_masks(found.masks, families, sample):
            patterns = scans.patterns | masks.patterns | Patterns(ignore_files=patterns_of(found.ignored))
            readings.append(Reading(patterns, ", and ".join(filter(None, (scans.meaning, masks.meaning)))))
    return readings


def _sort(families: Sequence[Family], sample: Sample, *, has_mask: bool) -> _Sorted:
    scan, partner, *others = families
    found = _Sorted([scan], [partner]) if has_mask else _Sorted([scan, partner], [])
    # Scans without noise look like masks, and then only the names tell.
    is_content_telling = not sample.look(scan.items[0]).is_mask
    shared = set(own_words(scan))
    are_many = len(others) > FEW_FAMILIES
    for family in others:
        first = family.items[0]
        words = [word for word in own_words(family) if word not in shared]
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


def _readings_of_masks(masks: list[Family], families: Sequence[Family], sample: Sample) -> list[Reading]:
    def only(chosen: list[Family], texts: tuple[str, ...], meaning: str = "") -> Reading:
        return Reading(
            Patterns(masks=texts, ignore_files=briefly([each for each in masks if each not in chosen], families[0])),
            meaning,
        )

    approved = [family for family in masks if MONAI_LABEL_MASKS in family.text]
    approved = approved or [family for family in masks if PREDICTION_WORDS.isdisjoint(own_words(family))]
    if len(masks) <= 1:
        return [only(masks, patterns_of(masks))]
    if approved and len(approved) < len(masks):
        predicted = only(approved, ()).patterns
        return [
            Reading(each.patterns | predicted, each.meaning) for each in _readings_of_masks(approved, families, sample)
        ]
    names = family_names(masks)
    words = {text: set(words_in(each.name)) for text, each in names.items()}
    own = {text: {word for word in each - MASK_WORDS if not word.isdecimal()} for text, each in words.items()}
    largest = max(masks, key=lambda family: len(family.items))
    are_numbered_labels = all(
        each.name.isdecimal() and not LABEL_WORDS.isdisjoint(words_in(each.before)[-1:]) for each in names.values()
    )
    if not any(own.values()) and not are_numbered_labels:
        is_numbered = all(names[family.text].name.isdecimal() for family in masks if family is not largest)
        if is_numbered and sum(len(family.items) == len(largest.items) for family in masks) == 1:
            return [only(masks, as_parts(masks, names))]
    are_raters = all(not RATER_WORDS.isdisjoint(own_words(family)) or _is_ordinal(family) for family in masks)
    structures = [
        family
        for family in masks
        if own[family.text] - VERSION_WORDS and not _is_ordinal(family) and not family.items[0].is_drawing
    ]
    are_binary = all(sample.look(family.items[0]) != Look.LABEL_MAP for family in structures[:2] or masks[:2])
    if are_raters and are_binary:
        return [only(masks, with_part("rater", masks, names, families))]
    if (are_numbered_labels or len(structures) == len(masks)) and are_binary:
        return [only(masks, with_part("label", masks, names, families))]

    readings = []
    if len(structures) > 1 and are_binary:
        texts = with_part("label", structures, family_names(structures), families)
        readings.append(only(structures, texts, f"each of {', '.join(texts)} is a structure"))
    single = sorted(masks, key=lambda family: (family in structures, -len(family.items)))[:MOST_READINGS]
    readings += [
        only([family], patterns_of([family]), f"only {patterns_of([family])[0]} is the mask") for family in single
    ]
    if are_binary and len(structures) < 2 and all(each.name for each in names.values()):
        for part, meaning in ("label", "each mask is another structure"), ("rater", "each mask is another rater's"):
            readings.append(only(masks, with_part(part, masks, names, families), meaning))
    if all(each.name.isdecimal() or not each.name for each in names.values()):
        readings.append(only(masks, as_parts(masks, names), "a case's masks add up to one"))
    return readings


def _is_ordinal(family: Family) -> bool:
    return bool(re.search(r"(?<!\d)(1st|2nd|3rd|\dth)", family.text))
