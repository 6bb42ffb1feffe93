"""What each step gives on tiny phantoms. test_versions.py uses it to notice that a step's version should rise.

    python tests/pipeline/known_answers.py [--same-behaviour]

records the answers again. It refuses answers that have changed while the versions have not, unless the option is given.
"""

import json
import math
import os
import shutil
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest import mock

import numpy as np
import torch
from safetensors.numpy import load_file

from scanloom.config.loading import load_config
from scanloom.config.schema import Config
from scanloom.pipeline.graph import STEPS, steps_until
from scanloom.pipeline.run_folder import claim_folder
from scanloom.pipeline.runner import Runner
from scanloom.pipeline.step_settings import covers
from scanloom.pipeline.steps.train import weights_file

RECORD = Path(__file__).with_suffix(".json")
COMMAND = "python tests/pipeline/known_answers.py"
STORED = Path(__file__).parents[1] / "stored/0.1"
SMALL = {"device": "cpu", "plan.width": 4, "plan.depth": 2, "plan.blocks": 1}
# By name: the data, the last step to run, and the settings. Training is short, so that rounding cannot build up.
SCENARIOS = {
    "volumes": ("volumes", "evaluate", SMALL | {"steps": 12}),
    "regions": ("pictures", "train", SMALL | {"steps": 12, "data.task": "regions", "folds": 2}),
    "classes": (
        "classes",
        "train",
        {"device": "cpu", "steps": 3, "network.encoder": "test_resnet", "network.pretrained": False}
        | {"data.task": "classes", "plan.resize": [64, 64], "plan.batch": 4},
    ),
    "full": (
        "pictures",
        "search",  # the cell that so short a search picks could differ between processors
        SMALL | {"steps": 40, "preset": "full", "search.nodes": 1, "search.trial": False, "super_resolution.blocks": 1},
    ),
}
RELATIVE_TOLERANCE = 0.002
ABSOLUTE_TOLERANCE = 0.0005
# One voxel that another processor rounds the other way changes the scores of such small phantoms.
SCORE_TOLERANCE = 0.03


def summarise(array):
    """Numbers that change if the values are scaled, shifted, flipped or reordered."""
    values = np.asarray(array, float).ravel()
    if not values.size:
        return {"shape": list(array.shape)}
    ramp = np.linspace(-1, 1, values.size)
    return {"shape": list(array.shape), "moments": [values.mean(), values.std(), (values * ramp).mean()]}


def summarise_arrays(folder):
    return {file.name: summarise(np.load(file)) for file in sorted(folder.glob("*.npy"))}


def losses(history):
    curves = {name: [value for _, value in curve] for name, curve in history.curves.items() if "loss" in name}
    return {"steps": history.steps, **curves}


def answer_of(runner, name):
    """The behaviour of one step, without keys, times, pseudonyms or wording."""
    result = runner.find(name, 0 if name == "train" else None)
    folder = runner.run.store.folder(result.key)
    match name:
        case "fingerprint":
            return {"fingerprint": result.fingerprint}
        case "convert":
            case = result.cases[0]
            with runner.run.cases.arrays(case) as arrays:
                summaries = {part: summarise(array) for part, array in arrays.items()}
            return {"case": case.model_dump(mode="json", exclude={"cache_key"}), "arrays": summaries}
        case "split":
            return {
                "labels": [label.model_dump(mode="json") for label in result.labels],
                "held_out_in": {case.name: case.held_out_in for case in result.fitting},
                "test": [case.name for case in result.test],
            }
        case "super_resolve":
            return {"losses": result.history and losses(result.history), "arrays": summarise_arrays(folder)}
        case "plan":
            return result.model_dump(mode="json", exclude={"key"})
        case "preprocess":
            return summarise_arrays(folder)
        case "search":
            return {"losses": result.history and losses(result.history)}
        case "train":
            weights = load_file(folder / weights_file(0))
            sizes = sorted(float(np.linalg.norm(array)) for array in weights.values() if array.ndim > 1)
            return {"losses": losses(result.history), "weights": sizes}
        case "assemble":
            return result.spec.model_dump(mode="json", exclude={"plan", "architecture", "checksums", "format"})
        case "evaluate":
            return {"dice": result.scores.summary.dice, "iou": result.scores.summary.iou}
    return None


