"""Check CUDA against the CPU, and measure step time, how busy the GPU is, memory, and Dice against minutes.

From the repository's root: PYTHONPATH=src python -m benchmarks.gpu [--arrays FILE]
"""

import argparse
import os
import sys
from pathlib import Path

import torch

from benchmarks.gpu import accuracy, checks, speed
from benchmarks.gpu.arrays import generate_cases, load_cases
from scanloom.errors import InputError
from scanloom.networks.device import Device

PARTS = ("checks", "speed", "accuracy")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--arrays", type=Path, help="a data set from benchmarks/pack_arrays.py; default: phantoms")
    parser.add_argument("--minutes", type=float, nargs="+", default=[0.5, 3], help="a training for each budget")
    parser.add_argument("--only", choices=PARTS, nargs="+", default=PARTS)
    parser.add_argument(
        "--validation", action="store_true", help="score a third of the training patients, and not the test patients"
    )
    args = parser.parse_args()
    try:
        device = Device.named("cuda")
    except InputError as error:
        raise SystemExit(error) from error
    cases = load_cases(args.arrays) if args.arrays else generate_cases()
    print(f"{torch.cuda.get_device_name()}, {os.cpu_count()} CPU cores, torch {torch.__version__}; {device}")

    have_passed = checks.report(device) if "checks" in args.only else True
    if "speed" in args.only:
        speed.report(device)
    if "accuracy" in args.only:
        accuracy.report(cases, args.minutes, device, on_validation=args.validation)
    sys.exit(0 if have_passed else 1)


if __name__ == "__main__":
    main()
