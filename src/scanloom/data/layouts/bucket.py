"""Data in S3. The bucket is mirrored as empty local files, so that the same layouts find cases there as on disk."""

import os
import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory

from scanloom.data.layouts.accounting import HIDDEN
from scanloom.data.layouts.dicom_files import DicomFiles, may_be_dicom
from scanloom.data.layouts.find import find_cases
from scanloom.data.layouts.layout import DataTree, DicomHeaders
from scanloom.data.layouts.registry import choose_layout, names_a_file
from scanloom.data.settings import DataSettings
from scanloom.data.sources import DataSet, FileGroup, Source
from scanloom.errors import InputError
from scanloom.imaging.io.detached import is_header
from scanloom.imaging.io.dicom.headers import is_dicom_file
from scanloom.imaging.io.files import companions_of, is_clutter, suffix_of
from scanloom.storage.md5s import with_md5s
from scanloom.storage.root import Entry
from scanloom.storage.s3 import S3Root, in_parallel

HEADER_BYTES = 1 << 15
LONGEST_NAME_BYTES = 255


def list_bucket(
    uri: str, settings: DataSettings, *, with_labels: bool, channels: Sequence[str], with_files: bool = False
) -> DataSet:
    """Like `find_cases`, for an S3 URI. Each case also gets the objects that it consists of."""
    if names_a_file(uri):
        folder, _, file_name = uri.rpartition("/")
    else:
        folder, file_name = uri, ""
    bucket = S3Root(folder)
    listed = bucket.entries()
    entries = _list_files(bucket, listed)
    if not entries or (file_name and all(entry.name != file_name for entry in entries)):
        raise InputError(f"{uri} holds nothing.", fix="Correct the URI.")
    with _mirror_folder(bucket.uri) as mirror:
        tree = DataTree(mirror / file_name, settings, with_labels=with_labels, channels=channels)
        _fill_mirror(bucket, {mirror / entry.name: entry for entry in entries}, tree)
        data = find_cases(tree.path, settings, with_labels=with_labels, channels=channels, with_files=with_files)
        beside = {path: companions_of(path) for source in data.sources for path in source.paths}

    entries_below: dict[Path, list[Entry]] = defaultdict(list)
    for entry in entries:
        for path in Path(entry.name), *Path(entry.name).parents:
            entries_below[mirror / path].append(entry)
    for source in data.sources:
        if not all(path.is_relative_to(mirror) and ".." not in path.parts for path in source.paths):
            raise InputError(
                f"{uri}: the paths of case {source.name} lead out of {bucket.uri}.", fix="Move the sheet up."
            )
        source.objects = [
            entry for path in source.paths for file in (path, *beside[path]) for entry in entries_below[file]
        ]
    data.bucket = bucket.uri
    data.root = Path(bucket.uri)
    data.sources = [source.moved(mirror, data.root) for source in data.sources]
    hidden = sorted(entry.name for entry in listed if _is_hidden(entry))
    if with_files and hidden and not file_name:
        data.files.append(FileGroup(is_used=False, what=HIDDEN, files=hidden))
    data.reword_messages(_naming_the_bucket(mirror, bucket.uri))
    return data


def why_waiting(data: DataSet, source: Source, *, channels: int, settle_minutes: float) -> str | None:
    """Why a case cannot be used yet, or None if it can.

    A single file appears in S3 all at once, but a DICOM series arrives slice by slice.
    A folder must therefore stay unchanged for `settle_minutes`.
    """
    if len(source.images) < channels:
        return "a channel has not arrived"
    names = {entry.name for entry in source.objects}
    for path in source.paths:
        name = path.relative_to(data.root).as_posix()
        if name not in names and not any(other.startswith(f"{name}/") for other in names):
            return f"{name} has not arrived"
        if is_header(path) and all(suffix_of(other) for other in names if (data.root / other).parent == path.parent):
            return f"the data file of {name} has not arrived"
    if not settle_minutes:
        return None
    settled_before = time.time() - 60 * settle_minutes
    for path in (*source.images.values(), *source.labels):
        folder = "".join(f"{part}/" for part in path.relative_to(data.root).parts)
        if any(entry.modified > settled_before for entry in source.objects if entry.name.startswith(folder)):
            return f"{folder.rstrip('/') or 'its series'} is still arriving"
    return None


