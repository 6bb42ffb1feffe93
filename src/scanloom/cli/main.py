"""The arguments of every command. Nothing heavy is imported before one runs, so that help is quick."""

import argparse
import os
import sys
from collections.abc import Sequence
from pathlib import Path

from scanloom import __version__
from scanloom.cli import commands
from scanloom.errors import InputError

DATA_HELP = "a case sheet, a folder with images/ and labels/, or a Decathlon or nnU-Net data set"
# A path that the user gave is missing, of the wrong kind, or not theirs.
PATH_ERRORS = (FileNotFoundError, FileExistsError, NotADirectoryError, IsADirectoryError, PermissionError)


def main(argv: Sequence[str] | None = None) -> int:
    args = build_parser().parse_args(argv)
    os.environ.setdefault("MLFLOW_LOGGING_LEVEL", "ERROR")
    os.environ.setdefault("MLFLOW_ENABLE_ARTIFACTS_PROGRESS_BAR", "false")
    try:
        args.command(args)
    except InputError as error:
        print(f"scanloom: {error}", file=sys.stderr)
        return 2
    except PATH_ERRORS as error:
        print(f"scanloom: {error}. Check that path and its permissions.", file=sys.stderr)
        return 2
    except FloatingPointError as error:
        print(f"scanloom: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print("\nscanloom: stopped. The same command carries on.", file=sys.stderr)
        return 1
    return 0


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser("scanloom", description="From scans and labels to an evaluated, registered model.")
    parser.add_argument("--version", action="version", version=f"scanloom {__version__}")
    top = parser.add_subparsers(required=True, metavar="COMMAND")

    demo = _add(top, "demo", commands.demo)
    demo.add_argument("--out", type=Path, default=Path("scanloom-demo"), metavar="RUN", help="default: %(default)s")
    _add_overwrite(demo, "another run's results")

    convert = _add(top, "convert", commands.convert)
    convert.add_argument("data", metavar="DATA", help=DATA_HELP)
    convert.add_argument("--out", type=Path, required=True, metavar="DIR")
    _add_set(convert, "data.fill_nan=0")
    _add_overwrite(convert, "files that differ")

    run = _add(top, "run", commands.run)
    run.add_argument("data", metavar="DATA", help=DATA_HELP)
    run.add_argument("--out", type=Path, required=True, metavar="RUN", help="the run folder")
    budget = run.add_mutually_exclusive_group()
    budget.add_argument("--minutes", metavar="N", help="wall time for all fitting; by default it follows from the data")
    budget.add_argument("--steps", metavar="N", help="steps for all fitting, for a run that repeats exactly")
    run.add_argument("--preset", metavar="NAME", help="full: SRGAN, morphology, the searched network and ACQN-H")
    run.add_argument("--config", type=Path, metavar="FILE", help="settings in YAML, such as an earlier config.yaml")
    _add_set(run, "training.optimizer=adamw")
    run.add_argument("--name", metavar="MODEL", help="the name to register; by default the data folder's")
    run.add_argument("--seed", metavar="N")
    run.add_argument("--plan-only", action="store_true", help="stop when the plan is in RUN/config.yaml, to edit it")
    _add_overwrite(run, "another run's results")

    predict = _add(top, "predict", commands.predict)
    predict.add_argument("model", metavar="MODEL", help="a run folder, models:/NAME@champion or models:/NAME/VERSION")
    predict.add_argument("input", metavar="INPUT", help="a scan, a folder of scans or a case sheet")
    predict.add_argument("--out", type=Path, required=True, metavar="DIR")
    predict.add_argument("--device", choices=("auto", "cpu", "cuda"), default="auto")
    _add_set(predict, "data.fill_nan=0")
    _add_overwrite(predict, "masks that differ")

    evaluate = _add(top, "evaluate", commands.evaluate)
    evaluate.add_argument("data", metavar="DATA", help=DATA_HELP)
    evaluate.add_argument("predictions", metavar="PREDICTIONS", help="a folder with a mask named after each case")
    _add_set(evaluate, "data.patient_pattern='(p[0-9]+)'")

    models = top.add_parser("models", help="Look into the registry.").add_subparsers(required=True, metavar="COMMAND")
    listing, show = _add(models, "list", commands.list_models), _add(models, "show", commands.show_model)
    show.add_argument("model", metavar="MODEL", help="NAME for its champion, NAME@ALIAS or NAME/VERSION")
    for command in (evaluate, listing, show):
        command.add_argument("--json", action="store_true", help="print JSON")

    kubeflow = top.add_parser("kubeflow", help="Work with Kubeflow Pipelines.")
    compiling = _add(kubeflow.add_subparsers(required=True, metavar="COMMAND"), "compile", commands.compile_pipelines)
    compiling.add_argument("--out", type=Path, default=Path(), metavar="DIR", help="default: the current folder")
    compiling.add_argument("--image", default=f"scanloom:{__version__}", help="the steps' image; default: %(default)s")
    return parser


def _add(group: argparse._SubParsersAction, name: str, command: commands.Command) -> argparse.ArgumentParser:
    parser = group.add_parser(name, help=command.__doc__, description=command.__doc__)
    parser.set_defaults(command=command)
    return parser


def _add_set(parser: argparse.ArgumentParser, example: str) -> None:
    parser.add_argument("--set", action="append", default=[], metavar="KEY=VALUE", help=f"a setting, such as {example}")


def _add_overwrite(parser: argparse.ArgumentParser, what: str) -> None:
    parser.add_argument("--overwrite", action="store_true", help=f"replace {what}")
