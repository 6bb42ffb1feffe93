"""Trains and tests the preset for one of the ACQN-H paper's tasks. Further arguments go to `scanloom run`."""

import argparse
import csv
import json
from pathlib import Path

from common import SHARED, hardware, python, use_own_state
from liver_phantoms import write_phantoms

DATA = {"chest-xray": "chest_xray", "lung-infection": "covid_ct", "optic-disc": "fundus"}
MINUTES = {"chest-xray": 15, "lung-infection": 20, "optic-disc": 20, "liver": 5}
HELD_OUT_PART = 4


def training_rows(sheet: Path, out: Path) -> Path:
    """A case sheet without the test rows. Every fourth training patient becomes a test patient instead."""
    rows = [row for row in csv.DictReader(sheet.read_text().splitlines()) if row["split"] == "train"]
    patients = sorted({row.get("patient") or row["case"] for row in rows})
    for row in rows:
        row |= {name: sheet.parent / cell for name, cell in row.items() if name.startswith(("image", "label"))}
        row["split"] = "test" if (row.get("patient") or row["case"]) in patients[::HELD_OUT_PART] else "train"
    with (path := out / "held-out.csv").open("w", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]))
        writer.writeheader()
        writer.writerows(rows)
    return path


def show(title: str, figures: dict) -> None:
    print(f"{title}:", ", ".join(f"{name} {value:.4f}" for name, value in figures.items() if isinstance(value, float)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("preset", choices=MINUTES)
    parser.add_argument("--out", type=Path, required=True, help="a folder for the run and the predictions")
    parser.add_argument("--minutes", type=float)
    parser.add_argument("--held-out", action="store_true", help="score held-out training patients, for tuning")
    args, options = parser.parse_known_args()
    out, run = args.out.absolute(), args.out / "run"
    out.mkdir(parents=True, exist_ok=True)
    use_own_state(out)
    if args.preset == "liver":
        data = write_phantoms(out / "phantoms")
    else:
        data = SHARED / "data" / DATA[args.preset] / "cases.csv"
        data = training_rows(data, out) if args.held_out else data
    options = "--preset", args.preset, "--minutes", args.minutes or MINUTES[args.preset], "--name", "bench", *options
    finished = python("-m", "scanloom", "run", data, "--out", run, *options)
    scores = json.loads((run / "metrics.json").read_text())
    show("all", scores["summary"])
    for label in scores["labels"]:
        show(label["name"], label)
    for label in scores.get("further", ()):
        show(label["name"], label["figures"])
    if protocol := [case["inf_net"] for case in scores["cases"] if case.get("inf_net")]:
        show("Inf-Net's protocol", {name: sum(each[name] for each in protocol) / len(protocol) for name in protocol[0]})
    print(f"{finished.seconds / 60:.1f} minutes in total, {finished.peak_bytes / 1e9:.1f} GB, on {hardware()}")
    if args.preset == "liver":
        real = python("-m", "scanloom", "predict", run, SHARED / "data/liver_ct/dicom", "--out", out / "masks")
        print(f"A real CT at full size: {real.seconds:.0f} s, {real.peak_bytes / 1e9:.1f} GB")


if __name__ == "__main__":
    main()
