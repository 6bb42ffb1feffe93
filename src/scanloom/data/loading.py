"""Reading cases, and reporting all that is wrong with them together."""

from collections.abc import Callable
from dataclasses import dataclass

from scanloom.data.annotations.mask import Mask
from scanloom.data.annotations.reader import check_mask_files, read_mask, structure_headers
from scanloom.data.audit.findings import FEW_VALUES, LEFT_OUT, Finding
from scanloom.data.layouts.content import has_few_values
from scanloom.data.open_data import on_disk
from scanloom.data.paths import relative_name
from scanloom.data.scans import read_scans
from scanloom.data.settings import DataSettings
from scanloom.data.sources import DataSet, Source
from scanloom.data.splitting.path_groups import EACH_SCAN_A_PATIENT
from scanloom.data.splitting.patients import patient_from
from scanloom.errors import InputError, collecting, raise_problems
from scanloom.imaging.image import Image
from scanloom.progress import track


@dataclass(frozen=True)
class LoadedCase:
    """A case with its pixels in memory."""

    source: Source
    patient: str  # "" if the data gives no patient id
    has_patient_id: bool  # False if `patient` is empty, or is only the name of a file or of a stack
    images: list[Image]  # on the first channel's grid
    mask: Mask | None

    @property
    def notes(self) -> list[str]:
        notes = [note for image in self.images for note in image.notes]
        if self.mask:
            notes += self.mask.notes
        elif self.source.class_name and has_few_values(self.images[0].array):
            notes.append(FEW_VALUES)
        return list(dict.fromkeys(notes))


def load_case(data: DataSet, source: Source, settings: DataSettings) -> LoadedCase:
    """Read a case's scans and labels. The error that it raises lists all problems of the case."""
    problems = list(source.problems)
    patient = ""
    mask = None
    headers = None
    with on_disk(data, source) as local:
        with collecting(problems):
            headers = structure_headers(local)
        scans = read_scans(local, settings, headers or ())
        problems += scans.problems
        if len(scans.stored) < len(source.images):
            check_mask_files(local, settings, data.label_names, problems)
        elif source.has_mask and headers is not None:
            with collecting(problems):
                mask = read_mask(local, headers, scans.stored, settings, data.label_names)
        with collecting(problems):
            patient = listed_patient(data, source, settings)
        raise_problems(list(dict.fromkeys(problems)))
    patient = patient or scans.placed[0].patient_id
    is_a_file_name = not source.patient and settings.patient_pattern == EACH_SCAN_A_PATIENT
    has_patient_id = bool(patient) and not is_a_file_name
    return LoadedCase(source, patient or source.volume, has_patient_id, scans.placed, mask)


def listed_patient(data: DataSet, source: Source, settings: DataSettings) -> str:
    """The patient's id, as far as the listing gives it. Empty if only the scan's header can."""
    if source.patient or not settings.patient_pattern:
        return source.patient
    return patient_from(source.volume or relative_name(source.first_image, data.root), settings.patient_pattern)


def take_each[Taken](
    data: DataSet, take: Callable[[int], Taken], settings: DataSettings
) -> tuple[list[Taken], list[Finding]]:
    """Call `take` with each case's index, and return its results and the findings.

    The findings cover the problems found while listing, and each case for which `take` raised an `InputError`.
    """
    errors = [Finding.error("unusable file", problem) for problem in data.problems]
    errors += [Finding.error("label without a scan", problem) for problem in data.stray_problems()]
    taken = []
    for index, source in enumerate(track(data.sources, "Reading cases")):
        try:
            taken.append(take(index))
        except InputError as error:
            errors += [Finding.error("unusable case", problem, [source.name]) for problem in error.problems]
    return taken, [*leave_out(errors, settings), *data.passed_over]


def leave_out(errors: list[Finding], settings: DataSettings) -> list[Finding]:
    """With data.skip_bad_cases, turn errors of single cases into warnings that those cases are left out."""
    if not settings.skip_bad_cases:
        return errors
    return [error.model_copy(update={"severity": "warning", "kind": LEFT_OUT}) for error in errors]
