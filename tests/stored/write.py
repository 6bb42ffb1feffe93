"""Adds today's stored formats as a new folder here: `python tests/stored/write.py NAME`. Earlier ones never change."""

import json
import os
import shutil
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import scanloom
from scanloom.cli.main import main
from scanloom.data.phantoms import write_phantoms
from scanloom.data.splitting.ledger import ledger_uri
from scanloom.registry.client import connect

SMALL = {"plan.width": 4, "plan.depth": 2, "plan.blocks": 1}
SEARCHED = {"preset": "full", "search.nodes": 1, "morphology.size": 3, "super_resolution.width": 4}
RUNS = {
    "volumes": ((16, 16, 12), SMALL),
    "pictures": ((32, 32), SMALL | SEARCHED | {"super_resolution.blocks": 1}),
}


def write_run(name, root, out):
    (shape, settings), data, run = RUNS[name], root / name, root / f"{name}-run"
    write_phantoms(data, count=6, shape=shape)
    version = scanloom.run(data, run, name=f"stored-{name}", steps=250, settings=settings).version
    shutil.copytree(data, out / "data")
    shutil.copytree(run, out / "run", ignore=shutil.ignore_patterns("work", ".*lock", "*.html", "*.svg"))
    shutil.copyfile(ledger_uri(version.name), out / "ledger.json")
    assert main(["predict", str(run), str(min(data.glob("images/*"))), "--out", str(out / "masks")]) == 0
    with connect() as client:
        tags = client.get_registered_model(version.name).tags, client.get_model_version(version.name, "1").tags
    (out / "registry.json").write_text(json.dumps(dict(zip(("model", "version"), tags, strict=True)), indent=1))
    for file in out / "ledger.json", out / "run/run.json":
        file.write_text(file.read_text().replace(str(run), "/ROOT/run").replace(str(data), "/ROOT/data"))


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        os.environ["XDG_DATA_HOME"] = scratch
        for variable in "MLFLOW_TRACKING_URI", "SCANLOOM_STORE", "SCANLOOM_WEBHOOK_URL":
            os.environ.pop(variable, None)
        for each in RUNS:
            write_run(each, Path(scratch), Path(__file__).parent / sys.argv[1] / each)
