"""Who is who: matching the patients in the data with the people in the ledger.

Three kinds of evidence count, in this order:

1. A scan belongs to one person for good, whatever it is called and however it was saved.
2. A patient id says whose a new scan is, unless the scans show that the id has passed to someone else.
3. A file name, or a faint likeness, identifies nobody. It only keeps a newcomer in the split of the vanished person
   whom they might be.
"""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field
from itertools import count as count_from

from pydantic import BaseModel

from scanloom.data.audit.findings import some
from scanloom.data.case import Case
from scanloom.data.splitting.groups import joined_by
from scanloom.data.splitting.ledger import KnownScan, Ledger
from scanloom.data.splitting.signatures import SAME_SCAN, SIMILAR_SCAN, keyed, nearest
from scanloom.errors import InputError
from scanloom.wording import count

IF_NEW = "If these patients are new people, add: --set data.new_patients=true"
# Fewer people than this can leave and arrive in equal numbers by chance.
FEWEST_REPLACED = 5


class Sighting(BaseModel, frozen=True):
    """What the data says about whose a case is."""

    name: str
    patient: str  # the patient's id, or else the case's name
    has_id: bool  # False if `patient` is only the name of a file or of a stack
    image: str  # the pseudonym of the scan's exact pixels; "" for a blank scan
    signature: str  # keyed

    @classmethod
    def of(cls, case: Case, ledger: Ledger) -> Sighting:
        return cls(
            name=case.name,
            patient=case.patient or case.name,
            has_id=case.has_patient_id,
            image=case.pixel_digest and ledger.pseudonym("image", case.pixel_digest),
            signature=case.signature and keyed(case.signature, ledger.secret),
        )


@dataclass
class Person:
    """The cases that share a patient id or an identical scan, and who they are in the ledger."""

    sightings: list[Sighting]
    owners: list[str]  # the people who have had these scans so far, the commonest first
    id_holders: list[str]  # the people who have had these ids so far
    pseudonym: str = ""
    is_new: bool = False
    lookalike: str = ""  # for a new person: a vanished person whom they might be

    @property
    def ids(self) -> list[str]:
        return list(dict.fromkeys(each.patient for each in self.sightings))

    @property
    def has_id(self) -> bool:
        return any(each.has_id for each in self.sightings)


@dataclass
class Recognition:
    people: list[Person]
    known_scans: dict[str, KnownScan]  # by case name: the ledger's record of that case's scan
    withdrawn_cases: set[str]
    ids_are_reused: bool
    vanished: set[str] = field(default_factory=set)


def recognise(sightings: Sequence[Sighting], ledger: Ledger, *, accepts_new: bool) -> Recognition:
    """Find each case's person. Raises where the evidence conflicts, unless `accepts_new` settles it."""
    known = find_known_scans(sightings, ledger)
    withdrawn = withdrawn_scans(sightings, ledger)
    # A withdrawn scan that was filed under a second id must not make that patient the withdrawn one.
    groups = joined_by(sightings, lambda each: each.patient, lambda each: each.name not in withdrawn and each.image)
    people = [_person_of(group, known, ledger) for group in groups]
    # Where both the id and the scans are known, they show whether the id has moved to another person.
    known_twice = [person for person in people if person.has_id and person.owners and person.id_holders]
    moved = sum(set(person.id_holders).isdisjoint(person.owners) for person in known_twice)
    ids_are_reused = ledger.ids_are_reused or 2 * moved > len(known_twice)
    recognition = Recognition(people, known, withdrawn, ids_are_reused)

    _identify_by_scans(people, ledger)
    present = {owner for person in people for owner in person.owners}
    doubts_ids = recognition.ids_are_reused or moved > 0
    unclear = _identify_by_ids(recognition, ledger, present, doubts_ids=doubts_ids)
    unclear += _may_be_withdrawn_people(people, ledger, present)
    if unclear and not accepts_new:
        raise InputError(
            f"It is unclear whose the new scans under these ids are: {some(unclear)}. In an earlier run, each id, or "
            "one like it, belonged to a person who has withdrawn or is in another split.",
            fix=f"If the scans are that person's, restore the earlier id, or remove the scans. {IF_NEW}",
        )
    _identify_the_rest(people, ledger)
    for person in people:
        if person.pseudonym in ledger.withdrawn:
            withdrawn.update(each.name for each in person.sightings)
    recognition.vanished = ledger.expected_people() - present - {person.pseudonym for person in people}
    _find_lookalikes(recognition, ledger)
    if _seem_replaced(recognition, ledger) and not accepts_new:
        raise _replaced_error(recognition, ledger)
    return recognition


def find_known_scans(sightings: Sequence[Sighting], ledger: Ledger) -> dict[str, KnownScan]:
    """The ledger's record of each case's scan, by case name.

    A new image is taken for a re-export only of a scan that is itself no longer in the data, or is withdrawn.
    """
    known = {each.name: ledger.scans[each.image] for each in sightings if each.image in ledger.scans}
    images = {each.image for each in sightings}
    gone = [scan for image, scan in ledger.scans.items() if image not in images or scan.person in ledger.withdrawn]
    return known | _match([each for each in sightings if each.name not in known], gone, SAME_SCAN)


