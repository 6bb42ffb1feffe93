"""The report in Chromium, with no network: by itself, in a frame sandboxed as KFP's is, and in print."""

import html
import json
import shutil

import numpy as np
import pytest
from playwright.sync_api import expect, sync_playwright
from samples import oblique_affine, tiny_encoder, write_2d_dataset, write_nifti, write_sheet

import scanloom
from scanloom.data.phantoms import make_phantom

pytestmark = pytest.mark.servers

LAPTOP = {"width": 1280, "height": 680}
QUIET = ["--disable-background-networking", "--disable-quic", "--host-resolver-rules=MAP * ~NOTFOUND"]
LABEL = "<script>window.ran = 1</script>"


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    root, rows = tmp_path_factory.mktemp("page"), []
    for number in range(24):
        files = {part: root / f"data/{part}/{number}.nii" for part in ("image", "label")}
        for file, array in zip(files.values(), make_phantom((24, 20, 30), np.random.default_rng(number)), strict=True):
            write_nifti(file, array, oblique_affine((1, 1.2, 0.8)))
        side = ("train", "test")[number % 2]
        rows.append(files | {"case": f"case{number}", "site": ("North", "South")[number % 3 > 0], "split": side})
    (root / "data/dataset.json").write_text(json.dumps({"labels": {"1": "organ", "2": LABEL}}))
    scanloom.run(write_sheet(root / "data/cases.csv", rows), root / "run", name="page", steps=30)
    return root / "run"


@pytest.fixture
def page():
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=QUIET)
        page, trouble = browser.new_page(viewport=LAPTOP, offline=True), []
        page.on("request", lambda request: request.url.startswith(("file:", "data:")) or trouble.append(request.url))
        page.on("console", lambda message: trouble.append(message.text))
        page.on("pageerror", lambda error: trouble.append(error))
        yield page
        browser.close()
    assert not trouble


def column(frame, place):
    return frame.locator(f".sortable tbody tr > :nth-child({place})").all_inner_texts()


def test_the_first_screen_has_the_verdict(run, page, tmp_path):
    page.goto((run / "report.html").as_uri())
    dice = json.loads((run / "metrics.json").read_text())["summary"]["dice"]
    texts = {"trained": "U-Net", "result": f"{dice:.3f}", "promotion": "Champion", "next": "worst cases"}
    for section, text in texts.items():
        expect(page.locator(f"#{section}")).to_contain_text(text)
        expect(page.locator(f"#{section}")).to_be_in_viewport(ratio=1)
    expect(page.locator("#result")).to_contain_text(f"The weakest label is {LABEL}")
    expect(page.locator("#next")).to_contain_text(f"scores poorly on {LABEL}")  # after so few steps
    assert page.evaluate("window.ran") is None and page.get_by_role("button", name=LABEL).count() == 1
    assert page.evaluate("[...document.images].every(picture => picture.naturalWidth > 0)")
    page.screenshot(path=tmp_path / "whole.png", full_page=True)
    page.set_viewport_size({"width": 400, "height": 800})
    assert page.evaluate("document.documentElement.scrollWidth") == 400


def test_cases_sort_and_slices_slide_inside_kfps_sandbox(run, page):
    content = html.escape((run / "report.html").read_text())
    page.set_content(f'<iframe sandbox="allow-scripts" width="1000" height="600" srcdoc="{content}"></iframe>')
    frame = page.frame_locator("iframe")
    for descending in False, True:
        frame.get_by_role("button", name="Mean").click()
        scores = list(map(float, column(frame, 3)))
        assert len(set(scores)) > 5 and scores == sorted(scores, reverse=descending)
    frame.get_by_role("button", name="Case").press("Enter")
    assert column(frame, 1) == [f"case{number}" for number in range(1, 24, 2)]

    figure = frame.locator("figure").first
    before = figure.locator("img:visible").get_attribute("src"), figure.locator("output").inner_text()
    figure.get_by_label("Slice").press("ArrowRight")
    expect(figure.locator("img:visible")).not_to_have_attribute("src", before[0])
    assert int(figure.locator("output").inner_text().split()[0]) > int(before[1].split()[0])


def test_print_shows_every_case_and_no_control(run, page, tmp_path):
    page.goto((run / "report.html").as_uri())
    page.emulate_media(media="print")
    page.set_viewport_size({"width": 700, "height": 1000})  # A4, within its margins
    assert page.locator("input:visible").count() == 0 and page.locator("figure img:visible").count() == 3
    is_cut = "each => each.scrollHeight > each.clientHeight + 1 || each.scrollWidth > each.clientWidth + 1"
    assert not page.evaluate(f"[...document.querySelectorAll('.scroll')].some({is_cut})")
    assert page.pdf(path=tmp_path / "report.pdf", format="A4").startswith(b"%PDF")


def test_a_classifier_that_is_held_back_says_so(page, cli, tmp_path):
    data = write_2d_dataset(tmp_path / "held", map(str, range(16)))
    rows = [{"image": f"images/{n}.png", "class": "ab"[n % 2], "split": ("train", "test")[n > 9]} for n in range(16)]
    options = *tiny_encoder(tmp_path), "--steps", "2", "--set", "plan.resize=64,64", "--set", "plan.batch=4"
    for out in "first", "second":
        cli("run", write_sheet(data / "cases.csv", rows), "--out", tmp_path / out, *options)
    page.goto((tmp_path / "second/report.html").as_uri())
    expect(page.locator("#promotion")).to_contain_text("Not promoted")
    expect(page.locator("#next")).to_contain_text("scanloom models promote held/2")
    page.get_by_role("button", name="True class").click()
    assert column(page, 3) == list("aaabbb")
    page.screenshot(path=tmp_path / "whole.png", full_page=True)
