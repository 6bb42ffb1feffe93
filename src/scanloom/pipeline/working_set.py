"""The preprocessed cases that training keeps on the local disk: all of them, or a rotating part."""

import io
from collections.abc import Iterable, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from scanloom.progress import say
from scanloom.storage.outages import without_waiting
from scanloom.storage.store import Store
from scanloom.training.rotation import CASES_AHEAD, Rotation, Subset
from scanloom.training.sampling import Cases, TrainingCase

PARTS = ("image", "target", "known", "anchors")
OPEN_CASES = 32  # each open case holds two file descriptors, and macOS allows 256
CASES_IN_MEMORY = 2  # the search has two samplers, and each may need a case that is not on the disk


def case_files(index: int) -> list[str]:
    """The names of a case's `PARTS`."""
    return [f"{index}-{part}.npy" for part in PARTS]


@dataclass(frozen=True)
class Limits:
    """How to rotate the cases, when they do not all fit on the disk."""

    disk_bytes: int
    bytes_per_step: int  # the bytes that each training step may download
    seed: int


class WorkingSet:
    """Memory-maps a case's files when the case is sampled, so memory and open files do not grow with the data.

    If the cases do not all fit on the disk, only a rotating subset is kept there. That subset is the window.
    """

    def __init__(self, store: Store, key: str, classes: Mapping[int, str], limits: Limits | None) -> None:
        """`classes` maps the index of every preprocessed case to that case's class."""
        self._store, self._key = store, key
        self._on_disk: set[int] = set()
        self._downloads: dict[int, Future] = {}
        self._pool = ThreadPoolExecutor(CASES_AHEAD)
        self._mapped = lru_cache(OPEN_CASES)(self._map)
        self._in_memory = lru_cache(CASES_IN_MEMORY)(self._read)
        self._step: int | None = None  # the training step whose window is on the disk
        self._rotation = self._plan_rotation(classes, limits) if limits else None

    def cases(self, indices: Sequence[int]) -> Cases:
        if self._rotation:
            return _RotatingCases(self, indices, Subset(self._rotation, indices))
        self._fetch(indices)  # before training starts, so that the download takes none of the budget
        self._on_disk.update(indices)
        return _Cases(self, indices)

    def case(self, index: int) -> TrainingCase:
        """Open one case. A case outside the window, such as a validation case, is read into memory, not onto disk."""
        if self._rotation and index not in self._on_disk:
            return self._in_memory(index)
        return self._mapped(index)

    def move_to(self, step: int) -> None:
        """Put the step's window on the disk."""
        assert self._rotation
        if self._step is None:
            entering, leaving = self._rotation.window_at(step), set[int]()
        else:
            entering, leaving = self._rotation.changes(self._step, step)
        if entering:
            ahead = self._rotation.ahead_at(step)
            self._free((leaving | self._downloads.keys()) - entering - ahead)
            self._on_disk -= leaving
            self._end_downloads(entering)
            self._fetch(entering)  # this repeats a failed download, and waits out an outage
            self._on_disk |= entering
            for index in ahead - self._on_disk - self._downloads.keys():
                self._downloads[index] = self._pool.submit(self._fetch_ahead, index)
        self._step = step

    def release(self) -> None:
        self._free(self._on_disk | self._downloads.keys())
        self._on_disk, self._step = set(), None

    def _plan_rotation(self, classes: Mapping[int, str], limits: Limits) -> Rotation:
        stored = self._store.sizes(self._key)
        if any(name not in stored for name in _files_of(classes)):
            raise self._store.lost(self._key)
        sizes = {index: sum(stored[name] for name in case_files(index)) for index in classes}
        rotation = Rotation(
            sizes, classes, limit=limits.disk_bytes, bytes_per_step=limits.bytes_per_step, seed=limits.seed
        )
        say(
            f"The preprocessed cases take {sum(sizes.values()) / 1e9:.3g} GB, which is more than SCANLOOM_DISK_GB. "
            f"Training draws from {rotation.window} of the {len(sizes)} at a time. "
            f"Each network needs {rotation.steps_to_see_all} steps to see them all."
        )
        return rotation

    def _free(self, indices: set[int]) -> None:
        self._end_downloads(indices)
        self._mapped.cache_clear()  # a deleted file takes disk for as long as it is mapped
        self._store.free(self._key, *_files_of(indices))

    def _end_downloads(self, indices: set[int]) -> None:
        wait([self._downloads.pop(index) for index in indices & self._downloads.keys()])

    def _fetch(self, indices: Iterable[int]) -> None:
        self._store.fetch_files(self._key, _files_of(indices))

    def _fetch_ahead(self, index: int) -> None:
        with without_waiting():  # do not wait out an outage: a signal cannot interrupt this thread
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
    indices: Sequence[int] | np.ndarray

    def __len__(self) -> int:
        return len(self.indices)

    def __getitem__(self, position: int) -> TrainingCase:
        return self.working_set.case(self.index_of(position))

    def index_of(self, position: int) -> int:
        return int(self.indices[position])


@dataclass
class _RotatingCases(_Cases):
    subset: Subset

    def at_step(self, step: int) -> Cases:
        self.working_set.move_to(step)
        return _Cases(self.working_set, self.subset.at_step(step))


_current: dict[tuple, WorkingSet] = {}


def working_set(store: Store, key: str, classes: Mapping[int, str], limits: Limits | None) -> WorkingSet:
    """The working set that all samplers of a process share.

    In a study, starting a new working set frees the previous working set's files.
    """
    if not store.is_remote:
        return WorkingSet(store, key, classes, None)
    identity = store.folder(key), limits
    if identity not in _current:
        while _current:
            _current.popitem()[1].release()
        _current[identity] = WorkingSet(store, key, classes, limits)
    return _current[identity]
