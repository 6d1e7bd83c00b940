import json
import subprocess
import sys
from pathlib import Path
from typing import Any

import numpy as np
import pytest
from iris_demo.self_test import SAMPLES
from PIL import ExifTags, Image

from keras_iris import Segmenter
from keras_iris.data.images import read_image
from keras_iris.drawing import COLOURS

SCRIPT = SAMPLES.parents[1] / "segment.py"
OPEN = SAMPLES / "open.png"


def run_script(*arguments: str | Path) -> subprocess.CompletedProcess[str]:
    return subprocess.run([sys.executable, SCRIPT, *arguments], capture_output=True, text=True)


@pytest.mark.parametrize("boundary", ["maps", "scan-and-cluster"])
def test_it_matches_the_desktop_whatever_the_orientation_tag(boundary: Any, tmp_path: Path) -> None:
    tag = Image.Exif()
    tag[ExifTags.Base.Orientation] = 6
    Image.fromarray(np.rot90(read_image(OPEN))).save(tmp_path / "turned.png", exif=tag)
    done = run_script("--boundary", boundary, OPEN, tmp_path / "turned.png", SAMPLES / "closed.png")
    eye = Segmenter(boundary=boundary).segment(read_image(OPEN))
    assert done.returncode == 0
    assert [json.loads(line)["eyes"] for line in done.stdout.splitlines()] == [[eye.to_json()], [eye.to_json()], []]


def test_the_overlay_tints_the_mask_and_draws_both_ellipses(tmp_path: Path) -> None:
    assert run_script(OPEN, "--out", tmp_path / "new").returncode == 0
    overlay = read_image(tmp_path / "new/open.png.overlay.png")
    eye = Segmenter().segment(read_image(OPEN))
    on_lines = np.zeros_like(eye.mask)
    for ellipse, colour in ((eye.pupil, COLOURS["pupil"]), (eye.limbus, COLOURS["limbus"])):
        y, x = np.nonzero((overlay == colour).all(axis=2))
        assert len(x) > 5 * ellipse.radius
        assert np.abs(ellipse.distance(x, y) - 1).max() * ellipse.radius < 1.5
        on_lines[y, x] = True
    np.testing.assert_array_equal((overlay[..., 1] > overlay[..., 0])[~on_lines], eye.mask[~on_lines])


def test_a_file_it_cannot_read_is_reported_and_the_rest_still_run(tmp_path: Path) -> None:
    (tmp_path / "cut.png").write_bytes(OPEN.read_bytes()[:2000])
    Image.fromarray(read_image(OPEN).astype(np.uint16) * 257).save(tmp_path / "deep.png")
    done = run_script(tmp_path / "missing.png", tmp_path / "cut.png", tmp_path / "deep.png", OPEN)
    lines = [json.loads(line) for line in done.stdout.splitlines()]
    assert done.returncode == 1
    assert [("error" in line, len(line["eyes"])) for line in lines] == [(True, 0)] * 3 + [(False, 1)]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((), "give some pictures"),
        (("--self-test", "--model", "mine.tflite"), "runs the shipped model"),
        (("--model", OPEN, OPEN), "not a keras-iris model"),
        (("a/eye.png", "b/eye.png", "--out", "overlays"), "the same name"),
    ],
)
def test_misuse_is_explained(arguments: tuple[str | Path, ...], message: str) -> None:
    done = run_script(*arguments)
    assert done.returncode != 0
    assert message in done.stderr and "Traceback" not in done.stderr
