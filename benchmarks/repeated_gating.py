"""Simulates nightly retraining, and prints how often the gate promotes a worse and a better challenger.

Each patient's Dice varies between trainings. The champion is trained once, and a challenger anew every night.
"""

import argparse
from collections.abc import Iterator
from itertools import islice, product

import numpy as np

from scanloom.evaluation.gate import CaseResult, GateSettings, Pair, judge

NIGHTS = 30


def nights(random: np.random.Generator, *, patients: int, labels: int, spread: float, gain: float) -> Iterator[bool]:
    """Whether each night's challenger would replace the same champion."""
    names = [str(label) for label in range(labels)]
    usual = random.uniform(0.7, 0.85, (patients, labels))
    champion = usual + random.normal(0, spread, usual.shape)
    while True:
        challenger = usual + gain + random.normal(0, spread, usual.shape)
        rows = enumerate(zip(challenger, champion, strict=True))
        pairs = [Pair(str(patient), False, CaseResult(new), CaseResult(old)) for patient, (new, old) in rows]
        # The gate refuses a lower mean. Not asking it then saves most of the time.
        yield challenger.mean() >= champion.mean() and judge(pairs, names, GateSettings()).promote


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=1000, help="how many champions to simulate for each figure")
    trials = range(parser.parse_args().trials)
    random = np.random.default_rng(0)
    print("| labels | SD | 0.01 worse, 10 patients | 0.01 worse, 30 patients | 0.02 better, 30 patients |")
    for labels, spread in product((1, 3), (0.01, 0.02, 0.04)):
        shares = []
        for patients, gain, tries in (10, -0.01, NIGHTS), (30, -0.01, NIGHTS), (30, 0.02, 1):
            schedules = (nights(random, patients=patients, labels=labels, spread=spread, gain=gain) for _ in trials)
            shares.append(np.mean([any(islice(schedule, tries)) for schedule in schedules]))
        print(f"| {labels} | {spread} | {' | '.join(f'{share:.1%}' for share in shares)} |", flush=True)


if __name__ == "__main__":
    main()
