"""What a step declares about itself. `graph.py` holds the declarations."""

from collections.abc import Callable
from dataclasses import dataclass
from importlib import import_module
from typing import get_type_hints

from scanloom.storage.store import Manifest

ALL_SETTINGS = "*"


@dataclass(frozen=True)
class Pod:
    """Steps that share a process on a cluster, and what they need there."""

    name: str
    title: str  # KFP's UI cuts it off after about 20 characters
    uses_gpu: bool = False  # if the run has one
    per_fold: bool = False  # its steps run once for each fold, and get the argument `fold`
    is_optional: bool = False  # if a run does not need the pod, a neighbouring pod runs its steps


@dataclass(frozen=True)
class Step:
    """The function `name` in the module `steps/<name>.py`. It takes a `StepRun` and its inputs, and returns a manifest.

    Attributes:
        version: Raise it when the same inputs and settings give another result. Stored results are then made again.
        inputs: The earlier steps whose results it takes, in the order of its parameters.
        settings: The settings that it reads, by dotted key or by section. They are part of its cache key.
        unkeyed_settings: Further settings that it may read. They must not make a stored result stale.
    """

    name: str
    pod: Pod
    version: int
    inputs: tuple[str, ...] = ()
    settings: tuple[str, ...] = ()
    unkeyed_settings: tuple[str, ...] = ()

    @property
    def function(self) -> Callable[..., Manifest]:
        """It is imported on first use, so that a pod loads only the libraries that its own steps need."""
        return getattr(import_module(f"scanloom.pipeline.steps.{self.name}"), self.name)

    @property
    def result_type(self) -> type[Manifest]:
        return get_type_hints(self.function)["return"]
