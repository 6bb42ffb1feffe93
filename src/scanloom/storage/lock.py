"""A lock in S3 that needs no conditional writes, which some stores lose.

A writer puts a claim, an empty object with a name of its own, and then lists all claims. It holds the lock if its claim
is the only one. Of two writers, the one that lists later sees the other's claim, so both cannot hold the lock.

A claim that a waiting writer has seen for `ABANDONED_SECONDS` was left by a killed process, and is removed.
A holder starts no write after `HOLD_SECONDS`. Each process measures these spans itself, so no clocks are compared.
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

HOLD_SECONDS, ABANDONED_SECONDS = 15, 60
GIVE_UP_SECONDS = 600
FIRST_PAUSE_SECONDS, LONGEST_PAUSE_SECONDS = 0.02, 1.0


class Objects(Protocol):
    uri: str

    def write(self, name: str, content: bytes) -> None: ...

    def starting_with(self, start: str) -> list[Entry]: ...

    def delete_object(self, name: str) -> None: ...

    def inconsistent(self, symptom: str) -> ServerError: ...


@contextmanager
def locked(place: Objects, name: str) -> Iterator[Callable[[], bool]]:
    """Yield a function that says whether the lock is still held. Ask it just before writing."""
    claim, claimed_at = _acquire(place, name)
    try:
        yield lambda: claim in _claims(place, name) and time.monotonic() - claimed_at < HOLD_SECONDS
    finally:
        with suppress(OutageError), without_waiting():  # the claim then counts as abandoned
            place.delete_object(claim)


def _acquire(place: Objects, name: str) -> tuple[str, float]:
    first_seen: dict[str, float] = {}
    started, pause = time.monotonic(), FIRST_PAUSE_SECONDS
    while time.monotonic() - started < GIVE_UP_SECONDS:
        others = _claims(place, name)
        if not others:
            claim, claimed_at = f"{name}.lock-{uuid.uuid4().hex}", time.monotonic()
            place.write(claim, b"")
            claims = _claims(place, name)
            if claims == {claim}:
                return claim, claimed_at
            place.delete_object(claim)
            if claim not in claims and time.monotonic() - claimed_at < ABANDONED_SECONDS:
                raise place.inconsistent("does not list an object that was just written")
        now = time.monotonic()
        for other in others:
            if now - first_seen.setdefault(other, now) > ABANDONED_SECONDS:
                place.delete_object(other)
        time.sleep(random.uniform(0, pause))
        pause = min(2 * pause, LONGEST_PAUSE_SECONDS)
    raise ServerError(f"{place.uri}/{name} stays locked by other runs. Run again when they have ended.")


def _claims(place: Objects, name: str) -> set[str]:
    start = f"{name}.lock-"
    names = (entry.name for entry in place.starting_with(start))
    return {each for each in names if re.fullmatch("[0-9a-f]{32}", each.removeprefix(start))}
