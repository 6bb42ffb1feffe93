"""Compares the architecture search with a random cell and with no search, at equal total time."""

import argparse
import csv
import time
from pathlib import Path

from common import LABELS, hardware
from study import Study, describe_difference

import scanloom

RIVALS = {
    "no search": {"enabled": False},
    "searched cell": {"enabled": True, "trial": False},
    "random cell": {"enabled": True, "trial": False, "method": "random"},
    "search and trial": {"enabled": True},
}


def seconds_a_case(run: Path, sheet: Path) -> float:
    model, scans = scanloom.load_model(run), [row["image"] for row in csv.DictReader(sheet.open())][:10]
    model.predict(scans[0])
    started = time.perf_counter()
    for scan in scans:
        model.predict(scan)
    return (time.perf_counter() - started) / len(scans)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", choices=LABELS)
    parser.add_argument("--out", type=Path, required=True, help="the runs' folder; reuse it to resume")
    parser.add_argument("--minutes", type=float, default=10)
    parser.add_argument("--seeds", type=int, nargs="+", default=[0])
    args = parser.parse_args()
    study = Study(args.data, args.out, args.minutes, args.seeds)
    dice = {title: study.dice(title, {"search": settings}) for title, settings in RIVALS.items()}
    seconds = {title: seconds_a_case(study.folder(title, args.seeds[0]), study.sheet) for title in RIVALS}
    print(hardware())
    for one, other in (
        ("search and trial", "no search"),
        ("searched cell", "no search"),
        ("searched cell", "random cell"),
    ):
        ratio = seconds[one] / seconds[other]
        print(
            f"{one} minus {other}: {describe_difference(dice[one], dice[other])}; {ratio:.1f} times the time to predict"
        )


if __name__ == "__main__":
    main()
