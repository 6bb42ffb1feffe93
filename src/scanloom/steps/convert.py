"""Step: audit every case, and bring it to one form. Only cases that the cache lacks are read."""

import math
from contextlib import suppress

from scanloom.cases.audit import Case, audit, load_case, widest_inputs
from scanloom.cases.ledger import Ledger, read_ledger
from scanloom.cases.patients import require_known_patients
from scanloom.errors import InputError
from scanloom.progress import say
from scanloom.steps.fingerprint import Listed, source_digest
from scanloom.steps.run_folder import Run
from scanloom.storage.store import Manifest, step_key

CASES_A_SHARD = 100
MOST_SHARDS = 16


class Converted(Manifest):
    fingerprint: str
    signature: str
    cases: list[Case]
    inputs: dict[str, int]
    label_names: dict[int, str]


def convert(run: Run, listed: Listed) -> Converted:
    data, ledger = listed.data, read_ledger(run.name)
    cases = audit(data, lambda index: _convert_case(run, listed, index, ledger), need_labels=True)
    if not run.config.data.patient_pattern:
        are_slices = any(case.is_one_slice for case in cases)
        require_known_patients(data, [case.patient for case in cases], are_slices=are_slices)
    cases = [
        case
        for case in cases
        if not ledger.has_withdrawn(case=case.name, patient=case.patient, pixel_digest=case.pixel_digest)
    ]
    if noted := sum(bool(case.notes) for case in cases):
        say(f"{noted} case(s) needed a decision as they were read; the report lists them.")
    converted = Converted(
        key=step_key("convert", listed.fingerprint, cases),
        fingerprint=listed.fingerprint,
        signature=listed.signature,
        cases=cases,
        inputs=widest_inputs(cases),
        label_names=data.label_names,
    )
    return run.store.save(converted)


def count_shards(run: Run, listed: Listed) -> int:
    return min(max(math.ceil(len(_unconverted(run, listed)) / CASES_A_SHARD), 1), MOST_SHARDS)


def convert_shard(run: Run, listed: Listed, shard: int, shards: int) -> int:
    """Fill the cache with a part of the new cases, and return their number. `convert` reports the bad ones."""
    ledger, indices = read_ledger(run.name), [index for index in _unconverted(run, listed) if index % shards == shard]
    for index in indices:
        with suppress(InputError):
            _convert_case(run, listed, index, ledger)
    return len(indices)


def _cache_key(run: Run, listed: Listed, index: int) -> str:
    return step_key("case", listed.digests[index], run.config.data.patient_pattern, run.config.data.fill_nan)


def _unconverted(run: Run, listed: Listed) -> list[int]:
    cached, sources = run.cases.entries(), listed.data.sources
    return [
        index for index, source in enumerate(sources) if source.label and _cache_key(run, listed, index) not in cached
    ]


def _convert_case(run: Run, listed: Listed, index: int, ledger: Ledger) -> Case:
    key, source = _cache_key(run, listed, index), listed.data.sources[index]
    if cached := run.cases.find(key):
        return cached.model_copy(update={"index": index})
    loaded = load_case(listed.data, index, run.config.data)
    if source_digest(source, listed.data.root) != listed.digests[index]:
        raise InputError(f"{source.first_image}: the case changed after it was listed. Run again.")
    # A new or renamed scan's patient may show only in its header or its pixels.
    is_withdrawn = ledger.has_withdrawn(
        case=source.name, patient=loaded.case.patient, pixel_digest=loaded.case.pixel_digest
    )
    return loaded.case if is_withdrawn else run.cases.add(key, loaded)
