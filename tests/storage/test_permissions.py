import os
import stat
import tempfile

import pytest
from samples import write_2d_dataset

from scanloom.storage.files import scratch_folder, write_whole
from scanloom.storage.root import open_root


@pytest.fixture(autouse=True)
def usual_umask():
    earlier = os.umask(0o022)
    yield
    os.umask(earlier)


def mode(path):
    return stat.S_IMODE(path.stat().st_mode) & 0o777


@pytest.mark.slow
def test_all_that_is_written_is_private_and_no_character_in_a_path_breaks_it(cli, tmp_path, monkeypatch):
    root = tmp_path / "a%20b ?c=1#ü'\";50%"
    data = write_2d_dataset(tmp_path / "data", "abcdef")
    own = [root / name for name in ("tmp", "run", "masks", "converted", "store")]
    for folder in own:
        folder.mkdir(parents=True)
    monkeypatch.chdir(root)
    monkeypatch.setattr(tempfile, "tempdir", str(root / "tmp"))
    monkeypatch.setenv("XDG_DATA_HOME", str(root / "state"))
    monkeypatch.setenv("SCANLOOM_STORE", str(root / "store"))

    cli("run", data, "--out", "run", "--steps", 2)
    assert "champion" in cli("models", "promote", "data/1").out + cli("models", "list").out
    cli("predict", "models:/data/1", data / "images", "--out", "masks")
    cli("convert", data, "--out", "converted")
    cli("check", data, "--out", "pages/check.html")
    cli("export", "models:/data/1", "--out", "export")

    assert sorted(tmp_path.iterdir()) == [root, data]
    assert {mode(folder) for folder in own} == {0o755}
    # Libraries write into these folders, which are private as a whole.
    inside = root / "state/scanloom/artifacts", root / "export", root / "tmp"
    written = [path for path in root.rglob("*") if path not in own and not set(path.parents) & set(inside)]
    assert root / "state/scanloom/mlflow.db" in written and root / "store/ledgers/data.json" in written
    assert [path for path in written if mode(path) & 0o077] == []
    assert os.umask(0o022) == 0o022


def test_a_readable_ledger_becomes_private_at_its_next_write(tmp_path):
    (ledger := tmp_path / "name.json").write_text("{}")
    assert mode(ledger) == 0o644
    open_root(tmp_path).update("name.json", bytes)
    assert mode(ledger) == 0o600


@pytest.mark.parametrize(
    ("umask", "modes"), [(0o002, (0o770, 0o660)), (0o022, (0o750, 0o640)), (0o077, (0o700, 0o600))]
)
def test_a_setgid_folder_shares_with_its_group_as_far_as_the_umask_allows(tmp_path, umask, modes):
    tmp_path.chmod(0o2775)
    os.umask(umask)
    write_whole(file := tmp_path / "run/work/case.npz", b"pixels")
    assert (mode(file.parent), mode(file)) == modes and mode(tmp_path) == 0o775
    with scratch_folder(tmp_path / "converted") as scratch:
        write_whole(scratch / "scan.png", b"pixels")
        assert mode(scratch / "scan.png") == modes[1]
