"""Every Kubeflow task is a new process, and pays again for all that its step imports."""

import subprocess
import sys

from loopback import ROOT

from scanloom.data.phantoms import write_phantoms

STEPS = sorted(
    f"{package}.{file.stem}"
    for package in ("config", "pipeline", "pipeline.steps")
    for file in ROOT.joinpath("src/scanloom", *package.split(".")).glob("[!_]*.py")
)
SLOW_TO_IMPORT = {"monai", "timm", "torchvision", "sklearn", "matplotlib", "numba", "onnx"}
DRAW_FIGURES = {"pipeline.steps.report", "pipeline.local", "pipeline.finished_run"}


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
        "pipeline.runner",
    )
    assert among(first_importers(modules), SLOW_TO_IMPORT | {"torch", "mlflow"}) == {}


def test_no_step_loads_a_slow_library_before_it_uses_it():
    importers = first_importers([*(step for step in STEPS if step not in DRAW_FIGURES), *DRAW_FIGURES])
    found = among(importers, SLOW_TO_IMPORT)
    assert found.pop("matplotlib") in DRAW_FIGURES
    assert found == {}


def packages_loaded_by(code):
    """The top-level names of all modules that a new process has loaded after running the code."""
    script = f"{code}\nimport sys\nprint(*sys.modules)"
    done = subprocess.run([sys.executable, "-c", script], stdout=subprocess.PIPE, text=True, check=True)
    return {name.partition(".")[0] for name in done.stdout.splitlines()[-1].split()}


def test_importing_scanloom_loads_only_the_standard_library():
    assert packages_loaded_by("import scanloom") - packages_loaded_by("") - sys.stdlib_module_names == {"scanloom"}


def test_checking_one_case_loads_no_slow_library(tmp_path):
    write_phantoms(tmp_path, count=1, shape=(8, 8, 8))
    check = f"from scanloom.cli.main import main\nassert main(['check', {str(tmp_path)!r}]) == 0"
    not_needed = {"torch", "mlflow", "pandas", "kfp", "boto3", "SimpleITK", "highdicom", "eyepy", "openpyxl"}
    assert packages_loaded_by(check) & (SLOW_TO_IMPORT | not_needed) == set()
