"""Numbers that are given in environment variables."""

import math
import os

from scanloom.errors import InputError


def number_from_environment(
    name: str, default: float, *, allow_zero: bool = False, allow_infinity: bool = False
) -> float:
    """The variable's value, which must be above 0. If it is unset or empty, `default`."""
    text = os.environ.get(name)
    if not text:
        return default
    try:
        number = float(text)
    except ValueError:
        number = math.nan
    if 0 < number < math.inf or (allow_zero and number == 0) or (allow_infinity and number == math.inf):
        return number
    wanted = "a number of 0 or more" if allow_zero else "a number above 0"
    raise InputError(f"{name} is {text!r}, but must be {wanted}. Correct it, on a cluster in the config map.")
