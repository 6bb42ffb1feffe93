"""Writes reference.md from the command line's parser and the configuration's fields."""

import argparse
from collections.abc import Iterator
from pathlib import Path

from scanloom.cli.arguments import build_parser
from scanloom.config.declared import declared_settings
from scanloom.config.schema import Config

PAGE = """# Reference

## Commands

`--help` explains each option. The exit status is 0 when done, 2 for bad input or usage, and 1 for anything else.
Results go to standard output, and progress to standard error.

| command | does | options |
| --- | --- | --- |
{commands}
## Environment

| variable | meaning |
| --- | --- |
| `XDG_DATA_HOME` | its `scanloom/` holds the ledgers and the local registry; by default `~/.local/share` |
| `SCANLOOM_STORE` | a folder or `s3://` prefix for the ledgers in place of that, and for a cluster's runs |
| `MLFLOW_TRACKING_URI` | an MLflow server, in place of the local registry |
| `AWS_ENDPOINT_URL`, `AWS_ENDPOINT_URL_S3` | any S3 endpoint. Credentials are found as boto3 finds them |
| `AWS_REQUEST_CHECKSUM_CALCULATION` | `when_required`, as GCS needs, unless it is set here or in your AWS profile |
| `AWS_RESPONSE_CHECKSUM_VALIDATION` | the same, for downloads |
| `SCANLOOM_DISK_GB` | the [local disk](faults.md#local-disk) for training cases from S3; by default 50 |
| `SCANLOOM_SHARED_COPIES` | set by scanloom: the folder in which one pod's processes share their copies from S3 |
| `SCANLOOM_WAIT_MINUTES` | how long to [wait for a server](faults.md) that is away; by default 10 |
| `SCANLOOM_WEBHOOK_URL` | the [webhook](retraining.md#the-webhook) |
| `KF_PIPELINES_ENDPOINT`, `SCANLOOM_KFP_TOKEN` | the KFP server, and a bearer token for it |
| `SCANLOOM_GPU_POOL` | on a cluster, the [pool](kubeflow.md#gpu-pools) for forms that name none |
| `SCANLOOM_PENDING_MINUTES` | how long a pod may [wait to start](kubeflow.md#when-a-run-fails); by default 60 |
| `SCANLOOM_MEMORY_GB` | each pod's memory, in place of [the estimate](kubeflow.md#what-pods-ask-for) |
| `SCANLOOM_CPU_LIMIT`, `SCANLOOM_WORKFLOW`, `SCANLOOM_NAMESPACE`, `SCANLOOM_POD_` | the pipelines set these |

## Settings

Give settings in a YAML file (`--config FILE`, nested or with dotted keys), or one at a time (`--set KEY=VALUE`;
lists as `a,b`). The command line outranks the file, and a single setting outranks the preset beside it.
`auto` or `null` restores the default. Letter case matters only in names and patterns.
An unknown key is refused, with the nearest known one.

| key | default | meaning |
| --- | --- | --- |
{settings}"""


def command_rows(parser: argparse.ArgumentParser) -> Iterator[str]:
    actions = [action for action in parser._actions if action.dest != "help"]
    if groups := [action for action in actions if isinstance(action, argparse._SubParsersAction)]:
        for command in groups[0].choices.values():
            yield from command_rows(command)
        return
    needed = [action for action in actions if action.required or not action.option_strings]
    usage = " ".join([parser.prog, *map(spelt, needed)])
    options = ", ".join(f"`{spelt(action)}`" for action in actions if action not in needed)
    yield f"| `{usage}` | {parser.description} | {options} |\n"


def spelt(action: argparse.Action) -> str:
    value = "" if action.nargs == 0 else action.metavar or ",".join(action.choices or ()) or action.dest.upper()
    return " ".join(filter(None, [*action.option_strings[:1], f"[{value}]" if action.nargs == "?" else value]))


def setting_rows() -> Iterator[str]:
    for key, default in Config().flat().items():
        shown = "unset" if default is None else f"`{str(default).lower()}`"
        yield f"| `{key}` | {shown} | {declared_settings()[key].description} |\n"


def reference_page() -> str:
    return PAGE.format(commands="".join(command_rows(build_parser())), settings="".join(setting_rows()))


if __name__ == "__main__":
    Path(__file__).with_name("reference.md").write_text(reference_page(), encoding="utf-8")
