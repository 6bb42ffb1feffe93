"""`scanloom kubeflow`: the cluster. Each docstring is a command's help."""

import os
import re
from argparse import Namespace
from collections.abc import Sequence
from contextlib import AbstractContextManager
from pathlib import Path
from typing import TYPE_CHECKING

from scanloom.cli.commands import config_from
from scanloom.errors import InputError, RunFailedError

if TYPE_CHECKING:
    from scanloom.kubeflow.doctor import Result
    from scanloom.kubeflow.server import RunStatus, Schedule, Server, Submission


def compile_pipelines(args: Namespace) -> None:
    """Write pipelines/, components/ and k8s/pipelines/."""
    _compile(args.out, args.image, args.cuda_image)


def build(args: Namespace) -> None:
    """Build and push the images, then compile the pipelines against their digests. Run it in a clone of scanloom."""
    from scanloom.kubeflow.containers import build_images

    references = build_images(Path(), args.repository, base_image=args.base_image, index_url=args.index_url)
    _compile(args.out, references["cpu"], references["cuda"])
    for target, reference in references.items():
        print(target, reference)


def submit(args: Namespace) -> None:
    """Start a training run."""
    from scanloom.progress import say

    submission = _submission(args)
    with _connect(args) as server:
        run = server.submit(submission)
        if args.wait:
            say(f"Waiting for run {run.id}")
            run = server.wait(run.id)
    _print_run(run, args)


def status(args: Namespace) -> None:
    """Show one run, or all. The exit status is 1 for a run that failed or was cancelled."""
    if args.run:
        with _connect(args) as server:
            run = server.wait(args.run) if args.wait else server.status(args.run)
        _print_run(run, args)
    else:
        with _connect(args) as server:
            runs = server.runs()
        _print(runs, args)


def schedule(args: Namespace) -> None:
    """Schedule a model's retraining, replacing its earlier schedule. Also lists and stops schedules."""
    submission = _submission(args) if args.cron else None
    data = config_from(args).data
    if data.new_patients or data.relabelled:
        raise InputError(
            "data.new_patients and data.relabelled confirm one run's data, so a schedule cannot have them.",
            fix="Give them to one `scanloom kubeflow submit`.",
        )
    with _connect(args) as server:
        if submission:
            server.schedule(submission, args.cron)
        elif args.stop:
            server.stop_schedule(args.stop)
        schedules = server.schedules()
    _print(schedules, args)


def doctor(args: Namespace) -> None:
    """Check that a cluster has all that a run needs. The exit status is 1 if a check fails."""
    from scanloom.kubeflow.cluster import Cluster
    from scanloom.kubeflow.doctor import Examination, examine

    results = examine(
        Examination(
            cluster=Cluster(args.namespace or "kubeflow", args.context),
            connect=lambda: _connect(args),
            service_account=args.service_account,
            gpu_pool=args.gpu_pool,
            gpu_count=args.gpu_count,
            model_name=args.name,
            s3_endpoint=args.s3_endpoint,
            mlflow_uri=args.mlflow_uri,
        )
    )
    if args.json:
        _print(results, args)
    else:
        print("\n".join(f"{each.verdict:<8}{each.check}: {each.detail}" for each in results))
    failed = [each.check for each in results if each.verdict == "failed"]
    if failed:
        raise RunFailedError(f"These checks failed: {', '.join(failed)}.")


def _compile(out: Path, image: str, cuda_image: str) -> None:
    from scanloom.kubeflow.compile import compile_all
    from scanloom.kubeflow.pods import Images
    from scanloom.progress import say

    compile_all(out, Images(image, cuda_image))
    say(f"Wrote {out / 'pipelines'}, {out / 'components'} and {out / 'k8s' / 'pipelines'}")


def _submission(args: Namespace) -> Submission:
    """Build and check the run form now, so that a mistake does not first show up in a scheduled run."""
    from scanloom.config.declared import file_settings
    from scanloom.kubeflow.form import as_other_settings
    from scanloom.kubeflow.pools import choose_pool
    from scanloom.kubeflow.server import Submission

    config = config_from(args)
    if not re.match(r"s3://[\w.-]+(/|$)", args.data or "") or not config.name:
        raise InputError("A cluster needs DATA as s3://BUCKET/PREFIX, and a --name. Give both.")
    for key, file in file_settings(config).items():
        if not file.startswith("s3://"):
            raise InputError(f"{key} is a local file, which no pod can see. Copy it to S3.")
    if args.config and config.data.exclude and not any(each.startswith("data.exclude") for each in args.set):
        raise InputError(
            f"{args.config} names cases in data.exclude, and all users of KFP can read a run's form. "
            "Remove those cases from the data, or name them with --set if they may be seen."
        )
    if not args.pipeline.is_file():
        raise InputError(f"{args.pipeline} is missing. Write it with `scanloom kubeflow build`, or give --pipeline.")
    choose_pool(args.gpu_pool, args.gpu_count)
    form = {
        "data_uri": args.data,
        "model_name": config.name,
        "other_settings": as_other_settings(config),
        "gpu_pool": args.gpu_pool,
        "gpu_count": args.gpu_count,
        "retrain_if_unchanged": args.retrain_if_unchanged,
    }
    return Submission(args.pipeline, form, args.service_account)


def _connect(args: Namespace) -> AbstractContextManager[Server]:
    """Connect to the KFP server.

    Inside the block, standard output goes to standard error, so print results after the block.
    """
    from scanloom.kubeflow.server import connect

    # Without a host, the client would try whichever cluster the user's kubeconfig names.
    host = args.host or os.environ.get("KF_PIPELINES_ENDPOINT")
    if not host:
        raise InputError("No KFP server is named. Give --host, or set KF_PIPELINES_ENDPOINT.")
    token = args.token_file.read_text() if args.token_file else os.environ.get("SCANLOOM_KFP_TOKEN", "")
    # Remove whitespace: a line break in the token would cause an error that prints the token.
    return connect(host, namespace=args.namespace, token="".join(token.split()) or None)


def _print_run(run: RunStatus, args: Namespace) -> None:
    _print([run], args)
    if run.state in ("FAILED", "CANCELED"):
        raise RunFailedError(f"Run {run.id} ended as {run.state}.")


def _print(rows: Sequence[RunStatus | Schedule | Result], args: Namespace) -> None:
    from scanloom.cli.tables import print_json, print_table

    if args.json:
        print_json(rows)
    elif rows:
        print_table([name.capitalize() for name in vars(rows[0])], [list(vars(row).values()) for row in rows])
    else:
        print("There are none.")
