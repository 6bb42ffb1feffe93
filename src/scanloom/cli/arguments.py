"""The arguments of every command. Nothing heavy is imported here, so that `--help` is quick."""

import argparse
from pathlib import Path

from scanloom import __version__
from scanloom.cli import cluster, commands, models

DATA_HELP = "a case sheet, images/ and labels/, a Decathlon or nnU-Net data set, or a PACS export; local or s3://"
MODEL_HELP = "a run folder, models:/NAME@champion or models:/NAME/VERSION"
OVERRIDE_HELP = "an address to use instead of the one in the config map, such as a forwarded port"
CPU_IMAGE = f"scanloom:{__version__}-cpu"
CUDA_IMAGE = f"scanloom:{__version__}-cuda"


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser("scanloom", description="From scans and labels to an evaluated, registered model.")
    parser.add_argument("--version", action="version", version=f"scanloom {__version__}")
    top = parser.add_subparsers(required=True, metavar="COMMAND")
    _add_data_commands(top)
    _add_training_commands(top)
    _add_inference_commands(top)

    clean = _add(top, "clean", commands.clean)
    clean.add_argument("name", metavar="NAME", help="a model's name")
    clean.add_argument("--dry-run", action="store_true", help="only say how much space it would free")

    registry = top.add_parser("models", help="Work with the registry.")
    _add_registry_commands(registry.add_subparsers(required=True, metavar="COMMAND"))
    kubeflow = top.add_parser("kubeflow", help="Work with a cluster.")
    _add_cluster_commands(kubeflow.add_subparsers(required=True, metavar="COMMAND"))
    return parser


def _add_data_commands(top: argparse._SubParsersAction) -> None:
    demo = _add(top, "demo", commands.demo)
    demo.add_argument("--out", type=Path, default=Path("scanloom-demo"), metavar="RUN", help="default: %(default)s")
    _add_overwrite(demo, "another run's results")

    check = _add(top, "check", commands.check)
    check.add_argument("data", metavar="DATA", help=DATA_HELP)
    check.add_argument("--out", "--page", type=Path, metavar="FILE", help="write an HTML page, with thumbnails")
    _add_set(check, "data.structures=GTV")
    _add_json(check)

    convert = _add(top, "convert", commands.convert)
    convert.add_argument("data", metavar="DATA", help=DATA_HELP)
    convert.add_argument("--out", type=Path, required=True, metavar="DIR")
    _add_set(convert, "data.fill_nan=0")
    _add_overwrite(convert, "files that differ")


def _add_training_commands(top: argparse._SubParsersAction) -> None:
    run = _add(top, "run", commands.run)
    run.add_argument("data", metavar="DATA", help=DATA_HELP)
    run.add_argument("--out", required=True, metavar="RUN", help="the run folder")
    _add_settings(run)
    run.add_argument(
        "--runner", choices=("process", "docker"), default="process", help="docker runs each step in a container"
    )
    run.add_argument("--image", default=CPU_IMAGE, help="for --runner docker; default: %(default)s")
    run.add_argument(
        "--plan-only", action="store_true", help="write the plan to RUN/config.yaml and stop, so you can edit it"
    )
    _add_overwrite(run, "another run's results")

    compare = _add(top, "compare", commands.compare)
    compare.add_argument("data", metavar="DATA", help=DATA_HELP)
    compare.add_argument("--out", required=True, metavar="DIR", help="the study's folder")
    compare.add_argument(
        "--study", default="", metavar="FILE", help="a YAML file, or a built-in study: oct-paper or acqn-h-paper"
    )
    compare.add_argument("--vary", action="append", default=[], metavar="KEY=A,B", help="values to compare")
    compare.add_argument(
        "--tune", action="append", default=[], metavar="KEY=A,B", help="values to choose from by validation score"
    )
    compare.add_argument("--folds", metavar="N", help="default: 5")
    compare.add_argument("--seeds", default="", metavar="N,N", help="each fold is trained once per seed; default: 0")
    compare.add_argument("--labels", default="", metavar="N,N", help="the labels to score; default: all")
    _add_settings(compare)
    _add_json(compare)
    _add_overwrite(compare, "another study's results; matching training runs are reused")


