"""The top-level commands. Each docstring is a command's help, and each command imports only what it needs."""

import shlex
from argparse import Namespace
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from scanloom.wording import count

if TYPE_CHECKING:
    from scanloom.config.schema import Config
    from scanloom.data.audit.findings import Finding

Command = Callable[[Namespace], None]

DEMO_SETTINGS = {
    "name": "scanloom-demo",
    "preset": "full",
    "minutes": 1,
    "search.trial": True,
    "plan.patch": [64, 64],
    "plan.depth": 3,
    "plan.width": 16,
}


def demo(args: Namespace) -> None:
    """Run every step on generated phantoms."""
    from scanloom.config.loading import load_config
    from scanloom.data.phantoms import write_phantoms
    from scanloom.progress import say
    from scanloom.storage.files import state_folder

    data = state_folder() / "phantoms"
    write_phantoms(data, count=40, shape=(48, 48))
    say(f"Phantoms: {data}")
    _run(data, args, load_config(overrides=DEMO_SETTINGS))


def check(args: Namespace) -> None:
    """Check the data, and list every problem with its fix."""
    from scanloom.errors import InputError, displayed
    from scanloom.reporting.check import check as check_data

    checked = check_data(args.data, config_from(args).data, args.out)
    if args.json:
        print(checked.model_dump_json(indent=1))
    else:
        for line in *checked.patterns.describe(), *(group.describe() for group in checked.files):
            print(displayed(line))
        for finding in checked.findings:
            print(displayed(f"{finding.severity}: {finding.problem}"))
            if finding.fix:
                print(displayed(f"  fix: {finding.fix}"))
        print(checked.describe())
        if args.out:
            print(f"Page: {args.out}")
    if checked.errors:
        raise InputError(f"the data has {count(checked.errors, 'error')}, which would stop a run.")


def convert(args: Namespace) -> None:
    """Write scans and labels as NIfTI or 2D images, with a case sheet."""
    from scanloom.data.convert import export
    from scanloom.progress import say

    converted, findings = export(args.data, args.out, config_from(args).data, overwrite=args.overwrite)
    _say_findings(findings)
    say(f"Converted {count(converted, 'case')}: {args.out / 'cases.csv'}")


def run(args: Namespace) -> None:
    """Train, evaluate and register a model. The same command resumes a stopped run."""
    from scanloom.progress import say

    config = config_from(args)
    if args.plan_only:
        from scanloom.pipeline.local import plan_only

        plan = plan_only(args.data, args.out, config, overwrite=args.overwrite)
        file = shlex.quote(str(args.out / plan.relative_to(Path(args.out).absolute())))
        say(f"Edit {file}, then run again with --config {file}{' --overwrite' if args.overwrite else ''}")
    elif args.runner == "docker":
        from scanloom.kubeflow.containers import run_in_containers

        run_in_containers(args.data, args.out, config, args.image, overwrite=args.overwrite)
        say(f"Report: {args.out}/report.html")
    else:
        _run(args.data, args, config)


def compare(args: Namespace) -> None:
    """Compare settings on the same folds and seeds. The same command resumes a stopped study."""
    from scanloom.cli.tables import print_json, print_table
    from scanloom.progress import say
    from scanloom.studies.load_study import Request, load_study
    from scanloom.studies.local import run_study
    from scanloom.studies.tables import all_tables

    request = Request(
        source=args.study,
        vary=args.vary,
        tune=args.tune,
        seeds=args.seeds,
        labels=args.labels,
        config_file=args.config,
        settings=_settings_from(args),
    )
    results = run_study(args.data, args.out, load_study(request), overwrite=args.overwrite)
    if args.json:
        print_json(results)
    else:
        for headings, *rows in all_tables(results).values():
            print_table(headings, rows)
            print()
    say(f"Report: {args.out}/report.html")


def predict(args: Namespace) -> None:
    """Write a mask on each scan's own grid, and tables of measurements. A classifier writes a table of classes."""
    from scanloom import load_model
    from scanloom.errors import raise_problems
    from scanloom.inference.batch import predict_cases
    from scanloom.progress import say

    settings = config_from(args).data
    model = load_model(args.model, device=args.device)
    outcome = predict_cases(model, args.input, args.out, settings, file_format=args.format, overwrite=args.overwrite)
    _say_findings(outcome.findings)
    if outcome.written:
        tables = " and ".join(model.spec.task.table_columns(model.spec))
        say(f"Wrote the results of {count(outcome.written, 'case')}, with {tables}, to {args.out}")
    raise_problems(outcome.problems)


def export(args: Namespace) -> None:
    """Write a model as ONNX, with its pre- and post-processing and its model card."""
    from scanloom import load_model
    from scanloom.inference.export.folder import export_model
    from scanloom.progress import say

    export_model(load_model(args.model, device="cpu"), args.out, overwrite=args.overwrite)
    say(f"Exported. {args.out / 'README.md'} says how to use it.")


def evaluate(args: Namespace) -> None:
    """Score predictions on the test cases, or on all cases if the data has no split."""
    from scanloom.cli.tables import print_json, print_scores
    from scanloom.data.audit.findings import cases_left_out
    from scanloom.data.layouts.find import local_path
    from scanloom.data.open_data import open_data
    from scanloom.tasks.masks.score_maps import MapScorer
    from scanloom.tasks.task import task_to_score

    settings = config_from(args).data
    data = open_data(args.data, settings)
    scorer = MapScorer if args.protocol else task_to_score(data.has_classes, settings).file_scorer()
    scores, findings = scorer(data, local_path(args.predictions), settings).run()
    _say_findings(findings)
    if args.json:
        print_json(scores.model_dump() | {"left_out": cases_left_out(findings)})
    else:
        print_scores(scores)


def clean(args: Namespace) -> None:
    """Delete the working files of a model's finished runs. Versions, results and the ledger stay."""
    from scanloom.pipeline import cleanup

    freed = cleanup.clean(args.name, dry_run=args.dry_run)
    print(f"{'Would free' if args.dry_run else 'Freed'} {freed / 1e6:.1f} MB.")


def config_from(args: Namespace) -> Config:
    """Build the configuration from `--config`, `--set` and options such as `--minutes`."""
    from scanloom.config.loading import load_config

    return load_config(getattr(args, "config", None), _settings_from(args))


def _settings_from(args: Namespace) -> dict[str, object]:
    from scanloom.config.loading import parse_assignments

    options = {key: getattr(args, key, None) for key in ("minutes", "steps", "preset", "name", "seed", "folds")}
    return parse_assignments(args.set) | {key: value for key, value in options.items() if value is not None}


def _say_findings(findings: Iterable[Finding]) -> None:
    from scanloom.progress import say

    for finding in findings:
        say(f"{finding.severity.capitalize()}, {finding.kind}: {finding}")


def _run(data: str | Path, args: Namespace, config: Config) -> None:
    from scanloom.pipeline.local import run_pipeline
    from scanloom.pipeline.steps.report import describe_registration
    from scanloom.progress import say
    from scanloom.registry.versions import CHAMPION
    from scanloom.rendering.pages import format_figure

    result = run_pipeline(data, args.out, config, overwrite=args.overwrite)
    say(f"Test {result.scores.measure}: {format_figure(result.scores.headline)}")
    say(describe_registration(result.version))
    if result.version.gate:
        for reason in result.version.gate.reasons:
            say(f"  {reason}")
    if CHAMPION not in result.version.aliases:
        say(f"To make it the champion anyway: scanloom models promote {result.version.name}/{result.version.version}")
    say(f"Report: {args.out}/report.html")
