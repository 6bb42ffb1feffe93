"""The files of a run folder, and how the results of `--overwrite` take the place of a finished run's.

The new run writes into `successor/`. Once it is whole, that folder is renamed twice, and its name says what is left to
do. The next run therefore completes a replacement that a kill has interrupted.
"""

from pathlib import Path

from scanloom.storage.files import remove

RUN_FILE = "run.json"
CONFIG_FILE = "config.yaml"
ORIGIN_FILE = ".origin"
MODEL_FOLDER = "model"
STUDY_FILE = "study.json"
STUDY_RESULTS_FILE = "results.json"
FITS_FOLDER = "fits"  # holds a run folder for each of a study's training runs
WAITING_FILE = "waiting.txt"
RESULTS = ("report.html", "metrics.json", "genotype.json", "cells.svg", MODEL_FOLDER, ORIGIN_FILE)
STUDY_RESULTS = (
    STUDY_RESULTS_FILE,
    "summary.csv",
    "comparisons.csv",
    "patients.csv",
    "inf_net.csv",
    "tables.tex",
    "violins.svg",
    FITS_FOLDER,
    STUDY_FILE,
)

SUCCESSOR = "successor"
WHOLE = ".successor-whole"  # the earlier results are being removed
MOVING = ".successor-moving"  # the new results are being moved in


def replace_with_successor(out: Path) -> None:
    (out / SUCCESSOR).rename(out / WHOLE)
    try:
        complete_replacement(out)
    except KeyboardInterrupt:  # only a few renames are left
        complete_replacement(out)
        raise


def complete_replacement(out: Path) -> None:
    """Carry out what is left of a replacement, if one has begun. No model ever lies beside another's scores."""
    whole, moving = out / WHOLE, out / MOVING
    if whole.exists():
        earlier = [*RESULTS, WAITING_FILE]
        if (out / STUDY_FILE).exists():
            earlier += STUDY_RESULTS
        if (whole / MODEL_FOLDER).exists():  # the earlier model then stays until the moment that the new one moves in
            earlier.remove(MODEL_FOLDER)
        for name in earlier:
            remove(out / name)
        whole.rename(moving)
    if moving.exists():
        for name in *dict.fromkeys((MODEL_FOLDER, *RESULTS, *STUDY_RESULTS)), WAITING_FILE, CONFIG_FILE, RUN_FILE:
            if (moving / name).is_dir() and (out / name).exists():
                (out / name).rename(moving / f"earlier-{name}")
            if (moving / name).exists():
                (moving / name).replace(out / name)
        remove(moving)
