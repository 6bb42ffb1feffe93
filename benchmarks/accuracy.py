"""Test Dice and wall time of `scanloom run`, beside the plain U-Net at the same minutes.

The data, the baseline and the scorer come from the folder in SCANLOOM_SHARED. Run nothing else meanwhile.
"""

import argparse
import os
import subprocess
import sys
import time
from pathlib import Path

SHARED = Path(os.environ.get("SCANLOOM_SHARED") or Path(__file__).parents[2] / "shared")
LABELS = {"hippocampus": range(1, 3), "oct_layers": range(1, 8)}


def python(*args: object) -> float:
    """Run to the end, and return the minutes that it took."""
    started = time.perf_counter()
    subprocess.run([sys.executable, *map(str, args)], check=True)
    return (time.perf_counter() - started) / 60


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", choices=LABELS)
    parser.add_argument("--out", type=Path, required=True, help="a new folder for the run and the predictions")
    parser.add_argument("--minutes", type=float, default=10)
    parser.add_argument("--preset", default="default")
    parser.add_argument("--no-baseline", action="store_true")
    args = parser.parse_args()
    args.out.mkdir(parents=True)
    os.environ["XDG_DATA_HOME"] = str(args.out.absolute() / "state")
    os.environ.pop("MLFLOW_TRACKING_URI", None)
    sheet, run = SHARED / "data" / args.data / "cases.csv", args.out / "run"

    def score(name: str, minutes: float) -> None:
        print(f"{name}, {minutes:.1f} minutes in all:", end=" ", flush=True)
        python(SHARED / "tools/dice.py", sheet, args.out / name, "--labels", *LABELS[args.data])

    took = python(
        "-m", "scanloom", "run", sheet.parent, "--out", run, "--minutes", args.minutes, "--preset", args.preset
    )
    python("-m", "scanloom", "predict", run, sheet, "--out", args.out / "scanloom")
    score("scanloom", took)
    if not args.no_baseline:
        baseline = SHARED / "tools/plain_unet.py"
        score("plain", python(baseline, sheet, "--out", args.out / "plain", "--minutes", args.minutes))


if __name__ == "__main__":
    main()
