"""From a folder of scans and labels to an evaluated, registered model."""

# Imports are deferred, so that `scanloom --help` and `scanloom.optim` load only what they need.
from __future__ import annotations

import os
import sys
from pathlib import Path
from typing import TYPE_CHECKING

from scanloom.migrations.mlflow_script import ScriptMigration
from scanloom.version import __version__ as __version__

if TYPE_CHECKING:
    from collections.abc import Mapping

    from scanloom.inference.model import Model
    from scanloom.pipeline.steps.report import Reported
    from scanloom.registry.pyfunc import ServedModel

# Switch off telemetry. This must happen first: MLflow reads these variables on import, and MONAI imports MLflow.
os.environ.setdefault("MLFLOW_DISABLE_TELEMETRY", "true")
os.environ.setdefault("MLFLOW_MODEL_CATALOG_URI", "")
os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")


def load_model(source: str | Path, *, device: str = "auto") -> Model:
    """Open a run folder, a model folder, `models:/NAME@ALIAS` or `models:/NAME/VERSION`."""
    from scanloom.inference.model import Model

    if str(source).startswith("models:/"):
        from scanloom.registry.versions import load_registered

        return load_registered(str(source), device=device)
    folder = Path(source)
    return Model.load(folder / "model" if (folder / "model").is_dir() else folder, device=device)


def run(
    data: str | Path,
    out: str | Path,
    *,
    name: str | None = None,
    minutes: float | None = None,
    steps: int | None = None,
    seed: int | None = None,
    preset: str | None = None,
    config: str | Path | None = None,
    settings: Mapping[str, object] | None = None,
    overwrite: bool = False,
) -> Reported:
    """Run the pipeline as `scanloom run` does. `settings` takes the keys of `--set`."""
    from scanloom.config.loading import load_config
    from scanloom.pipeline.local import run_pipeline

    options = {"name": name, "minutes": minutes, "steps": steps, "seed": seed, "preset": preset}
    overrides = {**(settings or {}), **{key: value for key, value in options.items() if value is not None}}
    run_config = load_config(Path(config) if config else None, overrides)
    return run_pipeline(data, out, run_config, overwrite=overwrite)


def mlflow_model() -> ServedModel:
    """The entry point for the script in each registered version. Stored versions call it, so it must never change."""
    from scanloom.registry.pyfunc import ServedModel

    return ServedModel()


sys.meta_path.append(ScriptMigration(mlflow_model))
