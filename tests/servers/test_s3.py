import os
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise

import numpy as np
import pytest
from dags import list_scans, start_run, up_to_training
from samples import (
    QUICK,
    read_array,
    read_slices,
    rows_of,
    write_2d_dataset,
    write_dicom,
    write_nifti,
    write_seg,
    write_sheet,
)

from scanloom.data.open_data import open_data
from scanloom.data.settings import DataSettings
from scanloom.data.splitting.ledger import read_ledger, update_ledger
from scanloom.kubeflow import tasks
from scanloom.kubeflow.failures import PROBLEMS_FILE
from scanloom.kubeflow.form import Form
from scanloom.kubeflow.pages import describe_listing
from scanloom.pipeline import checkpoints, cleanup
from scanloom.pipeline.run_folder import Run
from scanloom.pipeline.steps import convert
from scanloom.storage import s3
from scanloom.storage.root import open_root
from scanloom.training import loop

pytestmark = pytest.mark.servers

VOLUME = np.ones((4, 4, 4), np.uint8)


def start(data, kfp_run, settings="steps=6"):
    return start_run(data, Form("m", search="off", other_settings=settings), kfp_run=kfp_run)


def test_writers_at_once_lose_nothing_of_the_ledger(bucket):
    def add(number):
        return update_ledger("m", lambda ledger: ledger.is_test.update({str(number): True}) or ledger.id)

    with ThreadPoolExecutor(8) as pool:
        ids = set(pool.map(add, range(40)))
    assert (len(read_ledger("m").is_test), ids) == (40, {read_ledger("m").id})


def test_listing_crosses_pages_and_a_name_is_not_a_prefix(bucket):
    place = open_root(f"{bucket.uri}/p")
    s3.in_parallel(lambda number: place.write(f"many/{number:04}", b""), range(1005))
    place.write("many-more", b"kept")
    assert len(place.entries()) == 1006
    place.delete("many")
    assert [entry.name for entry in place.entries()] == ["many-more"]
    assert not place.fetch("many").exists() and place.fetch("many-more").read_bytes() == b"kept"


def test_a_bucket_is_read_like_a_folder(bucket, tmp_path, cli):
    for name in "a b", "c":
        write_dicom(tmp_path / f"data/images/{name}/series", VOLUME, np.eye(4), patient=name)
        write_nifti(tmp_path / f"data/labels/{name}.nii.gz", VOLUME)
    uri = bucket.upload(tmp_path / "data", "data")
    for data in tmp_path / "data", uri:  # the second call would refuse to replace a file that differs
        cli("convert", data, "--out", tmp_path / "out")
    assert len(open_data(f"{bucket.upload(tmp_path / 'out', 'sheet')}/cases.csv", DataSettings()).sources) == 2
    assert [
        source.name for source in open_data(f"{uri}/images/c/series", DataSettings(), with_labels=False).sources
    ] == ["series"]

    write_sheet(tmp_path / "out/cases.csv", [{"image": str(tmp_path / "out/images/c.nii.gz")}])
    assert (
        "lead out of" in cli("convert", bucket.upload(tmp_path / "out", "sheet"), "--out", tmp_path / "x", status=2).err
    )
    assert "NoSuchBucket" in cli("convert", "s3://absent/data", "--out", tmp_path / "x", status=2).err


def test_cases_that_are_not_whole_wait(bucket, tmp_path):
    for name in "images/ready", "labels/ready", "images/unlabelled", "labels/early", "labels/arriving":
        write_nifti(tmp_path / f"data/{name}.nii", VOLUME)
    write_dicom(tmp_path / "data/images/arriving", VOLUME, np.eye(4))
    run = Run.open(start(bucket.upload(tmp_path / "data", "data"), "1"))
    assert "Ready: 1 case," in describe_listing(list_scans(run.folder), goes_on=True)
    arriving, unlabelled, early = run.store.root.read("waiting.txt").decode().splitlines()
    assert (arriving, unlabelled) == ("arriving: images/arriving is still arriving", "unlabelled: it has no label yet")
    assert early.startswith(f"{bucket.uri}/data/labels/early.nii")


def test_a_case_waits_for_all_of_its_channels(bucket, tmp_path):
    for name in "a_0000", "a_0001", "b_0000", "c_0001":
        write_nifti(tmp_path / f"data/imagesTr/{name}.nii", VOLUME)
        write_nifti(tmp_path / f"data/labelsTr/{name[0]}.nii", VOLUME)
    (tmp_path / "data/dataset.json").write_text('{"channel_names": {"0": "T1", "1": "T2"}}')
    list_scans(folder := start(bucket.upload(tmp_path / "data", "data"), "1"))
    assert open_root(folder).read("waiting.txt") == b"b: a channel has not arrived\nc: a channel has not arrived\n"


