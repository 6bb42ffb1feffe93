"""Loading a model version that release 0.1 registered, by adapting its script while MLflow runs it.

A version holds a script and a copy of scanloom. In a process that has already imported scanloom, the script gets the
imported release and not its own copy. The script of 0.1 imports modules that have since moved, defines a model class,
and ends with `set_model(Served())`. tests/migrations/script-0.1.txt is that script.

MLflow has no hook for changing a script. So the moved modules are supplied as empty placeholders, and the script's
`set_model` is replaced with one that sets this release's model. The script's own class is never used.
Only the thread that runs the script can create the placeholders, and they are removed when the script ends.
"""

import sys
from collections.abc import Callable
from importlib.machinery import ModuleSpec
from types import FrameType, ModuleType

# Identifies the script.
SCRIPT_DOCSTRING = "What `mlflow.pyfunc.load_model` runs. MLflow stores this file as text, so nothing is pickled."
MOVED_PACKAGE = "scanloom.model"
MOVED_MODULES = (
    "scanloom.imaging.files",
    "scanloom.imaging.limits",
    "scanloom.imaging.masks",
    "scanloom.model.model",
    "scanloom.model.spec",
)


class ScriptMigration:
    """An import finder and loader. It goes last in `sys.meta_path`, so it only sees imports that would fail."""

    def __init__(self, make_model: Callable[[], object]) -> None:
        self._make_model = make_model

    def find_spec(self, name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        if name != MOVED_PACKAGE and name not in MOVED_MODULES:
            return None
        if not _is_script_running():
            return None
        return ModuleSpec(name, self, is_package=name == MOVED_PACKAGE)  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> None:
        """Python then creates an ordinary empty module."""

    def exec_module(self, module: ModuleType) -> None:
        vars(module)["__getattr__"] = self._import_name

    def _import_name(self, name: str) -> None:
        """Answer `from PLACEHOLDER import name`. The script gets None, and any other importer gets an error."""
        importer = sys._getframe(1)
        if name.startswith("__") or not _is_script(importer):
            raise AttributeError(name)
        script = importer.f_globals
        mlflow_set_model = script.setdefault("_mlflow_set_model", script["set_model"])

        def set_model(_unused_model: object) -> None:
            self._remove_placeholders()
            mlflow_set_model(self._make_model())

        script["set_model"] = set_model

    def _remove_placeholders(self) -> None:
        """Python keeps an imported module in `sys.modules`, and as an attribute of its package."""
        for name in (*MOVED_MODULES, MOVED_PACKAGE):
            if getattr(sys.modules.get(name), "__loader__", None) is self:
                del sys.modules[name]
                package, _, attribute = name.rpartition(".")
                if package in sys.modules:
                    vars(sys.modules[package]).pop(attribute, None)


def _is_script(frame: FrameType) -> bool:
    return frame.f_globals.get("__doc__") == SCRIPT_DOCSTRING and "set_model" in frame.f_globals


def _is_script_running() -> bool:
    """Whether the script is among this thread's callers."""
    frame: FrameType | None = sys._getframe()
    while frame and not _is_script(frame):
        frame = frame.f_back
    return frame is not None
