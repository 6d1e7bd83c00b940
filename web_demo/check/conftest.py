"""The built site, served on this machine, and Chromium with a rendered video as its camera."""

import contextlib
import http.server
import os
import shutil
import subprocess
import sys
import threading
from functools import partial
from pathlib import Path

import numpy as np
import pytest
from playwright.sync_api import expect, sync_playwright

from keras_iris import read_image

ROOT = Path(__file__).resolve().parents[2]
SAMPLES = ROOT / "android_demo/iris_demo/samples"
SHOTS = ROOT / "build/web-check"
SIZES = {"phone": {"width": 390, "height": 844}, "desktop": {"width": 1280, "height": 800}}
QUIET = ["--disable-quic", "--disable-background-networking", "--disable-component-update", "--disable-sync"]
expect.set_options(timeout=120_000)


@contextlib.contextmanager
def served(folder):
    """Yields its address, and the list of requests that reach it."""
    requests = []

    class Handler(http.server.SimpleHTTPRequestHandler):
        def log_message(self, *_):
            requests.append(f"{self.command} {self.path}")

    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, directory=folder)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}", requests
        server.shutdown()


@pytest.fixture(scope="session")
def serve():
    return served


@pytest.fixture(scope="session")
def build(tmp_path_factory):
    def built(*model):
        folder = tmp_path_factory.mktemp("site") / "app"
        subprocess.run([sys.executable, ROOT / "web_demo/build.py", folder, *model], check=True)
        return folder

    return built


@pytest.fixture(scope="session")
def folder(build):
    return build()


@pytest.fixture(scope="session")
def site(folder):
    """Below the host's root, as on most static hosts."""
    with served(folder.parent) as (address, requests):
        yield f"{address}/app/", requests


@pytest.fixture(scope="session")
def frames():
    """Two seconds of 640x480, with a blink."""
    eye, shut = (read_image(SAMPLES / f"{name}.png").repeat(2, 0).repeat(2, 1) for name in ("open", "closed"))
    eye, shut = (np.pad(pixels, ((0, 480), (0, 640)), mode="edge")[:480, :640] for pixels in (eye, shut))
    return [eye] * 14 + [shut] * 6


@pytest.fixture(scope="session")
def browser(frames, tmp_path_factory):
    video, colourless = tmp_path_factory.mktemp("camera") / "eye.y4m", bytes([128]) * (640 * 480 // 2)
    lumas = (np.rint(frame * (219 / 255) + 16).astype(np.uint8).tobytes() for frame in frames)
    video.write_bytes(b"YUV4MPEG2 W640 H480 F10:1 Ip C420jpeg\n" + b"".join(b"FRAME\n" + y + colourless for y in lumas))
    camera = ["--use-fake-device-for-media-stream", f"--use-file-for-fake-video-capture={video}"]
    chromium = os.environ.get("CHROMIUM") or shutil.which("chromium") or shutil.which("google-chrome")
    if not chromium:
        pytest.fail("This needs Chromium on the PATH, or its path in CHROMIUM.")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=[*QUIET, *camera])


@pytest.fixture(scope="session")
def visit(browser):
    def opened(address, size="phone", **options):
        page = browser.new_context(viewport=SIZES[size], device_scale_factor=2, **options).new_page()
        page.shoot = lambda name: page.screenshot(path=SHOTS / f"{size}-{name}.png")
        page.goto(address)
        return page

    return opened


@pytest.fixture(scope="module", params=SIZES)
def ready(request, visit, site):
    page = visit(site[0], request.param, permissions=["camera", "clipboard-read", "clipboard-write"])
    page.shoot("loading")
    expect(page.locator("#screen-measure")).to_be_visible()
    page.shoot("opening")
    yield page
    page.context.close()


@pytest.fixture
def page(ready):
    ready.get_by_role("link", name="Measure").click()
    ready.get_by_label("Maps").check()
    return ready
