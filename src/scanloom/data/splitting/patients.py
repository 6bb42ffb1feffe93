"""Finding each case's patient, and refusing data whose patients are unclear."""

import re
import shlex
from collections import Counter
from collections.abc import Collection, Sequence
from pathlib import Path

from scanloom.data.paths import relative_name
from scanloom.data.sources import Source
from scanloom.errors import InputError
from scanloom.wording import count

# Where a patient's id may be in a path: the folder, the one above it,
# or the file's name up to its first, second or third number.
CLEAR_PATTERNS = (
    r"^(.+)/[^/]+$",
    r"^(.+)/[^/]+/[^/]+$",
    *(rf"(?:^|/)((?:[^/0-9]*[0-9]+(?![0-9])){{{n}}})(?:[_. -]|[A-Za-z]{{3}}|[sz][0-9])[^/]*$" for n in (1, 2, 3)),
)
# A patient often has many 2D images, so weaker signs count for those:
# a name such as P01L, a shared start, or a shared number further on.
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
# If a smaller share of the scans falls into groups, that is taken as chance.
GROUPED_SHARE = 0.1


def patient_from(path: str, pattern: str) -> str:
    match = re.search(pattern, path)
    if not match or not any(match.groups()):
        raise InputError(f"data.patient_pattern {pattern!r} finds no patient in {path!r}.", fix="Change the pattern.")
    return "/".join(filter(None, match.groups()))


def require_known_patients(root: Path, sources: Sequence[Source], patients: Sequence[str], *, are_slices: bool) -> None:
    """Refuse scans with no patient id that seem to share a patient. `patients` has the id found for each source."""
    unknown = [source for source, found in zip(sources, patients, strict=True) if found in ("", source.volume)]
    unknown = [source for source in unknown if not source.patient]
    if unknown and any(source.patient for source in sources):
        names = ", ".join(source.name for source in unknown[:5])
        raise InputError(
            f"The patient column is empty for {count(len(unknown), 'case')}, such as {names}.", fix="Fill in every row."
        )
    paths = sorted({source.volume or _path_within_class(source, root) for source in unknown})
    refuse_hidden_groups(paths, SLICE_PATTERNS if are_slices else CLEAR_PATTERNS)
    # If no two cases share a value, the volume column may hold millilitres rather than ids. Try again without it.
    if len(paths) == len(unknown) and any(source.volume for source in unknown):
        without = [source.model_copy(update={"volume": ""}) for source in unknown]
        require_known_patients(root, without, [""] * len(without), are_slices=are_slices)


def _path_within_class(source: Source, root: Path) -> str:
    """The path without the class's name, which many patients share."""
    path = relative_name(source.first_image, root)
    return re.sub(rf"{re.escape(source.class_name)}[/_ -]", "", path, flags=re.I) if source.class_name else path


def refuse_hidden_groups(paths: Collection[str], patterns: Sequence[str] = SLICE_PATTERNS) -> None:
    """Refuse scans with no patient id whose paths suggest several scans per person. Those could leak across splits."""
    for pattern in patterns:
        found = [match[1] for match in map(re.compile(pattern).search, paths) if match]
        groups = Counter(group for group in found if not NOT_A_PATIENT.fullmatch(group))
        grouped = sum(size for size in groups.values() if size > 1)
        if len(groups) > 1 and grouped >= GROUPED_SHARE * len(paths):
            examples = ", ".join(f"{group} ({size})" for group, size in groups.most_common(3))
            raise InputError(
                f"The scans have no patient ids, but their paths suggest {len(groups)} groups, such as {examples}. "
                "One person's scans must not be split between training and test.",
                fix=f"If the groups are patients, add: --set {shlex.quote(f'data.patient_pattern={pattern}')}\n"
                "If each scan is of another person, add: --set 'data.patient_pattern=(.+)'\n"
                "Otherwise list the scans in a case sheet with a patient column.",
            )