def measure_objects(data: DataSet, uri: str) -> None:
    """Give every object of the cases its MD5. `uri` is the DATA argument, under which the MD5s are remembered."""
    measured = with_md5s(S3Root(data.bucket), [entry for source in data.sources for entry in source.objects], uri)
    for source in data.sources:
        source.objects = [measured[entry] for entry in source.objects]


@contextmanager
def downloaded(data: DataSet, source: Source) -> Iterator[Source]:
    """The case with local copies of its files, which are deleted when the block ends."""
    bucket = S3Root(data.bucket)
    with _mirror_folder(data.bucket) as mirror:
        in_parallel(lambda entry: bucket.download(entry, mirror / entry.name), set(source.objects))
        yield source.moved(data.root, mirror)


def _is_hidden(entry: Entry) -> bool:
    return any(is_clutter(Path(part)) for part in entry.name.split("/"))


def _list_files(bucket: S3Root, listed: Iterable[Entry]) -> list[Entry]:
    """The objects that stand for files, without hidden and system files."""
    entries = [entry for entry in listed if not _is_hidden(entry)]
    # Some tools mark a folder with an empty object that has the folder's name.
    folders = {str(parent) for entry in entries for parent in PurePosixPath(entry.name).parents}
    entries = [entry for entry in entries if entry.size or entry.name not in folders]
    for entry in entries:
        if entry.name in folders or max(map(len, entry.name.encode().split(b"/"))) > LONGEST_NAME_BYTES:
            raise InputError(
                f"{bucket.uri}/{entry.name} is too long for a file, or names a folder too.", fix="Rename it."
            )
    return entries


@contextmanager
def _mirror_folder(uri: str) -> Iterator[Path]:
    """A temporary folder named like the last part of `uri`. Errors from the block show `uri` instead of its path."""
    with TemporaryDirectory() as parent:
        mirror = Path(parent, uri.rpartition("/")[2])
        mirror.mkdir()
        try:
            yield mirror
        except InputError as error:
            reword = _naming_the_bucket(mirror, uri)
            raise InputError(*(problem.reworded(reword) for problem in error.problems)) from error


def _naming_the_bucket(mirror: Path, uri: str) -> Callable[[str], str]:
    return lambda message: message.replace(str(mirror), uri)


def _fill_mirror(bucket: S3Root, entries: Mapping[Path, Entry], tree: DataTree) -> None:
    """Make an empty file for each object. Then download what the data's layout needs to list the cases."""
    for path in entries:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.touch()
    empty = dict(entries)

    def download_headers(which: DicomHeaders) -> None:
        _download_headers(bucket, {path: empty.pop(path) for path in list(empty) if may_be_dicom(path)}, which)

    def download(paths: Iterable[Path]) -> None:
        wanted = {path: empty.pop(path) for path in paths if path in empty}
        in_parallel(lambda path: bucket.download(wanted[path], path), wanted)

    tree.fetch = download
    tree.fetch_headers = lambda: download_headers("all")
    download(filter(is_header, entries))  # each names its data file
    layout = choose_layout(tree, download)
    download_headers(layout.dicom_headers(tree))


def _download_headers(bucket: S3Root, entries: Mapping[Path, Entry], which: DicomHeaders) -> None:
    def download_until_dicom(paths: Sequence[Path]) -> None:
        for path in paths:
            _download_header(bucket, entries[path], path)
            # Each file directly in images/ may be a scan. In a case's own folder, one DICOM file is enough.
            is_in_case_folder = entries[path].name.count("/") > 1
            if is_in_case_folder and is_dicom_file(path):
                return

    if which == "all":
        in_parallel(lambda path: _download_header(bucket, entries[path], path), entries)
    elif which == "first_in_folder":
        by_folder = defaultdict(list)
        for path in entries:
            by_folder[path.parent].append(path)
        in_parallel(download_until_dicom, list(by_folder.values()))


def _download_header(bucket: S3Root, entry: Entry, path: Path) -> None:
    """Download the start of a DICOM file.

    The whole file is downloaded if it is a SEG or RTSTRUCT, or if its header is longer than `HEADER_BYTES`.
    """
    bucket.download(entry, path, first_bytes=HEADER_BYTES)
    found = DicomFiles.of([path])
    if entry.size > HEADER_BYTES and (found.structures or found.damaged):
        bucket.download(entry, path)
        found = DicomFiles.of([path])
    # Only slices are truncated to their header. Other scans keep their bytes, which are compared to find copies.
    for (header,) in found.scans:
        if header.is_slice:
            os.truncate(path, header.header_bytes)
