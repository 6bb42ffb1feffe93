"""Compares the test Dice of `scanloom run` at several budgets with a baseline U-Net's at 10 minutes."""

import argparse
from pathlib import Path
from statistics import fmean

from common import LABELS, SHARED, hardware, python, use_own_state


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", choices=LABELS)
    parser.add_argument("--out", type=Path, required=True, help="a folder for the runs and the predictions")
    parser.add_argument("--minutes", type=float, nargs="+", default=[10, 4])
    parser.add_argument("--seeds", type=int, nargs="+", default=[0, 1])
    parser.add_argument("--preset", default="default")
    parser.add_argument("--no-baseline", action="store_true")
    args = parser.parse_args()
    use_own_state(args.out)
    sheet, scores = SHARED / "data" / args.data / "cases.csv", {}

    def score(title: str, seed: int, predictions: Path, seconds: float) -> None:
        printed = python(SHARED / "tools/dice.py", sheet, predictions, "--labels", *LABELS[args.data]).output
        scores.setdefault(title, []).append(float(printed.split()[1]))
        print(f"{title}, seed {seed}: Dice {scores[title][-1]:.4f}, {seconds / 60:.1f} minutes in total", flush=True)

    for seed in args.seeds:
        for minutes in args.minutes:
            run, masks = (args.out / f"{part}-{minutes:g}-{seed}" for part in ("run", "masks"))
            options = "--minutes", minutes, "--seed", seed, "--preset", args.preset
            took = python("-m", "scanloom", "run", sheet.parent, "--out", run, *options).seconds
            python("-m", "scanloom", "predict", run, sheet, "--out", masks)
            score(f"scanloom, {minutes:g} minutes", seed, masks, took)
        if not args.no_baseline:
            masks = args.out / f"plain-{seed}"
            took = python(SHARED / "tools/plain_unet.py", sheet, "--out", masks, "--seed", seed).seconds
            score("plain U-Net", seed, masks, took)
    print(hardware())
    baseline = scores.pop("plain U-Net", None)
    for title, dice in scores.items():
        against = f", {fmean(dice) - fmean(baseline):+.4f} against the plain U-Net" if baseline else ""
        print(f"{title}: {fmean(dice):.4f}{against}")


if __name__ == "__main__":
    main()
