"""What every source of frames gives, and the two that need no video decoder: stacks of pictures and webcams."""

import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import ImageSequence

from keras_iris.data.images import open_image, pixels_of
from keras_iris.errors import InputError

ASSUMED_RATE = 25.0


@dataclass(frozen=True)
class Frame:
    stamp: float | None
    """In seconds, from any origin."""
    colour: Callable[[], NDArray]
    quickest: Callable[[], NDArray]
    """Its pixels in the form that costs least, which is grey for most videos."""

    @classmethod
    def of(cls, stamp: float | None, pixels: NDArray) -> "Frame":
        is_plain_grey = pixels.ndim == 2 and pixels.dtype == np.uint8
        return cls(stamp, lambda: np.dstack([pixels] * 3) if is_plain_grey else pixels, lambda: pixels)


@dataclass(frozen=True)
class FrameSource:
    frames: Iterator[Frame | str | None]
    """A string says what damage was met, and None stands for a frame that was lost to it."""
    frame_rate: float
    frame_count: int
    has_timestamps: bool


def is_stack(path: Path) -> bool:
    """Whether a picture file holds several frames. A TIFF's smaller pages are only previews."""
    try:
        with open_image(path) as image:
            size = image.size
            if getattr(image, "is_animated", False) and image.format == "TIFF":
                image.seek(1)
            return bool(getattr(image, "is_animated", False)) and image.size == size and image.format != "MPO"
    except InputError:
        return False  # Reading it as a picture will say why.


def stack_frames(path: Path) -> FrameSource:
    def frames() -> Iterator[Frame | str]:
        stamp = 0.0
        try:
            with open_image(path) as image:
                for page in ImageSequence.Iterator(image):
                    yield Frame.of(stamp, pixels_of(page))
                    stamp += page.info.get("duration", 0) / 1000
        except InputError as error:
            yield str(error).removeprefix(f"{path}: ")

    with open_image(path) as first:
        first.load()
        milliseconds = first.info.get("duration")
    return FrameSource(frames(), 1000 / milliseconds if milliseconds else ASSUMED_RATE, 0, bool(milliseconds))


def camera_frames(number: int) -> FrameSource:
    import cv2

    capture = cv2.VideoCapture(number)
    if not capture.isOpened():
        raise InputError(f"Camera {number} cannot be opened. It may be absent, in use, or not allowed to this program.")

    def frames() -> Iterator[Frame]:
        try:
            while (pixels := capture.read()[1]) is not None:
                yield Frame.of(time.perf_counter(), pixels[..., ::-1].copy() if pixels.ndim == 3 else pixels)
        finally:
            capture.release()

    return FrameSource(frames(), max(capture.get(cv2.CAP_PROP_FPS), 0) or ASSUMED_RATE, 0, True)
