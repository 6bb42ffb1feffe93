"""MD5s of objects whose ETag is not an MD5, such as multipart uploads. Each is computed once and cached."""

from collections.abc import Sequence
from dataclasses import replace

from pydantic import TypeAdapter, ValidationError

from scanloom.progress import track
from scanloom.storage.root import Entry, home
from scanloom.storage.s3 import S3Root, in_parallel
from scanloom.storage.store import digest

# A listing gives times in whole seconds, so an object replaced within a second could look unchanged.
# The MD5 of an object younger than this is not cached. The margin also covers clock skew between a store's servers.
SETTLED_SECONDS = 60
OBJECTS_BETWEEN_SAVES = 64

_Md5sByKey = TypeAdapter(dict[str, str])


def with_md5s(root: S3Root, entries: Sequence[Entry], data_set: str) -> dict[Entry, Entry]:
    """Map each entry to a copy that has an MD5. Each `data_set` has a cache file, without object names."""
    keys = {entry: digest(root.uri, entry) for entry in entries if not entry.md5}
    file = f"md5s/{digest(data_set)}.json"
    earlier = _read(file) if keys else {}
    cached = {key: earlier[key] for key in keys.values() if key in earlier}
    md5s = dict(cached)

    def measure(entry: Entry) -> None:
        md5s[keys[entry]], age = root.measure(entry)
        if age >= SETTLED_SECONDS:
            cached[keys[entry]] = md5s[keys[entry]]

    unknown = [entry for entry, key in keys.items() if key not in md5s]
    for start in track(range(0, len(unknown), OBJECTS_BETWEEN_SAVES), "Reading new scans"):
        in_parallel(measure, unknown[start : start + OBJECTS_BETWEEN_SAVES])
        home().write(file, _Md5sByKey.dump_json(cached))  # a lost write only costs another read
    return {entry: replace(entry, measured_md5=md5s[keys[entry]]) if entry in keys else entry for entry in entries}


def _read(file: str) -> dict[str, str]:
    try:
        return _Md5sByKey.validate_json(home().read(file) or b"{}")
    except ValidationError:
        return {}
