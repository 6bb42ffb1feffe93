"""Training checkpoints. They are kept in the store, so that a retried pod finds them."""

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
    """Saves checkpoints to two files in turn. If the newer file is damaged, training resumes from the older file."""

    store: Store
    name: str
    turn: int = 0

    def load(self) -> dict | None:
        states = {}
        for turn in 0, 1:
            state = self._read(turn)
            if state:
                states[turn] = state
        if not states:
            return None
        latest = max(states, key=lambda turn: states[turn]["history"]["steps"])
        say(f"Resuming from a checkpoint, at step {states[latest]['history']['steps']}.")
        self.turn = 1 - latest
        return states[latest]

    def save(self, state: dict) -> None:
        content = io.BytesIO()  # torch's own file writer does not say when the disk is full
        torch.save(state, content)
        write_whole(self.store.folder(FOLDER) / self._file(self.turn), content.getvalue())
        try:
            with without_waiting():
                self.store.send(FOLDER, self._file(self.turn))
            self.store.free(FOLDER, self._file(self.turn))
            self.turn = 1 - self.turn
        except OutageError as outage:
            say(f"{outage.service} cannot be reached, so training goes on without this checkpoint.")

    def _file(self, turn: int) -> str:
        return f"{self.name}-{turn}.pt"

    def _read(self, turn: int) -> dict | None:
        path = self.store.fetch(FOLDER, self._file(turn))
        if not path.exists():
            return None
        try:
            with zipfile.ZipFile(path) as archive:
                if archive.testzip():  # torch does not check its own checksums
                    raise zipfile.BadZipFile
            return torch.load(path, map_location="cpu", weights_only=True)
        except zipfile.BadZipFile, pickle.UnpicklingError, RuntimeError, ValueError, EOFError, OSError:
            say("A checkpoint is damaged, and is passed over.")
            return None
