"""Measures the CPU time to infer a layout and list its cases, for 10,000 and for 100,000 files."""

import os
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import nibabel
import numpy as np
from common import hardware

from scanloom.data.layouts.find import find_cases
from scanloom.data.settings import DataSettings

REPEATS = 3
# The scans and the masks of one case.
LAYOUTS = {
    "masks with an ending": (["images/s{:06}.nii"], ["masks/s{:06}_segmentation.nii"]),
    "masks known by content": (["{split}/one/s{:06}.nii"], ["{split}/other/s{:06}.nii"]),
    "a folder a patient": (
        [f"s{{0:06}}/s{{0:06}}_{each}.nii" for each in ("t1", "t1ce", "t2", "flair")],
        ["s{0:06}/s{0:06}_seg.nii"],
    ),
    "a file a structure": (["s{:06}/ct.nii"], [f"s{{:06}}/segmentations/organ_{number}.nii" for number in range(99)]),
}


def write_files(root: Path, scans: list[str], masks: list[str], count: int) -> None:
    """The files are hard links, to a new scan and mask every so often, since a file system limits their number."""
    scan = np.random.default_rng(0).integers(0, 255, (16, 16, 16), np.uint8)
    mask = np.pad(np.ones((8, 8, 8), np.uint8), 4)
    for case in range(count // len(scans + masks)):
        for templates, array, original in (scans, scan, root / ".scan.nii"), (masks, mask, root / ".mask.nii"):
            if case % 100 == 0:
                original.unlink(missing_ok=True)
                original.write_bytes(nibabel.Nifti1Image(array, np.eye(4)).to_bytes())
            for template in templates:
                path = root / template.format(case, split="test" if case % 5 == 0 else "train")
                path.parent.mkdir(parents=True, exist_ok=True)
                os.link(original, path)


def measure(scans: list[str], masks: list[str], count: int) -> float:
    """The shortest of a few runs."""
    with TemporaryDirectory() as folder:
        write_files(Path(folder), scans, masks, count)
        seconds = []
        for _ in range(REPEATS):
            start = time.process_time()
            data = find_cases(Path(folder), DataSettings())
            seconds.append(time.process_time() - start)
            if sum(len(source.paths) for source in data.sources if source.has_mask) != count:
                raise SystemExit(f"The layout was misread: {data.patterns}")
            del data
    return min(seconds)


def main() -> None:
    for name, (scans, masks) in LAYOUTS.items():
        few, many = (measure(scans, masks, count) for count in (10_000, 100_000))
        print(f"{name}: {few:.2f} s and {many:.2f} s, {many / few:.1f} times as long", flush=True)
    print(f"On {hardware()}")


if __name__ == "__main__":
    main()
