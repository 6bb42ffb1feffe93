"""Inferring a folder's patterns from the names of all its files and the content of a few.

A round starts from a few masks, and finds the patterns that pair such masks with their scans (`pairing.py`). It then
collects the other files of those cases (`families.py`) and decides what they are (`roles.py`). What the patterns leave
over goes into the next round.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from scanloom.data.layouts.content import Look, Sample
from scanloom.data.layouts.families import find_families
from scanloom.data.layouts.family_patterns import Reading
from scanloom.data.layouts.items import Item, list_items
from scanloom.data.layouts.layout import DataTree
from scanloom.data.layouts.matching import Matching, apply_patterns
from scanloom.data.layouts.object_folders import folders_as_masks, patterns_for_objects
from scanloom.data.layouts.pairing import Pairer, Pairing
from scanloom.data.layouts.part_names import name_parts
from scanloom.data.layouts.patterns import Patterns, literal
from scanloom.data.layouts.roles import MONAI_LABEL_DRAFTS, MONAI_LABEL_MASKS, read_families
from scanloom.data.layouts.words import MASK_WORDS, PREVIEW_WORDS, words_in
from scanloom.errors import InputError
from scanloom.imaging.io.files import LINE_TABLE

MOST_ROUNDS = 12
MOST_PROBES = 4
MOST_GROUPS = 8
# A file with one of these endings is never a case of its own, even if there is only one of them.
NOT_A_CASE = PREVIEW_WORDS | {"4d", "sequence"}


@dataclass
class Inference:
    patterns: Patterns = field(default_factory=Patterns)
    matching: Matching = field(default_factory=Matching)
    stray_masks: list[Item] = field(default_factory=list)  # they look like masks, but no pattern pairs them


def infer_patterns(tree: DataTree) -> Inference:
    """The patterns are empty if no mask pairs with a scan. Raises if several readings are plausible."""
    items = list_items(tree)
    sample = Sample(tree)
    found = Inference()
    drafts = []
    if any(item.stem.startswith(MONAI_LABEL_MASKS) for item in items):
        drafts = [item for item in items if item.stem.startswith(MONAI_LABEL_DRAFTS)]
    always = Patterns(ignore_files=(f"{MONAI_LABEL_DRAFTS}*",) if drafts else ())
    whole = pairer = Pairer(sorted(set(items) - set(drafts)) if drafts else items)
    rounds: list[list[Reading]] = []
    while len(rounds) < MOST_ROUNDS:
        readings = _read_one_round(pairer, sample, tree)
        if not readings:
            break
        patterns = found.patterns | readings[0].patterns | always
        matching = apply_patterns(patterns, items)
        left = _left_over(matching, needs_masks=bool(patterns.masks))
        if len(left) >= len(pairer.items):
            break
        rounds.append(readings)
        found = Inference(patterns, matching)
        pairer = Pairer(left, everywhere=whole.everywhere)

    extras = Patterns(ignore_files=tuple(_unlabelled_kinds(found.matching)))
    _refuse_several_readings(rounds, extras | always, tree)
    if extras.ignore_files:
        found.patterns |= extras
        found.matching = apply_patterns(found.patterns, items)
    known = {*found.matching.ignored, *(mask.item for mask in found.matching.stray_masks)}
    has_scans = bool(rounds) or any(item.is_dicom for item in items)
    found.stray_masks = [item for item in _unpaired_masks(pairer, sample, has_scans=has_scans) if item not in known]
    return found


def _read_one_round(pairer: Pairer, sample: Sample, tree: DataTree) -> list[Reading]:
    if len(pairer.items) < 2:
        return []
    of_objects = _pair_object_folders(pairer, sample)
    if of_objects:
        return [Reading(patterns_for_objects(of_objects))]
    pairing = _pair_masks(pairer, sample)
    has_mask = pairing is not None
    if not pairing and len(tree.channels) > 1:
        pairing = _pair_channels(pairer, tree.channels)
    if not pairing:
        return []
    pairing = name_parts(pairing, pairer)
    families = find_families(pairing, pairer.items)
    # The first mask may have been of a rare structure, and another family may reach more cases.
    for family in sorted(families[2:], key=lambda each: -len(each.items))[:2]:
        wider = pairer.pair(family.text, pairing.scan.text) if sample.look(family.items[0]).is_mask else None
        if has_mask and wider and len(wider.pairs) > len(pairing.pairs):
            families = find_families(wider, pairer.items)
            break
    return read_families(families, sample, has_mask=has_mask, channels=tree.channels)


def _left_over(matching: Matching, *, needs_masks: bool) -> list[Item]:
    alone = [scan.item for case in matching.cases if needs_masks and not case.masks for scan in case.scans]
    return sorted(
        [*alone, *matching.unmatched, *(mask.item for mask in matching.stray_masks)], key=lambda item: item[:2]
    )


def _pair_masks(pairer: Pairer, sample: Sample) -> Pairing | None:
    """Start from files that are named like masks. If none of them pairs, start from files that look like masks."""
    named = [_middle(group) for group in _named_groups(pairer)]
    probes = [item for item in named[:MOST_GROUPS] if _may_be_a_mask(item, sample)]
    pairing = _best_pairing(probes, pairer, sample)
    if pairing:
        return pairing
    probes = [item for item in _varied(pairer.items) if sample.look(item).is_mask]
    # A case's other masks may hide its scan. Each try rules some of them out.
    while probes and not pairing and not sample.is_spent:
        known = len(pairer.known_masks)
        pairing = _best_pairing(probes, pairer, sample)
        if len(pairer.known_masks) == known:
            break
        probes = probes[:1]
    return pairing


def _pair_object_folders(pairer: Pairer, sample: Sample) -> Pairing | None:
    folders = folders_as_masks(pairer)
    if not folders:
        return None
    others = [item for item in pairer.items if item not in pairer.named_masks]
    pairer = Pairer(sorted(folders + others), everywhere=pairer.everywhere)
    pairing = _best_pairing([_middle(folders)], pairer, sample)
    return name_parts(pairing, pairer) if pairing and 2 * len(pairing.pairs) > len(folders) else None


def _may_be_a_mask(item: Item, sample: Sample) -> bool:
    if item.is_drawing and item.suffix != LINE_TABLE:
        return sample.look(item).is_mask
    return sample.look(item) != Look.SCAN


def _best_pairing(probes: Sequence[Item], pairer: Pairer, sample: Sample) -> Pairing | None:
    found = []
    for probe in probes[:MOST_PROBES]:
        with_flat_scans = []
        for pairing in pairer.pairings(probe):
            masks, scans = zip(*pairing.pairs.values(), strict=True)
            if Look.SCAN in map(sample.look, (masks[0], _middle(masks), masks[-1])):
                continue
            is_named_a_mask = pairer.is_named_a_mask(scans[0])
            look = sample.first_clear_look(scans[:2])
            is_trusted = scans[0].is_dicom or pairer.is_named_a_mask(probe) or not sample.is_spent
            if look == Look.SCAN or (look == Look.UNCLEAR and is_trusted and not is_named_a_mask):
                found.append((True, pairing))
                break
            if pairer.is_named_a_mask(probe) and not is_named_a_mask:
                with_flat_scans.append((False, pairing))
            elif len(scans) > 1 and look != Look.UNCLEAR:
                pairer.known_masks.update(scans)
        else:
            found += with_flat_scans[:1]
    # Of `21_training_mask` and `21_manual`, the second shows that the case is `21`.
    best = max(found, key=lambda each: (each[0], len(each[1].pairs), -each[1].shared_length), default=None)
    return best[1] if best else None


def _pair_channels(pairer: Pairer, channels: Sequence[str]) -> Pairing | None:
    """With no masks, pair the files of a model's first two inputs."""
    first, second = (re.compile(rf"(?<![^\W_]){re.escape(name)}(?![^\W_])", re.IGNORECASE) for name in channels[:2])
    probe = next((item for item in pairer.items if not item.is_drawing and first.search(item.stem)), None)
    pairings = pairer.pairings(probe, among=second) if probe else []
    return pairings[0] if pairings else None