def test_an_object_that_changes_after_the_fingerprint_is_not_read(bucket, tmp_path):
    folder = start(bucket.upload(write_2d_dataset(tmp_path / "a", "abc"), "data"), "1")
    list_scans(folder)
    bucket.upload(write_2d_dataset(tmp_path / "b", "b", seed=1), "data")
    with pytest.raises(SystemExit, match=r"changed\safter\sit\swas\slisted"):
        tasks.audit(folder, os.devnull)
    assert b"b.png changed after it was listed" in open_root(folder).read(PROBLEMS_FILE)


def test_shards_convert_each_new_case_once_and_clean_drops_outdated_ones(bucket, tmp_path, monkeypatch, cli):
    def converted_by_shard(kfp_run):
        folder = start(f"{bucket.uri}/data", kfp_run)
        run, listed = Run.open(folder), list_scans(folder)
        shards, new = convert.count_shards(run, listed), [convert.count_new(run, listed)]
        for shard in range(1, shards + 1):
            tasks.convert(folder, f"{shard} of {shards}")
            new.append(convert.count_new(run, listed))
        return [before - after for before, after in pairwise(new)]

    monkeypatch.setattr(convert, "CASES_PER_SHARD", 4)
    bucket.upload(write_2d_dataset(tmp_path / "a", "abcdefghij"), "data")
    assert converted_by_shard("1") == [4, 3, 3]
    bucket.upload(write_2d_dataset(tmp_path / "b", "az", seed=1), "data")
    assert (converted_by_shard("2"), converted_by_shard("3")) == ([2], [0])

    cli("run", f"{bucket.uri}/data", "--out", tmp_path / "run", "--name", "m", *QUICK)
    cli("clean", "m")
    assert len(bucket.names("store/cases/")) == 2 * 12, "the three unfinished runs may still need every case"
    monkeypatch.setattr(cleanup, "IDLE_SECONDS", 0)
    cli("clean", "m")
    assert len(bucket.names("store/cases/")) == 2 * 11
    cli("models", "withdraw", "m", "c")
    assert len(bucket.names("store/cases/")) == 2 * 10
    assert converted_by_shard("4") == [0]


def test_large_scans_are_shared_among_pods_by_their_size(bucket, tmp_path, monkeypatch):
    folder = start(bucket.upload(write_2d_dataset(tmp_path / "a", "abcde"), "data"), "1")
    run, listed = Run.open(folder), list_scans(folder)
    size = sum(file.stat().st_size for file in tmp_path.glob("a/*/*"))
    for bytes_per_shard, shards in (size, 1), (size // 3 + 1, 3), (1, 5):
        monkeypatch.setattr(convert, "BYTES_PER_SHARD", bytes_per_shard)
        assert convert.count_shards(run, listed) == shards


def test_a_new_pod_carries_on_from_the_checkpoint_in_the_store(bucket, tmp_path, monkeypatch):
    form = Form("pre-empted", search="off", other_settings="steps=6")
    data = bucket.upload(write_2d_dataset(tmp_path / "a", "abcde"), "data")
    folder = start_run(data, form)
    up_to_training(folder)
    save, saved = checkpoints.CheckpointFiles.save, []

    def save_until_pre_empted(self, state):
        save(self, state)
        saved.append(state["history"]["steps"])
        if saved[-1] == 4:
            raise KeyboardInterrupt

    monkeypatch.setattr(loop, "SECONDS_BETWEEN_CHECKPOINTS", 0)
    monkeypatch.setattr(checkpoints.CheckpointFiles, "save", save_until_pre_empted)
    with pytest.raises(SystemExit, match="A retry carries on"):
        tasks.train(folder, 0)
    s3._process_copies.cache_clear()  # a new pod has an empty disk
    tasks.train(folder, 0)
    assert saved == [1, 2, 3, 4, 5, 6]


def test_a_pacs_export_in_a_bucket_is_matched_by_reference(bucket, cli, tmp_path):
    mask = np.random.default_rng(0).random((200, 200, 8)) < 0.5  # its SEG is longer than a fetched header
    for patient in "ab":
        folder = write_dicom(tmp_path / "pacs/heap", 9 * mask, np.eye(4), patient=patient)
        write_seg(tmp_path / f"pacs/other/{patient}1", read_slices(folder, PatientID=patient), {"organ": mask})
    cli("convert", bucket.upload(tmp_path / "pacs", "pacs"), "--out", tmp_path / "out")
    rows = rows_of(tmp_path / "out")
    assert [row["patient"] for row in rows] == ["a", "b"]
    assert all((read_array(tmp_path / "out" / row["label"]) == mask).all() for row in rows)
