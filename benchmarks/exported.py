"""Counts the voxels in which a model's ONNX export, run by its own script, differs from `predict`."""

import argparse
import runpy
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from common import python

import scanloom
from scanloom.imaging.geometry import to_standard_axes
from scanloom.imaging.io.files import read_image
from scanloom.planning.scan import Scan


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("run", help="a finished segmentation run")
    parser.add_argument("scans", type=Path, nargs="+")
    args = parser.parse_args()
    with TemporaryDirectory() as folder:
        python("-m", "scanloom", "export", args.run, "--out", folder)
        ported = runpy.run_path(f"{folder}/apply.py")["ExportedModel"]()
    model, counts = scanloom.load_model(args.run), []
    for path in args.scans:
        scan, own = Scan.of(image := read_image(path)), model.predict_case(path).segmentation
        masks = to_standard_axes(own.values > 0 if own.are_regions else own.values, image.affine)
        differs = (masks != ported.predict(scan.array, scan.spacing)).any(axis=0)
        counts.append((np.count_nonzero(differs), differs.size))
    differing, voxels = np.sum(counts, axis=0)
    worst = max(part / whole for part, whole in counts)
    print(f"{differing} of {voxels:,} voxels differ in {len(counts)} scans; at worst {worst * 1e4:.2f} in 10,000")


if __name__ == "__main__":
    main()
