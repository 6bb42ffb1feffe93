"""The manual's commands and examples run as written, with tiny budgets. Its reference matches the code."""

import json
import re
import runpy
import shlex
import shutil
from pathlib import Path

import mlflow
import numpy as np
import pytest
from fake_kfp import FakeKfp
from loopback import ROOT, serving
from samples import (
    FLUID,
    read_slices,
    retina,
    square,
    tiny_encoder,
    write_2d_dataset,
    write_2d_image,
    write_dicom,
    write_nifti,
    write_rtstruct,
)

from scanloom.cli import commands
from scanloom.cli.arguments import build_parser
from scanloom.config.schema import Config
from scanloom.data.phantoms import make_phantom
from scanloom.kubeflow import server
from scanloom.migrations.formats import GENOTYPE_FORMAT, LEDGER_FORMAT, MODEL_FORMAT, RUN_FORMAT
from scanloom.registry.client import tracking_uri
from scanloom.studies import local

FILES = {"README.md": ROOT / "README.md"} | {
    file.relative_to(ROOT / "docs").as_posix(): file for file in sorted(ROOT.glob("docs/**/*.md"))
}
PAGES = {page: file.read_text() for page, file in FILES.items()}
BLOCK = re.compile(r"^ *```(sh|python)\n(.*?)^ *```", re.MULTILINE | re.DOTALL)
WITH_EXAMPLES = [page for page, text in PAGES.items() if re.search("```(sh|python)[^`]*scanloom [a-z]", text)]
TINY = "--steps 2"
START_FROM_A_RUN = "how-to/predict.md", "how-to/change-a-run.md", "how-to/export.md"


def commands_in(block):
    for line in block.replace("\\\n", " ").splitlines():
        found = re.match(r" *(uv run )?scanloom (.*)", line)
        if found:
            yield shlex.split(re.sub(r"--(minutes|steps) [\d.]+", TINY, found[2]), comments=True)


def write_data(page):
    """`DATA` as the page describes it."""
    for number in range(12):
        if page == "oct.md":
            scan, label, _ = retina(number)
            label[label == FLUID] += number % 4  # the page names seven labels
            for part, array in ("images", scan), ("labels", label):
                write_2d_image(Path(f"DATA/{part}/{number}.png"), array)
        elif page == "tasks.md":
            write_2d_image(Path(f"DATA/{'ab'[number % 2]}/{number}.png"), retina(number)[0])
        elif page in ("README.md", "registry.md") or page.startswith("how-to/"):
            scan, label = make_phantom((16, 16, 12), np.random.default_rng(number))
            write_nifti(Path(f"DATA/images/{number}.nii.gz"), scan)
            write_nifti(Path(f"DATA/labels/{number}.nii.gz"), label)
        else:
            write_2d_dataset(Path("DATA"), [str(number)], seed=number)
    if page == "data.md":
        write_2d_dataset(Path("EYES"), [f"eye{eye:02}_{scan:02}" for eye in range(1, 5) for scan in range(1, 4)])
        for number, patient in enumerate(["P1", "P2", "P3"]):
            folder = Path("PACS", patient)
            write_dicom(
                folder, np.random.default_rng(number).integers(900, size=(12, 12, 3)), np.eye(4), patient=patient
            )
            outlines = {"Liver": [(0, square(1, 5))], f"GTV_{number}": [(1, square(6, 10))]}
            write_rtstruct(folder / "rtstruct.dcm", read_slices(folder, PatientID=patient), outlines)
    scan = min(Path("DATA").glob("*/0.*"))
    shutil.copytree(scan.parent, "NEW_SCANS")
    shutil.copyfile(scan, "scan.nii.gz")


class StudyBeganError(Exception):
    pass