def _add_inference_commands(top: argparse._SubParsersAction) -> None:
    predict = _add(top, "predict", commands.predict)
    predict.add_argument("model", metavar="MODEL", help=MODEL_HELP)
    predict.add_argument("input", metavar="INPUT", help="a scan, a folder of scans or a case sheet")
    predict.add_argument("--out", required=True, metavar="DIR", help="local or s3://")
    output_format = predict.add_mutually_exclusive_group()
    output_format.add_argument(
        "--format", choices=("mask", "seg", "rtstruct"), default="mask", help="mask: NIfTI or PNG; the others are DICOM"
    )
    for name, purpose in (
        ("probabilities", "write probability maps instead of masks"),
        ("uncertainty", "write maps of the expected disagreement between raters, instead of masks"),
        ("saliency", "for a classifier: also write saliency maps"),
    ):
        output_format.add_argument(f"--{name}", dest="format", action="store_const", const=name, help=purpose)
    predict.add_argument("--device", choices=("auto", "cpu", "cuda"), default="auto")
    _add_set(predict, "data.fill_nan=0")
    _add_overwrite(predict, "masks that differ")

    export = _add(top, "export", commands.export)
    export.add_argument("model", metavar="MODEL", help=MODEL_HELP)
    export.add_argument("--out", type=Path, required=True, metavar="DIR")
    _add_overwrite(export, "an earlier export")

    evaluate = _add(top, "evaluate", commands.evaluate)
    evaluate.add_argument("data", metavar="DATA", help=DATA_HELP)
    evaluate.add_argument(
        "predictions", metavar="PREDICTIONS", help="a folder with a mask named after each case, or a table"
    )
    evaluate.add_argument("--preset", metavar="NAME", help="read the labels as a run with this preset does")
    evaluate.add_argument("--protocol", choices=("inf-net",), help="score grey probability maps as that paper does")
    _add_set(evaluate, "data.patient_pattern='(p[0-9]+)'")
    _add_json(evaluate)


def _add_registry_commands(group: argparse._SubParsersAction) -> None:
    listing = _add(group, "list", models.list_models)
    show = _add(group, "show", models.show)
    show.add_argument("model", metavar="MODEL", help="NAME for its champion, NAME@ALIAS or NAME/VERSION")
    promote = _add(group, "promote", models.promote)
    rollback = _add(group, "rollback", models.rollback)
    promote.add_argument("model", metavar="MODEL", help="NAME for its challenger, or NAME/VERSION")
    withdraw = _add(group, "withdraw", models.withdraw)
    for command in rollback, withdraw:
        command.add_argument("name", metavar="NAME")
    withdraw.add_argument("patient", metavar="PATIENT", help="the patient's id in the data, or their pseudonym")
    withdraw.add_argument("--even-if-unknown", action="store_true", help="accept a patient whom no run has read yet")
    withdraw.add_argument("--undo", action="store_true", help="take back a withdrawal that was a mistake")
    for command in promote, rollback:
        command.add_argument("--reason", default="", help="recorded in the registry, where all its users can read it")
    for command in listing, show, promote, rollback, withdraw:
        _add_json(command)


