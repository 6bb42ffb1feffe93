"""The DATA argument, on disk or in S3."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from scanloom.data.cines import split_labelled_cines
from scanloom.data.layouts.find import find_cases, local_path
from scanloom.data.settings import DataSettings
from scanloom.data.sources import DataSet, Source
from scanloom.storage.root import is_remote


def open_data(
    data: str | Path,
    settings: DataSettings,
    *,
    with_labels: bool = True,
    channels: Sequence[str] = (),
    with_files: bool = False,
) -> DataSet:
    """List the cases. For prediction, pass `with_labels=False` and the model's `channels`."""
    if is_remote(data):
        from scanloom.data.layouts.bucket import list_bucket  # boto3 is slow to import

        found = list_bucket(str(data), settings, with_labels=with_labels, channels=channels, with_files=with_files)
    else:
        found = find_cases(
            local_path(data), settings, with_labels=with_labels, channels=channels, with_files=with_files
        )
    if with_labels:
        split_labelled_cines(found, on_disk, settings)
    return found


@contextmanager
def on_disk(data: DataSet, source: Source) -> Iterator[Source]:
    """Yield the case with local paths. Files from S3 are downloaded, and deleted when the block ends."""
    if not data.bucket:
        yield source
        return
    from scanloom.data.layouts.bucket import downloaded

    with downloaded(data, source) as local:
        yield local
