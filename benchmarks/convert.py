"""Times `scanloom convert` against SimpleITK's series reader and writer, and then on ten times as many cases."""

from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from common import SHARED, Finished, hardware, python

SERIES = SHARED / "data/liver_ct/dicom"
REPEATS, FEW = 7, 3
PEER = """
import sys, SimpleITK
reader = SimpleITK.ImageSeriesReader()
reader.SetFileNames(reader.GetGDCMSeriesFileNames(sys.argv[1]))
SimpleITK.WriteImage(reader.Execute(), sys.argv[2])
"""


def convert(data: Path) -> Finished:
    with TemporaryDirectory() as out:
        return python("-m", "scanloom", "convert", data, "--out", out)


def copies(count: int, folder: Path) -> Path:
    rows = [f"case{number},{SERIES},{SERIES.parent / 'label_slices'}\n" for number in range(count)]
    (sheet := folder / f"{count}.csv").write_text("case,image,label\n" + "".join(rows))
    return sheet


def main() -> None:
    with TemporaryDirectory() as scratch:
        runs = [
            (python("-c", PEER, SERIES, f"{scratch}/peer.nii.gz"), convert(SERIES), convert(SERIES.parent))
            for _ in range(REPEATS)
        ]
        few, many = (convert(copies(count, Path(scratch))) for count in (FEW, 10 * FEW))
    peer, alone, labelled = (median(run.seconds for run in side) for side in zip(*runs, strict=True))
    print(hardware())
    print(f"liver_ct, start-up included: SimpleITK {peer:.2f} s, scanloom {alone:.2f} s, ratio {alone / peer:.2f}")
    print(f"with its labels, which SimpleITK does not convert: {labelled:.2f} s, ratio {labelled / peer:.2f}")
    print(f"{FEW} cases: {few.seconds:.1f} s, {few.peak_bytes / 1e6:.0f} MB")
    print(f"{10 * FEW} cases: {many.seconds / few.seconds:.1f} times the time, {many.peak_bytes / 1e6:.0f} MB")


if __name__ == "__main__":
    main()
