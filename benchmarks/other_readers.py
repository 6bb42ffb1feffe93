"""Writes the liver of `liver_ct` as SEG and RTSTRUCT, and counts the voxels that other programs read differently.

Run it with `uv run --with dcmqi --with plastimatch --with rt-utils`. It needs dciodvfy too.
"""

import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from common import SHARED
from rt_utils import RTStructBuilder

from scanloom.data.labels import Label
from scanloom.imaging.geometry import place_mask
from scanloom.imaging.io.files import read_image
from scanloom.imaging.io.masks import read_label_map
from scanloom.imaging.segmentation import Segmentation
from scanloom.tasks.masks.prediction import Prediction

SERIES = SHARED / "data/liver_ct/dicom"


def run(*command: object) -> str:
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, check=False)
    return done.stdout + done.stderr


def errors(file: Path) -> set[str]:
    return {line for line in run("dciodvfy", file).splitlines() if line.startswith("Error")}


def main(out: Path) -> None:
    scan = read_image(SERIES)
    # Without its brightest voxels, the liver has thousands of holes and islands.
    liver = (read_label_map(SERIES.parent / "label_slices", scan).array > 0) & (scan.array < 170)
    prediction = Prediction(Segmentation(liver.astype(np.uint8)), scan, [Label(number=1, name="liver", codes=[1])], ())
    for kind in "seg", "rtstruct":
        (out / f"{kind}.dcm").write_bytes(prediction.dicom_file(kind))
        print(f"dciodvfy, {kind}: {errors(out / f'{kind}.dcm') or 'no error'}")

    run("segimage2itkimage", "--inputDICOM", out / "seg.dcm", "--outputDirectory", out, "--prefix", "dcmqi")
    run("plastimatch", "convert", "--input", out / "rtstruct.dcm", "--referenced-ct", SERIES, "--output-prefix", out)
    structures = RTStructBuilder.create_from(str(SERIES), str(out / "rtstruct.dcm"))
    readings = {
        "dcmqi, seg": place_mask(read_image(out / "dcmqi-1.nrrd"), scan),
        "plastimatch, rtstruct": place_mask(read_image(out / "liver.mha"), scan),
        "rt-utils, rtstruct": structures.get_roi_mask_by_name("liver").swapaxes(0, 1),
    }
    for reader, mask in readings.items():
        print(f"{reader}: {np.count_nonzero((mask > 0) != liver)} of {np.count_nonzero(liver)} voxels differ")


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        main(Path(scratch))
