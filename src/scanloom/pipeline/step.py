"""What a step declares about itself. `graph.py` holds the declarations."""

from collections.abc import Callable
from dataclasses import dataclass
from importlib import import_module
from typing import get_type_hints

from scanloom.storage.store import Manifest

ALL_SETTINGS = "*"


@dataclass(frozen=True)
class Pod:
    """A group of steps that run in one pod on a cluster, and that pod's requirements."""

    name: str
    title: str  # KFP's UI cuts a title off after about 20 characters
    uses_gpu: bool = False  # the pod takes a GPU if the run has a GPU pool
    per_fold: bool = False  # its steps run once for each fold, and get the argument `fold`
    is_optional: bool = False  # if a run does not need the pod, a neighbouring pod runs its steps


@dataclass(frozen=True)
class Step:
    """Declares one step, which the function `name` in the module `steps/<name>.py` implements.

    That function takes a `StepRun` and the step's inputs, and returns a manifest.

    Attributes:
        version: Increase this when a code change alters the step's result. Cached results are then recomputed.
        inputs: The earlier steps whose results the function takes, in the order of its parameters.
        settings: The settings that the step reads, by dotted key or by section. They are part of the cache key.
        unkeyed_settings: Other settings that the step may read. Changing them must not make a cached result stale.
    """

    name: str
    pod: Pod
    version: int
    inputs: tuple[str, ...] = ()
    settings: tuple[str, ...] = ()
    unkeyed_settings: tuple[str, ...] = ()

    @property
    def function(self) -> Callable[..., Manifest]:
        """The step's function. It is imported on first use, so that a pod loads only the libraries that it needs."""
        return getattr(import_module(f"scanloom.pipeline.steps.{self.name}"), self.name)

    @property
    def result_type(self) -> type[Manifest]:
        return get_type_hints(self.function)["return"]
