"""Step: audit every case, and bring it to one form. Only cases that the cache lacks are read."""

import math
from contextlib import suppress

from scanloom.data.annotations.reader import ignored_value
from scanloom.data.audit.audit import audit
from scanloom.data.audit.findings import WHERE_LABELS_GO, Finding, count_kinds, raise_errors
from scanloom.data.case import Case, describe_case
from scanloom.data.loading import load_case
from scanloom.data.sources import DataSet
from scanloom.data.splitting.ledger import Ledger, read_ledger
from scanloom.errors import InputError
from scanloom.pipeline.run_folder import Run
from scanloom.pipeline.steps.fingerprint import Listed, source_digest
from scanloom.progress import say
from scanloom.storage.store import Manifest, step_key

# A pod of its own pays only for some minutes of work.
CASES_A_SHARD, BYTES_A_SHARD = 2000, 2 << 30
MOST_SHARDS = 16


class Converted(Manifest):
    fingerprint: str
    signature: str
    cases: list[Case]
    inputs: dict[str, int]
    label_names: dict[int, str]
    findings: list[Finding]


def convert(run: Run, listed: Listed) -> Converted:
    data, ledger = listed.data, read_ledger(run.name)
    _require_labels(run, data)
    audited = audit(data, lambda index: _convert_case(run, listed, index, ledger), run.config.data)
    cases, findings = audited.cases, audited.findings
    raise_errors(findings)
    if not cases:
        raise InputError(*map(str, findings), f"{run.data}: no case is left. Mend or add some.")
    if findings:
        say(f"The audit's warnings and notes, which the report lists: {'; '.join(count_kinds(findings))}")
    converted = Converted(
        key=step_key("convert", listed.fingerprint, cases),
        fingerprint=listed.fingerprint,
        signature=listed.signature,
        cases=cases,
        inputs={name: max(case.inputs[name] for case in cases) for name in cases[0].inputs},
        label_names=data.label_names,
        findings=findings,
    )
    return run.store.save(converted)


def _require_labels(run: Run, data: DataSet) -> None:
    task, asks_for_classes = run.config.data.task, run.config.data.asks_for_classes
    if asks_for_classes and not data.has_classes:
        raise InputError(
            f"{run.data}: no scan has a class. Give a folder a class, or a case sheet with a class column."
        )
    if task and not asks_for_classes and data.has_classes:
        raise InputError(f"{run.data}: its labels are classes, but data.task is {task}. Give masks, or unset it.")
    if task is None and data.may_be_patients:  # whose names would reach the registry
        raise InputError(
            f"{run.data}: no scan has a mask, and its folders may be classes or patients. "
            "If they are classes, add --set data.task=classes."
        )
    if not any(data.labelled()):
        raise InputError(
            *data.problems,
            *data.stray_problems(),
            *(problem for source in data.sources for problem in source.problems),
            f"{run.data}: no scan has a label. {WHERE_LABELS_GO}",
        )


def count_shards(run: Run, listed: Listed) -> int:
    new = [listed.data.sources[index] for index in _unconverted(run, listed)]
    size = sum(entry.size for source in new for entry in source.objects)
    return max(min(math.ceil(max(len(new) / CASES_A_SHARD, size / BYTES_A_SHARD)), len(new), MOST_SHARDS), 1)


def count_new(run: Run, listed: Listed) -> int:
    return len(_unconverted(run, listed))


def convert_shard(run: Run, listed: Listed, shard: int, shards: int) -> int:
    """Fill the cache with a part of the new cases, and return their number. `convert` reports the bad ones."""
    ledger, indices = read_ledger(run.name), [index for index in _unconverted(run, listed) if index % shards == shard]
    for index in indices:
        with suppress(InputError):
            _convert_case(run, listed, index, ledger)
    return len(indices)


def _cache_key(run: Run, listed: Listed, index: int) -> str:
    settings = run.config.data
    reading = settings.series, settings.phase, settings.structures, settings.patient_pattern, settings.fill_nan
    ignored = settings.ignore_label, ignored_value(settings, listed.data.label_names)
    return step_key("case", listed.digests[index], reading, ignored)


def _unconverted(run: Run, listed: Listed) -> list[int]:
    cached, labelled = run.cases.entries(), enumerate(listed.data.labelled())
    return [index for index, is_labelled in labelled if is_labelled and _cache_key(run, listed, index) not in cached]


def _convert_case(run: Run, listed: Listed, index: int, ledger: Ledger) -> Case | None:
    """None for a patient who has withdrawn. In a new or renamed scan, that may show only in its header or pixels."""
    key, source = _cache_key(run, listed, index), listed.data.sources[index]
    if cached := run.cases.find(key):
        return None if ledger.is_withdrawn(cached) else cached.model_copy(update={"index": index})
    case = describe_case(loaded := load_case(listed.data, source, run.config.data), index)
    if source_digest(source, listed.data.root) != listed.digests[index]:
        raise InputError(f"{source.first_image}: the case changed after it was listed. Run again.")
    if ledger.is_withdrawn(case):
        return None
    return run.cases.add(key, loaded, case) if loaded.mask or source.class_name else case
