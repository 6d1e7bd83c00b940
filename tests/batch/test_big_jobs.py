import csv
import json
import os
import resource
import signal
import subprocess
import sys
import time

import cv2
import joblib
import numpy as np
import pytest
from PIL import Image

from keras_iris import InputError, Segmenter, to_dataframe
from keras_iris.batch import Options, segment_files
from keras_iris.progress import Progress


def sources(out):
    return [json.loads(line)["source"] for line in (out / "results.jsonl").read_text().splitlines()]


def table(path):
    return list(csv.DictReader(path.read_text().splitlines()))


def stack(path, frames):
    first, *rest = map(Image.fromarray, frames)
    first.save(path, save_all=True, append_images=rest)


@pytest.fixture
def photos(portrait, tmp_path):
    def make(count):
        (tmp_path / "photos").mkdir()
        Image.fromarray(portrait()[0]).save(tmp_path / "eye.bmp")
        for index in range(count):
            os.link(tmp_path / "eye.bmp", tmp_path / "photos" / f"{index:04}.bmp")
        return tmp_path / "photos"

    return make


def command(folder, out):
    return [sys.executable, "-m", "keras_iris", "segment", folder, "--out", out, "--no-overlays"]


def is_running(group):
    """Zombies do not count: a container may have nothing that reaps them."""
    listed = subprocess.run(["ps", "-e", "-o", "pgid=,stat="], capture_output=True, text=True).stdout
    return any(pgid == str(group) and stat[0] != "Z" for pgid, stat in map(str.split, listed.splitlines()))


def test_a_killed_batch_leaves_no_worker_and_goes_on_with_each_picture_once(photos, tmp_path):
    folder, out = photos(1500), tmp_path / "out"
    process = subprocess.Popen(command(folder, out), start_new_session=True, stderr=subprocess.DEVNULL)
    while process.poll() is None and not ((out / "results.jsonl").exists() and (out / "results.jsonl").stat().st_size):
        time.sleep(0.01)
    process.kill()
    assert process.wait() == -signal.SIGKILL
    deadline = time.monotonic() + 60
    while is_running(process.pid) and time.monotonic() < deadline:
        time.sleep(0.1)
    assert not is_running(process.pid)
    first = (out / "masks/0000.png").stat().st_mtime_ns
    with (out / "results.jsonl").open("a") as results:
        results.write('{"source": "torn')
    with pytest.raises(InputError, match="other flip"):
        segment_files([folder], out, Options(overlays=False, flip=True))
    assert segment_files([folder], out, Options(overlays=False)).eyes == 1500
    assert sources(out) == sorted(map(str, folder.iterdir()))
    assert (out / "masks/0000.png").stat().st_mtime_ns == first


def test_a_full_disk_leaves_whole_lines_and_the_batch_can_go_on(photos, tmp_path):
    folder, out = photos(40), tmp_path / "out"
    done = subprocess.run(
        command(folder, out),
        capture_output=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (5000, 5000)),
    )
    assert done.returncode == 2
    assert 0 < len(sources(out)) < 40
    assert segment_files([folder], out, Options(overlays=False)).eyes == 40


def test_a_stopped_video_is_done_again_and_a_finished_one_is_not(portrait, tmp_path):
    class Stopping(Progress):
        def update(self, task, done, total):
            if (task, done) == ("b.tif", 2):
                raise KeyboardInterrupt

    Image.fromarray(portrait()[0]).save(tmp_path / "a.png")
    stack(tmp_path / "b.tif", [portrait()[0]] * 4)
    with pytest.raises(KeyboardInterrupt):
        segment_files([tmp_path], tmp_path / "out", progress=Stopping())
    for _ in range(2):
        segment_files([tmp_path], tmp_path / "out")
        assert sources(tmp_path / "out") == [str(tmp_path / "a.png")] + [str(tmp_path / "b.tif")] * 4


