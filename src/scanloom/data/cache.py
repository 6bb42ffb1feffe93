"""Converted cases, each under a key made from its content."""

from dataclasses import dataclass

import numpy as np
from numpy.lib.npyio import NpzFile
from pydantic import BaseModel, ValidationError

from scanloom.data.case import Case
from scanloom.data.loading import LoadedCase
from scanloom.imaging.geometry import to_standard_axes
from scanloom.storage.files import replacing
from scanloom.storage.permissions import create_file
from scanloom.storage.root import Entry, StorageRoot
from scanloom.storage.store import lasting_digest


class _StoredCase(BaseModel):
    case: Case
    seal: str  # a digest of the case and its arrays, to detect damage


@dataclass(frozen=True)
class CaseCache:
    """The store of converted cases, with two files for each case.

    `KEY.npz` holds the mask's arrays and each input, along the standard axes.
    `KEY.json` holds the `Case`, and is written last.
    """

    root: StorageRoot

    def entries(self) -> dict[str, Entry]:
        """The JSON file of each finished case, by its key."""
        return {
            entry.name.removesuffix(".json"): entry for entry in self.root.entries() if entry.name.endswith(".json")
        }

    def find(self, key: str) -> Case | None:
        """The cached case. None if its entry is missing or damaged, so that the case is converted again."""
        try:
            stored = _StoredCase.model_validate_json(self.root.read(f"{key}.json") or "")
        except ValidationError:
            return None
        return stored.case if stored.seal == self._seal(key, stored.case) else None

    def add(self, key: str, loaded: LoadedCase, case: Case) -> Case:
        """Store the case, and return it with its `cache_key` set."""
        affine = loaded.images[0].affine
        arrays = loaded.mask.in_standard_axes(affine).arrays() if loaded.mask else {}
        for index, image in enumerate(loaded.images):
            arrays[f"input{index}"] = np.ascontiguousarray(to_standard_axes(image.array, affine))
        with replacing(self.root.local(f"{key}.npz")) as scratch, create_file(scratch) as file:
            np.savez(file, **arrays)
        self.root.send(f"{key}.npz")
        self.root.free(f"{key}.npz")
        case = case.model_copy(update={"cache_key": key})
        self.root.write(f"{key}.json", _StoredCase(case=case, seal=self._seal(key, case)).model_dump_json().encode())
        return case

    def arrays(self, case: Case) -> NpzFile:
        return np.load(self.root.borrow(f"{case.cache_key}.npz"))

    def remove(self, key: str) -> None:
        self.root.delete(f"{key}.json")
        self.root.delete(f"{key}.npz")

    def _seal(self, key: str, case: Case) -> str:
        return lasting_digest(case, self.root.checksums(f"{key}.npz"))
