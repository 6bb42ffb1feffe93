"""Step: audit every case, and convert it to arrays. It reads only the cases that are not cached."""

import math
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from scanloom.data.annotations.reader import ignored_value
from scanloom.data.audit.audit import audit_cases
from scanloom.data.audit.findings import Finding, count_kinds, finding_about, raise_errors, some
from scanloom.data.case import Case, describe_case
from scanloom.data.layouts.registry import where_labels_go
from scanloom.data.loading import LoadedCase, load_case, take_each
from scanloom.data.sources import DataSet
from scanloom.data.splitting.ledger import Ledger, read_ledger, update_ledger
from scanloom.data.splitting.recognition import Sighting, find_known_scans, may_have_withdrawn, recognise
from scanloom.errors import InputError
from scanloom.pipeline.graph import step_named
from scanloom.pipeline.run_folder import Run
from scanloom.pipeline.step_run import StepRun
from scanloom.pipeline.steps.fingerprint import Listed, source_digest
from scanloom.progress import say
from scanloom.storage.store import Manifest
from scanloom.wording import count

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
    sightings: list[Sighting]  # of the cases, and of those that are left out because their patients have withdrawn


def convert(run: StepRun, listed: Listed) -> Converted:
    data = listed.data
    settings = run.config.data
    reading = StepRun.of(READ_CASE, run)
    _require_labels(run, data)

    def note_start(ledger: Ledger) -> Ledger:
        ledger.note_start(run.folder)
        return ledger

    # `withdraw` and `clean` look in the ledger for the folders that hold copies of scans.
    ledger = update_ledger(run.name, note_start)
    read, findings = take_each(data, lambda index: _convert_case(reading, listed, index, ledger), settings)
    sightings = [Sighting.of(case, ledger) for case in read]
    _require_own_name(run, sightings, ledger)
    withdrawn = _withdrawn_cases(data, sightings, ledger)
    remaining = [case for case in read if case.name not in withdrawn]
    audited = audit_cases(data, remaining, findings, settings, ledger.labels)
    findings = [each for each in audited.findings if not each.cases or not withdrawn.issuperset(each.cases)]
    findings += _withdrawal_findings(sightings, withdrawn, ledger)
    for case in read:
        if case.name in withdrawn and case.cache_key:
            run.cases.remove(case.cache_key)
    raise_errors(findings)
    # A case that was held back under a withdrawn id may have turned out to be someone else's.
    cases = [case if case.cache_key else _store_case(reading, listed, case) for case in audited.cases]
    if not cases:
        raise InputError(*map(str, findings), f"{run.data}: no usable case is left. Fix the cases, or add others.")
    if withdrawn:
        say(f"Left out, because their patients have withdrawn: {count(len(withdrawn), 'case')}")
    if findings:
        say(f"The audit's warnings and notes, which the report lists: {'; '.join(count_kinds(findings))}")
    known = withdrawn | {case.name for case in cases}
    converted = Converted(
        key=run.key(cases),
        fingerprint=listed.fingerprint,
        signature=listed.signature,
        cases=cases,
        inputs={name: max(case.inputs[name] for case in cases) for name in cases[0].inputs},
        label_names=data.label_names,
        findings=findings,
        sightings=[each for each in sightings if each.name in known],
    )
    return run.store.save(converted)


def _require_own_name(run: Run, sightings: list[Sighting], ledger: Ledger) -> None:
    """Two unrelated data folders may have the same name, and so give the same default name."""
    if run.config.name or run.config.data.new_patients or not ledger.is_test or not sightings:
        return
    has_known_id = any(each.has_id and ledger.holder_of(each.patient) for each in sightings)
    if not has_known_id and not find_known_scans(sightings, ledger):
        raise InputError(
            f"The default name {run.name!r} belongs to a model of other patients, or of scans that have changed "
            "beyond recognition.",
            fix="Choose a new --name. To train that model on these as new people, add: --set data.new_patients=true",
        )


def _withdrawn_cases(data: DataSet, sightings: list[Sighting], ledger: Ledger) -> set[str]:
    """The names of the cases to leave out. A case that cannot be read is judged by its id or name alone."""
    if not ledger.withdrawn:
        return set()
    read = {each.name for each in sightings}
    unread = [source for source in data.sources if source.name not in read]
    by_id = {source.name for source in unread if ledger.holder_of(source.patient or source.name) in ledger.withdrawn}
    # `split` raises any doubt about who is new. The audit's errors come first, since they may be its cause.
    return by_id | recognise(sightings, ledger, accepts_new=True).withdrawn_cases


def _withdrawal_findings(sightings: list[Sighting], withdrawn: set[str], ledger: Ledger) -> Iterator[Finding]:
    """Warn where a case's name and its scan disagree on whether its patient has withdrawn."""
    by_name = {each.name for each in sightings if ledger.holder_of(each.patient) in ledger.withdrawn}
    renamed = [each for each in sightings if each.name in withdrawn and each.name not in by_name]
    if renamed:
        names = some(each.name for each in renamed)
        problem = f"Left out, as scans of people who have withdrawn under other ids: {names}."
        yield finding_about("withdrawn scan", problem, "Remove them from the data.", renamed)
    used = by_name - withdrawn
    strangers = [each for each in sightings if each.name in used and each.image not in ledger.scans]
    if strangers:
        names = some(each.name for each in strangers)
        problem = (
            f"Used as other people's scans, although their names were those of people who have withdrawn: {names}."
        )
        yield finding_about("reused name", problem, "If they are edited scans of those people, remove them.", strangers)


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


def _convert_case(reading: StepRun, listed: Listed, index: int, ledger: Ledger) -> Case:
    """Read one case, and cache it unless its patient may have withdrawn.

    Such a case is read too, because only its pixels tell for sure whose it is.
    """
    key = _cache_key(reading, listed, index)
    cached = reading.cases.find(key)
    if cached:
        return cached.model_copy(update={"index": index})
    loaded = _load(reading, listed, index)
    case = describe_case(loaded, index)
    is_labelled = loaded.mask or loaded.source.class_name
    if is_labelled and not may_have_withdrawn(Sighting.of(case, ledger), ledger):
        return reading.cases.add(key, loaded, case)
    return case


def _store_case(reading: StepRun, listed: Listed, audited: Case) -> Case:
    loaded = _load(reading, listed, audited.index)
    key = _cache_key(reading, listed, audited.index)
    reading.cases.add(key, loaded, describe_case(loaded, audited.index))
    return audited.model_copy(update={"cache_key": key})


def _load(reading: StepRun, listed: Listed, index: int) -> LoadedCase:
    source = listed.data.sources[index]
    loaded = load_case(listed.data, source, reading.config.data)
    if source_digest(source, listed.data.root) != listed.digests[index]:
        raise InputError(f"{source.first_image}: the case changed after it was listed. Run again.")
    return loaded
