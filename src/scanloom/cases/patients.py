"""Who each case belongs to."""

import re
import shlex
from collections import Counter
from collections.abc import Sequence

from scanloom.errors import InputError

# Tried in order: the folder, the one above it, the name up to its last or an earlier number, and up to its last part.
PATTERNS = (
    r"^(.+)/[^/]+$",
    r"^(.+)/[^/]+/[^/]+$",
    *(
        rf"(?:^|/)((?:[^/0-9]*[0-9]+(?![0-9])){{{numbers}}})(?:[_. -]|[A-Za-z]{{3}}|[sz][0-9])[^/]*$"
        for numbers in (1, 2, 3)
    ),
    r"([^/]+)[_. -][^/_. -]+$",
    r"[_. -]([A-Za-z]*[0-9]+)$",
)
NOT_A_PATIENT = re.compile(
    r"(train(ing)?|val(id(ation)?)?|test(ing)?|images?(tr|ts)?|data|[/_. -])+|(slice|frame).*", re.IGNORECASE
)
# Less than this share of pictures in groups is taken for chance.
GROUPED_SHARE = 0.1


def patient_from(path: str, pattern: str) -> str:
    match = re.search(pattern, path)
    if not match or not any(match.groups()):
        raise InputError(f"data.patient_pattern {pattern!r} finds no patient in {path!r}. Change the pattern.")
    return "/".join(filter(None, match.groups()))


def refuse_hidden_groups(paths: Sequence[str]) -> None:
    """Stop if pictures without patient ids look like several of each person, who would land on both sides."""
    for pattern in PATTERNS:
        found = [match[1] for path in paths if (match := re.search(pattern, path))]
        groups = Counter(group for group in found if not NOT_A_PATIENT.fullmatch(group))
        grouped = sum(count for count in groups.values() if count > 1)
        if len(groups) > 1 and grouped >= GROUPED_SHARE * len(paths):
            examples = ", ".join(f"{group} ({count})" for group, count in groups.most_common(3))
            raise InputError(
                f"The pictures have no patient ids, but their paths suggest {len(groups)} groups, such as {examples}. "
                "One person's pictures must not be split between training and test.\n"
                f"If the groups are patients, add: --set {shlex.quote(f'data.patient_pattern={pattern}')}\n"
                "If each picture is of another person, add: --set 'data.patient_pattern=(.+)'\n"
                "Otherwise list the pictures in a case sheet with a patient column."
            )
