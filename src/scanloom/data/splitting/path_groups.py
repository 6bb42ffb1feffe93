"""Finding patients in the scans' paths, such as the P01 of `pre_P01` and `post_P01`.

Each candidate pattern sorts the paths into groups. The words in and around the groups' names, and the groups' sizes,
then say whether those groups could be people.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass
from enum import IntEnum
from statistics import median

from scanloom.data.layouts.words import WORD, word_set, words_in

# If a smaller share of the scans falls into groups, that may be chance.
GROUPED_SHARE = 0.1
FEWEST_PATIENTS = 3  # that a run needs
# A larger group may be a site, unless its name says that it is a person.
MOST_VOLUMES_OF_A_PERSON = 8
MOST_IMAGES_OF_A_PERSON = 20
MOST_SITES = 10


PATIENT_WORDS = word_set("p pt pat patient patients subject subj sub participant person mrn pid proband paciente")
SITE_WORDS = word_set("site center centre centro hospital hosp clinic klinik institution scanner vendor")
SPLIT_WORDS = word_set("train training val valid validation test testing imagestr imagests")
FOLDER_WORDS = word_set("image images img imgs scan scans data batch fold part set")
CLASS_WORDS = word_set(
    "benign malignant normal abnormal healthy control sick disease positive negative pos neg yes no tumor tumour "
    "notumor cancer covid pneumonia glioma meningioma pituitary glaucoma lgg hgg"
)
SERIES_WORDS = word_set("slice frame bscan phase echo")
# The number after one of these is no patient's.
COUNTED_WORDS = SERIES_WORDS | word_set("visit ses session timepoint tp day week month batch fold grade")
# What tells one person's scans apart.
VISIT_WORDS = COUNTED_WORDS | word_set(
    "pre post preop postop before after baseline bl followup follow fu t v "
    "left right l r od os ed es cc mlo ap pa lat lateral frontal rest stress arterial venous flair retest rescan"
)

SITE = re.compile(rf"(?<![a-z])(?:{'|'.join(sorted(SITE_WORDS, reverse=True))})[_ -]?(?:[a-z]+|[0-9]+)?", re.IGNORECASE)
ENDS_WITH_A_SITE = re.compile(f"{SITE.pattern}$", re.IGNORECASE)
SHORT_COUNTER = re.compile(r"(?<![a-z])[tv][0-9]$", re.IGNORECASE)  # as in T1 or v2
DATE = re.compile(r"(?<![0-9])(19|20)[0-9]{2}([-_.]?)(0[1-9]|1[0-2])\2[0-3][0-9](?![0-9])")
# A hash or a UUID holds numbers by chance. Windows numbers a renamed selection as "benign (1)", "benign (2)".
NO_ID_INSIDE = re.compile(
    r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}|(?<![a-z0-9])(?=[0-9]*[a-f][0-9a-f])[0-9a-f]{8,}(?![a-z0-9])|\([0-9]+\)",
    re.IGNORECASE,
)

EACH_SCAN_A_PATIENT = "(.+)"
FOLDERS = (r"^(.+)/[^/]+$", r"^(.+)/[^/]+/[^/]+$")
# The path up to its first, second, third or fourth number.
UP_TO_A_NUMBER = tuple(rf"^((?:[^0-9]*[0-9]+(?![0-9])){{{number}}})" for number in range(1, 5))
# For people of whom only some have a folder for each visit.
TOP_FOLDERS = (r"^([^/]+)/", r"^([^/]+/[^/]+)/")
UP_TO_A_WORD = (r"([^/]+)[_. -][^/_. -]+$", r"([^/_. -]+)[_. -][^/]*$")
# Only the last number, the one before it, or the one before that; or the last word; or the last folder.
ONE_PART = (
    *(rf"([0-9]+)(?:[^0-9]+[0-9]+){{{later}}}[^0-9]*$" for later in range(3)),
    r"([^/_. -]+)$",
    r"([^/]+)/[^/]+$",
)
WORD_AND_DIGIT = r"(?:^|/)([^/0-9]+)[0-9]$"
PATTERNS = (*FOLDERS, *UP_TO_A_NUMBER, *UP_TO_A_WORD, *ONE_PART, WORD_AND_DIGIT, *TOP_FOLDERS)
BEFORE_AN_ENDING = ("^(.+?)(?:[_. -]?(?:", "))?$")  # the endings go between these two


class Likelihood(IntEnum):
    """How likely it is that the groups are people."""

    NONE = 0
    NUMBERS_PAIR_UP = 1  # `lung_001` and `colon_001`: each word may simply have its own counter
    PEOPLE_OR_SITES = 2  # a few large groups
    LIKELY = 3
    NAMED = 4  # the groups' names say so: `P01`, `subject_3`


@dataclass(frozen=True)
class Grouping:
    pattern: str
    groups: dict[str, list[str]]  # the paths, by the text that the pattern picks from them
    likelihood: Likelihood

    def examples(self) -> str:
        sizes = Counter({name: len(paths) for name, paths in self.groups.items()})
        return ", ".join(f"{name} ({size})" for name, size in sizes.most_common(3))

    def joins_groups_of(self, other: Grouping) -> bool:
        """Whether these groups are fewer, and each of the other's lies within one of them."""
        name_of = {path: name for name, paths in self.groups.items() for path in paths}
        lie_within = all(len({name_of.get(path) for path in paths}) == 1 for paths in other.groups.values())
        return len(self.groups) < len(other.groups) and lie_within


