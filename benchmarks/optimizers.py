"""Compares ACQN-H with AdamW, SGD and ACQN-H without curvature, each at the best of three learning rates."""

import argparse
from itertools import product
from pathlib import Path

from common import hardware
from study import Study, describe_difference

from scanloom.training.settings import LEARNING_RATES

RIVALS = {
    "ACQN-H": {"optimizer": "acqnh"},
    "ACQN-H without curvature": {"optimizer": "acqnh", "curvature": False},
    "AdamW": {"optimizer": "adamw"},
    "SGD": {"optimizer": "sgd"},
}


def at_rate(title: str, factor: float) -> tuple[str, dict[str, object]]:
    rate = factor * LEARNING_RATES[RIVALS[title]["optimizer"]]
    return f"{title} at {rate:g}", {"training": RIVALS[title] | {"learning_rate": rate}}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", type=Path, required=True, help="the runs' folder; reuse it to resume")
    parser.add_argument("--minutes", type=float, default=3)
    parser.add_argument("--seeds", type=int, nargs="+", default=[0, 1])
    parser.add_argument("--factors", type=float, nargs="+", default=[0.5, 1, 2], help="of the default learning rate")
    args = parser.parse_args()
    study, best = Study("hippocampus", args.out, args.minutes, args.seeds), {}
    # The optimizers take turns, because a machine's speed drifts.
    for seed, factor, title in product(args.seeds, args.factors, RIVALS):
        study.run(*at_rate(title, factor), seed)
    for title in RIVALS:
        best[title] = max(
            (study.dice(*at_rate(title, factor)) for factor in args.factors), key=lambda dice: dice.mean()
        )
    print(hardware())
    own = best.pop("ACQN-H")
    for title, dice in best.items():
        print(f"ACQN-H minus {title}: {describe_difference(own, dice)}")


if __name__ == "__main__":
    main()
