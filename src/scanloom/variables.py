"""Numbers that are given in environment variables."""

import math
import os

from scanloom.errors import InputError


def number_from_environment(name: str, default: float, *, allow_zero: bool = False) -> float:
    """The variable's value, which must be finite and above 0. Return `default` if it is unset or empty."""
    if not os.environ.get(name):
        return default
    number = _parse(name)
    if 0 < number < math.inf or (allow_zero and number == 0):
        return number
    raise _refusal(name, "a number of 0 or more" if allow_zero else "a number above 0")


def time_limit_from_environment(name: str, default: float) -> float:
    """Like `number_from_environment`, but `inf` means no limit, and a negative number counts as 0."""
    if not os.environ.get(name):
        return default
    number = _parse(name)
    if math.isnan(number):
        raise _refusal(name, "a number")
    return max(number, 0.0)


def _parse(name: str) -> float:
    """The variable's value as a float, or NaN if the value is not a number."""
    try:
        return float(os.environ[name])
    except ValueError:
        return math.nan


def _refusal(name: str, wanted: str) -> InputError:
    return InputError(
        f"{name} is {os.environ[name]!r}, but must be {wanted}. "
        "Correct the variable. On a cluster, it is set in the config map."
    )
