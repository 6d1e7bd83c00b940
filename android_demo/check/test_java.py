"""The app's Android-free classes and its bridge, with the real model, against the desktop's Segmenter."""

import queue
import threading
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pytest
from desktop_backing import implement, start_java
from jpype import JByte, JClass
from numpy.typing import NDArray
from PIL import Image

from iris_demo import bridge
from iris_demo.self_test import MODEL, SAMPLES
from keras_iris import Eye, Segmenter
from keras_iris.data.images import read_image
from keras_iris.drawing import draw_overlay
from keras_iris.runtime.model_file import attach_spec, read_spec
from keras_iris.runtime.spec import Thresholds

CORE = "org.kerasiris.demo.core"
both_methods = pytest.mark.parametrize("boundary", ["maps", "scan-and-cluster"])


@pytest.fixture(scope="module", autouse=True)
def java(built: Path) -> None:
    start_java(built / "classes")


def rgba_picture(pixels: NDArray) -> Any:
    image = Image.fromarray(pixels).convert("RGBA")
    return JClass(f"{CORE}.Picture").ofRgba(image.tobytes(), image.width, image.height, 4 * image.width)


def camera_frame(upright: NDArray, clockwise_degrees: int) -> Any:
    """As a sensor gives it: lying on its side, and with padding after every row but the last."""
    sensor = np.asarray(Image.fromarray(upright).rotate(clockwise_degrees, expand=True))
    height, width = sensor.shape
    plane = JClass("java.nio.ByteBuffer").wrap(JByte[:](np.pad(sensor, ((0, 0), (0, 24))).tobytes()[:-24]))
    return JClass(f"{CORE}.Picture").ofLuma(plane, width, height, width + 24, clockwise_degrees)


def start_engine() -> Any:
    decoder = implement(f"{CORE}.Engine.Decoder", decode=lambda file: rgba_picture(read_image(str(file))))
    return JClass(f"{CORE}.Engine")(decoder)


def assert_shows(finding: Any, pixels: NDArray, eyes: list[Eye]) -> None:
    shown = np.frombuffer(finding.rgba, np.uint8).reshape(finding.height, finding.width, 4)
    np.testing.assert_array_equal(shown[..., :3], draw_overlay(pixels, eyes))
    assert (shown[..., 3] == 255).all()
    assert all(f"limbus {eye.limbus.radius:.1f} px" in str(finding.report) for eye in eyes)


@both_methods
@pytest.mark.parametrize(("name", "has_eye"), [("open", True), ("dilated", True), ("closed", False)])
def test_a_colour_still_matches_the_desktop(name: str, has_eye: bool, boundary: Any) -> None:
    pixels = (read_image(SAMPLES / f"{name}.png")[..., None] * [1, 0.8, 0.6]).astype(np.uint8)
    finding = start_engine().analyse(rgba_picture(pixels), boundary == "scan-and-cluster", False)
    eyes = Segmenter(boundary=boundary).segment_all(np.asarray(Image.fromarray(pixels).convert("RGBA")))
    assert bool(eyes) == has_eye
    assert_shows(finding, pixels, eyes)
    report = str(finding.report)
    assert (f"limbus {eyes[0].limbus.radius:.1f} px" if has_eye else "no eye") in report
    assert boundary in report


@both_methods
@pytest.mark.parametrize("degrees", [0, 90, 180, 270])
def test_camera_frames_are_upright_and_tracked_as_on_the_desktop(degrees: int, boundary: Any) -> None:
    eye, blink = read_image(SAMPLES / "open.png"), read_image(SAMPLES / "closed.png")
    frames = [eye, np.roll(eye, 4, axis=1), blink, np.roll(eye, 9, axis=1)]
    engine = start_engine()
    tracked = list(Segmenter(boundary=boundary).track(frames))
    assert [found is not None for found in tracked] == [True, True, False, True]
    for frame, found in zip(frames, tracked, strict=True):
        finding = engine.analyse(camera_frame(frame, degrees), boundary == "scan-and-cluster", True)
        assert_shows(finding, frame, [found] if found else [])


def test_the_live_view_follows_both_eyes() -> None:
    eye = read_image(SAMPLES / "open.png")
    report = str(start_engine().analyse(camera_frame(np.hstack([eye, eye[:, ::-1]]), 90), False, True).report)
    assert "eye 0: radii" in report and "eye 1: radii" in report


def test_it_opens_on_an_eye_and_passes_its_self_test() -> None:
    engine = start_engine()
    assert str(engine.analyse(engine.openingPicture(), False, False).report).count("limbus") == 1
    report = str(engine.selfTest())
    assert report.startswith("PASS"), report
    assert "NOT TESTED" not in report


def test_an_own_model_is_used_but_not_vouched_for(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    own = tmp_path / "own-model.tflite"
    own.write_bytes(MODEL.read_bytes())
    with pytest.warns(UserWarning, match="Duplicate name"):  # The later description wins.
        attach_spec(own, replace(read_spec(MODEL), thresholds=Thresholds(mask=0.9)))
    monkeypatch.setattr(bridge, "OWN_MODEL", own)
    engine, pixels = start_engine(), read_image(SAMPLES / "open.png")
    eyes = Segmenter(own).segment_all(pixels)
    assert eyes[0].mask.sum() < Segmenter().segment(pixels).mask.sum()
    assert_shows(engine.analyse(camera_frame(pixels, 0), False, False), pixels, eyes)
    report = str(engine.selfTest())
    assert report.startswith("PASS: irunet-mobile.tflite")
    assert "NOT TESTED: your own model" in report


@pytest.mark.parametrize(("width", "height", "size"), [(2048, 1536, 1), (3024, 4032, 2), (8160, 6120, 4)])
def test_large_photos_are_decoded_small(width: int, height: int, size: int) -> None:
    assert JClass(f"{CORE}.Picture").sampleSize(width, height) == size


@pytest.mark.parametrize(
    ("sensor", "faces_user", "turns"), [(90, False, [90, 0, 270, 180]), (270, True, [270, 0, 90, 180])]
)
def test_the_camera_turns_with_the_display(sensor: int, faces_user: bool, turns: list[int]) -> None:
    picture = JClass(f"{CORE}.Picture")
    assert [picture.cameraDegrees(sensor, display, faces_user) for display in (0, 90, 180, 270)] == turns


def test_the_worker_drops_late_frames_keeps_stills_and_outlives_a_failure() -> None:
    worker = JClass(f"{CORE}.Worker")(start_engine)
    done: queue.Queue[str] = queue.Queue()
    release = threading.Event()

    def on_failure(failure: Any) -> None:
        done.put(str(failure.getClass().getSimpleName()))

    worker.offer(lambda _: done.put(f"first frame {release.wait(30)}"), on_failure)
    worker.offer(lambda _: done.put("late frame"), on_failure)
    worker.submit(lambda engine: engine.decode(None), on_failure)
    worker.submit(lambda _: done.put("still"), on_failure)
    release.set()
    assert [done.get(timeout=30) for _ in range(3)] == ["first frame True", "NullPointerException", "still"]
