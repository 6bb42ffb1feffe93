"""Any arrangement that path patterns describe. The patterns are the user's settings, or else they are inferred."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from scanloom.data.audit.findings import LEFT_OUT, Finding, some
from scanloom.data.layouts.channels import channel_name
from scanloom.data.layouts.class_folders import assign_classes
from scanloom.data.layouts.dataset_json import description_files, read_description
from scanloom.data.layouts.inference import Inference, infer_patterns
from scanloom.data.layouts.items import Item, list_items
from scanloom.data.layouts.layout import DataTree, Layout
from scanloom.data.layouts.matching import CaseFiles, Matched, Matching, apply_patterns
from scanloom.data.layouts.roles import MONAI_LABEL_DRAFTS, MONAI_LABEL_MASKS
from scanloom.data.layouts.slice_masks import slice_mask_folders
from scanloom.data.layouts.splits import settle_splits
from scanloom.data.settings import ONLY_CHANNEL, RATED_BY
from scanloom.data.sources import DataSet, Source
from scanloom.errors import InputError, Problem
from scanloom.wording import count

# The name of the one structure that several raters drew.
FOREGROUND = "foreground"
NOT_NEEDED = "previews, predictions, drafts, or a kind of scan that no case needs"
PATTERN_FIX = "Or give patterns, as in --set 'data.images={case}/ct.nii.gz' --set 'data.masks={case}/{label}.nii.gz'."


def inference_of(tree: DataTree) -> Inference:
    """Nothing is inferred where DICOM headers, or the rule for a folder of 2D masks, already give the labels."""
    if tree.dicom.structures or slice_mask_folders(tree):
        return Inference()
    return tree.remember(infer_patterns)


def _given(tree: DataTree) -> Matching:
    return apply_patterns(tree.settings.patterns, list_items(tree))


def _has_given_patterns(tree: DataTree) -> bool:
    """A model's settings are often used to predict on a folder of another shape, to which its patterns do not apply."""
    return tree.is_folder and bool(tree.settings.images) and (tree.with_labels or bool(tree.remember(_given).cases))


def _list_given(tree: DataTree) -> DataSet:
    matching = tree.remember(_given)
    for key, has_match in (
        ("images", matching.cases),
        ("masks", matching.stray_masks or any(case.masks for case in matching.cases)),
    ):
        if tree.with_labels and getattr(tree.settings, key) and not has_match:
            paths = some(item.stem + item.suffix for item in matching.unmatched) or "none that is left"
            raise InputError(
                f"{tree.path}: no file matches data.{key}. The files that no pattern matches are {paths}.",
                fix="Correct the pattern. It must match the whole path within the data.",
            )
    return _list_cases(tree, Inference(tree.settings.patterns, matching))


def _list_cases(tree: DataTree, found: Inference) -> DataSet:
    description = read_description(tree.root)
    data = DataSet(root=tree.root, sources=[], label_names=description.label_names, patterns=found.patterns)
    matching = found.matching
    cases = matching.cases
    if found.stray_masks:
        strays = set(found.stray_masks)
        cases = [case for case in cases if case.scans[0].item not in strays]
    channels = description.channels_or(tree.channels)
    data.sources = [_source(case, tree, channels) for case in cases]
    _tell_splits_apart(data.sources)
    # One folder around everything, such as `test_study/`, splits nothing.
    if len({source.side for source in data.sources}) == 1 and not matching.unmatched:
        for source in data.sources:
            source.side = None
    if not all(source.patient for source in data.sources):
        for source in data.sources:
            source.patient = ""

    reason = "data.ignore_files matches them" if tree.settings.ignore_files else NOT_NEEDED
    tree.ignore((item.path for item in matching.ignored), reason)
    if matching.ignored and not tree.settings.ignore_files and tree.with_labels:
        problem = f"No case needs {', '.join(found.patterns.ignore_files)} ({count(len(matching.ignored), 'file')})."
        data.passed_over.append(Finding(severity="note", kind="unused files", problem=problem))
    if tree.with_labels:
        tree.ignore((mask.item.path for mask in matching.stray_masks), "labels that have no scan")
        wanted = " or ".join(found.patterns.images)
        data.stray_labels = [
            f"{mask.item.path}: no scan of its case matches {wanted}." for mask in matching.stray_masks
        ]
        _follow_monai_label(data, tree)
        if tree.settings.asks_for_classes and not any(source.class_name for source in data.sources):
            assign_classes(data, tree.settings)
        elif found.patterns.masks:
            settle_splits(data, tree)
    else:
        masks = [*matching.stray_masks, *(mask for case in cases for mask in case.masks)]
        tree.ignore((mask.item.path for mask in masks), "masks")
    report_stray_masks(data, tree, found.stray_masks)
    data.problems += tree.dicom.damaged.values()
    return data


def report_stray_masks(data: DataSet, tree: DataTree, masks: Sequence[Item]) -> None:
    """Report files that look like masks and pair with no scan."""
    tree.ignore((item.path for item in masks), "they look like masks, but have no scan")
    if not masks:
        return
    cause = (
        f"{tree.path}: no scan's path fits that of {count(len(masks), 'file')} with the content of a mask: "
        f"{some(item.stem + item.suffix for item in masks)}."
    )
    if tree.with_labels and not tree.settings.asks_for_classes:
        fix = f"Name each mask after its scan, or pair them in a case sheet. {PATTERN_FIX}"
        data.problems.append(Problem(cause, fix=fix))
    else:
        fix = "They are left out. If they are scans, name them in data.images, as in --set 'data.images={case}.png'."
        data.passed_over.append(Finding(severity="warning", kind="unused files", problem=cause, fix=fix))


