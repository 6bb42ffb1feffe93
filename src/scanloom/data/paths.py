"""Paths in a case sheet, which may have been written on another system, and the names that cases take from paths."""

import os
import re
import unicodedata
from collections import defaultdict
from pathlib import Path, PureWindowsPath

from scanloom.errors import InputError
from scanloom.imaging.io.files import without_suffix


def relative_name(path: Path, root: Path) -> str:
    """The path below `root`, without its suffix."""
    return without_suffix(path.relative_to(root if path.is_relative_to(root) else path.anchor).as_posix())


def case_name(path: Path, root: Path) -> str:
    """A case name made from the path below `root`, such as `a_b` for `root/a/b.nii.gz`."""
    return "_".join(part for part in relative_name(path, root).split("/") if part != "..")


class PathFinder:
    """Finds the files that the cells of a sheet in `folder` name."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._listings: dict[Path, dict[str, list[Path]]] = {}
        self._windows_folder: tuple[str, ...] | None = None  # where the sheet's folder was on Windows

    def find(self, cell: str) -> Path:
        """The file that a cell names.

        A missing file's path is returned as written, and is reported when the case is read.
        An absolute Windows path with no match raises at once.
        """
        cell = cell.strip('"').replace("\\", "/")
        if max(map(len, cell.encode().split(b"/"))) > 255 or len(cell) > 1000 or "\0" in cell:
            raise InputError("it is not a path.", fix="Correct it.")
        written = self._folder / cell
        if written.exists():
            return written
        if not re.match(r"[A-Za-z]:/|//", cell):
            return self._in_any_case(Path(cell).parts) or written
        parts = PureWindowsPath(cell).parts
        # Drop leading folders until the rest is found. Every row must drop the same ones.
        starts = [len(self._windows_folder)] if self._windows_folder else range(1, len(parts))
        for start in starts:
            dropped = tuple(map(_folded, parts[:start]))
            if self._windows_folder not in (None, dropped):
                continue
            found = self._in_any_case(parts[start:])
            if found:
                self._windows_folder = dropped
                return found
        raise InputError(
            f"{cell} is a Windows path with no match beside the sheet.", fix="Make it relative to the sheet."
        )

    def _in_any_case(self, parts: tuple[str, ...]) -> Path | None:
        """Find the path while ignoring letter case, as Windows and macOS do."""
        path = self._folder
        for part in parts:
            matches = [path / part] if (path / part).exists() else self._listing(path).get(_folded(part), [])
            if len(matches) > 1:
                raise InputError(
                    f"{' and '.join(map(str, matches))} both match {part}.",
                    fix="Write the path exactly as the file is named.",
                )
            if not matches:
                return None
            (path,) = matches
        return path if parts else None

    def _listing(self, folder: Path) -> dict[str, list[Path]]:
        if folder not in self._listings:
            self._listings[folder] = defaultdict(list)
            if folder.is_dir() and os.access(folder, os.R_OK):
                for entry in sorted(folder.iterdir()):
                    self._listings[folder][_folded(entry.name)].append(entry)
        return self._listings[folder]


def _folded(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold()