def is_offered_pattern(pattern: str) -> bool:
    """Whether `find_groupings` could give this pattern, which then holds no word from the data."""
    endings = pattern.removeprefix(BEFORE_AN_ENDING[0]).removesuffix(BEFORE_AN_ENDING[1]).lower().split("|")
    return pattern in PATTERNS or VISIT_WORDS.issuperset(endings)


def find_groupings(paths: Collection[str], *, are_slices: bool) -> list[Grouping]:
    """The groupings that could be by patient, with the likeliest first. `are_slices` says that the scans are 2D."""
    # `HOSP-001`, `HOSP-002` and so on are people if there are many.
    has_sites = len({site.lower() for path in paths for site in SITE.findall(path)}) <= MOST_SITES
    groupings = [_group(paths, pattern, are_slices=are_slices, has_sites=has_sites) for pattern in PATTERNS]
    groupings = [each for each in (*groupings, _group_by_ending(paths)) if each.likelihood]
    fits_all = {each.pattern for each in groupings if all(map(re.compile(each.pattern).search, paths))}
    groupings.sort(
        key=lambda each: (each.likelihood < Likelihood.LIKELY or each.pattern not in fits_all, -each.likelihood)
    )
    # A folder for each visit splits a person in two, so a grouping that joins such groups is the safer one.
    for other in groupings[1:]:
        if other.likelihood >= Likelihood.LIKELY and other.pattern in fits_all and other.joins_groups_of(groupings[0]):
            groupings.remove(other)
            groupings.insert(0, other)
    return groupings


def _group_by_ending(paths: Collection[str]) -> Grouping:
    """Paths that are the same but for a last word such as `Left` or `post`, whatever the rest looks like."""
    last_words = {words[-1] for path in paths if (words := WORD.findall(path)) and path.endswith(words[-1])}
    endings = sorted(word for word in last_words if word.lower() in VISIT_WORDS)
    pattern = "|".join(endings).join(BEFORE_AN_ENDING)
    groups = defaultdict(list)
    for match in filter(None, map(re.compile(pattern).search, paths)):
        groups[match[1]].append(match.string)
    pair_up = bool(endings) and 1 < len(groups) < len(paths)
    return Grouping(pattern, groups, Likelihood.LIKELY if pair_up else Likelihood.NONE)


