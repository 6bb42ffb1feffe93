"""Labels that are empty, rare, patchy or missing."""

from collections.abc import Iterator, Mapping, Sequence

from scanloom.data.annotations.mask import Legend
from scanloom.data.audit.findings import Finding, finding_about, some
from scanloom.data.case import Case
from scanloom.data.labels import Label, find_labels, require_same_layers, unknown_labels
from scanloom.data.settings import DataSettings, is_named, name_key
from scanloom.errors import InputError, raise_problems
from scanloom.imaging.io.masks import COLOUR, describe_code

RARE_SHARE, FEWEST_VOXELS = 0.1, 10

Masked = Sequence[tuple[Case, Legend]]


def find_mask_faults(cases: Sequence[Case], names: Mapping[int, str], settings: DataSettings) -> Iterator[Finding]:
    masked = [(case, case.legend) for case in cases if case.legend]
    try:
        require_same_layers([legend for _, legend in masked], [case.name for case, _ in masked])
        labels = find_labels([legend for _, legend in masked], names=names)
        require_names_found(labels, [legend for _, legend in masked], settings)
    except InputError as error:
        yield from (Finding.of_message("unclear labels", problem) for problem in error.problems)
        return
    unknown = {case.name: unknown_labels(legend, labels, settings) for case, legend in masked}
    if empty := [case for case, legend in masked if legend.is_empty and len(unknown[case.name]) < max(len(labels), 1)]:
        fix = "If there is nothing to mark in them, this is right; otherwise label them, or use data.exclude."
        yield finding_about("empty mask", f"{len(empty)} mask(s) are empty: {_names(empty)}.", fix, empty)
    for place, label in enumerate(labels, 1):
        yield from _rare(label, masked)
        yield from _partly_merged(label, masked)
        if lacking := [case for case, _ in masked if place in unknown[case.name]]:
            problem = f"{label.name} is missing from {len(lacking)} of {len(masked)} cases, and is left out of their "
            fix = "If they truly lack it, add it to data.empty_if_missing; merge other spellings with data.structures."
            yield finding_about("missing structure", f"{problem}loss and scores: {_names(lacking)}.", fix, lacking)
    for case, _ in masked:
        if case.skipped_slices:
            counts = some(f"{count} for label {name}" for name, count in case.skipped_slices.items())
            problem = f"{case.name} has unlabelled slices between labelled ones ({counts}), which count as background."
            yield finding_about(
                "skipped slices", problem, "Fill them in, or paint them with data.ignore_label.", [case]
            )


def require_names_found(labels: Sequence[Label], legends: Sequence[Legend], settings: DataSettings) -> None:
    """A misspelt name must not quietly pick nothing."""
    if not legends:
        return
    problems, names = [], [label.name for label in labels]
    found = {name_key(name) for legend in legends for name in legend.structures or ()}
    wanted = [entry.partition("=")[0].strip() for entry in settings.structures]
    if all(legend.structures is None for legend in legends):
        if wanted and set(map(name_key, wanted)) != set(map(name_key, names)):
            problems.append("data.structures cannot pick from label maps, as these masks are. Unset it.")
    elif absent := [name for name in wanted if name_key(name) not in found]:
        offered = ", ".join(sorted({name for legend in legends for name in legend.not_picked})) or "none"
        problems.append(
            f"No case has the structure {some(absent)}; those not picked are: {offered}. Correct data.structures."
        )
    if absent := [each for each in settings.empty_if_missing if not any(is_named(name, each) for name in names)]:
        problems.append(f"No label is named {some(absent)}. Correct data.empty_if_missing.")
    if settings.ignore_label and settings.ignored_number is None and not any(each.ignored_voxels for each in legends):
        problems.append(f"No mask has a label named {settings.ignore_label}. Correct data.ignore_label.")
    known = {key for label in labels for key in (name_key(label.name), str(label.number))}
    if absent := sorted({name for legend in legends for name in legend.unlabelled if name_key(name) not in known}):
        problems.append(f"The unlabelled column has {some(absent)}, which is no label. Write it as 2|spleen.")
    raise_problems(problems)


def _partly_merged(label: Label, masked: Masked) -> Iterator[Finding]:
    parts = {case.name: frozenset(each.parts) for case, legend in masked for each in legend.named(label.name)}
    kinds = set(parts.values())
    if partial := [case for case, _ in masked if case.name in parts and any(parts[case.name] < each for each in kinds)]:
        problem = f"{label.name} is merged from fewer structures in {_names(partial)} than in other cases."
        yield finding_about("missing part", problem, "If a part was not drawn, draw it, or use data.exclude.", partial)


def _rare(label: Label, masked: Masked) -> Iterator[Finding]:
    having = [(case, voxels) for case, legend in masked if (voxels := label.voxels(legend))]
    title = f"Label {label.name}" + (f" ({describe_code(label.codes[0])})" if label.codes[0] >= COLOUR else "")
    cases = [case for case, _ in having]
    if not having and any(each.is_soft for _, legend in masked for each in legend.named(label.name)):
        problem = f"{title} is never brighter than mid-grey, so by its masks most raters never marked it."
        yield finding_about("unclear labels", problem, "Save it as 0 and 255.", [], "error")
    elif len(having) <= RARE_SHARE * len(masked) or (len(having) == 1 and len(masked) > 4):
        problem = f"{title} is in only {len(having)} of {len(masked)} cases: {_names(cases)}."
        yield finding_about("rare label", problem, "If it is a slip, correct those masks; otherwise add cases.", cases)
    elif all(case.side == "test" for case in cases) and any(case.side != "test" for case, _ in masked):
        yield finding_about("rare label", f"{title} is in test cases alone.", "Give some to training.", cases)
    elif max(voxels for _, voxels in having) < FEWEST_VOXELS:
        problem = f"{title} never has as many as {FEWEST_VOXELS} voxels."
        yield finding_about(
            "rare label", problem, "If it comes from smoothing, save the masks again without it.", cases
        )


def _names(cases: Sequence[Case]) -> str:
    return some(case.name for case in cases) or "none"
