"""Writes reference.md from the command line's parser and the configuration's fields."""

import argparse
from collections.abc import Iterator
from pathlib import Path

from scanloom.cli.arguments import build_parser
from scanloom.config.declared import declared_settings
from scanloom.config.schema import Config

PAGE = """# Reference

## Commands

`--help` explains each option. Results go to standard output, and progress goes to standard error.
The exit status is 0 on success, 2 for bad input or usage, and 1 for any other failure.

| command | does | options |
| --- | --- | --- |
{commands}
## Environment

| variable | meaning |
| --- | --- |
| `XDG_DATA_HOME` | the folder whose `scanloom/` holds the ledgers and the local registry; by default `~/.local/share` |
| `SCANLOOM_STORE` | another folder or `s3://` prefix for the ledgers. A cluster also keeps its runs there |
| `MLFLOW_TRACKING_URI` | an MLflow server to use instead of the local registry |
| `AWS_ENDPOINT_URL`, `AWS_ENDPOINT_URL_S3` | any S3 endpoint. Credentials are found as boto3 finds them |
| `AWS_REQUEST_CHECKSUM_CALCULATION` | by default `when_required`, which GCS needs. Your AWS profile can also set it |
| `AWS_RESPONSE_CHECKSUM_VALIDATION` | the same, for downloads |
| `SCANLOOM_DISK_GB` | the [local disk space](faults.md#local-disk) for training cases from S3; by default 50 |
| `SCANLOOM_SHARED_COPIES` | set by scanloom: the folder in which one pod's processes share their copies from S3 |
| `SCANLOOM_WAIT_MINUTES` | how long to [wait for a server](faults.md) that is unreachable; by default 10 |
| `SCANLOOM_WEBHOOK_URL` | the address of the [webhook](retraining.md#the-webhook) |
| `KF_PIPELINES_ENDPOINT`, `SCANLOOM_KFP_TOKEN` | the KFP server, and a bearer token for it |
| `SCANLOOM_GPU_POOL` | on a cluster, the [GPU pool](kubeflow.md#gpu-pools) to use when the run form names no pool |
| `SCANLOOM_PENDING_MINUTES` | how long a pod may [wait to start](kubeflow.md#when-a-run-fails); by default 60 |
| `SCANLOOM_MEMORY_GB` | each pod's memory, instead of [the estimate](kubeflow.md#what-pods-ask-for) |
| `SCANLOOM_CPU_LIMIT`, `SCANLOOM_WORKFLOW`, `SCANLOOM_NAMESPACE`, `SCANLOOM_POD_` | set by the pipelines |

## Settings

Give settings in a YAML file with `--config FILE`. Its keys may be nested or dotted.
Give a single setting with `--set KEY=VALUE`, and write a list as `a,b`.

- The command line overrides the file. In each of the two, an explicit setting overrides the preset.
- `auto` or `null` restores the default.
- Letter case matters only in names and patterns.
- scanloom refuses an unknown key, and suggests the nearest known key.

| key | default | meaning |
| --- | --- | --- |
{settings}"""


def command_rows(parser: argparse.ArgumentParser) -> Iterator[str]:
    actions = [action for action in parser._actions if action.dest != "help"]
    groups = [action for action in actions if isinstance(action, argparse._SubParsersAction)]
    if groups:
        for command in groups[0].choices.values():
            yield from command_rows(command)
        return
    needed = [action for action in actions if action.required or not action.option_strings]
    usage = " ".join([parser.prog, *map(usage_of, needed)])
    options = ", ".join(f"`{usage_of(action)}`" for action in actions if action not in needed)
    yield f"| `{usage}` | {parser.description} | {options} |\n"


def usage_of(action: argparse.Action) -> str:
    """For example `--out DIR`, `--overwrite` or `[RUN_ID]`."""
    words = list(action.option_strings[:1])
    if action.nargs != 0:
        value = action.metavar or ",".join(action.choices or ()) or action.dest.upper()
        words.append(f"[{value}]" if action.nargs == "?" else value)
    return " ".join(words)


def setting_rows() -> Iterator[str]:
    for key, default in Config().flat().items():
        shown = "unset" if default is None else f"`{str(default).lower()}`"
        yield f"| `{key}` | {shown} | {declared_settings()[key].description} |\n"


def reference_page() -> str:
    return PAGE.format(commands="".join(command_rows(build_parser())), settings="".join(setting_rows()))


if __name__ == "__main__":
    Path(__file__).with_name("reference.md").write_text(reference_page(), encoding="utf-8")