def _named_groups(pairer: Pairer) -> list[list[Item]]:
    """The files that are named like masks, grouped by their suffix and their usual words, largest group first."""
    groups = defaultdict(list)
    for item, words in pairer.named_masks.items():
        groups[item.suffix, item.stem.count("/"), item.stem[-1].isdecimal(), words].append(item)
    return sorted(groups.values(), key=lambda group: (group[0].is_drawing, -len(group)))


def _groups(items: Sequence[Item]) -> list[list[Item]]:
    """The largest sets of files that share a folder's name, a suffix, or a first or last word."""
    groups = defaultdict(list)
    for item in items:
        if not item.is_dicom and item.suffix != LINE_TABLE:
            folder, _, name = item.stem.rpartition("/")
            words = re.split(r"[-_. ]", name.strip("0123456789") or name)
            for feature in enumerate((folder.rpartition("/")[2], item.suffix, words[0], words[-1] or name[-2:])):
                groups[feature].append(item)
    fewest = max(len(items) // 200, 2) if len(items) > MOST_GROUPS else 1
    distinct = {(group[0], len(group)): group for group in groups.values() if fewest <= len(group) < len(items)}
    return sorted(distinct.values(), key=len, reverse=True)[:MOST_GROUPS]


def _varied(items: Sequence[Item]) -> list[Item]:
    """A few files among which a mask is likely, if there are any."""
    groups = _groups(items)
    # Next to each other in the order of names lie the files of one case.
    neighbours = items[max(len(items) // 2 - 1, 0) :][:3] if groups else []
    return list(dict.fromkeys([*map(_middle, groups), *neighbours]))


def _middle(items: Sequence[Item]) -> Item:
    return items[len(items) // 2]


def _unpaired_masks(pairer: Pairer, sample: Sample, *, has_scans: bool) -> list[Item]:
    """Groups of files that look like masks. If all files do, they are more likely scans without noise."""
    masks: dict[Item, None] = {}
    for group in _named_groups(pairer)[:MOST_GROUPS] + _groups(pairer.items):
        middle = len(group) // 2
        picks = [group[middle], group[middle - 1], group[0], group[-1]]
        if all(sample.look(item).is_mask for item in picks):
            masks |= dict.fromkeys(group)
    if not masks:
        return []
    others = [item for item in pairer.items if item not in masks]
    if has_scans or any(sample.look(item) == Look.SCAN for item in others[:: len(others) // 3 + 1]):
        return list(masks)
    return [item for item in masks if others and not MASK_WORDS.isdisjoint(pairer.words_of(item))]


def _unlabelled_kinds(matching: Matching) -> Iterator[str]:
    """Patterns for a kind of file that lies with the labelled scans and never has a mask, such as ACDC's `_4d`."""
    alone = [scan.item for case in matching.cases if not case.masks for scan in case.scans]
    if not alone:
        return
    labelled = [case.scans[0].item.stem for case in matching.cases if case.masks]
    starts = {stem[: gap.start()] for stem in labelled for gap in re.finditer(r"[-_. ]|$", stem)}
    usual = {re.split(r"[-_. /]", stem)[-1].rstrip("0123456789").lower() for stem in labelled}
    kinds = defaultdict(list)
    for item in alone:
        ending = re.search(r"[-_. ]([^-_. /]+)$", item.stem)
        if ending and any(map(str.isalpha, ending[1])) and ending[1].rstrip("0123456789").lower() not in usual:
            start = item.stem[: ending.start()]
            if start in starts or re.sub(r"[-_. ][^-_. /]+$", "", start) in starts:
                kinds[ending[0], item.suffix].append(item)
    for (text, suffix), members in kinds.items():
        if len(members) > 1 or text[1:].lower() in NOT_A_CASE or not NOT_A_CASE.isdisjoint(words_in(text)):
            yield f"**/*{literal(text)}{suffix}"


def _refuse_several_readings(rounds: Sequence[Sequence[Reading]], extras: Patterns, tree: DataTree) -> None:
    unclear = max(rounds, key=len, default=[])
    # For prediction, it does not matter what the masks mean.
    matters = tree.with_labels and not tree.settings.asks_for_classes
    if not matters:
        matters = bool(tree.channels) and len({reading.patterns.images for reading in unclear}) > 1
    if len(unclear) < 2 or not matters:
        return
    ways = []
    for number, reading in enumerate(unclear):
        patterns = Patterns()
        for readings in rounds:
            patterns |= readings[number if len(readings) == len(unclear) else 0].patterns
        ways.append(f"If {reading.meaning}, add: {(patterns | extras).as_options()}")
    raise InputError(f"{tree.path}: its files can be read in {len(ways)} ways.", fix="\n".join(ways))
