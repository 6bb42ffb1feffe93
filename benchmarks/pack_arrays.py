"""Pack a data set as plain arrays, for `python -m benchmarks.gpu --arrays FILE` on a machine with no imaging library.

From the repository's root: uv run python -m benchmarks.pack_arrays CASES.csv FILE.npz
"""

import argparse
import csv
from pathlib import Path

import numpy as np

from benchmarks.gpu.arrays import ArrayCase, save_cases
from scanloom.imaging.io.files import read_image
from scanloom.planning.scan import Scan


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument(
        "sheet", type=Path, help="with the columns image, label, patient and split; labels count from 1"
    )
    parser.add_argument("out", type=Path)
    args, cases = parser.parse_args(), []
    with args.sheet.open(newline="", encoding="utf-8-sig") as file:
        for row in csv.DictReader(file):
            scan = Scan.of(read_image(args.sheet.parent / row["image"]))
            label = Scan.of(read_image(args.sheet.parent / row["label"], is_mask=True)).array[0].astype(np.uint8)
            spacing = scan.spacing or (1.0,) * label.ndim
            cases.append(ArrayCase(scan.array, label, spacing, row["patient"], is_test=row["split"] == "test"))
    save_cases(cases, args.out)


if __name__ == "__main__":
    main()
