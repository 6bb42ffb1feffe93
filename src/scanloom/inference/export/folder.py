"""`scanloom export`: the graphs, and all that it takes to use them."""

import json
import shutil
from pathlib import Path

from scanloom import portable
from scanloom.errors import InputError
from scanloom.imaging.io.files import is_clutter
from scanloom.imaging.io.masks import describe_code
from scanloom.inference.export.graphs import ENLARGER_FILE, write_graphs
from scanloom.inference.model import CARD_FILE, Model
from scanloom.portable.tiling import most_voxels
from scanloom.portable.transforms.transform import to_json
from scanloom.rendering.pages import render_text
from scanloom.storage.files import scratch_folder
from scanloom.storage.permissions import restrict_all

FORMAT = 2
PROCESSING_FILE, SCRIPT_FILE = "processing.json", "apply.py"
CODE_FOLDER = "portable"
SCRIPT_TASKS = ("labels", "regions", "nested", "classes")  # those that the script can decode
README_FILE, TITLE = "README.md", b"# An exported scanloom model"


def export_model(model: Model, out: Path, *, overwrite: bool = False) -> None:
    """Write the model's ONNX graphs, and the files needed to run them, into `out`.

    The README is moved in first, and marks the folder as an export.
    `processing.json` is moved in last, so an export without that file is unfinished.
    """
    task = model.spec.task.kind.name
    if task not in SCRIPT_TASKS:
        raise InputError(f"A model of the task {task} cannot be exported, only one of {', '.join(SCRIPT_TASKS)}.")
    _require_free(out, overwrite)
    with scratch_folder(out) as scratch:
        processing = describe_processing(model)
        instructions = [line for transform in model.transforms() for line in transform.describe()]
        readme = render_text("export.md", instructions=instructions, **processing)
        (scratch / README_FILE).write_text(readme, encoding="utf-8")
        (scratch / CARD_FILE).write_text(model.card or "This model was stored without a card.\n", encoding="utf-8")
        (scratch / PROCESSING_FILE).write_text(json.dumps(processing, indent=1), encoding="utf-8")
        shutil.copyfile(Path(__file__).with_name(SCRIPT_FILE), scratch / SCRIPT_FILE)
        shutil.copytree(
            Path(portable.__file__).parent,
            scratch / CODE_FOLDER,
            ignore=shutil.ignore_patterns("__pycache__"),
            copy_function=shutil.copyfile,
        )
        write_graphs(model, scratch)
        restrict_all(scratch)
        for name in PROCESSING_FILE, ENLARGER_FILE:
            (out / name).unlink(missing_ok=True)
        if (out / CODE_FOLDER).exists():
            shutil.rmtree(out / CODE_FOLDER)
        middle = [file for file in scratch.iterdir() if file.name not in (README_FILE, PROCESSING_FILE)]
        for file in scratch / README_FILE, *middle, scratch / PROCESSING_FILE:
            file.replace(out / file.name)


def _require_free(out: Path, overwrite: bool) -> None:
    if not out.exists():
        return
    is_export = (out / README_FILE).is_file() and (out / README_FILE).read_bytes().startswith(TITLE)
    if not is_export and not all(map(is_clutter, out.iterdir())):
        raise InputError(f"{out} is not empty, and is not an export. Choose another --out.")
    if (out / PROCESSING_FILE).exists() and not overwrite:
        raise InputError(f"{out} holds an export. Choose another --out, or replace it with --overwrite.")


def describe_processing(model: Model) -> dict:
    """The content of `processing.json`."""
    spec = model.spec
    plan = spec.plan
    layers = plan.layers if plan.layers and plan.layers.is_enforced else None
    enlarging = None
    if spec.super_resolution and model.generator:
        enlarging = spec.super_resolution.model_dump(include={"scale", "shrink_back"}) | {
            "reach": model.generator.reach
        }
    return {
        "format": FORMAT,
        "version": model.version,
        "weights_sha256": spec.checksums,
        "task": spec.task.kind.name,
        "inputs": spec.inputs,
        "series": spec.series,
        "phase": spec.phase,
        "fill_nan": spec.fill_nan,
        "transforms": [to_json(transform) for transform in model.transforms()],
        # From here to "resize", the keys repeat the transforms' parameters, for programs in other languages.
        "slice_axis": spec.slice_axis,
        "super_resolution": enlarging,
        "morphology": vars(spec.morphology),
        "normalisation": [window and vars(window) for window in plan.windows],
        "paddings": plan.paddings,
        "spacing": plan.spacing,
        "usual_spacing": plan.usual_spacing,
        "pooling": plan.pooling,
        "resize": plan.resize,
        "patch": plan.patch,
        "in_windows": spec.task.takes_windows(spec),
        "multiples": spec.architecture.units.tolist(),
        "tile_voxels": most_voxels(plan.patch, spec.architecture.classes),
        "layers": layers and {"axis": layers.axis, "stack": layers.stack},
        "thresholds": spec.thresholds,
        "usual_voxel_size": spec.usual_voxel_size,
        "lesion_sizes": spec.lesion_sizes,
        "stray_limits": [vars(limit) for limit in spec.stray_limits],
        "erases_unenclosed": spec.erases_unenclosed,
        "largest_component": spec.largest_component,
        "enclosures": spec.enclosures,
        "labels": [{"name": label.name, "value": describe_code(label.codes[0])} for label in spec.labels],
    }
