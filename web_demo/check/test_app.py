"""The browser app in Chromium, against the desktop's results."""

import csv
import gzip
import io
import re
import time
from pathlib import Path

import pytest
from PIL import Image
from playwright.sync_api import expect

from keras_iris import Segmenter, Tracker, matching
from keras_iris.batch import Options, segment_files
from keras_iris.renderer.identities import render_identity
from keras_iris.runtime.model_file import model_path

ROOT = Path(__file__).resolve().parents[2]
OPEN, CLOSED = (ROOT / f"android_demo/iris_demo/samples/{name}.png" for name in ("open", "closed"))
OLD_MODEL = ROOT / "tests/stored/format-1/irunet-mobile.tflite"


def give(page, button, path):
    with page.expect_file_chooser() as chooser:
        page.get_by_role("button", name=button).press("Enter")
    chooser.value.set_files(path)


def saved_rows(page):
    with page.expect_download() as download:
        page.get_by_role("button", name="Save CSV").click()
    return list(csv.DictReader(io.StringIO(download.value.path().read_text())))


def assert_agrees(row, eye, scale=1.0, within=0.5):
    for part, outline in (("pupil", eye.pupil), ("iris", eye.limbus)):
        found = [float(row[f"{part}_{name}"]) / scale for name in ("x", "y", "radius")]
        assert found == pytest.approx([outline.cx, outline.cy, outline.radius], abs=within)


def assert_accessible(page):
    page.evaluate((ROOT / "web_demo/node_modules/axe-core/axe.min.js").read_text())
    assert [(v["id"], v["nodes"][0]["html"]) for v in page.evaluate("axe.run({preload: false})")["violations"]] == []
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")


@pytest.mark.parametrize(("label", "boundary"), [("Maps", "maps"), ("Scan-and-Cluster", "scan-and-cluster")])
def test_a_file_gives_the_desktops_result_and_its_name_stays_text(page, label, boundary, tmp_path):
    path = tmp_path / f"=1+<b>{boundary}.png"
    path.write_bytes(OPEN.read_bytes())
    page.get_by_label(label).check()
    give(page, "Open file", path)
    expect(page.locator("#status")).to_have_text(f"One eye in {path.name}")
    (row,) = saved_rows(page)
    assert row["source"] == f"'{path.name}"
    assert_agrees(row, Segmenter(boundary=boundary).segment(OPEN))
    assert_accessible(page)


def test_a_turned_photo_of_50_megapixels(page, tmp_path):
    small, tag = Image.open(OPEN), Image.Exif()
    tag[0x0112], scale = 6, int((50e6 / (small.width * small.height)) ** 0.5) + 1
    small.rotate(90, expand=True).resize((small.height * scale, small.width * scale)).save(
        tmp_path / "big.jpg", exif=tag
    )
    give(page, "Take photo", tmp_path / "big.jpg")
    expect(page.locator("#status")).to_have_text("One eye in big.jpg")
    expect(page.locator("#timing")).to_contain_text("shrunk")
    assert_agrees(*saved_rows(page), Segmenter().segment(OPEN), scale, within=2)


def test_no_eye_and_wrong_files_each_get_an_answer(page):
    give(page, "Open file", CLOSED)
    expect(page.locator("#status")).to_contain_text("No open eye")
    page.shoot("no-eye")
    give(page, "Open file", ROOT / "LICENSE")
    expect(page.get_by_role("alert")).to_contain_text("LICENSE is not a picture")
    page.shoot("wrong-file")
    give(page, "Open your model", OPEN)
    expect(page.get_by_role("alert")).to_contain_text("open.png: not a keras-iris model")
    give(page, "Open your model", model_path("irunet-mobile").with_stem("irunet-mobile-standalone"))
    expect(page.get_by_role("alert")).to_contain_text("is a standalone file")
    give(page, "Open file", OPEN)
    expect(page.locator("#status")).to_have_text("One eye in open.png")


def test_the_live_camera_follows_an_eye_through_a_blink(page, frames):
    page.get_by_role("button", name="Live camera").click()
    for state in ("open", "shut", "open"):
        page.wait_for_function("state => document.querySelector('#eyes').textContent.endsWith(state)", arg=state)
    page.shoot("live")
    assert_accessible(page)
    page.get_by_role("button", name="Stop camera").click()
    expect(page.get_by_role("button", name="Live camera")).to_be_visible()
    rows = saved_rows(page)
    assert {row["eye"] for row in rows} - {""} == {"0"}
    assert all(row["pupil_mm"] == "" for row in rows if row["state"] == "shut")
    assert_agrees(next(row for row in rows if row["state"] == "open"), Segmenter().segment(frames[0]), within=1.5)


def test_this_device_passes_and_its_figures_can_be_copied(page, frames):
    page.get_by_role("link", name="This device").click()
    page.get_by_role("button", name="Run the test").click()
    expect(page.locator("#outcome")).to_contain_text("Passed")
    page.get_by_role("button", name="Copy the figures").click()
    expect(page.get_by_role("button", name="Copied")).to_be_visible()
    copied = page.evaluate("navigator.clipboard.readText()")
    assert copied.count("\npass ") == 8
    page.shoot("device")
    assert_accessible(page)
    tracker, began = Tracker(Segmenter()), time.perf_counter()
    assert all(tracker.follow(frames[0]).mask.any() for _ in range(300))
    native, here = (time.perf_counter() - began) / 0.3, float(re.search(r"Tracked .*: ([\d.]+) ms", copied)[1])
    print(
        *copied.splitlines()[2:5],
        f"A tracked frame takes {here / native:.1f} times the native {native:.2f} ms",
        sep="\n",
    )


