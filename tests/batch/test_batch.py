import csv
import json

import cv2
import numpy as np
import pytest
from PIL import Image

from keras_iris import InputError, Segmenter
from keras_iris.batch import Options, segment_files
from keras_iris.evaluation.metrics import iou


def lines(out):
    return [json.loads(line) for line in (out / "results.jsonl").read_text().splitlines()]


def test_a_folder_as_people_keep_one(portrait, tmp_path):
    image = portrait()[0]
    photos, picture = tmp_path / "photos", Image.fromarray(image)
    names = ["a/eye.png", "b/eye.png", "b/eye.BMP", "b/EYE.tiff", "œil [1].webp", "b/eye.png.png"]
    for name in names:
        (photos / name).parent.mkdir(parents=True, exist_ok=True)
        picture.save(photos / name, lossless=True)
    turned = Image.Exif()
    turned[0x0112] = 6
    picture.rotate(90, expand=True).save(photos / "turned.jpg", exif=turned, quality=95)
    for name in ("._eye.jpg", "Thumbs.db", "broken.jpg"):
        (photos / name).write_bytes(b"not a picture")

    summary = segment_files([photos, photos / "a/eye.png"], tmp_path / "out")
    assert (summary.files, summary.eyes, summary.errors, summary.skipped) == (8, 7, 1, 1)
    (failed,) = (line for line in lines(tmp_path / "out") if "error" in line)
    assert (failed["source"], failed["eyes"]) == (str(photos / "broken.jpg"), [])
    for line in lines(tmp_path / "out"):
        assert all(eye["pupil"]["cx"] == pytest.approx(170, abs=1) for eye in line["eyes"])
    masks = list((tmp_path / "out/masks").rglob("*.png"))
    assert len({str(path).casefold() for path in masks}) == len(list((tmp_path / "out/overlays").rglob("*.jpg"))) == 7
    clean = Segmenter().segment(image).mask
    overlaps = {path: iou(np.asarray(Image.open(path)) > 0, clean) for path in masks}
    assert overlaps.pop(tmp_path / "out/masks/turned.png") > 0.95  # the only lossy file
    assert set(overlaps.values()) == {1}


def test_a_folder_in_use_or_no_input_is_refused(portrait, tmp_path):
    with pytest.raises(InputError, match="No pictures"):
        segment_files([tmp_path], tmp_path / "out")
    Image.fromarray(portrait()[0]).save(tmp_path / "eye.png")
    with pytest.raises(InputError, match="in use"):
        segment_files([tmp_path / "eye.png"], tmp_path)


def test_many_files_on_several_cores_keep_their_order(portrait, tmp_path):
    pictures = [Image.fromarray(portrait(centre=(cx, 115.0))[0]) for cx in (100.0, 200.0)]
    for index in range(120):
        pictures[index % 2].save(tmp_path / f"{index:03}.bmp")
    segment_files([tmp_path], tmp_path / "out", Options(overlays=False, polar=True, quality=True))
    eyes = [line["eyes"][0] for line in lines(tmp_path / "out")]
    assert [eye["pupil"]["cx"] for eye in eyes] == pytest.approx([100, 200] * 60, abs=1)
    assert eyes[0]["quality"]["pupil_dilation"] == pytest.approx(38, abs=2)
    assert Image.open(tmp_path / "out/polar/119.0.png").size == (512, 64)


def test_a_video_gives_a_table_a_plot_and_an_overlay(portrait, tmp_path):
    writer = cv2.VideoWriter(str(tmp_path / "clip.avi"), cv2.VideoWriter.fourcc(*"MJPG"), 25, (320, 240))
    for index in range(12):
        writer.write(np.dstack([portrait(closed=index in (5, 6))[0]] * 3))
    writer.release()
    content = (tmp_path / "clip.avi").read_bytes()
    (tmp_path / "cut.avi").write_bytes(content[: len(content) // 2])
    (tmp_path / "text.mp4").write_text("no video")

    assert segment_files([tmp_path], tmp_path / "out", Options(overlay_video=True)).errors == 2
    rows = list(csv.DictReader((tmp_path / "out/videos/clip.csv").read_text().splitlines()))
    assert [row["blink"] for row in rows] == list("000001100000")
    assert [float(row["time"]) for row in rows] == pytest.approx(np.arange(12) / 25)
    assert float(rows[9]["pupil_to_iris"]) == pytest.approx(0.38, abs=0.02)
    assert cv2.VideoCapture(str(tmp_path / "out/videos/clip.mp4")).get(cv2.CAP_PROP_FRAME_COUNT) == 12
    assert Image.open(tmp_path / "out/videos/clip.png").size == (1000, 300)
