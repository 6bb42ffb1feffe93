"""`scanloom models`: the registry. Each docstring is a command's help."""

from argparse import Namespace
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from scanloom.pipeline.withdrawal import Withdrawal
    from scanloom.registry.versions import Version


def list_models(args: Namespace) -> None:
    """List the registered versions."""
    from scanloom.cli.tables import print_json, print_versions
    from scanloom.registry.versions import list_versions

    versions = list_versions()
    if args.json:
        print_json(versions)
    else:
        print_versions(versions)


def show(args: Namespace) -> None:
    """Show a version's origin, settings and scores, and the history of its model's champions."""
    import yaml

    from scanloom.cli.tables import print_json
    from scanloom.registry.promotion import history
    from scanloom.registry.versions import show_version

    details = show_version(args.model)
    fields = details.model_dump(mode="json")
    fields["history"] = [move.model_dump(mode="json") for move in history(details.name)]
    if args.json:
        print_json(fields)
    else:
        print(yaml.safe_dump(fields, sort_keys=False, allow_unicode=True), end="")


def promote(args: Namespace) -> None:
    """Make a version the champion."""
    from scanloom.registry import promotion

    _announce(promotion.promote(args.model, args.reason), args)


def rollback(args: Namespace) -> None:
    """Go back to the previous champion. Automatic promotion stays off until a person promotes a version."""
    from scanloom.registry import promotion

    _announce(promotion.roll_back(args.name, args.reason), args)


def withdraw(args: Namespace) -> None:
    """Leave a patient out of later runs, and remove their scans from all working files."""
    from scanloom.cli.tables import print_json
    from scanloom.pipeline import withdrawal

    if args.undo:
        person = withdrawal.undo_withdrawal(args.name, args.patient)
        if args.json:
            print_json({"person": person})
        else:
            print(f"Later runs use {person} again, in the split that they had.")
        return
    result = withdrawal.withdraw(args.name, args.patient, even_if_unknown=args.even_if_unknown)
    if args.json:
        print_json(result)
    else:
        _describe_withdrawal(args.name, result)


def _describe_withdrawal(name: str, result: Withdrawal) -> None:
    from scanloom.errors import displayed

    print(f"One person has withdrawn. To undo it: scanloom models withdraw {name} {result.person} --undo")
    if result.cases:
        print(displayed(f"Their cases, of which all converted copies were deleted: {', '.join(result.cases)}"))
    else:
        print("No scan of theirs was found in the data or the working files. Check the id.")
    print(f"Versions trained on a patient who has withdrawn: {', '.join(map(str, result.versions)) or 'none'}")
    if result.not_reached:
        print("Run folders that could not be reached, and may hold their scans:", *result.not_reached, sep="\n  ")
    if result.runs:
        print("Run folders whose working files were deleted. Their reports and models may still hold the patient:")
        print(*(f"  {folder}" for folder in result.runs), sep="\n")


def _announce(version: Version, args: Namespace) -> None:
    from scanloom.cli.tables import print_json

    if args.json:
        print_json({"name": version.name, "champion": version.version})
    else:
        print(f"Version {version.version} is now the champion of {version.name}.")
