"""What each command does. Its docstring is its help, and it imports only what it needs."""

from argparse import Namespace
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from scanloom.steps.config import Config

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
    from scanloom.cases.phantoms import write_phantoms
    from scanloom.progress import say
    from scanloom.steps.load_config import load_config
    from scanloom.storage.files import state_folder

    data = state_folder() / "phantoms"
    write_phantoms(data, count=40, shape=(48, 48))
    say(f"Phantoms: {data}")
    _run(data, args, load_config(overrides=DEMO_SETTINGS))


def convert(args: Namespace) -> None:
    """Write scans and labels as NIfTI or pictures, with a case sheet."""
    from scanloom.cases.export import export
    from scanloom.cases.find import local_path
    from scanloom.progress import say

    cases = export(local_path(args.data), args.out, _config(args).data, overwrite=args.overwrite)
    for case in cases:
        for note in case.notes:
            say(f"{case.name}: {note}")
    say(f"Converted {len(cases)} case(s): {args.out / 'cases.csv'}")


def run(args: Namespace) -> None:
    """Train, evaluate and register a model. The same command resumes a stopped run."""
    config = _config(args)
    if not args.plan_only:
        _run(args.data, args, config)
        return
    from scanloom.progress import say
    from scanloom.steps.local import plan_only

    plan_only(args.data, args.out, config, overwrite=args.overwrite)
    say(f"Edit {args.out / 'config.yaml'}, then run again with --config {args.out / 'config.yaml'}")


def predict(args: Namespace) -> None:
    """Write a mask for each scan, on its own grid."""
    from scanloom import load_model
    from scanloom.cases.find import find_cases, local_path
    from scanloom.model.batch import predict_cases
    from scanloom.progress import say

    path = local_path(args.input)
    model = load_model(args.model, device=args.device)
    if (fill := _config(args).data.fill_nan) is not None:
        model.spec.fill_nan = fill
    data = find_cases(path, with_labels=False, channels=list(model.spec.inputs))
    data.refuse_output_inside(args.out, path)
    predict_cases(model, data, args.out, overwrite=args.overwrite)
    say(f"Wrote {len(data.sources)} mask(s) to {args.out}")


def evaluate(args: Namespace) -> None:
    """Score predictions for the test rows, or for all cases where there is no split."""
    from scanloom.cases.find import find_cases, local_path
    from scanloom.cli.tables import print_scores
    from scanloom.evaluation.predictions import score_predictions

    scores = score_predictions(find_cases(local_path(args.data)), local_path(args.predictions), _config(args).data)
    if args.json:
        print(scores.model_dump_json(indent=1))
    else:
        print_scores(scores)


def list_models(args: Namespace) -> None:
    """List the registered versions."""
    from pydantic_core import to_json

    from scanloom.cli.tables import print_versions
    from scanloom.registry.versions import list_versions

    if args.json:
        print(to_json(list_versions(), indent=1).decode())
    else:
        print_versions(list_versions())


def show_model(args: Namespace) -> None:
    """Show a version's origin, settings and scores."""
    import yaml

    from scanloom.registry.versions import show_version

    details = show_version(args.model)
    print(details.model_dump_json(indent=1) if args.json else yaml.safe_dump(details.model_dump(), sort_keys=False))


def compile_pipelines(args: Namespace) -> None:
    """Write pipelines/train.yaml and components/."""
    from scanloom.kubeflow.compile import compile_all
    from scanloom.progress import say

    compile_all(args.out, args.image)
    say(f"Wrote {args.out / 'pipelines'} and {args.out / 'components'}")


def _config(args: Namespace) -> "Config":
    from scanloom.steps.load_config import load_config, parse_assignments

    options = {key: getattr(args, key, None) for key in ("minutes", "steps", "preset", "name", "seed")}
    given = {key: value for key, value in options.items() if value is not None}
    return load_config(getattr(args, "config", None), parse_assignments(args.set) | given)


def _run(data: str | Path, args: Namespace, config: "Config") -> None:
    from scanloom.evaluation.report import format_figure
    from scanloom.progress import say
    from scanloom.steps.local import run_pipeline
    from scanloom.steps.report import describe_registration

    result = run_pipeline(data, args.out, config, overwrite=args.overwrite)
    say(f"Test Dice: {format_figure(result.summary.dice)}")
    say(describe_registration(result.version))
    say(f"Report: {args.out / 'report.html'}")