def data_folder(name, scratch):
    """The stored samples, whose bytes never change. For classes, their images are sorted into two folders."""
    if name != "classes":
        return STORED / name / "data"
    for number, image in enumerate(sorted(STORED.glob("pictures/data/images/*"))):
        folder = scratch / "data" / ("even", "odd")[number % 2]
        folder.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(image, folder / image.name)
    return scratch / "data"


def use_stored_weights(runner, data):
    """Later steps make discrete choices. With a fixed, trained network, those do not depend on the processor."""
    trained = runner.find("train", 0).model_copy(update={"key": "train-stored", "had_last_fit": False})
    folder = runner.run.store.folder(trained.key)
    folder.mkdir()
    shutil.copyfile(STORED / data / "run/model/fold-0.safetensors", folder / weights_file(0))
    runner.keep("train", trained, 0)


def measure(scratch):
    """Each step's version, its answer in each scenario, and the defaults of the settings in its key."""
    found = {}
    for step in steps_until("evaluate"):
        defaults = {key: value for key, value in Config().flat().items() if covers(step.settings, key)}
        found[step.name] = {"version": step.version, "defaults": defaults, "answers": {}}
    state = {"XDG_DATA_HOME": str(scratch), "SCANLOOM_STORE": str(scratch / "store")}
    in_float32 = mock.patch.object(torch.cpu, "get_capabilities", return_value={})  # only some CPUs have bfloat16
    with mock.patch.dict(os.environ, state), in_float32:
        for scenario, (data, last, settings) in SCENARIOS.items():
            config = load_config(overrides=settings | {"name": scenario})
            with claim_folder(data_folder(data, scratch), scratch / scenario, config) as run:
                runner = Runner(run)
                for step in steps_until(last):
                    if step.name == "assemble":
                        use_stored_weights(runner, data)
                    runner.run_until(step.name)
                    found[step.name]["answers"][scenario] = answer_of(runner, step.name)
    return json.loads(json.dumps(found), parse_float=lambda text: float(f"{float(text):.6g}"))


def differences(recorded, found, path, tolerance):
    """Yield each recorded value that has changed. A new field or setting is no change."""
    if isinstance(recorded, dict) and isinstance(found, dict):
        for key, value in recorded.items():
            yield from differences(value, found.get(key, "nothing"), f"{path}/{key}", tolerance)
    elif isinstance(recorded, list) and isinstance(found, list) and len(recorded) == len(found):
        for index, value in enumerate(recorded):
            yield from differences(value, found[index], f"{path}/{index}", tolerance)
    elif isinstance(recorded, float) and isinstance(found, float) and tolerance:
        if not math.isclose(recorded, found, rel_tol=RELATIVE_TOLERANCE, abs_tol=tolerance):
            yield f"{path} was {recorded}, and is {found}"
    elif recorded != found:
        yield f"{path} was {recorded}, and is {found}"


def unversioned_change(recorded, found):
    """A message about the first step that has changed although its key has not. None if there is no such step."""
    rekeyed = set()
    for step in STEPS:
        if step.name not in recorded:
            continue
        before, now = recorded[step.name], found[step.name]
        if now["version"] > before["version"] or rekeyed.intersection(step.inputs):
            rekeyed.add(step.name)
            continue
        tolerance = SCORE_TOLERANCE if step.name == "evaluate" else ABSOLUTE_TOLERANCE
        changes = [
            *differences(before["defaults"], now["defaults"], "defaults", 0),
            *differences(before["answers"], now["answers"], "answers", tolerance),
        ]
        if changes:
            return "\n".join(
                [
                    f"The step {step.name} behaves differently, but is still at version {now['version']}:",
                    *(f"  {change}" for change in changes[:8]),
                    "If you meant to change it, raise its version in src/scanloom/pipeline/graph.py, say in",
                    f"CHANGELOG.md that its stored results are made again, and run `{COMMAND}`.",
                    f"If stored results are still right, run `{COMMAND} --same-behaviour`.",
                ]
            )
    return None


def main():
    torch.set_num_threads(1)
    with TemporaryDirectory() as scratch:
        found = measure(Path(scratch))
    if "--same-behaviour" not in sys.argv:
        change = unversioned_change(json.loads(RECORD.read_text()), found)
        if change:
            raise SystemExit(change)
    lines = [f" {json.dumps(name)}: {json.dumps(record)}" for name, record in found.items()]
    RECORD.write_text("{\n" + ",\n".join(lines) + "\n}\n")


if __name__ == "__main__":
    main()
