"""The ledger of release 0.1, which knew people only by their ids."""


def ids_to_people(stored: dict) -> dict:
    """From format 1 to 2. Ids that have shared an image become one person, whose pseudonym is the first of those ids.

    Format 1 also tied ids together by their cases' names. Those ties are dropped, since a file name is no identity.
    """
    from scipy.cluster.hierarchy import DisjointSet  # slow to import

    ids_by_image = {key: ids for key, ids in stored.pop("owners").items() if key.startswith("image-")}
    del stored["is_test_image"]  # an image is in its owners' split
    people = DisjointSet([*stored["is_test"], *stored["withdrawn"]])
    for first, *others in ids_by_image.values():
        for other in others:
            people.merge(first, other)
    person_of = {each: min(ids) for ids in people.subsets() for each in ids}
    return stored | {
        "ids": person_of,
        "scans": {image: {"person": person_of[ids[0]]} for image, ids in ids_by_image.items()},
        "withdrawn": sorted({person_of[each] for each in stored["withdrawn"]}),
        "fitted_on": {
            version: sorted({*ids, *(person_of[each] for each in ids)}) for version, ids in stored["fitted_on"].items()
        },
    }
