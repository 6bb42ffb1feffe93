"""The files that a step writes for each case. In S3 they are uploaded and freed case by case."""

from scanloom.storage.store import SEAL_FILE, WORK, Store

MADE_WITH_FILE = ".made-with"


class CaseFiles:
    """Knows which files an interrupted attempt has uploaded. An object in S3 is whole, which a local file may not be.

    `made_with` stands for anything that the files depend on and that the step's key does not fix.
    """

    def __init__(self, store: Store, key: str, made_with: str = "") -> None:
        self._store, self._key = store, key
        self._place, self._folder = store.work, f"{WORK}/{key}"
        self._earlier: set[str] = set()
        if not store.is_remote:
            return
        stored, marker, basis = store.sizes(key), f"{self._folder}/{MADE_WITH_FILE}", f"{key} {made_with}".encode()
        # A step that has a seal is made again only because it is damaged.
        if SEAL_FILE not in stored and self._place.read(marker) == basis:
            self._earlier = set(stored)
            return
        self._place.delete(marker)  # first, so that an interrupted removal is repeated
        self._place.delete(self._folder)
        self._place.write(marker, basis)

    def are_uploaded(self, *names: str) -> bool:
        """By an earlier attempt. Whatever the answer, the step must end with these files stored."""
        self._store.expect(self._key, names)
        return self._earlier.issuperset(names)

    def upload(self, *names: str) -> None:
        """Store files that were written in the step's folder, and free the disk."""
        self._store.expect(self._key, names)
        paths = [f"{self._folder}/{name}" for name in names]
        self._place.send(*paths)
        self._place.free(*paths)
