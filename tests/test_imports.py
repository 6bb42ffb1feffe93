"""Every Kubeflow task is a new process, and pays again for all that its step imports."""

import subprocess
import sys

from loopback import ROOT

STEPS = sorted(
    f"{package}.{file.stem}"
    for package in ("config", "pipeline", "pipeline.steps")
    for file in ROOT.joinpath("src/scanloom", *package.split(".")).glob("[!_]*.py")
)
SLOW_TO_IMPORT = {"monai", "timm", "torchvision", "sklearn", "matplotlib", "numba", "onnx"}
DRAW_FIGURES = {"pipeline.steps.report", "pipeline.local"}


def first_importers(modules):
    """Import the modules in turn in a new process. Return each loaded package with the module that first loaded it."""
    script = """
import importlib, sys
for module in sys.argv[1:]:
    before = set(sys.modules)
    importlib.import_module(f"scanloom.{module}")
    for name in set(sys.modules) - before:
        print(name, module)
"""
    done = subprocess.run([sys.executable, "-c", script, *modules], stdout=subprocess.PIPE, text=True, check=True)
    return dict(line.split() for line in done.stdout.splitlines())


def among(importers, packages):
    return {package: importers[package] for package in packages if package in importers}


def test_listing_and_converting_cases_need_neither_torch_nor_mlflow():
    modules = (
        "cli.main",
        "kubeflow.first_task",
        "kubeflow.last_task",
        "config.loading",
        "pipeline.steps.fingerprint",
        "pipeline.steps.convert",
    )
    assert among(first_importers(modules), SLOW_TO_IMPORT | {"torch", "mlflow"}) == {}


def test_no_step_loads_a_slow_library_before_it_uses_it():
    importers = first_importers([*(step for step in STEPS if step not in DRAW_FIGURES), *DRAW_FIGURES])
    found = among(importers, SLOW_TO_IMPORT)
    assert found.pop("matplotlib") in DRAW_FIGURES
    assert found == {}