def withdrawn_scans(sightings: Sequence[Sighting], ledger: Ledger) -> set[str]:
    """The names of the cases that hold a withdrawn person's scan, or a copy of one."""
    if not ledger.withdrawn:
        return set()
    scans = {image: scan for image, scan in ledger.scans.items() if scan.person in ledger.withdrawn}
    exact = {each.name for each in sightings if each.image in scans}
    return exact | _match(sightings, scans.values(), SAME_SCAN).keys()


def may_have_withdrawn(sighting: Sighting, ledger: Ledger) -> bool:
    """A cautious answer from one case alone, for deciding whether its pixels may be stored."""
    holder = ledger.holder_of(sighting.patient)
    return holder in ledger.withdrawn or bool(withdrawn_scans([sighting], ledger))


def earlier_splits(recognition: Recognition, ledger: Ledger) -> dict[str, bool]:
    """By patient id: whether the ledger has that person in the test set."""
    splits: dict[str, bool] = {}
    torn = []
    for person in recognition.people:
        if person.pseudonym in ledger.withdrawn:
            continue
        earlier = {person.pseudonym, *person.owners}.difference(ledger.withdrawn)
        found = {ledger.is_test[each] for each in earlier if each in ledger.is_test}
        if len(found) > 1:
            torn.append(person)
        elif found:
            splits |= dict.fromkeys(person.ids, found.pop())
    if torn:
        raise InputError(
            f"Earlier runs trained on some scans of these patients, and tested on others: "
            f"{some(person.ids[0] for person in torn)}. Those runs took the scans for different people's.",
            fix="If the patient ids are now right, the earlier test scores were too good. Start afresh with another "
            "--name.",
        )
    return splits


def record_people(recognition: Recognition, ledger: Ledger) -> None:
    """Enter each person's present ids and scans in the ledger."""
    present = {person.pseudonym for person in recognition.people}
    departed = set(ledger.departed)
    if _seem_replaced(recognition, ledger):  # the user has confirmed it
        departed |= recognition.vanished
    ledger.departed = sorted(departed - present)
    ledger.ids_are_reused = recognition.ids_are_reused
    for person in recognition.people:
        for owner in set(person.owners) - {person.pseudonym, *ledger.withdrawn}:
            ledger.pass_on(owner, person.pseudonym, wholly=owner not in present)
    for person in recognition.people:
        for each in person.sightings:
            ledger.give_id(each.patient, person.pseudonym)
            known = recognition.known_scans.get(each.name)
            if known and known.person not in ledger.withdrawn:
                known.person = person.pseudonym
            if each.image:
                scan = known or KnownScan(person=person.pseudonym)
                ledger.scans[each.image] = scan.model_copy(update={"signature": each.signature})


def _match(sightings: Iterable[Sighting], scans: Iterable[KnownScan], within: int) -> dict[str, KnownScan]:
    signed = [each for each in sightings if each.signature]
    candidates = [scan for scan in scans if scan.signature]
    found = nearest([each.signature for each in signed], [scan.signature for scan in candidates], within)
    return {signed[position].name: candidates[match] for position, match in found.items()}


def _person_of(group: list[Sighting], known: dict[str, KnownScan], ledger: Ledger) -> Person:
    owners = Counter(known[each.name].person for each in group if each.name in known)
    holders = dict.fromkeys(ledger.holder_of(each.patient) for each in group)
    return Person(group, [owner for owner, _ in owners.most_common()], [each for each in holders if each])


def _identify_by_scans(people: Sequence[Person], ledger: Ledger) -> None:
    """Give each person with known scans the pseudonym of those scans' owner.

    Several may have scans of one owner, after a wrong id was corrected. The one who still has the id comes first.
    """
    taken = set()
    for has_the_id in True, False:
        for person in people:
            free = [owner for owner in person.owners if owner not in taken and owner not in ledger.withdrawn]
            free = [owner for owner in free if owner in person.id_holders] if has_the_id else free
            if free and not person.pseudonym:
                person.pseudonym = free[0]
                taken.add(free[0])
    for person in people:
        withdrawn = [owner for owner in person.owners if owner in ledger.withdrawn]
        others = [owner for owner in person.owners if owner not in withdrawn]
        if withdrawn and not others:
            person.pseudonym = withdrawn[0]
        elif withdrawn and set(others).isdisjoint(person.id_holders):
            names = ",".join(each.name for each in person.sightings)
            raise InputError(
                f"Patient {person.ids[0]} has scans of a person who has withdrawn, and of one who has not.",
                fix=f"If they are one person, withdraw {others[0]} too. Otherwise correct the ids, or add: "
                f"--set data.exclude={names}",
            )