def test_a_dask_cluster_takes_the_batch(photos, portrait, tmp_path):
    from distributed import Client

    folder = photos(4)
    for name in ("a.tif", "b.tif"):
        stack(folder / name, [portrait()[0]] * 3)
    options = {"n_workers": 1, "threads_per_worker": 2, "host": "127.0.0.1", "dashboard_address": None}
    with Client(**options) as client, joblib.parallel_config(backend="dask"):
        assert segment_files([folder], tmp_path / "out").eyes == 10
        assert all(client.run(lambda: "keras_iris.batch.videos" in sys.modules).values())


def test_the_table_has_a_row_for_each_miss_and_names_stay_text(portrait, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Image.fromarray(portrait()[0]).save("=1+1.png")
    Image.fromarray(portrait(closed=True)[0]).save("<b>shut.png")
    summary = segment_files(["."], "out", Options(iris_mm=12, opening=True))
    shut, found = table(tmp_path / "out/results.csv")
    assert (summary.misses, summary.doubtful, shut["pupil_x"], found["source"]) == (1, 0, "", "'=1+1.png")
    assert float(found["pupil_mm"]) == pytest.approx(0.38 * 12, abs=0.15)
    assert "<b>shut" not in (tmp_path / "out/index.html").read_text()
    assert np.asarray(Image.open("out/openings/=1+1.png"))[115, 250] == 255
    assert to_dataframe("out").pupil_x.round().fillna(0).tolist() == [0, 170]


def test_two_eyes_have_their_own_rows_blinks_and_strips(portrait, tmp_path):
    halves = {"o": portrait()[0], "s": portrait(closed=True)[0]}
    script = ["oo", "oo", "so", "so", "oo", "oo", "os", "oo"]
    stack(tmp_path / "clip.tif", [np.hstack([halves[a], halves[b][:, ::-1]]) for a, b in script])
    segment_files([tmp_path / "clip.tif"], tmp_path / "out", Options(frame_rate=10, polar=True, quality=True))
    rows = table(tmp_path / "out/videos/clip.csv")
    assert [(row["eye"], row["state"][0]) for row in rows] == [
        (str(i), s) for both in script for i, s in enumerate(both)
    ]
    assert all(bool(row["pupil_radius"]) == (row["state"] == "open") for row in rows)
    blinks = table(tmp_path / "out/blinks/clip.csv")
    assert [(b["eye"], b["start"], b["duration"]) for b in blinks] == [("0", "0.2", "0.2"), ("1", "0.6", "0.1")]
    assert len(list((tmp_path / "out/polar/clip").iterdir())) == 13
    assert len(to_dataframe(tmp_path / "out")) == 16
    assert to_dataframe(Segmenter().track(tmp_path / "clip.tif")).pupil_mm.count() in (6, 7)


def test_a_failed_overlay_is_an_error(portrait, tmp_path):
    stack(tmp_path / "wide.tif", [np.zeros((2, 40_000), np.uint8)] * 2)  # wider than H.264 allows
    assert segment_files([tmp_path / "wide.tif"], tmp_path / "out", Options(overlay_video=True)).errors == 1
    assert not list((tmp_path / "out").rglob("*.mp4"))


def test_a_webcam_is_read_until_ctrl_c(portrait, tmp_path, monkeypatch):
    class Capture:
        def __init__(self, number):
            self.left = 5 if number == 0 else None

        def isOpened(self):
            return self.left is not None

        def get(self, _):
            return 30.0

        def read(self):
            if not self.left:
                raise KeyboardInterrupt
            self.left -= 1
            return True, np.dstack([portrait()[0]] * 3)

        def release(self):
            released.append(True)

    released = []
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(cv2, "VideoCapture", Capture)
    assert segment_files(["0"], "out").eyes == 5
    assert [row["state"] for row in table(tmp_path / "out/videos/camera-0.csv")] == ["open"] * 5
    assert released
    assert segment_files([1], "other").errors == 1
