"""Measures a run's time outside training, and its peak memory, on 200 and on 2,000 generated volumes."""

import json
from pathlib import Path
from tempfile import TemporaryDirectory

from common import hardware, python, use_own_state

from scanloom.data.phantoms import write_phantoms

SHAPE = (32, 32, 24)


def measure(root: Path, count: int) -> tuple[float, int]:
    write_phantoms(root / "data", count=count, shape=SHAPE)
    use_own_state(root)
    finished = python("-m", "scanloom", "run", root / "data", "--out", root / "run", "--steps", "100")
    (trained,) = root.glob("run/work/train-*/manifest.json")
    seconds = finished.seconds - json.loads(trained.read_text())["history"]["seconds"]
    print(f"{count} cases: {seconds:.0f} s outside training, {finished.peak_bytes / 1e9:.2f} GB", flush=True)
    return seconds, finished.peak_bytes


def main() -> None:
    with TemporaryDirectory() as folder:
        few, many = (measure(Path(folder, str(count)), count) for count in (200, 2000))
    print(f"{many[0] / few[0]:.1f} times the time and {many[1] / few[1]:.2f} times the memory, on {hardware()}")


if __name__ == "__main__":
    main()