@pytest.mark.parametrize("page", WITH_EXAMPLES)
def test_a_pages_examples_run(page, cli, tmp_path, monkeypatch):
    def begin(*_):
        raise StudyBeganError

    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path))
    monkeypatch.chdir(tmp_path)
    (tmp_path / "pipelines").symlink_to(ROOT / "pipelines")
    monkeypatch.setattr(server, "SECONDS_BETWEEN_POLLS", 0)
    monkeypatch.setattr(commands, "DEMO_SETTINGS", commands.DEMO_SETTINGS | {"minutes": 0.05})
    monkeypatch.setenv("SCANLOOM_KFP_TOKEN", "t0ken")
    write_data(page)
    if page in START_FROM_A_RUN:
        for words in commands_in("".join(block for _, block in BLOCK.findall(PAGES["how-to/train.md"]))):
            cli(*words)
    with serving(kfp := FakeKfp(token="t0ken", namespace=None)) as url:
        monkeypatch.setenv("KF_PIPELINES_ENDPOINT", url)
        for language, block in BLOCK.findall(PAGES[page]):
            if language == "python":
                mlflow.set_tracking_uri(tracking_uri())
                exec(block, {})
            for words in commands_in(block):
                words = [url if word.startswith("http://localhost") else word for word in words]
                kfp.states += ["SUCCEEDED"]
                if words[:2] == ["kubeflow", "build"]:  # test_containers.py runs it, against a fake engine
                    build_parser().parse_args(words)
                elif "--study" in words:  # up to the first of its many runs
                    options = "--set", "super_resolution.perceptual=auto", "--overwrite"
                    with monkeypatch.context() as patch, pytest.raises(StudyBeganError):
                        patch.setattr(local, "train_and_score", begin)
                        cli(*words, *options)
                elif "chest-xray" in words:
                    cli(*words, *tiny_encoder(tmp_path))
                else:
                    cli(*words)
                if page == "registry.md" and words[0] == "run":  # two steps do not earn a first champion
                    cli("models", "promote", "NAME/1")


def test_commands_options_and_settings_in_running_text_exist():
    reference, settings = PAGES["reference.md"], Config().flat()
    sections = "|".join({key.partition(".")[0] for key in settings if "." in key})
    for page, text in PAGES.items():
        for command, rest in re.findall(r"`scanloom ((?:models |kubeflow )?[a-z]+)([^`]*)`", text):
            (row,) = re.findall(rf"^\| `scanloom {command}[ `].*", reference, re.MULTILINE)
            assert all(option in row for option in re.findall(r"--[a-z-]+", rest)), (page, command)
        for key in re.findall(rf"(?<![\w/.])(?:{sections})\.[a-z_]+\b(?!\.)", text):
            assert key in settings or key.endswith((".py", ".md", ".onnx", ".safetensors")), (page, key)


def test_links_lead_somewhere():
    for page, text in PAGES.items():
        for file, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", text):
            target = FILES[page].parent / file if file else FILES[page]
            assert target.exists(), (page, file)
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE) if anchor else [""]
            assert anchor in [re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings], (
                page,
                anchor,
            )


def test_the_readme_lists_every_page():
    for page in PAGES.keys() - {"README.md"}:
        assert f"](docs/{page}" in PAGES["README.md"], page


def test_the_reference_is_current():
    page = runpy.run_path(ROOT / "docs/write_reference.py")["reference_page"]()
    assert PAGES["reference.md"] == page, "run `python docs/write_reference.py`"
    source = "".join(file.read_text() for file in ROOT.glob("src/**/*.py"))
    assert all(f"`{name}`" in page for name in re.findall(r'"(SCANLOOM_\w+)"', source))


def test_each_stored_format_is_documented_and_has_a_sample():
    formats = [each.current for each in (MODEL_FORMAT, RUN_FORMAT, LEDGER_FORMAT, GENOTYPE_FORMAT)]
    assert re.findall(r"^\| a .* \| (\d+) \|$", PAGES["faults.md"], re.MULTILINE) == list(map(str, formats))
    files = "run/model/model.json", "run/run.json", "ledger.json", "run/genotype.json"
    samples = [
        [json.loads((run / file).read_text())["format"] for file in files]
        for run in ROOT.glob("tests/stored/*/pictures")
    ]
    assert formats in samples, "run `python tests/stored/write.py NAME`"
