"""Times `predict` against nnU-Net, and measures its memory on a large volume with many labels."""

import argparse
import csv
import json
import subprocess
import time
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from common import SHARED, hardware, python

import scanloom
from scanloom.data.labels import Label
from scanloom.data.settings import DataSettings
from scanloom.imaging.image import Image
from scanloom.imaging.io.files import encode_image
from scanloom.inference.batch import predict_cases
from scanloom.tasks.calibration import Inference

SHEET = SHARED / "data/hippocampus/cases.csv"
LARGE_SHAPE, MANY_LABELS = (512, 512, 600), 20


def seconds_a_case(run: Path, scratch: Path) -> float:
    (scratch / "scans").mkdir()
    for row in (row for row in csv.DictReader(SHEET.open()) if row["split"] == "test"):
        (scratch / "scans" / Path(row["image"]).name).symlink_to(SHEET.parent / row["image"])
    model, started = scanloom.load_model(run), time.perf_counter()
    written = predict_cases(model, str(scratch / "scans"), str(scratch / "masks"), DataSettings()).written
    return (time.perf_counter() - started) / written


def write_large_case(run: Path, scratch: Path) -> None:
    """Uses noise, whole tiles, and the run's network with more outputs. Every label keeps its largest component."""
    model, numbers = scanloom.load_model(run), range(1, MANY_LABELS + 1)
    spec = model.spec
    spec.architecture, spec.largest_component = replace(spec.architecture, classes=MANY_LABELS + 1), list(numbers)
    spec.labels = [Label(number=number, name=str(number), codes=[number]) for number in numbers]
    spec.inference, spec.plan.members = Inference(in_windows=False), 1
    replace(model, networks=[spec.architecture.build()]).save(scratch / "model")
    voxels = np.random.default_rng(0).integers(0, 100, (1, *LARGE_SHAPE), np.int16)
    (scratch / "large.nii.gz").write_bytes(encode_image(Image(voxels, np.diag([0.9, 0.9, 1.1, 1])))[1])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("run", type=Path, help="a finished run on hippocampus")
    parser.add_argument("nnunet_python", help="a Python that has nnunetv2")
    parser.add_argument("--no-large", action="store_true", help="leave out the large volume")
    args = parser.parse_args()
    with TemporaryDirectory() as folder:
        scratch = Path(folder)
        own = seconds_a_case(args.run, scratch)
        peer = [args.nnunet_python, SHARED / "tools/nnunet_peer.py", SHEET, "--out", scratch / "nnunet"]
        peer += ["--labels", "2", "--minutes", "0.05", "--batch", "2"]  # its speed does not depend on its weights
        printed = subprocess.run(peer, stdout=subprocess.PIPE, text=True, check=True).stdout
        theirs = json.loads(printed.splitlines()[-1])["predict_s_per_case"]
        print(f"{hardware()}\nscanloom {own:.3f} s per case, nnU-Net {theirs} s: {theirs / own:.0f} times the speed")
        if args.no_large:
            return
        write_large_case(args.run, scratch)
        large = python(
            "-m", "scanloom", "predict", scratch / "model", scratch / "large.nii.gz", "--out", scratch / "out"
        )
    print(f"{LARGE_SHAPE} with {MANY_LABELS} labels: {large.peak_bytes / 1e9:.1f} GB, {large.seconds:.0f} s")


if __name__ == "__main__":
    main()
