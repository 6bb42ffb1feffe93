"""Who each case belongs to."""

import re
import shlex
from collections import Counter
from collections.abc import Collection, Sequence
from pathlib import Path

from scanloom.data.paths import relative_name
from scanloom.data.sources import Source
from scanloom.errors import InputError

# The folder, the one above it, and the name up to its first, second or third number.
CLEAR_PATTERNS = (
    r"^(.+)/[^/]+$",
    r"^(.+)/[^/]+/[^/]+$",
    *(rf"(?:^|/)((?:[^/0-9]*[0-9]+(?![0-9])){{{n}}})(?:[_. -]|[A-Za-z]{{3}}|[sz][0-9])[^/]*$" for n in (1, 2, 3)),
)
# Slices come in bulk, so weaker signs count for them too: P01L, a shared start, or a shared number further on.
SLICE_PATTERNS = (
    *CLEAR_PATTERNS,
    r"(?:^|/)([^/0-9]*[0-9]+)[A-Za-z]{1,2}[0-9]*$",
    r"([^/]+)[_. -][^/_. -]+$",
    r"[_. -]([A-Za-z]*[0-9]+)(?:[_. -][^/0-9]*)?$",
    r"([^/_. -]+)[_. -][^/]*$",
)
NOT_A_PATIENT = re.compile(
    r"(train(ing)?|val(id(ation)?)?|test(ing)?|images?(tr|ts)?|data|[/_. -])+|(slice|frame).*", re.IGNORECASE
)
# Less than this share of scans in groups is taken for chance.
GROUPED_SHARE = 0.1


def patient_from(path: str, pattern: str) -> str:
    match = re.search(pattern, path)
    if not match or not any(match.groups()):
        raise InputError(f"data.patient_pattern {pattern!r} finds no patient in {path!r}. Change the pattern.")
    return "/".join(filter(None, match.groups()))


def require_known_patients(root: Path, sources: Sequence[Source], patients: Sequence[str], *, are_slices: bool) -> None:
    """`patients` has what was found for each source. Stop if some who seem to be different people may be one."""
    unknown = [source for source, found in zip(sources, patients, strict=True) if found in ("", source.volume)]
    unknown = [source for source in unknown if not source.patient]
    if unknown and any(source.patient for source in sources):
        names = ", ".join(source.name for source in unknown[:5])
        raise InputError(f"The patient column is empty for {len(unknown)} case(s), such as {names}. Fill in every row.")
    paths = sorted({source.volume or _path_within_class(source, root) for source in unknown})
    refuse_hidden_groups(paths, SLICE_PATTERNS if are_slices else CLEAR_PATTERNS)
    if len(paths) == len(unknown) and any(source.volume for source in unknown):  # then it may hold millilitres
        without = [source.model_copy(update={"volume": ""}) for source in unknown]
        require_known_patients(root, without, [""] * len(without), are_slices=are_slices)


def _path_within_class(source: Source, root: Path) -> str:
    """A class's folder, or its name in a file's, is no sign of one patient."""
    path = relative_name(source.first_image, root)
    return re.sub(rf"{re.escape(source.class_name)}[/_ -]", "", path, flags=re.I) if source.class_name else path


def refuse_hidden_groups(paths: Collection[str], patterns: Sequence[str] = SLICE_PATTERNS) -> None:
    """Stop if scans without patient ids look like several of each person, who would land on both sides."""
    for pattern in patterns:
        found = [match[1] for path in paths if (match := re.search(pattern, path))]
        groups = Counter(group for group in found if not NOT_A_PATIENT.fullmatch(group))
        grouped = sum(count for count in groups.values() if count > 1)
        if len(groups) > 1 and grouped >= GROUPED_SHARE * len(paths):
            examples = ", ".join(f"{group} ({count})" for group, count in groups.most_common(3))
            raise InputError(
                f"The scans have no patient ids, but their paths suggest {len(groups)} groups, such as {examples}. "
                "One person's scans must not be split between training and test.\n"
                f"If the groups are patients, add: --set {shlex.quote(f'data.patient_pattern={pattern}')}\n"
                "If each scan is of another person, add: --set 'data.patient_pattern=(.+)'\n"
                "Otherwise list the scans in a case sheet with a patient column."
            )
