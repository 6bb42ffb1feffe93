"""Code that the benchmarks share.

The data and the baselines come from the folder that SCANLOOM_SHARED names. Run benchmarks on an idle machine.
"""

import os
import platform
import re
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

SHARED = Path(os.environ.get("SCANLOOM_SHARED") or Path(__file__).parents[2] / "shared")
LABELS = {"hippocampus": range(1, 3), "oct_layers": range(1, 8)}


@dataclass(frozen=True)
class Finished:
    seconds: float
    peak_bytes: int
    output: str


def python(*args: object) -> Finished:
    started = time.perf_counter()
    process = subprocess.Popen([sys.executable, *map(str, args)], stdout=subprocess.PIPE, text=True)
    output = process.stdout.read()
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"{args} failed")
    return Finished(time.perf_counter() - started, usage.ru_maxrss * 1024, output)


def hardware() -> str:
    info = Path("/proc/cpuinfo").read_text() if platform.system() == "Linux" else ""
    name = re.search(r"model name\s*: (.*)", info)
    bfloat16 = "with" if "avx512_bf16" in info else "without"
    return f"{os.cpu_count()} cores of {name[1] if name else platform.processor()}, {bfloat16} bfloat16"


def use_own_state(folder: Path) -> None:
    """Keep a benchmark's ledgers and registry apart from the user's own."""
    os.environ["XDG_DATA_HOME"] = str(folder.absolute() / "state")
    os.environ["MLFLOW_LOGGING_LEVEL"] = "ERROR"
    for name in "MLFLOW_TRACKING_URI", "SCANLOOM_STORE", "SCANLOOM_WEBHOOK_URL":
        os.environ.pop(name, None)
