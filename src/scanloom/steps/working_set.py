"""The preprocessed cases that training keeps on the local disk: all of them, or a rotating part."""

import io
from collections.abc import Iterable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from scanloom.progress import say
from scanloom.storage.outages import without_waiting
from scanloom.storage.store import Store
from scanloom.training.rotation import CASES_AHEAD, Rotation
from scanloom.training.sampling import Cases, TrainingCase

PARTS = ("image", "target", "known", "anchors")
OPEN_CASES = 32  # each holds two file descriptors, of which macOS allows 256
CASES_IN_MEMORY = 2  # the search has two samplers, and the window may hold no case of either


def case_files(index: int) -> list[str]:
    """The names of a case's `PARTS`."""
    return [f"{index}-{part}.npy" for part in PARTS]


@dataclass(frozen=True)
class Limits:
    """For cases that do not all fit on the disk."""

    disk_bytes: int
    bytes_a_step: int  # to download
    seed: int


class WorkingSet:
    """Maps a case's files when it is drawn, so that neither memory nor open files grow with the data."""

    def __init__(self, store: Store, key: str, limits: Limits | None) -> None:
        self._store, self._key = store, key
        self._on_disk: set[int] = set()
        self._downloads: dict[int, Future] = {}
        self._pool = ThreadPoolExecutor(CASES_AHEAD)
        self._mapped, self._in_memory = lru_cache(OPEN_CASES)(self._map), lru_cache(CASES_IN_MEMORY)(self._read)
        self._indices: list[int] = []  # of the cases, as the rotation numbers them
        self._rotation = self._plan_rotation(limits) if limits else None

    def cases(self, indices: Sequence[int]) -> Cases:
        if self._rotation:
            return _RotatingCases(self, indices, np.searchsorted(self._indices, indices))
        self._fetch(indices)  # now, outside the budget
        self._on_disk.update(indices)
        return _Cases(self, indices)

    def case(self, index: int) -> TrainingCase:
        """A case outside the window, as for the validation patches, takes no disk."""
        if self._rotation and index not in self._on_disk:
            return self._in_memory(index)
        return self._mapped(index)

    def move_to(self, step: int, numbers: np.ndarray) -> list[int]:
        """Put the step's window on the disk. Return the indices of those of the numbered cases to draw from."""
        assert self._rotation
        window, ahead = ({self._indices[number] for number in part} for part in self._rotation.cases_at(step))
        if window != self._on_disk:
            self._keep_only(window | ahead)
            wait([self._downloads.pop(index) for index in window & self._downloads.keys()])
            self._fetch(window - self._on_disk)  # which repeats a download that failed, and waits out an outage
            self._on_disk = window
            for index in ahead - window - self._downloads.keys():
                self._downloads[index] = self._pool.submit(self._fetch_ahead, index)
        return [self._indices[number] for number in self._rotation.among(numbers, step)]

    def release(self) -> None:
        self._keep_only(set())

    def _plan_rotation(self, limits: Limits) -> Rotation:
        stored = self._store.sizes(self._key)
        self._indices = sorted({int(name.partition("-")[0]) for name in stored if name.endswith(".npy")})
        sizes = [sum(stored.get(name, 0) for name in case_files(index)) for index in self._indices]
        rotation = Rotation(sizes, limit=limits.disk_bytes, bytes_a_step=limits.bytes_a_step, seed=limits.seed)
        say(
            f"The preprocessed cases take {sum(sizes) / 1e9:.3g} GB, which is more than SCANLOOM_DISK_GB. "
            f"Training draws from {rotation.window} of the {len(sizes)} at a time. "
            f"Each network needs {rotation.steps_to_see_all} steps to see them all."
        )
        return rotation

    def _keep_only(self, kept: set[int]) -> None:
        leaving = (self._on_disk | self._downloads.keys()) - kept
        wait([self._downloads.pop(index) for index in leaving & self._downloads.keys()])
        self._mapped.cache_clear()  # a deleted file takes disk for as long as it is mapped
        self._store.free(self._key, *_files_of(leaving))
        self._on_disk -= leaving

    def _fetch(self, indices: Iterable[int]) -> None:
        self._store.fetch_files(self._key, _files_of(indices))

    def _fetch_ahead(self, index: int) -> None:
        with without_waiting():  # no signal could end a wait in this thread
            self._fetch([index])

    def _map(self, index: int) -> TrainingCase:
        files = [self._store.fetch(self._key, name) for name in case_files(index)]
        image, target = (np.asarray(np.load(file, mmap_mode="r")) for file in files[:2])
        return TrainingCase(image, target, *map(np.load, files[2:]))

    def _read(self, index: int) -> TrainingCase:
        return TrainingCase(*(np.load(io.BytesIO(self._store.read(self._key, name))) for name in case_files(index)))


def _files_of(indices: Iterable[int]) -> list[str]:
    return [name for index in set(indices) for name in case_files(index)]


@dataclass
class _Cases:
    working_set: WorkingSet
    indices: Sequence[int]

    def __len__(self) -> int:
        return len(self.indices)

    def __getitem__(self, position: int) -> TrainingCase:
        return self.working_set.case(self.indices[position])


@dataclass
class _RotatingCases(_Cases):
    numbers: np.ndarray  # as the rotation numbers them

    def at_step(self, step: int) -> Cases:
        return _Cases(self.working_set, self.working_set.move_to(step, self.numbers))


_current: dict[tuple, WorkingSet] = {}


def working_set(store: Store, key: str, limits: Limits | None) -> WorkingSet:
    """All samplers of a process share one. In a study, the next preprocessing's takes its place on the disk."""
    if not store.is_remote:
        return WorkingSet(store, key, None)
    identity = store.folder(key), limits
    if identity not in _current:
        while _current:
            _current.popitem()[1].release()
        _current[identity] = WorkingSet(store, key, limits)
    return _current[identity]
