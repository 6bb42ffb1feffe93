"""The ledger of release 0.1, which knew people only by their ids."""

from collections import defaultdict


def ids_to_people(stored: dict) -> dict:
    """From format 1 to 2. The images that have had exactly the same ids become one person.

    Ids that merely overlap are not joined: when files without patient ids are renumbered, each name passes from one
    person to the next. Format 1 also tied ids together by their cases' names, and those ties are dropped.
    """
    images_by_ids = defaultdict(list)
    for key, ids in stored.pop("owners").items():
        if key.startswith("image-"):
            images_by_ids[tuple(ids)].append(key)
    is_test_image = stored.pop("is_test_image")
    is_test = dict(stored["is_test"])
    scans: dict[str, dict] = {}
    people_by_id = defaultdict(list)
    for ids, images in sorted(images_by_ids.items(), key=lambda pair: len(pair[0])):
        person = ids[0] if len(ids) == 1 else images[0].replace("image", "patient")
        is_test[person] = is_test_image[images[0]]
        scans |= {image: {"person": person} for image in images}
        for each in ids:
            people_by_id[each].append(person)

    def people_of(ids: list[str]) -> set[str]:
        return {person for each in ids for person in people_by_id.get(each, [each])}

    without_images = {each: each for each in (*stored["is_test"], *stored["withdrawn"])}
    return stored | {
        "is_test": is_test,
        "scans": scans,
        "ids": without_images | {each: people[0] for each, people in people_by_id.items()},
        "shared_ids": {each: people for each, people in people_by_id.items() if len(people) > 1},
        "withdrawn": sorted(people_of(stored["withdrawn"])),
        "fitted_on": {version: sorted({*ids, *people_of(ids)}) for version, ids in stored["fitted_on"].items()},
    }