def _source(case: CaseFiles, tree: DataTree, channels: Sequence[str]) -> Source:
    first = case.scans[0]
    source = Source(name=_name(first) or tree.root.name, images={}, side=first.split)
    if not tree.settings.patient_pattern:
        source.patient = first.part("patient")
    for matched in first, *case.masks[:1]:
        source.side = source.side or matched.split
        if matched.part("site"):
            source.site = matched.part("site")
        if matched.part("class") and tree.with_labels:
            source.class_name = matched.part("class")
    for scan in _in_channel_order(case.scans):
        name = channel_name(scan.part("channel")) or ONLY_CHANNEL
        if len(name) == 4 and name.isdecimal() and int(name) < len(channels):  # as nnU-Net numbers them
            name = channels[int(name)]
        _add(source, source.images, name, scan)
    if tree.with_labels:
        _add_masks(source, case.masks)
    return source


def _in_channel_order(scans: list[Matched]) -> list[Matched]:
    """Channels come in the order in which their one pattern lists them, or else in that of the alphabet."""
    if len(scans) == 1:
        return scans
    pattern = scans[0].pattern
    listed = [value.lower() for value in pattern.values_of("channel")]
    if listed and all(scan.pattern is pattern for scan in scans):
        return sorted(scans, key=lambda scan: listed.index(scan.part("channel").lower()))
    return sorted(scans, key=lambda scan: scan.part("channel").lower())


def _add_masks(source: Source, masks: Sequence[Matched]) -> None:
    label_maps: dict[str, Path] = {}
    are_named = any(mask.part("label") or mask.part("rater") for mask in masks)
    for mask in masks:
        if are_named:
            region = f"{mask.part('label') or FOREGROUND}{RATED_BY}{mask.part('rater')}"
            _add(source, source.regions, region, mask)
        else:
            # The files of a SEG or RTSTRUCT say themselves what they hold.
            _add(source, label_maps, mask.item.stem if mask.item.is_dicom else mask.part("part"), mask)
    source.labels = list(label_maps.values())
    if are_named:
        source.regions = dict(sorted(source.regions.items()))
        source.has_structure_files = True


def _add(source: Source, files: dict[str, Path], role: str, matched: Matched) -> None:
    first = files.setdefault(role, matched.item.path)
    if first is not matched.item.path:
        source.problems.append(
            Problem(
                f"{matched.item.path} and {first} would be the same file of case {source.name}.",
                fix="Remove one, or give patterns that tell them apart in data.images and data.masks.",
            )
        )


def _name(scan: Matched) -> str:
    """The values that identify the case, without those that the next one repeats, as in `P1/P1_left`."""
    values = [scan.match[part] for part in scan.pattern.identifying_parts if part != "split"]
    if len(values) == 1:
        return values[0]
    kept = [
        value for number, value in enumerate(values, 1) if not any(_holds(later, value) for later in values[number:])
    ]
    return "_".join(kept)


def _holds(name: str, value: str) -> bool:
    before, found, after = name.partition(value)
    return bool(found) and not value.isdecimal() and not (before[-1:].isalnum() or after[:1].isalnum())


def _tell_splits_apart(sources: Sequence[Source]) -> None:
    """Each split may number its cases from 1."""
    counts = Counter(source.name for source in sources)
    for source in sources:
        if source.side and counts[source.name] > 1:
            source.name = f"{source.side}_{source.name}"


def _follow_monai_label(data: DataSet, tree: DataTree) -> None:
    """MONAI Label's folder also holds drafts, and the scans that wait to be labelled."""
    if any(text.startswith(MONAI_LABEL_DRAFTS) for text in data.patterns.masks) and not tree.settings.masks:
        cause = f"{tree.path}: its only masks are in {MONAI_LABEL_DRAFTS}, where MONAI Label keeps a model's drafts."
        data.problems.append(Problem(cause, fix=f"If people have approved them, add: {data.patterns.as_options()}"))
    waiting = [source for source in data.sources if not source.has_mask]
    if waiting and any(MONAI_LABEL_MASKS in text for text in data.patterns.masks):
        names = [source.name for source in waiting]
        problem = f"Left out, as they have no mask in {MONAI_LABEL_MASKS} yet: {some(names)}."
        data.passed_over.append(Finding(severity="warning", kind=LEFT_OUT, problem=problem, cases=names))
        tree.ignore((path for source in waiting for path in source.paths), "scans that have no approved mask")
        data.sources = [source for source in data.sources if source.has_mask]


LAYOUT = Layout(
    title="scans and masks whose paths share the cases' names",
    labelled_title="masks whose paths hold their scans' names, or patterns in data.images and data.masks",
    recognises=lambda tree: tree.is_folder and bool(inference_of(tree).patterns.images),
    list_cases=lambda tree: _list_cases(tree, inference_of(tree)),
    side_files=description_files,
    dicom_headers=lambda _: "all",
)
GIVEN = replace(LAYOUT, recognises=_has_given_patterns, list_cases=_list_given)
