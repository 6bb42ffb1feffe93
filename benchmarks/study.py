"""Settings against each other on held-out training patients. The data's test rows are never read."""

import csv
import json
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from common import LABELS, SHARED, use_own_state

import scanloom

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

    def dice(self, title: str, settings: dict[str, object]) -> np.ndarray:
        """Of each held-out patient, as the mean over seeds. Even after a change of code, no run is repeated."""
        by_patient = defaultdict(list)
        for seed in self.seeds:
            if not (metrics := self.folder(title, seed) / "metrics.json").exists():
                scanloom.run(self.sheet, metrics.parent, minutes=self.minutes, seed=seed, settings=settings)
            for case in json.loads(metrics.read_text())["cases"]:
                by_patient[case["patient"]] += [case["labels"][str(label)]["dice"] for label in LABELS[self.data]]
        dice = np.array([np.mean(by_patient[patient]) for patient in sorted(by_patient)])
        print(f"{title}: Dice {dice.mean():.4f}", flush=True)
        return dice


def describe_difference(one: np.ndarray, other: np.ndarray) -> str:
    """The interval resamples patients, and so leaves out how much the seeds differ."""
    differences = one - other
    means = np.random.default_rng(0).choice(differences, (2000, len(differences))).mean(axis=1)
    low, high = np.percentile(means, [2.5, 97.5])
    return f"{differences.mean():+.4f} (95% interval over {len(differences)} patients {low:+.4f} to {high:+.4f})"
