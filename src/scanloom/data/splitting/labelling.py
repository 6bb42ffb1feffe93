"""Each scan's labels in the ledger, so that a later run notices when a label has changed its meaning."""

from collections import Counter
from collections.abc import Mapping, Sequence

from scanloom.data.case import Case
from scanloom.data.label_meaning import MaskSummary, require_same_meaning, summarise_class
from scanloom.data.settings import is_named
from scanloom.data.splitting.ledger import KnownScan, Ledger


def require_same_labelling(
    cases: Sequence[Case], known_scans: Mapping[str, KnownScan], ledger: Ledger, *, relabelled: Sequence[str]
) -> None:
    """Compare the cases' labels with those of the last run. `relabelled` names the cases that may differ."""
    pairs = {}
    for case, present in _summaries(cases):
        earlier = known_scans[case.name].labelling if case.name in known_scans else None
        if earlier and not any(is_named(case.name, pattern) for pattern in relabelled):
            pairs[case.name] = earlier, present
    require_same_meaning(list(pairs.values()), ledger.labels, list(pairs))


def record_labelling(cases: Sequence[Case], ledger: Ledger) -> None:
    for case, summary in _summaries(cases):
        ledger.scans[ledger.pseudonym("image", case.pixel_digest)].labelling = summary


def _summaries(cases: Sequence[Case]) -> list[tuple[Case, MaskSummary]]:
    """A scan that several cases share is left out, since it has no one labelling."""
    uses = Counter(case.pixel_digest for case in cases)
    summaries = []
    for case in cases:
        if not case.pixel_digest or uses[case.pixel_digest] > 1:
            continue
        if case.legend and case.mask_summary:
            summaries.append((case, case.mask_summary.recoded(case.legend.recoding)))
        else:
            summaries.append((case, summarise_class(case.class_name)))
    return summaries