def _add_cluster_commands(group: argparse._SubParsersAction) -> None:
    compiling = _add(group, "compile", cluster.compile_pipelines)
    build = _add(group, "build", cluster.build)
    compiling.add_argument("--image", default=CPU_IMAGE, help="default: %(default)s")
    compiling.add_argument(
        "--cuda-image", default=CUDA_IMAGE, help="for the steps that run networks; default: %(default)s"
    )
    build.add_argument("repository", metavar="REPOSITORY", help="where to push, without a tag")
    build.add_argument(
        "--base-image", default="", metavar="IMAGE", help="the image to build on; default: the pinned Python image"
    )
    build.add_argument("--index-url", default="", metavar="URL", help="a mirror of PyPI to install from")
    for command in compiling, build:
        command.add_argument("--out", type=Path, default=Path(), metavar="DIR", help="default: the current folder")

    submit = _add(group, "submit", cluster.submit)
    status = _add(group, "status", cluster.status)
    schedule = _add(group, "schedule", cluster.schedule)
    submit.add_argument("data", metavar="DATA", help="s3://BUCKET/PREFIX")
    schedule.add_argument("data", metavar="DATA", nargs="?", help="s3://BUCKET/PREFIX")
    action = schedule.add_mutually_exclusive_group(required=True)
    action.add_argument("--cron", help="five fields, such as '0 2 * * sun', in the KFP server's time zone")
    action.add_argument("--list", action="store_true")
    action.add_argument("--stop", metavar="NAME", help="a model's name, or a schedule's id")
    status.add_argument("run", metavar="RUN_ID", nargs="?")
    doctor = _add(group, "doctor", cluster.doctor)
    doctor.add_argument("--name", metavar="MODEL", help="also check the rights on this model in MLflow")
    doctor.add_argument("--context", help="a kubeconfig context; default: the current one")
    doctor.add_argument("--s3-endpoint", metavar="URL", help=OVERRIDE_HELP)
    doctor.add_argument("--mlflow-uri", metavar="URL", help=OVERRIDE_HELP)
    for command in submit, schedule:
        _add_settings(command)
        command.add_argument("--retrain-if-unchanged", action="store_true")
        command.add_argument("--pipeline", type=Path, default=Path("pipelines/train.yaml"), help="default: %(default)s")
    for command in submit, schedule, doctor:
        command.add_argument("--gpu-pool", default="auto", help="cpu, gke, eks, aks or nvidia; KIND:NAME picks a pool")
        command.add_argument("--gpu-count", default="1", metavar="N")
        command.add_argument("--service-account", default="scanloom", help="default: %(default)s")
    for command in submit, status:
        command.add_argument("--wait", action="store_true", help="wait until the run has ended")
    for command in submit, status, schedule, doctor:
        command.add_argument("--host", metavar="URL", help="default: KF_PIPELINES_ENDPOINT")
        command.add_argument("--namespace", help="your profile, on a server with several users")
        command.add_argument(
            "--token-file", type=Path, metavar="FILE", help="a bearer token; or set SCANLOOM_KFP_TOKEN"
        )
        _add_json(command)


def _add_settings(parser: argparse.ArgumentParser) -> None:
    budget = parser.add_mutually_exclusive_group()
    budget.add_argument(
        "--minutes", metavar="N", help="the training budget in wall time; by default it follows from the data"
    )
    budget.add_argument(
        "--steps", metavar="N", help="the training budget in steps, which makes a run exactly repeatable"
    )
    parser.add_argument("--preset", metavar="NAME", help="such as chest-xray, liver, oct-layers or full")
    _add_set(parser, "training.optimizer=adamw")
    parser.add_argument("--name", metavar="MODEL", help="the name to register; by default the name of the data folder")
    parser.add_argument("--seed", metavar="N")


def _add_json(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print JSON")


def _add(group: argparse._SubParsersAction, name: str, command: commands.Command) -> argparse.ArgumentParser:
    parser = group.add_parser(name, help=command.__doc__, description=command.__doc__)
    parser.set_defaults(command=command)
    return parser


def _add_set(parser: argparse.ArgumentParser, example: str) -> None:
    parser.add_argument("--config", type=Path, metavar="FILE", help="settings in YAML, such as an earlier config.yaml")
    parser.add_argument("--set", action="append", default=[], metavar="KEY=VALUE", help=f"a setting, such as {example}")


def _add_overwrite(parser: argparse.ArgumentParser, what: str) -> None:
    parser.add_argument("--overwrite", action="store_true", help=f"replace {what}")
