"""Units of length, as headers spell them."""

import re

# Millimetres for each prefix of the metre. `casefold` turns the micro sign into the Greek mu.
PREFIXES = {
    "": 1000.0,
    **dict.fromkeys(("c", "centi"), 10.0),
    **dict.fromkeys(("m", "milli"), 1.0),
    **dict.fromkeys(("u", "\N{GREEK SMALL LETTER MU}", "micro"), 1e-3),
    **dict.fromkeys(("n", "nano"), 1e-6),
}


def millimetres_in(unit: str) -> float | None:
    """The length of the unit in millimetres. None if it is no known unit of length."""
    unit = unit.strip().casefold().replace("\\u00b5", "u")  # ImageJ escapes the micro sign
    if unit in ("micron", "microns"):
        return PREFIXES["micro"]
    metres = re.fullmatch(r"(.*?)(m|met(er|re)s?)", unit)
    return PREFIXES.get(metres[1]) if metres else None
