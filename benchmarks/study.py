"""Compares settings on held-out training patients. The data's test rows are never read."""

import csv
import json
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from common import LABELS, SHARED, use_own_state

import scanloom
from scanloom.studies.statistics import Estimate, means_by

# One training patient in this many is held out.
HELD_OUT = {"hippocampus": 5, "oct_layers": 3}


@dataclass(frozen=True)
class Study:
    data: str
    out: Path
    minutes: float
    seeds: list[int]

    @property
    def sheet(self) -> Path:
        return self.out / "data/cases.csv"

    def __post_init__(self) -> None:
        use_own_state(self.out)
        folder = SHARED / "data" / self.data
        rows = [row for row in csv.DictReader((folder / "cases.csv").open()) if row["split"] == "train"]
        held_out = sorted({row["patient"] for row in rows})[:: HELD_OUT[self.data]]
        self.sheet.parent.mkdir(parents=True, exist_ok=True)
        with self.sheet.open("w", newline="") as file:
            writer = csv.DictWriter(file, rows[0])
            writer.writeheader()
            for row in rows:
                paths = {column: folder / row[column] for column in ("image", "label")}
                writer.writerow(row | paths | {"split": "test" if row["patient"] in held_out else "train"})

    def folder(self, title: str, seed: int) -> Path:
        return self.out / f"{title}-{self.minutes:g}-{seed}".replace(" ", "-")

    def run(self, title: str, settings: dict[str, object], seed: int) -> Path:
        """Return the file of scores. A finished run is never repeated, even after the code has changed."""
        if not (metrics := self.folder(title, seed) / "metrics.json").exists():
            scanloom.run(self.sheet, metrics.parent, minutes=self.minutes, seed=seed, settings=settings)
        return metrics

    def dice(self, title: str, settings: dict[str, object]) -> np.ndarray:
        """The scores, with a row for each seed and a column for each held-out patient."""
        rows, labels = [], LABELS[self.data]
        for seed in self.seeds:
            cases = json.loads(self.run(title, settings, seed).read_text())["cases"]
            scores = np.array([[case["labels"][str(label)]["dice"] for label in labels] for case in cases])
            rows.append(means_by([case["patient"] for case in cases], scores.mean(axis=1)))
        print(f"{title}: Dice {np.mean(rows):.4f}", flush=True)
        return np.array(rows)


def describe_difference(one: np.ndarray, other: np.ndarray) -> str:
    """The interval is over patients, so it ignores the variation between seeds."""
    differences = one - other
    estimate, by_seed = Estimate.of(differences.mean(axis=0)), ", ".join(f"{row.mean():+.4f}" for row in differences)
    low, high = estimate.interval
    return f"{estimate.mean:+.4f} ({low:+.4f} to {high:+.4f} over {one.shape[1]} patients; by seed {by_seed})"
