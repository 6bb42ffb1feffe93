"""The folder that `predict` fills. Several calls may fill it, one after the other or at the same time."""

import csv
import hashlib
import io
from collections.abc import Mapping
from contextlib import AbstractContextManager

from scanloom.data.tables import format_table, plain_text
from scanloom.errors import InputError, collecting, raise_problems
from scanloom.imaging.io.label_tables import extend_label_table, is_label_table
from scanloom.imaging.io.nifti import is_same_volume
from scanloom.inference.batch_progress import PREDICTIONS
from scanloom.storage.root import StorageRoot, home, is_remote
from scanloom.storage.store import digest

WAY_OUT = "Choose another --out, or replace it with --overwrite."
COLUMNS_SINCE_0_1 = ("removed",)  # a table that release 0.1 wrote gains these

Rows = list[dict[str, str]]  # of one case in one table
Tables = dict[str, dict[str, Rows]]  # by file name, and then by case


class BatchOutput:
    """Writes each case's files at once, and merges this call's rows into the tables at the end.

    `columns` holds each table's columns. `protected` names a table's column that a user may have corrected by hand.
    """

    def __init__(
        self, out: StorageRoot, columns: Mapping[str, list[str]], protected: Mapping[str, str], *, overwrite: bool
    ) -> None:
        self._out = out
        self._columns = columns
        self._protected = protected
        self._overwrite = overwrite
        self._earlier = self._read_tables()
        self._rows: dict[str, dict[str, Rows]] = {}  # by case, and then by table
        self._checksums: dict[str, dict[str, bytes]] = {}  # by case, and then by file
        self._label_tables: set[str] = set()  # those that this call has dealt with

    def add(self, case: str, rows: dict[str, Rows], files: dict[str, bytes]) -> None:
        """Write all of a case's files, or none if an existing result differs and `overwrite` is off."""
        self._keep_corrections(case, rows, self._earlier)
        own = {name: content for name, content in files.items() if not is_label_table(name)}
        self._write_label_tables({name: files[name] for name in files.keys() - own.keys() - self._label_tables})
        stored = self._write_files(case, own) if own else {}
        self._checksums[case] = {name: _checksum(content) for name, content in stored.items()}
        self._rows[case] = rows

    def write_tables(self) -> None:
        """The tables are read again under a lock, because another call may have added rows."""
        if not self._rows:
            return
        problems: list[str] = []
        with self._lock("tables"):
            tables = self._read_tables()
            for case, rows in self._rows.items():
                with collecting(problems):
                    self._merge(case, rows, tables)
            for name, by_case in tables.items():
                lines = [row | {"case": case} for case in sorted(by_case) for row in by_case[case]]
                if lines:
                    self._out.write(name, format_table(lines, self._columns[name]).encode("utf-8-sig"))
        raise_problems(problems)

    def _merge(self, case: str, rows: dict[str, Rows], tables: Tables) -> None:
        self._keep_corrections(case, rows, tables)
        if any(case in by_case for by_case in tables.values()) and self._was_replaced(case):
            return  # the rows must describe the mask that is in the folder
        for name in tables.keys() & rows.keys():
            tables[name][case] = rows[name]

    def _was_replaced(self, case: str) -> bool:
        for name, checksum in self._checksums[case].items():
            stored = self._out.read(name)
            if stored is not None and _checksum(stored) != checksum:
                return True
        return False

    def _write_files(self, case: str, files: dict[str, bytes]) -> dict[str, bytes]:
        """Return the content that each file now has."""
        kept = {}
        with self._lock(digest(case.casefold())):
            if not self._overwrite:
                for name, content in files.items():
                    stored = self._out.read(name)
                    if stored is None:
                        continue
                    if not _is_same(name, stored, content):
                        raise InputError(
                            f"{self._out.uri}/{name} differs from this prediction and may hold corrections, "
                            f"so it was kept. {WAY_OUT}"
                        )
                    kept[name] = stored
            for name, content in files.items():
                if name not in kept:
                    self._out.write(name, content)
        return files | kept

    def _write_label_tables(self, tables: dict[str, bytes]) -> None:
        """All cases share these files. One that gives a label another name belongs to another model's masks."""
        if not tables:
            return
        with self._lock("tables"):
            changed = {}
            for name, content in tables.items():
                earlier = None if self._overwrite else self._out.read(name)
                try:
                    extended = extend_label_table(earlier, content) if earlier else content
                except InputError as error:
                    raise InputError(f"{self._out.uri}/{name}: {error}", fix=WAY_OUT) from error
                if extended != earlier:
                    changed[name] = extended
            for name, content in changed.items():
                self._out.write(name, content)
        self._label_tables |= tables.keys()

    def _keep_corrections(self, case: str, rows: dict[str, Rows], tables: Tables) -> None:
        if self._overwrite:
            return
        for name, column in self._protected.items():
            earlier = tables[name].get(case)
            if earlier and earlier[0][column] != rows[name][0][column]:
                raise InputError(
                    f"{self._out.uri}/{name} has another {column} for {case}, which may be a correction, "
                    f"so it was kept. {WAY_OUT}"
                )

    def _lock(self, name: str) -> AbstractContextManager[object]:
        if is_remote(self._out.uri):  # the lock is in the store, since the destination may not allow deleting
            return home().exclusive(f"{PREDICTIONS}/{digest(self._out.uri, name)}")
        return self._out.exclusive(f".{name}")

    def _read_tables(self) -> Tables:
        return {name: self._read_table(name, columns) for name, columns in self._columns.items()}

    def _read_table(self, file: str, columns: list[str]) -> dict[str, Rows]:
        stored = self._out.read(file)
        rows: dict[str, Rows] = {}
        table = csv.DictReader(io.StringIO((stored or b"").decode("utf-8-sig", errors="replace")), restval="")
        if table.fieldnames in (columns, [name for name in columns if name not in COLUMNS_SINCE_0_1]):
            for row in table:
                cells = {name: plain_text(row.get(name, "")) for name in columns}
                rows.setdefault(cells["case"], []).append(cells)
        elif stored and not self._overwrite:
            raise InputError(f"{self._out.uri}/{file} has been edited, or is not scanloom's. {WAY_OUT}")
        return rows


def _checksum(content: bytes) -> bytes:
    return hashlib.sha256(content).digest()


def _is_same(name: str, earlier: bytes, content: bytes) -> bool:
    if name.endswith(".nii.gz"):  # release 0.1 wrote other headers
        return earlier == content or is_same_volume(earlier, content)
    if not name.endswith(".dcm"):
        return earlier == content
    from scanloom.imaging.io.dicom.results import is_same_result

    return is_same_result(earlier, content)
