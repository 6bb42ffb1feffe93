"""Labelled cases, as the pipeline hands them to a task."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from scanloom.data.annotations.mask import Legend, Mask
from scanloom.data.case import Case
from scanloom.data.labels import Label
from scanloom.planning.scan import Scan


class SplitCase(Case):
    """A case that has been assigned to a split."""

    legend: Legend
    unknown: tuple[int, ...]  # the labels, counted from 1, that the case was not annotated for
    pseudonym: str
    patient_pseudonym: str
    held_out_in: int | None  # the fold that validates on this case


@dataclass(frozen=True)
class Cases:
    """Either the training and validation cases or the test cases, with functions that read their arrays."""

    cases: Sequence[SplitCase]
    labels: Sequence[Label]
    slice_axis: int | None
    read_scan: Callable[[SplitCase], Scan]
    read_mask: Callable[[SplitCase], Mask]

    def __iter__(self) -> Iterator[SplitCase]:
        return iter(self.cases)

    def __len__(self) -> int:
        return len(self.cases)

    def held_out(self) -> Iterator[tuple[int, SplitCase]]:
        """Each validation case with its fold. Shows a progress bar."""
        from scanloom.progress import track  # needs `rich`, which a served model's environment lacks

        for case in track([case for case in self.cases if case.held_out_in is not None], "Validating"):
            yield case.held_out_in or 0, case
