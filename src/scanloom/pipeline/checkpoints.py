"""A fit's checkpoints. They are in the store, so that a pre-empted pod's successor finds them."""

import io
import pickle
import zipfile
from dataclasses import dataclass

import torch

from scanloom.errors import OutageError
from scanloom.progress import say
from scanloom.storage.files import write_whole
from scanloom.storage.outages import without_waiting
from scanloom.storage.store import Store

FOLDER = "checkpoints"


@dataclass
class CheckpointFiles:
    """Two files are written in turn, so that a damaged one loses only the steps since the other."""

    store: Store
    name: str
    turn: int = 0

    def load(self) -> dict | None:
        whole = {turn: state for turn in (0, 1) if (state := self._read(turn))}
        if not whole:
            return None
        latest = max(whole, key=lambda turn: whole[turn]["history"]["steps"])
        say(f"Resuming from a checkpoint, at step {whole[latest]['history']['steps']}.")
        self.turn = 1 - latest
        return whole[latest]

    def save(self, state: dict) -> None:
        torch.save(state, content := io.BytesIO())  # torch's own writer does not say when the disk is full
        write_whole(self.store.folder(FOLDER) / self._file(self.turn), content.getvalue())
        try:
            with without_waiting():
                self.store.send(FOLDER, self._file(self.turn))
            self.store.free(FOLDER, self._file(self.turn))
            self.turn = 1 - self.turn
        except OutageError as outage:
            say(f"{outage.service} cannot be reached, so the fit goes on without this checkpoint.")

    def _file(self, turn: int) -> str:
        return f"{self.name}-{turn}.pt"

    def _read(self, turn: int) -> dict | None:
        if not (path := self.store.fetch(FOLDER, self._file(turn))).exists():
            return None
        try:
            with zipfile.ZipFile(path) as archive:
                if archive.testzip():  # torch does not check its own checksums
                    raise zipfile.BadZipFile
            return torch.load(path, map_location="cpu", weights_only=True)
        except (zipfile.BadZipFile, pickle.UnpicklingError, RuntimeError, ValueError, EOFError, OSError):
            say("A checkpoint is damaged, and is passed over.")
            return None