def _identify_by_ids(
    recognition: Recognition, ledger: Ledger, present: Collection[str], *, doubts_ids: bool
) -> list[str]:
    """Give a person with only new scans the pseudonym that their id had. Return the ids that are in doubt.

    `present` are the people whose scans are in the data. `doubts_ids` says that ids are known to move between people.
    """
    have_scans = ledger.people_with_scans()
    taken = set(present)
    unclear = []
    for person in recognition.people:
        # The id's last holder is not this person if their scans are elsewhere in the data. But a withdrawn holder's
        # scans may be there under another id, beside a new visit under this one.
        holders = [
            each for each in person.id_holders if each not in taken or (each in ledger.withdrawn and not doubts_ids)
        ]
        if not holders or holders[0] in person.owners:
            continue
        holder = holders[0]
        has_only_an_id = holder not in have_scans  # such as someone who withdrew before any run had seen them
        has_new_scans = any(each.name not in recognition.known_scans for each in person.sightings)
        id_counts = has_only_an_id or (person.has_id and has_new_scans)
        if id_counts and not person.owners and (has_only_an_id or not doubts_ids):
            person.pseudonym = holder
            taken.add(holder)
        elif id_counts and (holder in ledger.withdrawn or _are_in_two_splits([holder, *person.owners], ledger)):
            unclear += person.ids
    return unclear


def _may_be_withdrawn_people(people: Sequence[Person], ledger: Ledger, present: Collection[str]) -> list[str]:
    """The ids of strangers who cannot be told from a withdrawn person."""
    unsigned = ledger.people_with_scans() - {scan.person for scan in ledger.scans.values() if scan.signature}
    ids = []
    for person in people:
        if person.pseudonym or person.owners:
            continue
        if person.has_id:  # such as 7 in place of 007
            earlier = set() if person.id_holders else set(filter(None, map(ledger.holder_of_similar, person.ids)))
        else:  # release 0.1 kept no signatures, so a file of the same name could be the scan, saved again
            earlier = unsigned.intersection(person.id_holders).difference(present)
        if not earlier.isdisjoint(ledger.withdrawn):
            ids += person.ids
    return ids


def _are_in_two_splits(people: Iterable[str], ledger: Ledger) -> bool:
    return len({ledger.is_test[each] for each in people if each in ledger.is_test}) > 1


def _identify_the_rest(people: Sequence[Person], ledger: Ledger) -> None:
    taken = {*ledger.is_test, *ledger.withdrawn, *ledger.ids.values()}
    for person in people:
        if not person.pseudonym:
            person.is_new = not person.owners
            person.pseudonym = _unused_pseudonym(person.ids[0], ledger, taken)
            taken.add(person.pseudonym)


def _unused_pseudonym(patient: str, ledger: Ledger, taken: Collection[str]) -> str:
    """The id's own pseudonym, or another if an earlier person with that id has it."""
    names = (f"{patient}\0{number}" if number else patient for number in count_from())
    return next(each for each in (ledger.pseudonym("patient", name) for name in names) if each not in taken)


def _find_lookalikes(recognition: Recognition, ledger: Ledger) -> None:
    """Pair newcomers with vanished people: by the most similar scan, or else by the name."""
    newcomers = [person for person in recognition.people if person.is_new]
    vanished = {*recognition.vanished, *ledger.departed}
    signed = [(person, each.signature) for person in newcomers for each in person.sightings if each.signature]
    scans = [scan for scan in ledger.scans.values() if scan.person in vanished and scan.signature]
    new, old = [signature for _, signature in signed], [scan.signature for scan in scans]
    nearest_new = nearest(old, new, SIMILAR_SCAN)
    for position, match in nearest(new, old, SIMILAR_SCAN).items():
        if nearest_new[match] == position:
            signed[position][0].lookalike = scans[match].person
    for person in newcomers:
        namesakes = *person.id_holders, *map(ledger.holder_of_similar, person.ids)
        namesake = next((each for each in namesakes if each in vanished), "")
        # A name that has stayed is better evidence than a likeness, which people of similar anatomy also have.
        person.lookalike = namesake or person.lookalike


def _seem_replaced(recognition: Recognition, ledger: Ledger) -> bool:
    """Whether the newcomers may be the vanished people: many have vanished, or a group has, such as one site's."""
    vanished = len(recognition.vanished)
    newcomers = sum(person.is_new for person in recognition.people)
    expected = len(ledger.expected_people())
    if vanished >= max(expected / 2, 2) or vanished >= max(expected / 4, 3):
        return newcomers >= vanished / 2
    return vanished >= FEWEST_REPLACED and 0.8 * vanished <= newcomers <= 2 * vanished


def _replaced_error(recognition: Recognition, ledger: Ledger) -> InputError:
    newcomers = [person.ids[0] for person in recognition.people if person.is_new]
    danger = "train on earlier test patients"
    if ledger.withdrawn:
        danger += ", and on people who have withdrawn"
    return InputError(
        f"The data has lost {count(len(recognition.vanished), 'patient')} of earlier runs, and has "
        f"{count(len(newcomers), 'patient')} whom the ledger does not know: {some(newcomers)}. "
        f"If these are the same people, exported in another way, the run would {danger}.",
        fix=f"If they are the same people, give them their earlier patient ids in a case sheet. {IF_NEW}",
    )
