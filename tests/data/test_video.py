from fractions import Fraction

import av
import cv2
import numpy as np
import pytest
from PIL import Image

from keras_iris import InputError, Video

LEVELS = list(range(10, 250, 10))


def write_video(path, codec="libx264", form="yuv420p", audio_seconds=0, first=0, turn=0, **options):
    """Frames that grow lighter in turn, at 30 a second."""
    with av.open(str(path), "w") as container:
        stream = container.add_stream(codec, 30, options, width=64, height=48, pix_fmt=form)
        sound = container.add_stream("pcm_s16le", 8000, layout="mono") if audio_seconds else None
        if turn:
            stream.set_display_rotation(turn)
        for index, level in enumerate(LEVELS):
            pixels = np.full(
                (48, 64), level * 4 + 1 if form == "gray16le" else level, "<u2" if form == "gray16le" else "u1"
            )
            frame = av.VideoFrame.from_ndarray(pixels, "gray16le" if form == "gray16le" else "gray")
            frame.pts, frame.time_base = index + first, Fraction(1, 30)
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
        if sound:
            silence = av.AudioFrame.from_ndarray(np.zeros((1, 8000 * audio_seconds), np.int16), "s16", "mono")
            silence.sample_rate, silence.pts = 8000, 0
            container.mux([*sound.encode(silence), *sound.encode()])
    return path


def read(source, **options):
    video = Video(source, **options)
    return np.array([(frame.mean(), video.time) for frame in video]).T


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("a.mp4", {}),
        ("b-frames.avi", {"bf": "3"}),
        ("long-audio.mkv", {"audio_seconds": 5}),
        ("raw.h264", {}),
        ("a.ts", {}),
        ("a.flv", {}),
        ("raw.mjpeg", {"codec": "mjpeg", "form": "yuvj420p"}),
    ],
)
def test_every_frame_comes_in_order_at_its_time(tmp_path, name, options):
    levels, times = read(write_video(tmp_path / name, **options), frame_rate=30)
    assert levels == pytest.approx(LEVELS, abs=4)
    assert times == pytest.approx(np.arange(24) / 30, abs=1e-3)


def test_a_trimmed_file_is_not_damaged(tmp_path):
    levels, times = read(write_video(tmp_path / "trimmed.mp4", first=-5))
    assert (levels, times[0]) == (pytest.approx(LEVELS[5:], abs=4), 0)


@pytest.mark.parametrize(
    ("name", "options", "rate"),
    [
        ("a.tif", {}, 50),
        ("a.gif", {"duration": 100}, 10),
        ("a.png", {"duration": 100}, 10),
        ("a.webp", {"duration": 100}, 10),
    ],
)
def test_stacks_and_animations(tmp_path, name, options, rate):
    first, *rest = (Image.new("L", (64, 48), level) for level in LEVELS)
    first.save(tmp_path / name, save_all=True, append_images=rest, **options)
    levels, times = read(tmp_path / name, frame_rate=50)
    assert (levels, times) == (pytest.approx(LEVELS, abs=2), pytest.approx(np.arange(24) / rate))


def test_deep_video_keeps_its_low_bits(tmp_path):
    assert read(write_video(tmp_path / "a.mkv", "ffv1", "gray16le"))[0].tolist() == [4 * level + 1 for level in LEVELS]


def test_a_turned_video_is_upright_as_opencv_shows_it(tmp_path):
    path = write_video(tmp_path / "a.mp4", turn=90)
    assert next(iter(Video(path))).shape == cv2.VideoCapture(str(path)).read()[1].shape == (64, 48, 3)


def test_a_bad_frame_costs_only_itself_and_is_reported(tmp_path):
    content = bytearray(write_video(tmp_path / "a.avi", "mjpeg", "yuvj420p").read_bytes())
    starts = [index for index in range(len(content)) if content[index : index + 3] == b"\xff\xd8\xff"]
    content[starts[22] : starts[23] - 10] = bytes(starts[23] - 10 - starts[22])
    (tmp_path / "a.avi").write_bytes(content)
    numbers = []
    with pytest.raises(InputError, match="at frame 22"):
        numbers.extend(number for number, _ in Video(tmp_path / "a.avi").numbered())
    assert numbers == [*range(22), 23]


@pytest.mark.parametrize("name", ["a.mkv", "a.avi"])
def test_a_file_cut_short_gives_its_frames_and_then_says_so(tmp_path, name):
    content = write_video(tmp_path / name, "ffv1", "gray").read_bytes()
    (tmp_path / name).write_bytes(content[: -700 if name == "a.avi" else -300])
    frames = []
    with pytest.raises(InputError, match="cut short or damaged"):
        frames.extend(Video(tmp_path / name))
    assert 0 < len(frames) < 24


TROUBLES = {"trimmed.mp4": 33, "stack.tif": 6, "ten-bit.mkv": 8, "bad-frame.avi": 47, "cut-short.mp4": 40}


def test_the_troublesome_videos(real_data):
    for path in (real_data / "troubles/videos").iterdir():
        video, times, damaged = Video(path), [], False
        try:
            times.extend(video.time for _ in video)
        except InputError:
            damaged = True
        assert (len(times), damaged) == (TROUBLES.get(path.name, 48), path.stem in ("bad-frame", "cut-short")), path
        assert (np.diff(times) > 0).all(), path
