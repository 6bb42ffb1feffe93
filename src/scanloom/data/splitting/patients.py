"""Finding each case's patient, and refusing data whose patients are unclear."""

import re
import shlex
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from scanloom.data.audit.findings import Finding, some
from scanloom.data.paths import relative_name
from scanloom.data.settings import NO_COLUMN
from scanloom.data.sources import Source
from scanloom.data.splitting.path_groups import EACH_SCAN_A_PATIENT, Grouping, Likelihood, find_groupings
from scanloom.errors import InputError, Problem
from scanloom.wording import count

UNCLEAR_PATIENT = "unclear patient"
MAYBE_ONE_PERSON = "maybe one person"


def patient_from(path: str, pattern: str) -> str:
    match = re.search(pattern, path)
    if not match or not any(match.groups()):
        raise InputError(f"data.patient_pattern {pattern!r} finds no patient in {path!r}.", fix="Change the pattern.")
    return "/".join(filter(None, match.groups()))


def find_hidden_patients(
    root: Path, sources: Sequence[Source], patients: Sequence[str], *, are_slices: bool
) -> Iterator[Finding]:
    """Report signs that scans without a patient id share a patient. `patients` has the id found for each source."""
    unknown = [source for source, found in zip(sources, patients, strict=True) if found in ("", source.volume)]
    unknown = [source for source in unknown if not source.patient]
    if unknown and any(source.patient for source in sources):
        names = some(source.name for source in unknown)
        cause = f"The patient column is empty for {count(len(unknown), 'case')}: {names}."
        yield Finding.error(UNCLEAR_PATIENT, Problem(cause, fix="Fill in every row."))
        return
    columns = list(find_patient_columns(sources, patients))
    yield from columns
    if not columns:
        yield from _groups_in_names(root, unknown, by_volume=True, are_slices=are_slices)


def _groups_in_names(root: Path, sources: Sequence[Source], *, by_volume: bool, are_slices: bool) -> Iterator[Finding]:
    cases_at = defaultdict(list)
    for source in sources:
        name = source.volume if by_volume and source.volume else _path_within_class(source, root)
        cases_at[name].append(source.name)
    groupings = find_groupings(sorted(cases_at), are_slices=are_slices)
    if groupings and groupings[0].likelihood == Likelihood.NUMBERS_PAIR_UP:
        yield _kept_together(groupings[0], cases_at)
    elif groupings:
        yield Finding.error(UNCLEAR_PATIENT, _ask_about(groupings))
    elif by_volume and len(cases_at) == len(sources) and any(source.volume for source in sources):
        # No two cases share a value, so the volume column may hold millilitres rather than ids.
        yield from _groups_in_names(root, sources, by_volume=False, are_slices=are_slices)


def find_patient_columns(sources: Sequence[Source], patients: Sequence[str]) -> Iterator[Finding]:
    """Report each column of a case sheet whose id-like values join cases that would count as different people."""
    people: dict[str, dict[str, set[str]]] = defaultdict(lambda: defaultdict(set))
    for source, patient in zip(sources, patients, strict=True):
        for column, value in source.possible_patients.items():
            people[column][value].add(patient or source.name)
    for column, by_value in people.items():
        repeated = [value for value, each in by_value.items() if len(each) > 1]
        if repeated:
            problem = Problem(
                f"The case sheet has no patient column, but its column {column!r} repeats values such as "
                f"{some(repeated[:3])}. One person's scans must not be split between training and test.",
                fix=f"If one value is one person, add: {_option('patient_column', column)}\n"
                f"If no column holds patients, add: {_option('patient_column', NO_COLUMN)}",
            )
            yield Finding.error(UNCLEAR_PATIENT, problem)


def _path_within_class(source: Source, root: Path) -> str:
    """The path without the class's name, which many patients share."""
    path = relative_name(source.first_image, root)
    return re.sub(rf"{re.escape(source.class_name)}[/_ -]", "", path, flags=re.I) if source.class_name else path


def _kept_together(grouping: Grouping, cases_at: Mapping[str, list[str]]) -> Finding:
    """The sign is too weak to stop for, and keeping such scans in one split costs nothing."""
    groups = [[name for path in paths for name in cases_at[path]] for paths in grouping.groups.values()]
    groups = [names for names in groups if len(names) > 1]
    return Finding(
        severity="note",
        kind=MAYBE_ONE_PERSON,
        problem=f"Scans whose names share a number or a word, such as {some(groups[0])}, are kept in one split.",
        cases=[name for names in groups for name in names],
        alike=groups,
    )


def _ask_about(groupings: Sequence[Grouping]) -> Problem:
    best = groupings[0]
    cause = (
        f"The scans have no patient ids, but their paths suggest {len(best.groups)} groups, such as {best.examples()}."
    )
    ways = []
    if best.likelihood == Likelihood.PEOPLE_OR_SITES:
        cause += " These may be people, or sites or collections."
        for other in [each for each in groupings if each.likelihood == Likelihood.NUMBERS_PAIR_UP][:1]:
            ways.append(f"If {other.examples()} are patients, add: {_option('patient_pattern', other.pattern)}")
    else:
        ways.append(f"If the groups are patients, add: {_option('patient_pattern', best.pattern)}")
    ways.append(f"If each scan is of another person, add: {_option('patient_pattern', EACH_SCAN_A_PATIENT)}")
    ways.append("Otherwise give a data.patient_pattern of your own, or a case sheet with a patient column.")
    return Problem(f"{cause} One person's scans must not be split between training and test.", fix="\n".join(ways))


def _option(name: str, value: str) -> str:
    return f"--set {shlex.quote(f'data.{name}={value}')}"
