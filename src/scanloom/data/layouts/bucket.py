"""Data in S3. Its layout is read from a local skeleton, so that one set of rules finds cases everywhere."""

import json
import math
import os
import time
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory

from scanloom.data.layouts.find import SHEET_SUFFIXES, SHEETS, find_cases
from scanloom.data.layouts.folders import LAYOUTS
from scanloom.data.layouts.pacs import Export
from scanloom.data.settings import DataSettings
from scanloom.data.sources import DataSet, Source
from scanloom.errors import InputError
from scanloom.imaging.io.dicom.headers import is_dicom_file
from scanloom.imaging.io.files import LINE_TABLE, is_clutter, suffix_of
from scanloom.storage.md5s import with_md5s
from scanloom.storage.root import Entry
from scanloom.storage.s3 import S3Root, in_parallel

HEADER_BYTES = 1 << 15
LONGEST_NAME_BYTES = 255


def list_bucket(uri: str, settings: DataSettings, *, with_labels: bool, channels: Sequence[str]) -> DataSet:
    is_file = uri.count("/") > 2 and (uri.lower().endswith(SHEET_SUFFIXES) or suffix_of(uri))
    parent, _, name = uri.rpartition("/") if is_file else (uri, "", "")
    place = S3Root(parent)
    entries = [entry for entry in place.entries() if not any(is_clutter(Path(part)) for part in entry.name.split("/"))]
    # Some tools mark a folder by an empty object of its name.
    folders = {str(parent) for entry in entries for parent in PurePosixPath(entry.name).parents}
    entries = [entry for entry in entries if entry.size or entry.name not in folders]
    for entry in entries:
        if entry.name in folders or max(map(len, entry.name.encode().split(b"/"))) > LONGEST_NAME_BYTES:
            raise InputError(f"{place.uri}/{entry.name} is too long for a file, or names a folder too. Rename it.")
    if not entries or (name and name not in (entry.name for entry in entries)):
        raise InputError(f"{uri} holds nothing. Correct the URI.")
    with _scratch(place.uri) as scratch:
        _lay_out_skeleton(place, entries, scratch, name)
        data = find_cases(scratch / name, settings, with_labels=with_labels, channels=channels)

    below: dict[Path, list[Entry]] = defaultdict(list)
    for entry in entries:
        for path in Path(entry.name), *Path(entry.name).parents:
            below[scratch / path].append(entry)
    root, sources = Path(place.uri), []
    for source in data.sources:
        if not all(path.is_relative_to(scratch) and ".." not in path.parts for path in source.paths):
            raise InputError(f"{uri}: the paths of case {source.name} lead out of {place.uri}. Move the sheet up.")
        source.objects = [entry for path in source.paths for entry in below[path]]
        sources.append(source.moved(scratch, root))
    listed = data.model_copy(update={"root": root, "bucket": place.uri, "sources": sources})
    # Messages name the skeleton's files.
    stand_in, real = (json.dumps(text, ensure_ascii=False)[1:-1] for text in (str(scratch), place.uri))
    return DataSet.model_validate_json(listed.model_dump_json().replace(stand_in, real))


def why_waiting(data: DataSet, source: Source, *, channels: int, settle_minutes: float) -> str | None:
    """Why a case of a live bucket cannot be used yet. One object arrives whole, but a series arrives slice by slice."""
    if len(source.images) < channels:
        return "a channel has not arrived"
    names = {entry.name for entry in source.objects}
    for path in source.paths:
        name = path.relative_to(data.root).as_posix()
        if name not in names and not any(other.startswith(f"{name}/") for other in names):
            return f"{name} has not arrived"
    for path in (*source.images.values(), *source.labels):
        folder = "".join(f"{part}/" for part in path.relative_to(data.root).parts)
        ages = [time.time() - entry.modified for entry in source.objects if entry.name.startswith(folder)]
        if settle_minutes and min(ages, default=math.inf) < 60 * settle_minutes:
            return f"{folder.rstrip('/') or 'its series'} is still arriving"
    return None


def measure_objects(data: DataSet, uri: str) -> None:
    """Give every object of the cases its MD5. `uri` is the DATA argument, under which the MD5s are remembered."""
    measured = with_md5s(S3Root(data.bucket), [entry for source in data.sources for entry in source.objects], uri)
    for source in data.sources:
        source.objects = [measured[entry] for entry in source.objects]


@contextmanager
def downloaded(data: DataSet, source: Source) -> Iterator[Source]:
    place = S3Root(data.bucket)
    with _scratch(data.bucket) as scratch:
        in_parallel(lambda entry: place.download(entry, scratch / entry.name), set(source.objects))
        yield source.moved(data.root, scratch)


@contextmanager
def _scratch(uri: str) -> Iterator[Path]:
    """A temporary stand-in for `uri`, under the same name. Errors name the real thing."""
    with TemporaryDirectory() as parent:
        scratch = Path(parent, uri.rpartition("/")[2])
        scratch.mkdir()
        try:
            yield scratch
        except InputError as error:
            raise InputError(*(problem.replace(os.fspath(scratch), uri) for problem in error.problems)) from error


def _lay_out_skeleton(place: S3Root, entries: list[Entry], scratch: Path, named: str) -> None:
    """Empty files, but for what listing reads: sheets, dataset.json, DICOM headers, and SEG and RTSTRUCT."""
    whole = [entry for entry in entries if entry.name == named or entry.name.lower() in (*SHEETS, "dataset.json")]
    in_parallel(lambda entry: place.download(entry, scratch / entry.name), whole)
    unclear: dict[PurePosixPath, list[Entry]] = defaultdict(list)
    for entry in (entry for entry in entries if entry not in whole):
        (scratch / entry.name).parent.mkdir(parents=True, exist_ok=True)
        (scratch / entry.name).touch()
        if suffix_of(entry.name) in ("", ".dcm") and not entry.name.lower().endswith(LINE_TABLE):
            unclear[PurePosixPath(entry.name).parent].append(entry)
    if named or any(entry.name.lower() in SHEETS for entry in whole):
        return

    def fetch_header(entry: Entry) -> None:
        path = scratch / entry.name
        place.download(entry, path, first_bytes=HEADER_BYTES)
        found = Export.of([path])
        if entry.size > HEADER_BYTES and (found.structures or found.damaged):
            place.download(entry, path)
            found = Export.of([path])
        # A file that is a whole scan keeps more, because its repeats are told by content.
        for (header,) in found.scans:
            if header.is_slice:
                os.truncate(path, header.header_bytes)

    def probe(folder: PurePosixPath) -> None:
        # Loose files may each be a scan. In a case's own folder, one DICOM file settles it.
        for entry in unclear[folder]:
            fetch_header(entry)
            if len(folder.parts) > 1 and is_dicom_file(scratch / entry.name):
                return

    label_folders = {name for _, names, _ in LAYOUTS for name in names}
    label_entries = {entry.name for entry in entries if entry.name.partition("/")[0].lower() in label_folders}
    has_dicom_labels = any(entry.name in label_entries for listed in unclear.values() for entry in listed)
    if label_entries and not has_dicom_labels:
        in_parallel(probe, unclear)
    else:  # cases are found by reference, which takes every header
        in_parallel(fetch_header, [entry for listed in unclear.values() for entry in listed])
