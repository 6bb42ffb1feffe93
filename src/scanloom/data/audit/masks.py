"""Finding empty masks, rare or missing labels, and unlabelled slices between labelled ones."""

from collections.abc import Iterator, Mapping, Sequence

from scanloom.data.annotations.mask import Legend
from scanloom.data.audit.findings import Finding, finding_about, some
from scanloom.data.audit.nesting import require_nested
from scanloom.data.case import Case
from scanloom.data.labels import Label, find_labels, require_same_layers, unknown_labels
from scanloom.data.settings import DataSettings, is_named, name_key
from scanloom.errors import InputError, Problem, raise_problems
from scanloom.imaging.io.masks import describe_code
from scanloom.imaging.palette import COLOUR
from scanloom.wording import count

RARE_SHARE = 0.1
MIN_VOXELS = 10

Masked = Sequence[tuple[Case, Legend]]


def find_mask_faults(cases: Sequence[Case], names: Mapping[int, str], settings: DataSettings) -> Iterator[Finding]:
    masked = [(case, case.legend) for case in cases if case.legend]
    legends = [legend for _, legend in masked]
    try:
        require_same_layers(legends, [case.name for case, _ in masked])
        labels = find_labels(legends, names=names)
        require_names_found(labels, legends, settings)
        require_nested(labels, legends, settings)
    except InputError as error:
        yield from (Finding.error("unclear labels", problem) for problem in error.problems)
        return
    unknown = {case.name: unknown_labels(legend, labels, settings) for case, legend in masked}
    # A mask whose labels are all unknown is reported below, as missing structures, unless that is declared.
    empty = [case for case, legend in masked if legend.is_empty and len(unknown[case.name]) < max(len(labels), 1)]
    if empty:
        fix = "If there is nothing to mark in them, this is right; otherwise label them, or use data.exclude."
        yield finding_about(
            "empty mask", f"Nothing is marked in {count(len(empty), 'mask')}: {_names(empty)}.", fix, empty
        )
    for position, label in enumerate(labels, 1):
        yield from _rare(label, masked)
        yield from _partly_merged(label, masked)
        lacking = [
            case for case, legend in masked if position in unknown[case.name] and not _is_declared(label, legend)
        ]
        if lacking:
            problem = (
                f"{label.name} is missing from {len(lacking)} of {len(masked)} cases, and is left out of their loss "
                f"and scores: {_names(lacking)}."
            )
            fix = "If they truly lack it, add it to data.empty_if_missing; merge other spellings with data.structures."
            yield finding_about("missing structure", problem, fix, lacking)
    for case, _ in masked:
        if case.skipped_slices:
            counts = some(f"{slices} for label {name}" for name, slices in case.skipped_slices.items())
            problem = f"{case.name} has unlabelled slices between labelled ones ({counts}), which count as background."
            fix = "Fill them in, or paint them with data.ignore_label."
            yield finding_about("skipped slices", problem, fix, [case])


def require_names_found(labels: Sequence[Label], legends: Sequence[Legend], settings: DataSettings) -> None:
    """Refuse a setting that names a label which no mask has, since a misspelt name would silently select nothing."""
    if not legends:
        return
    problems = []
    names = [label.name for label in labels]
    found = {name_key(name) for legend in legends for name in legend.structures or ()}
    wanted = [entry.partition("=")[0].strip() for entry in settings.structures]
    absent = [name for name in wanted if name_key(name) not in found]
    if all(legend.structures is None for legend in legends):
        if wanted and set(map(name_key, wanted)) != set(map(name_key, names)):
            problems.append(
                Problem(
                    "These masks are label maps, and data.structures cannot pick from label maps.",
                    fix="Unset data.structures.",
                )
            )
    elif absent:
        offered = ", ".join(sorted({name for legend in legends for name in legend.not_picked})) or "none"
        problems.append(
            Problem(
                f"No case has the structure {some(absent)}; those not picked are: {offered}.",
                fix="Correct data.structures.",
            )
        )
    unmatched = [pattern for pattern in settings.empty_if_missing if not any(is_named(name, pattern) for name in names)]
    if unmatched:
        problems.append(Problem(f"No label is named {some(unmatched)}.", fix="Correct data.empty_if_missing."))
    if settings.ignore_label and settings.ignored_number is None and not any(each.ignored_voxels for each in legends):
        problems.append(
            Problem(f"No mask has a label named {settings.ignore_label}.", fix="Correct data.ignore_label.")
        )
    known = {key for label in labels for key in (name_key(label.name), str(label.number))}
    unknown = sorted({name for legend in legends for name in legend.unlabelled if name_key(name) not in known})
    if unknown:
        problems.append(
            Problem(f"The unlabelled column has {some(unknown)}, which is not a label.", fix="Write it as 2|spleen.")
        )
    raise_problems(problems)


def _is_declared(label: Label, legend: Legend) -> bool:
    """Whether the case's `unlabelled` cell names the label."""
    return not {name_key(label.name), str(label.number)}.isdisjoint(map(name_key, legend.unlabelled))


def _partly_merged(label: Label, masked: Masked) -> Iterator[Finding]:
    parts = {case.name: frozenset(each.parts) for case, legend in masked for each in legend.named(label.name)}
    combinations = set(parts.values())
    incomplete = {name for name, own in parts.items() if any(own < other for other in combinations)}
    partial = [case for case, _ in masked if case.name in incomplete]
    if partial:
        problem = f"{label.name} is merged from fewer structures in {_names(partial)} than in other cases."
        yield finding_about("missing part", problem, "If a part was not drawn, draw it, or use data.exclude.", partial)


def _rare(label: Label, masked: Masked) -> Iterator[Finding]:
    present = [(case, label.voxels(legend)) for case, legend in masked if label.voxels(legend)]
    title = f"Label {label.name}"
    if label.codes[0] >= COLOUR:
        title += f" ({describe_code(label.codes[0])})"
    cases = [case for case, _ in present]
    if not present and any(each.is_soft for _, legend in masked for each in legend.named(label.name)):
        problem = f"{title} is never brighter than mid-grey, which would mean that most raters never marked it."
        yield finding_about("unclear labels", problem, "Save it as 0 and 255.", [], severity="error")
    elif len(present) <= RARE_SHARE * len(masked) or (len(present) == 1 and len(masked) > 4):
        problem = f"{title} is in only {len(present)} of {len(masked)} cases: {_names(cases)}."
        yield finding_about(
            "rare label", problem, "If it is a mistake, correct those masks; otherwise add cases.", cases
        )
    elif all(case.side == "test" for case in cases) and any(case.side != "test" for case, _ in masked):
        yield finding_about(
            "rare label", f"{title} is only in test cases.", "Move some of them to the training split.", cases
        )
    elif max(voxels for _, voxels in present) < MIN_VOXELS:
        problem = f"{title} has fewer than {MIN_VOXELS} voxels in every case."
        yield finding_about(
            "rare label", problem, "If it comes from smoothing, save the masks again without it.", cases
        )


def _names(cases: Sequence[Case]) -> str:
    return some(case.name for case in cases) or "none"
