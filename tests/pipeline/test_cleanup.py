import os

import pytest
from samples import write_2d_dataset

from scanloom.config.loading import load_config
from scanloom.pipeline import cleanup
from scanloom.pipeline.run_folder import start_in_store
from scanloom.pipeline.runner import Runner
from scanloom.pipeline.withdrawal import withdraw
from scanloom.storage.root import home


@pytest.fixture
def run(tmp_path, monkeypatch):
    """An unfinished run whose five cases are converted."""
    monkeypatch.setenv("SCANLOOM_STORE", str(tmp_path / "store"))
    data = write_2d_dataset(tmp_path / "data", "abcde")
    run = start_in_store(str(data), load_config(overrides={"name": "m"}), "1")
    Runner(run).run_until("split")
    return run


def test_clean_removes_conversions_with_a_wrong_seal_once_no_run_is_busy(run, monkeypatch):
    cache = run.cases
    keys = set(cache.entries())
    for suffix in ".json", ".npz":  # a seal covers the key, so the copy's is wrong
        cache.root.write(f"old{suffix}", cache.root.read(f"{min(keys)}{suffix}"))
    assert cleanup.clean("m") == 0
    monkeypatch.setattr(cleanup, "IDLE_SECONDS", 0)
    would_free = cleanup.clean("m", dry_run=True)
    assert set(cache.entries()) == {*keys, "old"}
    assert cleanup.clean("m") == would_free
    assert {entry.name.partition(".")[0] for entry in cache.root.entries()} == keys


def test_clean_removes_idle_batch_progress_and_withdraw_removes_all(run):
    def left():
        return [entry.name for entry in (home() / "predictions").entries()]

    for name in "1/.problems.txt", "progress-idle/case", "progress-recent/case":
        home().write(f"predictions/{name}", b"case")
    for name in "1/.problems.txt", "progress-idle/case":
        os.utime(home().local(f"predictions/{name}"), (0, 0))
    assert cleanup.clean("m", dry_run=True) == 4 and len(left()) == 3
    assert cleanup.clean("m") == 4 and left() == ["1/.problems.txt", "progress-recent/case"]
    withdraw("m", "a")
    assert left() == ["1/.problems.txt"]
