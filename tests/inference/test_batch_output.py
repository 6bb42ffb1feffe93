import csv
from concurrent.futures import ThreadPoolExecutor

import pytest

from scanloom.errors import InputError
from scanloom.inference.batch_output import BatchOutput
from scanloom.storage.root import open_root

COLUMNS = {"volumes.csv": ["case", "value"], "thickness.csv": ["case", "value"]}


def start(folder, protected=(), *, overwrite=False):
    return BatchOutput(open_root(folder), COLUMNS, dict(protected), overwrite=overwrite)


def add(output, case, value, *, has_mask=True):
    output.add(
        case, {name: [{"value": value}] for name in COLUMNS}, {f"{case}.png": value.encode()} if has_mask else {}
    )


def values_in(table):
    return {row["case"]: row["value"] for row in csv.DictReader(table.read_text("utf-8-sig").splitlines())}


def test_calls_at_the_same_time_lose_no_row_and_one_of_them_gets_a_contested_name(tmp_path):
    outputs = [start(tmp_path) for _ in range(8)]

    def predict(number):
        add(outputs[number], f"own{number}", str(number))
        try:
            add(outputs[number], "contested", str(number))
        except InputError:
            return None
        finally:
            outputs[number].write_tables()
        return str(number)

    with ThreadPoolExecutor(8) as pool:
        (winner,) = filter(None, pool.map(predict, range(8)))
    expected = {f"own{number}": str(number) for number in range(8)} | {"contested": winner}
    assert [values_in(tmp_path / name) for name in COLUMNS] == [expected, expected]
    assert {file.name for file in tmp_path.iterdir()} == {*COLUMNS, *(f"{case}.png" for case in expected)}


@pytest.mark.parametrize("order", [(0, 1), (1, 0)])
def test_rows_describe_the_mask_that_was_written_last(tmp_path, order):
    outputs = start(tmp_path), start(tmp_path, overwrite=True)
    add(outputs[0], "scan", "first")
    add(outputs[1], "scan", "second")
    for index in order:
        outputs[index].write_tables()
    assert values_in(tmp_path / "volumes.csv") == {"scan": (tmp_path / "scan.png").read_text()} == {"scan": "second"}


def test_a_class_that_another_call_has_written_meanwhile_is_kept(tmp_path):
    first, second = (start(tmp_path, {"volumes.csv": "value"}) for _ in range(2))
    add(first, "scan", "benign", has_mask=False)
    for case in "scan", "other":
        add(second, case, "malignant", has_mask=False)
    first.write_tables()
    with pytest.raises(InputError, match="another value for scan"):
        second.write_tables()
    assert values_in(tmp_path / "volumes.csv") == {"other": "malignant", "scan": "benign"}
