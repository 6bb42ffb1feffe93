import pytest

from scanloom.errors import InputError
from scanloom.migrations.formats import StoredFormat

MADE_UP = StoredFormat(
    current=3,
    migrations={1: lambda stored: {"millimetres": 10 * stored["centimetres"]}, 2: lambda stored: stored | {"axis": 0}},
)


@pytest.mark.parametrize(
    "stored",
    [{"format": 1, "centimetres": 2}, {"format": 2, "millimetres": 20}, {"format": 3, "millimetres": 20, "axis": 0}],
)
def test_migrations_run_in_order_from_the_stored_format(stored):
    assert MADE_UP.upgrade(stored, "a.json") == {"format": 3, "millimetres": 20, "axis": 0}


@pytest.mark.parametrize(("number", "fix"), [(4, "upgrade scanloom"), (0, "Make it again")])
def test_a_format_without_a_migration_is_refused(number, fix):
    with pytest.raises(InputError, match=f"a.json has format version {number}.*{fix}"):
        MADE_UP.upgrade({"format": number}, "a.json")


def test_a_format_that_is_no_number_counts_as_damage():
    with pytest.raises(ValueError, match="not a whole number"):
        MADE_UP.upgrade({"format": "3"}, "a.json")
