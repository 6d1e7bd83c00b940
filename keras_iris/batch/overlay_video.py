"""Frames into an H.264 MP4, which browsers play."""

import contextlib
from collections.abc import Callable, Iterator
from fractions import Fraction
from pathlib import Path
from typing import Any

import av
import numpy as np
from numpy.typing import NDArray

from keras_iris.files import written_whole

TICK = Fraction(1, 90000)


@contextlib.contextmanager
def overlay_writer(path: Path, frame_rate: float) -> Iterator[Callable[[NDArray[np.uint8], float], None]]:
    """Yields a function that takes an RGB frame and its time. A failed write raises OSError."""
    last_tick = -1

    def write(pixels: NDArray[np.uint8], time: float) -> None:
        nonlocal last_tick
        even = np.pad(pixels, ((0, len(pixels) % 2), (0, pixels.shape[1] % 2), (0, 0)), mode="edge")
        if last_tick < 0:
            encoder.height, encoder.width = even.shape[:2]
        frame = av.VideoFrame.from_ndarray(even, format="rgb24")
        frame.pts = last_tick = max(round(time / TICK), last_tick + 1)
        frame.time_base = TICK
        container.mux(stream.encode(frame))

    try:
        with written_whole(path) as partial:
            with av.open(f"file:{partial.absolute()}", "w", "mp4", {"movflags": "faststart"}) as container:
                rate = Fraction(frame_rate).limit_denominator(1001)
                stream: Any = container.add_stream("libx264", rate, {"preset": "veryfast", "crf": "21"})
                encoder = stream.codec_context
                encoder.pix_fmt, encoder.time_base = "yuv420p", TICK
                yield write
                container.mux(stream.encode(None) if last_tick >= 0 else [])
            partial.touch()
        if last_tick < 0:
            path.unlink()
    except av.FFmpegError as error:
        raise OSError(error.errno, f"{path.name} cannot be written: {error.strerror}") from error
