"""Naming the numbered parts of a pairing, so that `{case0}/{case1}_ct` reads `{patient}/{case}_ct`."""

import re

from scanloom.data.layouts.pairing import Pairer, Pairing
from scanloom.data.layouts.patterns import PIECE, Pattern, literal, with_splits

PATIENT_FOLDER = re.compile(r"(p|pt|pat|patient|subj|subject|participant)[-_ ]?\d+|sub-[a-z0-9]+", re.IGNORECASE)

Values = dict[str, list[str]]  # by part: its value in each case


def name_parts(pairing: Pairing, pairer: Pairer) -> Pairing:
    """Write out the parts that never change, join those that are always equal, and give the rest their names."""
    values = {
        part: [key[index] for key in pairing.pairs] for index, part in enumerate(pairing.parts) if part != "split"
    }
    _, scan = next(iter(pairing.pairs.values()))
    example = pairing.scan.match(scan.stem, scan.suffix)
    assert example
    names = _new_names(pairing.scan, values)

    def rewrite(piece: re.Match[str]) -> str:
        part = piece["part"]
        if part not in values:
            return piece[0]
        return f"{{{names[part]}}}" if part in names else literal(example[part])

    mask_text, scan_text = (with_splits(PIECE.sub(rewrite, each.text)) for each in (pairing.mask, pairing.scan))
    renamed = pairer.pair(mask_text, scan_text)
    return renamed if renamed and len(renamed.pairs) >= len(pairing.pairs) else pairing


def _new_names(scan: Pattern, values: Values) -> dict[str, str]:
    """The name of each part that stays one. Parts that are always equal get the same name."""
    *folders, file_name = scan.text.split("/")
    patient = _patient_part(folders, values)
    kept = [part for part in values if len(set(values[part])) > 1]
    if not kept:  # there is only one case, and its longest part is taken for its name
        longest = max(reversed(values.values()), key=lambda own: len(own[0]), default=None)
        kept = [part for part in values if values[part] == longest]
    if patient:
        kept.append(patient)
    first_equal = {part: next(other for other in values if values[other] == values[part]) for part in kept}

    names = {first_equal[patient]: "patient"} if patient else {}
    others = [part for part in values if part in first_equal.values() and part not in names]
    in_file_name = {first for part, first in first_equal.items() if f"{{{part}}}" in file_name}
    # What lies above a patient's folder is a site, a year or a split, and not the case.
    above = folders[: folders.index(f"{{{patient}}}")] if patient else []
    below = [part for part in others if not any(f"{{{part}}}" in folder for folder in above)]
    cases = [part for part in others if part in in_file_name] or below[-1:]
    for title, group in ("case", cases), ("folder", [part for part in others if part not in cases]):
        names |= {part: f"{title}{number if number > 1 else ''}" for number, part in enumerate(group, 1)}
    return {part: names[first] for part, first in first_equal.items()}


def _patient_part(folders: list[str], values: Values) -> str | None:
    """The first part that is a whole folder's name, and that always reads like a patient's id."""
    for depth, folder in enumerate(folders):
        part = folder.removeprefix("{").removesuffix("}")
        if part != folder and part in values and all(map(PATIENT_FOLDER.fullmatch, values[part])):
            # If each of many folders has the same few, as in `anna/p1` and `bob/p1`, those are not the people.
            above = [values[other] for other in values if f"{{{other}}}" in "/".join(folders[:depth])]
            if all(len(set(each)) <= len(set(values[part])) for each in above):
                return part
    return None
