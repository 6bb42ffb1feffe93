"""Which column of a case sheet holds the patients. A column that went unnoticed would cause leakage."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import groupby
from statistics import median

from scanloom.data.settings import NO_COLUMN
from scanloom.errors import InputError

USUAL_HEADING = re.compile(r"(patient|pat|subject|subj|participant)[_.-]*(id|no\.?|nr|number|name|code|#)?|pid|mrn")
_PERSON = (
    "patient|patients|patienten|patiënt|paciente|paziente|pacjent|pasient|pat|pt|subject|subj|sujet|sujeto|participant|"
    "proband|probanden|person|individual|volunteer|donor|animal|mrn|pid|患者|病人|환자|пациент|пациента"
)
_ID = "id|ids|uid|uuid|guid|identifier|identifiant|no|nr|num|number|nummer|numero|code|key|hash|name|编号|番号"
_QUALIFIER = "anon|anonymous|anonymi[sz]ed|pseudo|pseudonym|hashed|unique|dicom|image|study|original|new|de|del|du|of"
# A heading of such words alone, in any order: `anon_patient_id`, `Patienten-ID`, `Patient ID (anon)`.
HEADING_WORDS = re.compile(rf"(?P<before>({_ID}|{_QUALIFIER})*)({_PERSON})(?P<after>({_ID}|{_QUALIFIER})*)")
NAMES_A_PERSON = re.compile(rf"(?<![a-z])({_PERSON})(?![a-z])")
NAMES_AN_ID = re.compile(
    r"(?<![a-z])(id|uuid|guid|identifier|pseudonym|accession|mrn)(?![a-z])|(?<!class)(?<!syntax)(?<![lq])uid$"
    r"|(study|case|exam|record|series|scan|eye)_?(id|no|nr|number)$|^hospital_(no|nr|number)"
    r"|^((last|first|full|family|sur|nach|vor)_?)?name$|^initials$"
)
# Many people share a value in such a column, however much it looks like an id.
SHARED_BY_PEOPLE = re.compile(
    r"(?<![a-z])(site|cent(er|re)|hospital|institution|scanner|device|vendor|manufacturer|model|protocol|sequence|"
    r"modality|rater|reader|annotator|fold|batch|cohort|arm|dataset|source|slice|frame|visit|phase|instance|"
    r"diagnosis|icd\d*|stage|tnm|grade|score|class|label|category|type|age|sex|gender|weight|height|year|date|time|"
    r"kernel|position|width|rows|columns|size|count|slices|pixels|voxels)(?![a-z])|series_?(number|no|nr|desc)"
)
DATE_OR_MEASURE = re.compile(
    r"\d{1,4}[-/.]\d{1,2}[-/.]\d{1,4}.*|(19|20)\d\d[01]\d[0-3]\d|-?\d*[.,]\d+ ?[a-z%]*|\d+ ?([x+] ?\d+|mm|y|kv|kg|ml|%)"
)
FEWEST_PATIENTS = 3
MOST_CATEGORIES = 10
MOST_ROWS_OF_A_PERSON = 4
FEWEST_UNTITLED_IDS = 5  # fewer values under an unknown heading are categories, such as T1 to T4


def choose_patient_column(header: Sequence[str], wanted: str | None) -> int | None:
    """The position of the patient column. `wanted` is data.patient_column, written like the headings."""
    if wanted == NO_COLUMN:
        return None
    if wanted:
        if wanted not in header:
            raise InputError(
                f"data.patient_column is {wanted!r}, but the columns are {', '.join(filter(None, header))}.",
                fix="Name one of them.",
            )
        return header.index(wanted)
    for names_patients in "patient".__eq__, USUAL_HEADING.fullmatch, _is_a_patient_heading:
        found = [column for column in dict.fromkeys(header) if names_patients(column)]
        if len(found) > 1:
            raise InputError(
                f"the columns {' and '.join(map(repr, found))} could each be the patient.",
                fix="Name one with data.patient_column.",
            )
        if found:
            return header.index(found[0])
    return None


def could_hold_patients(heading: str, cells: Sequence[str]) -> bool:
    """Whether a column repeats values that look like ids. `cells` are in the sheet's order."""
    filled = [cell.lower() for cell in cells if cell]
    values = Counter(filled)
    if not FEWEST_PATIENTS <= len(values) < len(filled):
        return False
    names_a_person, names_an_id = NAMES_A_PERSON.search(heading), NAMES_AN_ID.search(heading)
    if names_an_id and (names_a_person or heading.startswith("hospital_n")):
        return True
    if SHARED_BY_PEOPLE.search(heading):
        are_small_groups = len(values) > MOST_CATEGORIES and median(values.values()) <= MOST_ROWS_OF_A_PERSON
        return bool(names_an_id) and are_small_groups
    if names_an_id or (names_a_person and len(values) >= FEWEST_UNTITLED_IDS):
        return True
    if 2 * sum(bool(DATE_OR_MEASURE.fullmatch(value)) for value in values) > len(values):
        return False
    if all(value.isdecimal() and len(value) < 5 and str(int(value)) == value for value in values):
        # Small numbers are usually measurements. But a patient's rows follow each other, or all patients have as many.
        runs = sum(1 for _ in groupby(filled))
        return len(values) >= FEWEST_UNTITLED_IDS and (runs == len(values) or len(set(values.values())) == 1)
    have_numbers = all(" " not in value and re.search(r"\d", value) for value in values)
    have_long_numbers = all(re.search(r"\d\d", value) for value in values)
    return have_numbers and (have_long_numbers or len(values) >= FEWEST_UNTITLED_IDS)


def _is_a_patient_heading(column: str) -> bool:
    """It must name an id too, since `pT` or `animal` alone may be a stage or a species."""
    match = HEADING_WORDS.fullmatch(re.sub(r"[\W_]+", "", column))
    return bool(match and re.search(_ID, re.sub(_QUALIFIER, " ", f"{match['before']} {match['after']}")))
