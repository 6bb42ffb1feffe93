"""A lock in S3. It does not use conditional writes, because some stores do not honour them.

A writer creates a claim, which is an empty object with a unique name. It then lists all claims, and holds the lock if
its own is the only one. When two writers race, the one that lists later sees both claims, so they cannot both win.

A writer that has seen another's claim for `ABANDONED_SECONDS` assumes that its process was killed, and removes it.
A writer that has held the lock for `HOLD_SECONDS` starts no further write. Each process times these periods itself,
so no clocks are compared.
"""

import random
import re
import time
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Protocol

from scanloom.errors import OutageError, ServerError
from scanloom.storage.outages import without_waiting
from scanloom.storage.root import Entry

HOLD_SECONDS = 15
ABANDONED_SECONDS = 60
GIVE_UP_SECONDS = 600
FIRST_PAUSE_SECONDS = 0.02
LONGEST_PAUSE_SECONDS = 1.0


class ObjectStore(Protocol):
    """The part of `S3Root` that the lock uses."""

    uri: str

    def write(self, name: str, content: bytes) -> None: ...

    def starting_with(self, start: str) -> list[Entry]: ...

    def delete_object(self, name: str) -> None: ...

    def inconsistent(self, symptom: str) -> ServerError: ...


@contextmanager
def locked(root: ObjectStore, name: str) -> Iterator[Callable[[], bool]]:
    """Yield a function that says whether the lock is still held. Call it just before writing."""
    claim, claimed_at = _acquire(root, name)
    try:
        yield lambda: claim in _claims(root, name) and time.monotonic() - claimed_at < HOLD_SECONDS
    finally:
        with suppress(OutageError), without_waiting():  # another writer will remove the claim as abandoned
            root.delete_object(claim)


def _acquire(root: ObjectStore, name: str) -> tuple[str, float]:
    first_seen: dict[str, float] = {}
    started = time.monotonic()
    pause = FIRST_PAUSE_SECONDS
    while time.monotonic() - started < GIVE_UP_SECONDS:
        others = _claims(root, name)
        if not others:
            claim = f"{name}.lock-{uuid.uuid4().hex}"
            claimed_at = time.monotonic()
            root.write(claim, b"")
            claims = _claims(root, name)
            if claims == {claim}:
                return claim, claimed_at
            root.delete_object(claim)
            if claim not in claims and time.monotonic() - claimed_at < ABANDONED_SECONDS:
                raise root.inconsistent("does not list an object that was just written")
        now = time.monotonic()
        for other in others:
            first_seen.setdefault(other, now)
            if now - first_seen[other] > ABANDONED_SECONDS:
                root.delete_object(other)
        time.sleep(random.uniform(0, pause))
        pause = min(2 * pause, LONGEST_PAUSE_SECONDS)
    raise ServerError(f"{root.uri}/{name} stays locked by other runs. Run again when they have ended.")


def _claims(root: ObjectStore, name: str) -> set[str]:
    start = f"{name}.lock-"
    names = (entry.name for entry in root.starting_with(start))
    return {each for each in names if re.fullmatch("[0-9a-f]{32}", each.removeprefix(start))}
