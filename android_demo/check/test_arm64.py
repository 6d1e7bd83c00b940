"""The real script and the shipped model on ARM64 with tflite-runtime 2.14, against the desktop's LiteRT."""

import json
import math
import subprocess
import zipfile
from itertools import batched
from pathlib import Path
from typing import Any

import numpy as np
import pytest
from places import DEMO, HOST, ROOT, TOOLS

from iris_demo.self_test import MODEL, MOST_GAP, SAMPLES, Found, boundary_gap
from keras_iris import Ellipse, Segmenter
from keras_iris.data.images import read_image
from keras_iris.runtime.network import TFLiteNetwork

METHODS = ("maps", "scan-and-cluster")
PICTURES = 100
WITHIN_PIXELS = 0.5
LEAST_SHARES = {"maps": 0.9, "scan-and-cluster": 0.8}
"""The aim is 0.95; see docs/phone.md."""


def on_arm64(*arguments: str | Path) -> str:
    """Python 3.11 that sees only the checkout, NumPy 1.26, tflite-runtime and Pillow."""
    system = TOOLS / "arm64"
    emulator = [HOST / "bin/qemu-aarch64-static", "-cpu", "cortex-a76", "-L", system]
    environment = {"PYTHONPATH": f"{ROOT}:{DEMO}:{TOOLS / 'arm64-packages'}", "PYTHONNOUSERSITE": "1"}
    command = [*emulator, system / "usr/bin/python3.11", *arguments]
    done = subprocess.run(command, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def on_desktop(segmenter: Segmenter, path: Path) -> Found:
    return {"eyes": [eye.to_json() for eye in segmenter.segment_all(read_image(path))]}


def shift(found: Found, expected: Found) -> float:
    """The largest change in any centre coordinate or radius; infinite if an eye or a pupil comes or goes."""

    def circles(result: Found) -> list[tuple[float, float, float]]:
        ellipses = [Ellipse(**eye[part]) for eye in result["eyes"] for part in ("pupil", "limbus") if eye[part]]
        return [(ellipse.cx, ellipse.cy, ellipse.radius) for ellipse in ellipses]

    ours, theirs = circles(found), circles(expected)
    return float(np.abs(np.subtract(ours, theirs)).max(initial=0)) if len(ours) == len(theirs) else math.inf


@pytest.fixture(scope="module")
def pictures(tmp_path_factory: pytest.TempPathFactory) -> list[Path]:
    """The first scenes of seed 2028 that hold an eye, easy or hard. Those with none would agree for free.

    They are stored as release 0.2.6 rendered them, so that the floors do not move with the renderer's dice.
    """
    folder = tmp_path_factory.mktemp("eyes")
    with zipfile.ZipFile(DEMO / "check/eyes.zip") as stored:
        stored.extractall(folder)
    return sorted(folder.iterdir())


@pytest.fixture(scope="module")
def script_results(pictures: list[Path]) -> dict[str, tuple[Found, ...]]:
    lines = on_arm64(DEMO / "check/each_method.py", ",".join(METHODS), *pictures).splitlines()
    return dict(zip(METHODS, batched(map(json.loads, lines), len(pictures), strict=True), strict=True))


def test_the_emulated_machine_is_what_the_docs_say() -> None:
    code = "import platform, numpy, tflite_runtime as t; print(platform.machine(), t.__version__, numpy.__version__)"
    assert on_arm64("-c", code).split() == ["aarch64", "2.14.0", "1.26.4"]


def test_the_scripts_self_test_passes() -> None:
    report = on_arm64(DEMO / "segment.py", "--self-test")
    print(report)
    assert report.startswith("PASS")


@pytest.mark.parametrize(("method", "sample"), [("maps", "open.png"), ("scan-and-cluster", "dark.png")])
def test_reference_kernels_give_the_desktops_bits(method: Any, sample: str, tmp_path: Path) -> None:
    """Given the same window. NumPy's float sums differ between processors, so a window can be a step off."""
    record = tmp_path / "passes.npz"
    arguments = ["--reference-kernels", "--boundary", method, SAMPLES / sample]
    found = json.loads(on_arm64(DEMO / "check/record_passes.py", record, *arguments))
    network, passes = TFLiteNetwork(MODEL, reference_kernels=True), np.load(record)
    assert len(passes["windows"]) >= 2
    for window, logits in zip(passes["windows"], passes["logits"], strict=True):
        np.testing.assert_array_equal(logits, network(window))
    gap = boundary_gap(found, on_desktop(Segmenter(network, method), SAMPLES / sample))
    print(f"{len(passes['windows'])} passes are bit-identical, and the outlines are {gap:.3f} px apart")
    assert gap <= MOST_GAP


@pytest.fixture(scope="module", params=METHODS)
def boundary(request: pytest.FixtureRequest) -> str:
    return request.param


@pytest.fixture(scope="module")
def shifts(boundary: Any, pictures: list[Path], script_results: dict[str, tuple[Found, ...]]) -> np.ndarray:
    """For each picture, how far default kernels on ARM64 move a centre or a radius."""
    segmenter = Segmenter(boundary=boundary)
    found = script_results[boundary]
    pairs = [(ours, on_desktop(segmenter, path)) for ours, path in zip(found, pictures, strict=True)]
    assert sum(bool(theirs["eyes"]) for _, theirs in pairs) >= 0.8 * PICTURES
    pixels = np.array([shift(*pair) for pair in pairs])
    shares = ", ".join(f"{np.mean(pixels <= limit):.0%} within {limit} px" for limit in (0.5, 1, 2, 5))
    print(f"{boundary}, {PICTURES} pictures: median {np.median(pixels):.2f} px, {shares}")
    return pixels


def test_default_kernels_find_the_desktops_boundaries_in_the_median(shifts: np.ndarray) -> None:
    assert np.median(shifts) <= WITHIN_PIXELS


def test_default_kernels_find_the_desktops_boundaries_in_most_pictures(shifts: np.ndarray, boundary: Any) -> None:
    assert np.mean(shifts <= WITHIN_PIXELS) >= LEAST_SHARES[boundary]
