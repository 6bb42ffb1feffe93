"""The DATA argument, on disk or in S3."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from scanloom.data.layouts.find import find_cases, local_path
from scanloom.data.settings import DataSettings
from scanloom.data.sources import DataSet, Source
from scanloom.storage.root import is_remote


def open_data(
    data: str | Path, settings: DataSettings, *, with_labels: bool = True, channels: Sequence[str] = ()
) -> DataSet:
    """List the cases. For prediction, pass `with_labels=False` and the model's `channels`."""
    if not is_remote(data):
        return find_cases(local_path(data), settings, with_labels=with_labels, channels=channels)
    from scanloom.data.layouts.bucket import list_bucket  # boto3 is slow to import

    return list_bucket(str(data), settings, with_labels=with_labels, channels=channels)


@contextmanager
def on_disk(data: DataSet, source: Source) -> Iterator[Source]:
    """Yield the case with local paths. Files from S3 are downloaded, and deleted when the block ends."""
    if not data.bucket:
        yield source
        return
    from scanloom.data.layouts.bucket import downloaded

    with downloaded(data, source) as local:
        yield local