def _group(paths: Collection[str], pattern: str, *, are_slices: bool, has_sites: bool) -> Grouping:
    groups = defaultdict(list)
    named = 0
    words_after: set[str] = set()
    for match in filter(None, map(re.compile(pattern).search, paths)):
        is_a_site = has_sites and ENDS_WITH_A_SITE.search(match.string[: match.end(1)])
        if _could_be_an_id(match) and not is_a_site:
            groups[match[1]].append(match.string)
            named += _word_before_number(match.string[: match.end(1)]) in PATIENT_WORDS
            words_after.update(_words_without_numbers(match.string[match.end(1) :]))
    shared = [members for members in groups.values() if len(members) > 1]
    is_named = 2 * named > sum(map(len, groups.values()))
    holds_patients = not is_named and not PATIENT_WORDS.isdisjoint(words_after)
    are_visits = not VISIT_WORDS.isdisjoint(_differing_words(shared))
    are_few = sum(map(len, shared)) < GROUPED_SHARE * len(paths)
    if len(groups) < 2 or not shared or holds_patients or (has_sites and _join(shared, SITE.findall)):
        likelihood = Likelihood.NONE
    elif not (is_named or are_visits) and _join(shared, _splits_and_classes):
        # Each split or class may number its scans from 1. A number before the class is more like an id.
        likelihood = Likelihood.NUMBERS_PAIR_UP if pattern in UP_TO_A_NUMBER else Likelihood.NONE
    elif are_few and pattern in ONE_PART:
        likelihood = Likelihood.NUMBERS_PAIR_UP if is_named or are_visits else Likelihood.NONE
    elif are_few and not is_named:
        is_a_start = pattern in (*FOLDERS, *TOP_FOLDERS, *UP_TO_A_NUMBER)
        likelihood = Likelihood.NUMBERS_PAIR_UP if is_a_start else Likelihood.NONE
    elif is_named:
        likelihood = Likelihood.NAMED
    elif _could_be_sites(groups, pattern, are_slices=are_slices) and SERIES_WORDS.isdisjoint(words_after):
        # The word before a volume's number, as in `lung_001`, names a collection. So does a folder of "cases".
        is_a_title = pattern in UP_TO_A_WORD and not are_slices and len(groups) < MOST_SITES
        is_a_collection = is_a_title or pattern in (*ONE_PART, WORD_AND_DIGIT, *TOP_FOLDERS) or "case" in words_after
        likelihood = Likelihood.NONE if is_a_collection else Likelihood.PEOPLE_OR_SITES
    elif pattern in ONE_PART and not are_visits:
        likelihood = Likelihood.NUMBERS_PAIR_UP
    else:
        likelihood = Likelihood.LIKELY
    return Grouping(pattern, groups, likelihood)


def _could_be_an_id(match: re.Match[str]) -> bool:
    path = match.string
    start, end = match.span(1)
    if any(part.start() < edge < part.end() for part in NO_ID_INSIDE.finditer(path) for edge in (start, end)):
        return False
    if any(date.start() < end <= date.end() for date in DATE.finditer(path)):
        return False
    if path[end - 1].isdigit():
        return _word_before_number(path[:end]) not in COUNTED_WORDS and not SHORT_COUNTER.search(path[:end])
    return not set(_words_without_numbers(match[1])) <= SPLIT_WORDS | FOLDER_WORDS | CLASS_WORDS | VISIT_WORDS


def _word_before_number(text: str) -> str:
    """The word that the text's last number belongs to, such as the "p" of `pre_P01`. Empty if there is none."""
    found = re.search(r"([^\W\d_]+)[_. -]?[0-9]+$", text)
    return _words_without_numbers(found[1])[-1] if found else ""


def _could_be_sites(groups: dict[str, list[str]], pattern: str, *, are_slices: bool) -> bool:
    size = median(len(paths) for paths in groups.values() if len(paths) > 1)
    if len(groups) < FEWEST_PATIENTS:
        return True
    if not are_slices or pattern in ONE_PART:
        return size > MOST_VOLUMES_OF_A_PERSON
    return size > MOST_IMAGES_OF_A_PERSON and len(groups) < MOST_SITES


def _join(shared: Collection[list[str]], origins: Callable[[str], list[str]]) -> bool:
    """Whether most groups join paths of several origins, such as sites."""
    return 2 * sum(len({tuple(origins(path)) for path in paths}) > 1 for paths in shared) > len(shared)


def _splits_and_classes(path: str) -> list[str]:
    return [word for word in _words_without_numbers(path) if word in SPLIT_WORDS or word in CLASS_WORDS]


def _differing_words(shared: Iterable[list[str]]) -> set[str]:
    """The words that tell a group's paths apart, by themselves or by their numbers."""
    differing: set[str] = set()
    for paths in shared:
        parts = [set(re.findall(r"[^\W\d_]+[0-9]*", path)) for path in paths]
        differing.update(*map(_words_without_numbers, set.union(*parts) - set.intersection(*parts)))
    return differing


def _words_without_numbers(text: str) -> list[str]:
    return [word for word in words_in(text) if not word.isdecimal()]