def test_two_eyes_are_compared_as_on_the_desktop_and_nothing_is_stored(page, tmp_path):
    pictures = [render_identity(0, identity, shot, 400)[0] for identity, shot in ((1, 0), (1, 1), (2, 0))]
    codes = [matching.encode(pixels, Segmenter().segment(pixels)) for pixels in pictures]
    page.get_by_role("link", name="Compare").click()
    expect(page.locator("#verdict")).to_have_text("same eye")
    distance = float(re.search(r"distance is ([\d.]+),", page.locator("#detail").inner_text())[1])
    assert distance == pytest.approx(matching.compare(*codes[:2]).distance, abs=0.02)
    page.shoot("compare")
    assert_accessible(page)
    Image.fromarray(pictures[2]).save(tmp_path / "other.png")
    give(page, "Second picture", tmp_path / "other.png")
    expect(page.locator("#verdict")).to_have_text("different eyes")
    give(page, "First picture", CLOSED)
    expect(page.locator("#detail")).to_have_text("In the first picture: No open eye is found.")
    assert (
        page.evaluate("indexedDB.databases().then(all => all.length + localStorage.length + sessionStorage.length)")
        == 0
    )


def test_a_users_own_model_opens_in_the_page(page):
    give(page, "Open file", OPEN)
    give(page, "Open your model", OLD_MODEL)
    expect(page.locator("#about")).to_contain_text("irunet-mobile.tflite")
    page.get_by_role("link", name="This device").click()
    page.get_by_role("button", name="Run the test").click()
    expect(page.locator("#outcome")).to_contain_text("not compared")
    page.get_by_role("link", name="Measure").click()
    assert_agrees(*saved_rows(page), Segmenter(OLD_MODEL).segment(OPEN))


def test_only_the_sites_own_files_are_fetched_and_nothing_can_be_sent_away(page, site, folder, serve, tmp_path):
    with serve(tmp_path) as (elsewhere, arrived):
        send = f"fetch('{elsewhere}/leak', {{mode: 'no-cors'}}).then(() => 'sent', () => 'blocked')"
        assert [context.evaluate(send) for context in (page, *page.workers)] == ["blocked", "blocked"]
    assert arrived == []
    own = {f"GET /app/{path.relative_to(folder)}" for path in folder.rglob("*")} | {"GET /app/"}
    assert {re.sub(r"\?(fast|compatible)$", "", request) for request in site[1]} <= own


def test_a_built_in_model_is_self_tested_offline_and_a_refused_camera_is_explained(visit, build, serve):
    with serve(build(OLD_MODEL)) as (address, _):
        page = visit(address, permissions=[])
        expect(page.locator("#screen-measure")).to_be_visible()
        page.wait_for_function("() => navigator.serviceWorker.controller !== null", timeout=120_000)
    page.context.new_cdp_session(page).send("Network.clearBrowserCache")
    page.reload()
    expect(page.locator("#status")).to_have_text("One eye in a rendered eye")
    assert_agrees(*saved_rows(page), Segmenter(OLD_MODEL).segment(OPEN))
    page.get_by_role("button", name="Live camera").click()
    expect(page.get_by_role("alert")).to_contain_text("The camera was refused")
    page.shoot("refused")
    page.get_by_role("link", name="This device").click()
    page.get_by_role("button", name="Run the test").click()
    expect(page.locator("#outcome")).to_contain_text("Passed")
    page.context.close()


def test_a_visit_downloads_at_most_17_megabytes(folder):
    files = [path for path in folder.rglob("*") if path.is_file() and "litert-compatible" not in path.name]
    size = sum(len(gzip.compress(path.read_bytes(), 6)) for path in files)
    print(f"{size / 1e6:.1f} MB gzipped")
    assert size <= 17e6


def test_a_batchs_review_page_filters_and_its_overlay_video_plays(visit, frames, tmp_path):
    names = {"<img src=x onerror=alert(1)> #1 & 50%.png": OPEN, "shut.png": CLOSED}
    for name, source in names.items():
        (tmp_path / name).write_bytes(source.read_bytes())
    first, *rest = (Image.fromarray(frame[:241, :321]) for frame in frames[:3])
    first.save(tmp_path / "stack.tif", save_all=True, append_images=rest)
    segment_files([tmp_path], tmp_path / "out", Options(overlay_video=True))
    page = visit((tmp_path / "out/index.html").as_uri(), "desktop")
    expect(page.locator("main figcaption span")).to_have_text([str(tmp_path / name) for name in reversed(names)])
    page.wait_for_function("() => [...document.images].every(image => image.naturalWidth > 0)")
    page.shoot("review")
    page.get_by_label("Show").select_option("no eye")
    expect(page.locator("main figure")).to_have_count(1)
    page.goto((tmp_path / "out/videos/stack.mp4").as_uri())
    page.wait_for_function("() => document.querySelector('video').readyState >= 2")
    assert page.evaluate("document.querySelector('video').videoWidth") == 322
    page.context.close()
