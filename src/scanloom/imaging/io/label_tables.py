"""The files from which 3D Slicer and ITK-SNAP take the names and colours of a mask's labels."""

import re
from collections.abc import Sequence
from pathlib import PurePosixPath
from typing import NamedTuple

from scanloom.errors import InputError

SLICER_FILE = "slicer_labels.ctbl"
ITK_SNAP_FILE = "itksnap_labels.txt"
# A label's line in either file. ITK-SNAP quotes the name at the end, and 3D Slicer puts it second.
LINE = re.compile(r'^[ \t]*(?P<value>\d+)[ \t]+(?:[\d. \t]*"(?P<quoted>.*)"|(?P<word>\S+)).*$', re.MULTILINE)


class LabelEntry(NamedTuple):
    value: int
    name: str
    colour: tuple[int, int, int]


def is_label_table(name: str) -> bool:
    return PurePosixPath(name).name in (SLICER_FILE, ITK_SNAP_FILE)


def encode_label_tables(entries: Sequence[LabelEntry]) -> dict[str, bytes]:
    """Both files, by name. Neither format can escape a character, so a name is made fit to stay one field."""
    slicer = ["# Color table file", "# value name red green blue alpha", "0 Background 0 0 0 0"]
    itk_snap = ["# ITK-SnAP Label Description File", "# IDX R G B A VIS MSH LABEL", '0 0 0 0 0 0 0 "Clear Label"']
    for value, name, (red, green, blue) in entries:
        printable = "".join(character if character.isprintable() else " " for character in name)
        words = printable.replace('"', "'").split() or [str(value)]
        slicer.append(f"{value} {'_'.join(words)} {red} {green} {blue} 255")
        itk_snap.append(f'{value} {red} {green} {blue} 1 1 1 "{" ".join(words)}"')
    files = {SLICER_FILE: slicer, ITK_SNAP_FILE: itk_snap}
    return {file: "".join(f"{line}\n" for line in lines).encode() for file, lines in files.items()}


def extend_label_table(earlier: bytes, table: bytes) -> bytes:
    """The earlier file, with the labels of `table` that it lacks. It keeps the colours that a user chose."""
    text = earlier.decode(errors="replace")
    names = {int(line["value"]): line["quoted"] or line["word"] for line in LINE.finditer(text)}
    added = []
    for line in LINE.finditer(table.decode()):
        value, name = int(line["value"]), line["quoted"] or line["word"]
        if not value:
            continue
        if value not in names:
            added.append(f"{line[0]}\n")
        elif names[value] != name:
            raise InputError(f"it calls label {value} {names[value]!r}, but this model calls it {name!r}.")
    if not added:
        return earlier
    return earlier.rstrip(b"\n") + b"\n" + "".join(added).encode()
