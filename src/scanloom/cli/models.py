"""`scanloom models`: the registry. Each docstring is a command's help."""

from argparse import Namespace
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from scanloom.registry.versions import Version


def list_models(args: Namespace) -> None:
    """List the registered versions."""
    from scanloom.cli.tables import print_json, print_versions
    from scanloom.registry.versions import list_versions

    (print_json if args.json else print_versions)(list_versions())


def show(args: Namespace) -> None:
    """Show a version's origin, settings and scores, and each change of its model's champion."""
    import yaml

    from scanloom.cli.tables import print_json
    from scanloom.registry.promotion import history
    from scanloom.registry.versions import show_version

    details = show_version(args.model)
    facts = details.model_dump(mode="json") | {
        "history": [move.model_dump(mode="json") for move in history(details.name)]
    }
    if args.json:
        print_json(facts)
    else:
        print(yaml.safe_dump(facts, sort_keys=False, allow_unicode=True), end="")


def promote(args: Namespace) -> None:
    """Make a version the champion."""
    from scanloom.registry import promotion

    _announce(promotion.promote(args.model, args.reason), args)


def rollback(args: Namespace) -> None:
    """Go back to the previous champion. The gate then promotes nothing until a person has."""
    from scanloom.registry import promotion

    _announce(promotion.roll_back(args.name, args.reason), args)


def withdraw(args: Namespace) -> None:
    """Leave a patient out of later runs, and remove their scans from all working files."""
    from scanloom.cli.tables import print_json
    from scanloom.pipeline import cleanup

    result = cleanup.withdraw(args.name, args.patient, even_if_unknown=args.even_if_unknown)
    if args.json:
        return print_json(result)
    print(f"Versions fitted on a patient who has withdrawn: {', '.join(map(str, result.versions)) or 'none'}")
    if result.not_reached:
        print("Run folders that could not be reached, and may hold their scans:", *result.not_reached, sep="\n  ")
    return print(
        "Folders whose reports and tables may still name or show them, or whose models saw them:",
        *result.runs,
        sep="\n  ",
    )


def _announce(version: "Version", args: Namespace) -> None:
    from scanloom.cli.tables import print_json

    if args.json:
        print_json({"name": version.name, "champion": version.version})
    else:
        print(f"Version {version.version} is now the champion of {version.name}.")
