"""The files that a step writes for each case. In S3 they are uploaded and freed case by case."""

from scanloom.storage.store import SEAL_FILE, WORK, Store

MADE_WITH_FILE = ".made-with"


class CaseFiles:
    """Lets a step resume in S3, by tracking which files an interrupted attempt uploaded.

    A local step does not resume this way, because a local file may be half written and an S3 object cannot be.
    `made_with` identifies anything that the files depend on and that is not part of the step's key.
    """

    def __init__(self, store: Store, key: str, made_with: str = "") -> None:
        self._store = store
        self._key = key
        self._root = store.work
        self._folder = f"{WORK}/{key}"
        self._already_uploaded: set[str] = set()
        if not store.is_remote:
            return
        stored = store.sizes(key)
        marker = f"{self._folder}/{MADE_WITH_FILE}"
        marker_content = f"{key} {made_with}".encode()
        # A step with a seal has finished before. It runs again only if its files are damaged, so none is reused.
        if SEAL_FILE not in stored and self._root.read(marker) == marker_content:
            self._already_uploaded = set(stored)
            return
        self._root.delete(marker)  # first, so that an interrupted removal is repeated
        self._root.delete(self._folder)
        self._root.write(marker, marker_content)

    def are_uploaded(self, *names: str) -> bool:
        """Whether an earlier attempt uploaded these files. Also requires them to be stored when the step ends."""
        self._store.expect(self._key, names)
        return self._already_uploaded.issuperset(names)

    def upload(self, *names: str) -> None:
        """Store files that were written in the step's folder, and free the disk."""
        self._store.expect(self._key, names)
        paths = [f"{self._folder}/{name}" for name in names]
        self._root.send(*paths)
        self._root.free(*paths)
