"""The MD5s of objects whose ETag is not one, such as multipart uploads. Each is read once, and remembered."""

from collections.abc import Sequence
from dataclasses import replace

from pydantic import TypeAdapter, ValidationError

from scanloom.progress import track
from scanloom.storage.root import Entry, home
from scanloom.storage.s3 import S3Root, in_parallel
from scanloom.storage.store import digest

# A listing gives whole seconds, so a young object could be replaced and be listed just as before.
# Its MD5 is not remembered. The margin also covers the clocks of a store's own servers.
SETTLED_SECONDS = 60
OBJECTS_BETWEEN_SAVES = 64

_Remembered = TypeAdapter(dict[str, str])


def with_md5s(place: S3Root, entries: Sequence[Entry], data_set: str) -> dict[Entry, Entry]:
    """Map each entry to one that has an MD5. What is remembered for the `data_set` names no object."""
    keys = {entry: digest(place.uri, entry) for entry in entries if not entry.md5}
    file = f"md5s/{digest(data_set)}.json"
    earlier = _read(file) if keys else {}
    remembered = {key: earlier[key] for key in keys.values() if key in earlier}
    md5s = dict(remembered)

    def measure(entry: Entry) -> None:
        md5s[keys[entry]], age = place.measure(entry)
        if age >= SETTLED_SECONDS:
            remembered[keys[entry]] = md5s[keys[entry]]

    unknown = [entry for entry, key in keys.items() if key not in md5s]
    for start in track(range(0, len(unknown), OBJECTS_BETWEEN_SAVES), "Reading new scans"):
        in_parallel(measure, unknown[start : start + OBJECTS_BETWEEN_SAVES])
        home().write(file, _Remembered.dump_json(remembered))  # if another run's write is lost, it only reads again
    return {entry: replace(entry, measured_md5=md5s[keys[entry]]) if entry in keys else entry for entry in entries}


def _read(file: str) -> dict[str, str]:
    try:
        return _Remembered.validate_json(home().read(file) or b"{}")
    except ValidationError:
        return {}
