"""Labels that are empty, rare, patchy or missing."""

from collections.abc import Iterator, Mapping, Sequence

from scanloom.cases.case import Case
from scanloom.cases.findings import Finding, Severity, some
from scanloom.cases.labels import Label, find_labels, unknown_labels
from scanloom.cases.mask import Legend
from scanloom.cases.settings import DataSettings, name_key
from scanloom.errors import InputError
from scanloom.imaging.masks import COLOUR, describe_code

RARE_SHARE, FEWEST_VOXELS = 0.1, 10

Masked = Sequence[tuple[Case, Legend]]


def find_mask_faults(cases: Sequence[Case], names: Mapping[int, str], settings: DataSettings) -> Iterator[Finding]:
    masked = [(case, case.legend) for case in cases if case.legend]
    try:
        labels = find_labels([legend for _, legend in masked], names=names)
        require_picks_found(labels, [legend for _, legend in masked], settings)
    except InputError as error:
        yield from (Finding.of_message("unclear labels", problem) for problem in error.problems)
        return
    unknown = {case.name: unknown_labels(legend, labels, settings) for case, legend in masked}
    if empty := [case for case, legend in masked if legend.is_empty and len(unknown[case.name]) < max(len(labels), 1)]:
        fix = "If there is nothing to mark in them, this is right; otherwise label them, or use data.exclude."
        yield _finding("empty mask", f"{len(empty)} mask(s) are empty: {_names(empty)}.", fix, empty)
    for place, label in enumerate(labels, 1):
        yield from _rare(label, masked)
        if lacking := [case for case, _ in masked if place in unknown[case.name]]:
            problem = f"{label.name} is missing from {len(lacking)} of {len(masked)} cases, and is left out of their "
            fix = "If they truly lack it, add it to data.empty_if_missing; merge other spellings with data.structures."
            yield _finding("missing structure", f"{problem}loss and scores: {_names(lacking)}.", fix, lacking)
    known = {key for label in labels for key in (name_key(label.name), str(label.number))}
    for case, legend in masked:
        if strange := [name for name in legend.unlabelled if name_key(name) not in known]:
            problem, fix = f"{case.name}: {some(strange)} is no label.", "Correct its unlabelled cell."
            yield _finding("unclear labels", problem, fix, [case], "error")
        if case.skipped_slices:
            counts = some(f"{count} for label {name}" for name, count in case.skipped_slices.items())
            problem = f"{case.name} has unlabelled slices between labelled ones ({counts}), which count as background."
            yield _finding("skipped slices", problem, "Fill them in, or paint them with data.ignore_label.", [case])


def require_picks_found(labels: Sequence[Label], legends: Sequence[Legend], settings: DataSettings) -> None:
    """A misspelt name must not quietly pick nothing."""
    found = {name_key(label.name) for label in labels if any(legend.structures for legend in legends)}
    wanted = [entry.partition("=")[0].strip() for entry in settings.structures]
    if legends and (absent := [name for name in wanted if name_key(name) not in found]):
        offered = sorted({name for legend in legends for name in legend.not_picked})
        raise InputError(
            f"No case has the structure {some(absent)}; those not picked are: {', '.join(offered) or 'none'}. "
            "Correct data.structures."
        )


def _rare(label: Label, masked: Masked) -> Iterator[Finding]:
    having = [(case, voxels) for case, legend in masked if (voxels := label.voxels(legend))]
    title = f"Label {label.name}" + (f" ({describe_code(label.codes[0])})" if label.codes[0] >= COLOUR else "")
    cases = [case for case, _ in having]
    structures = [each for _, legend in masked for each in (legend.structures or {}).items()]
    if not having and any(each.is_soft for name, each in structures if name_key(name) == name_key(label.name)):
        problem = f"{title} is never brighter than mid-grey, so by its masks most raters never marked it."
        yield _finding("unclear labels", problem, "Save it as 0 and 255.", [], "error")
    elif len(having) <= RARE_SHARE * len(masked) or (len(having) == 1 and len(masked) > 4):
        problem = f"{title} is in only {len(having)} of {len(masked)} cases: {_names(cases)}."
        yield _finding("rare label", problem, "If it is a slip, correct those masks; otherwise add cases.", cases)
    elif all(case.side == "test" for case in cases) and any(case.side != "test" for case, _ in masked):
        yield _finding("rare label", f"{title} is in test cases alone.", "Give some to training.", cases)
    elif max(voxels for _, voxels in having) < FEWEST_VOXELS:
        problem = f"{title} never has as many as {FEWEST_VOXELS} voxels."
        yield _finding("rare label", problem, "If it comes from smoothing, save the masks again without it.", cases)


def _names(cases: Sequence[Case]) -> str:
    return some(case.name for case in cases) or "none"


def _finding(kind: str, problem: str, fix: str, cases: Sequence[Case], severity: Severity = "warning") -> Finding:
    return Finding(severity=severity, kind=kind, problem=problem, fix=fix, cases=[case.name for case in cases])
