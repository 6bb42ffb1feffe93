"""Converts an ordinary cron line to KFP's, which starts with seconds. KFP would read `0 2 * * *` as hourly."""

import re

from scanloom.errors import InputError

MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
DAYS = ("sun", "mon", "tue", "wed", "thu", "fri", "sat")
FIELDS = (
    ("minute", 0, 59, ()),
    ("hour", 0, 23, ()),
    ("day", 1, 31, ()),
    ("month", 1, 12, MONTHS),
    ("weekday", 0, 7, DAYS),
)
SHORTHANDS = {"@hourly": "0 * * * *", "@daily": "0 0 * * *", "@weekly": "0 0 * * 0", "@monthly": "0 0 1 * *"}


def to_kfp_cron(line: str) -> str:
    fields = SHORTHANDS.get(line, line).lower().split()
    if len(fields) != len(FIELDS):
        raise InputError(
            f"--cron {line!r} needs five fields: minute, hour, day, month, weekday. '0 2 * * *' is 02:00 daily."
        )
    *_, weekdays = [_values(text, *field) for text, field in zip(fields, FIELDS, strict=True)]
    if not fields[-1].startswith("*"):  # KFP has no 7 for Sunday
        fields[-1] = ",".join(map(str, sorted({day % 7 for day in weekdays})))
    return " ".join(["0", *fields])


def _values(text: str, field: str, low: int, high: int, names: tuple[str, ...]) -> set[int]:
    """The numbers that one field of a cron line stands for."""
    invalid = InputError(f"--cron cannot have {text!r} as its {field}. Use {low} to {high}, ranges, lists or *.")
    numbered = text
    for number, name in enumerate(names, low):
        numbered = numbered.replace(name, str(number))
    values: set[int] = set()
    for part in numbered.split(","):
        match = re.fullmatch(r"(\d+)|(?:\*|(\d+)-(\d+))(?:/([1-9]\d*))?", part)
        if not match:
            raise invalid
        single, start, end, step = match.groups()
        first = int(single or start or low)
        last = int(single or end or high)
        if not low <= first <= last <= high:
            raise invalid
        values.update(range(first, last + 1, int(step or 1)))
    return values
