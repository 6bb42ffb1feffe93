"""Step: audit every case, and convert it to arrays. It reads only the cases that are not cached."""

import math
from contextlib import suppress
from dataclasses import replace

from scanloom.data.annotations.reader import ignored_value
from scanloom.data.audit.audit import audit
from scanloom.data.audit.findings import Finding, count_kinds, raise_errors
from scanloom.data.case import Case, describe_case
from scanloom.data.layouts.registry import where_labels_go
from scanloom.data.loading import load_case
from scanloom.data.sources import DataSet
from scanloom.data.splitting.ledger import Ledger, read_ledger
from scanloom.errors import InputError
from scanloom.pipeline.graph import step_named
from scanloom.pipeline.run_folder import Run
from scanloom.pipeline.step_run import StepRun
from scanloom.pipeline.steps.fingerprint import Listed, source_digest
from scanloom.progress import say
from scanloom.storage.store import Manifest

# Each shard runs in its own pod. A shard should hold some minutes of work, to be worth starting a pod.
CASES_PER_SHARD = 2000
BYTES_PER_SHARD = 2 << 30
MAX_SHARDS = 16

# Each case has its own cache key. That key holds this step's version, and only the settings that affect reading.
READ_CASE = replace(
    step_named("convert"),
    name="case",
    settings=(
        "data.series",
        "data.phase",
        "data.structures",
        "data.ignore_label",
        "data.patient_pattern",
        "data.fill_nan",
    ),
)


class Converted(Manifest):
    fingerprint: str
    signature: str
    cases: list[Case]
    inputs: dict[str, int]
    label_names: dict[int, str]
    findings: list[Finding]


def convert(run: StepRun, listed: Listed) -> Converted:
    data = listed.data
    ledger = read_ledger(run.name)
    reading = StepRun.of(READ_CASE, run)
    _require_labels(run, data)
    audited = audit(data, lambda index: _convert_case(reading, listed, index, ledger), run.config.data)
    cases, findings = audited.cases, audited.findings
    raise_errors(findings)
    if not cases:
        raise InputError(*map(str, findings), f"{run.data}: no usable case is left. Fix the cases, or add others.")
    if findings:
        say(f"The audit's warnings and notes, which the report lists: {'; '.join(count_kinds(findings))}")
    converted = Converted(
        key=run.key(cases),
        fingerprint=listed.fingerprint,
        signature=listed.signature,
        cases=cases,
        inputs={name: max(case.inputs[name] for case in cases) for name in cases[0].inputs},
        label_names=data.label_names,
        findings=findings,
    )
    return run.store.save(converted)


def _require_labels(run: Run, data: DataSet) -> None:
    task = run.config.data.task
    asks_for_classes = run.config.data.asks_for_classes
    if asks_for_classes and not data.has_classes:
        raise InputError(
            f"{run.data}: no scan has a class. Give a folder a class, or a case sheet with a class column."
        )
    if task and not asks_for_classes and data.has_classes:
        raise InputError(f"{run.data}: its labels are classes, but data.task is {task}. Give masks, or unset it.")
    if task is None and data.may_be_patients:  # as class names, patients' names would reach the registry
        raise InputError(
            f"{run.data}: no scan has a mask, and its folders may be classes or patients. "
            "If they are classes, add --set data.task=classes."
        )
    if not any(data.labelled()):
        raise InputError(
            *data.problems,
            *data.stray_problems(),
            *(problem for source in data.sources for problem in source.problems),
            f"{run.data}: no scan has a label. {where_labels_go()}",
        )


def count_shards(run: Run, listed: Listed) -> int:
    """How many pods should share the conversion of the new cases."""
    new = [listed.data.sources[index] for index in _unconverted(run, listed)]
    size = sum(entry.size for source in new for entry in source.objects)
    wanted = math.ceil(max(len(new) / CASES_PER_SHARD, size / BYTES_PER_SHARD))
    return max(min(wanted, len(new), MAX_SHARDS), 1)


def convert_shard(run: Run, listed: Listed, shard: int, shards: int) -> int:
    """Cache one shard of the new cases, and return their number. Bad cases are left for `convert` to report."""
    ledger = read_ledger(run.name)
    reading = StepRun.of(READ_CASE, run)
    indices = [index for index in _unconverted(run, listed) if index % shards == shard]
    for index in indices:
        with suppress(InputError):
            _convert_case(reading, listed, index, ledger)
    return len(indices)


def count_new(run: Run, listed: Listed) -> int:
    return len(_unconverted(run, listed))


def _cache_key(reading: StepRun, listed: Listed, index: int) -> str:
    return reading.key(listed.digests[index], ignored_value(reading.config.data, listed.data.label_names))


def _unconverted(run: Run, listed: Listed) -> list[int]:
    reading = StepRun.of(READ_CASE, run)
    cached = run.cases.entries()
    labelled = [index for index, is_labelled in enumerate(listed.data.labelled()) if is_labelled]
    return [index for index in labelled if _cache_key(reading, listed, index) not in cached]


def _convert_case(reading: StepRun, listed: Listed, index: int, ledger: Ledger) -> Case | None:
    """Convert and cache one case. Return None if its patient has withdrawn.

    A new or renamed scan is read first, because only its header or pixels may identify the patient.
    """
    key = _cache_key(reading, listed, index)
    source = listed.data.sources[index]
    cached = reading.cases.find(key)
    if cached:
        return None if ledger.is_withdrawn(cached) else cached.model_copy(update={"index": index})
    loaded = load_case(listed.data, source, reading.config.data)
    case = describe_case(loaded, index)
    if source_digest(source, listed.data.root) != listed.digests[index]:
        raise InputError(f"{source.first_image}: the case changed after it was listed. Run again.")
    if ledger.is_withdrawn(case):
        return None
    if loaded.mask or source.class_name:
        return reading.cases.add(key, loaded, case)
    return case
