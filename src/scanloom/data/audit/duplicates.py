"""Finding duplicate images, including copies that were saved again, resized, rescaled or mirrored."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np

from scanloom.data.audit.findings import Finding, some
from scanloom.data.audit.leakage import one_person
from scanloom.data.case import Case
from scanloom.data.splitting.signatures import BITS, SAME_SCAN, as_signs

SAME = "identical images"
NEARLY_SAME = "nearly identical images"
MIN_CORRELATION = 0.95
# With at least this many scans, the median thumbnail is subtracted, so that shared anatomy does not look like a copy.
SCANS_FOR_A_TEMPLATE = 20
ROWS_AT_ONCE = 512


def find_duplicates(cases: Sequence[Case]) -> Iterator[Finding]:
    by_digest = defaultdict(list)
    for case in cases:
        if case.pixel_digest:
            by_digest[case.pixel_digest].append(case)
    for group in by_digest.values():
        if len(group) > 1:
            yield _finding(SAME, group)
    for is_flat in True, False:
        distinct = [group[0] for group in by_digest.values() if group[0].is_one_slice == is_flat]
        for group in _near_copies(distinct):
            alike = [case for first in group for case in by_digest[first.pixel_digest]]
            # Two phases or visits of one patient are bound to look alike.
            if len({case.patient or case.name for case in alike}) > 1:
                yield _finding(NEARLY_SAME, alike)


def _finding(kind: str, group: Sequence[Case]) -> Finding:
    names = [case.name for case in group]
    splits = sorted({case.side for case in group if case.side})
    problem = f"{some(names)} are {kind}"
    if len({case.class_name.casefold() for case in group}) > 1:
        problem += ", in different classes"
    if len(splits) > 1:
        problem += f", in the splits {' and '.join(splits)}"
    fix = "Remove the copies, or leave them out with data.exclude."
    if kind == NEARLY_SAME:
        fix = "If they are one person's, give them one patient id. Leave out any copy with data.exclude."
    return one_person(kind, f"{problem}.", fix, group)


def _near_copies(cases: Sequence[Case]) -> list[list[Case]]:
    """Groups of cases whose thumbnails correlate closely, as they are or mirrored, or whose signatures match."""
    if len(cases) < 2:
        return []
    from scipy import ndimage, sparse  # slow to import

    sketches = np.stack([case.read_sketch() for case in cases]).astype(np.float32)
    # Different patients have similar outlines, so only the high frequencies are compared.
    details = sketches - ndimage.uniform_filter(sketches, 3, axes=range(1, sketches.ndim))
    mirrored = np.flip(details, -1 if details.ndim == 3 else 1)
    details, mirrored = _unit_rows(details), _unit_rows(mirrored)
    template = np.median(details, axis=0) if len(cases) >= SCANS_FOR_A_TEMPLATE else 0
    residuals, mirrored_residuals = _unit_rows(details - template), _unit_rows(mirrored - template)
    signs = np.stack([as_signs(case.signature) for case in cases])
    rows = []
    for start in range(0, len(cases), ROWS_AT_ONCE):
        part = residuals[start : start + ROWS_AT_ONCE]
        correlates = np.maximum(part @ residuals.T, part @ mirrored_residuals.T) > MIN_CORRELATION
        differing_bits = (BITS - signs[start : start + ROWS_AT_ONCE] @ signs.T) / 2
        rows.append(sparse.csr_array(correlates | (differing_bits <= SAME_SCAN)))
    _, components = sparse.csgraph.connected_components(sparse.vstack(rows))
    groups = defaultdict(list)
    for case, group in zip(cases, components, strict=True):
        groups[group].append(case)
    return [group for group in groups.values() if len(group) > 1]


def _unit_rows(rows: np.ndarray) -> np.ndarray:
    rows = rows.reshape(len(rows), -1)
    return rows / np.linalg.norm(rows, axis=1, keepdims=True).clip(min=1e-6)
