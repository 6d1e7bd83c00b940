"""Video files through PyAV, whose decoder says where a file is damaged and carries on past it."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import av
import numpy as np
from av.video.reformatter import VideoReformatter
from numpy.typing import NDArray

from keras_iris.data.frames import ASSUMED_RATE, Frame, FrameSource
from keras_iris.errors import InputError


def decoded_frames(path: Path) -> FrameSource:
    # Some demuxers tell of a file's early end only in the log, which PyAV leaves off.
    av.logging.set_level(max(av.logging.get_level() or 0, av.logging.ERROR))
    av.logging.set_skip_repeated(False)
    try:
        with av.logging.Capture() as complaints:
            # A playlist can pose as a video, and must not reach the network.
            container = av.open(f"file:{path.absolute()}", options={"protocol_whitelist": "file"})
    except av.FFmpegError as error:
        raise InputError(f"{path}: is not a video, or is damaged") from error
    stream: Any = container.streams.best("video")
    if stream is None or stream.codec_context is None:
        container.close()
        raise InputError(f"{path}: holds no video that can be decoded")
    has_timestamps = not container.format.flags & av.format.Flags.no_timestamps.value
    rate = (stream.average_rate if has_timestamps else None) or stream.guessed_rate or ASSUMED_RATE
    return FrameSource(_frames(container, stream, complaints), float(rate), stream.frames, has_timestamps)


def _frames(container: Any, stream: Any, complaints: list[tuple[int, str, str]]) -> Iterator[Frame | str | None]:
    # AVI stores only the order of decoding, and its header counts the places in that order exactly.
    is_avi, places = container.format.name == "avi", 0
    converters = VideoReformatter(), VideoReformatter()
    with container:
        packets = container.demux(stream)
        while True:
            with av.logging.Capture() as log:
                packet, frames, damage = _next_frames(packets, stream)
            for level, origin, message in (*complaints, *log):
                if level <= av.logging.ERROR and origin == container.format.name:
                    yield message.strip()
            complaints = []
            yield from damage
            for frame in frames:
                stamp = frame.dts if is_avi else frame.pts
                yield _as_frame(frame, None if stamp is None else float(stamp * stream.time_base), *converters)
            if packet is None or (not packet.size and packet.dts is None):
                break
            places = max(places, (packet.dts or 0) + 1)
        if is_avi and places < stream.frames - 1:
            yield "the file ends early"


def _next_frames(packets: Iterator[Any], stream: Any) -> tuple[Any, list[Any], list[str | None]]:
    """The next packet, or None if there is none; the frames that it completes; and any damage."""
    try:
        packet = next(packets, None)
    except av.FFmpegError as error:
        return None, stream.decode(None), [f"the file cannot be read on ({error.strerror})"]
    if packet is None or (not packet.size and packet.dts is not None):
        return packet, [], []
    try:
        frames = packet.decode()
    except av.FFmpegError:
        return packet, [], ["a frame cannot be decoded", None]
    is_corrupt = packet.is_corrupt or any(frame.is_corrupt for frame in frames)
    return packet, frames, ["a frame is incomplete"] if is_corrupt else []


def _as_frame(frame: Any, stamp: float | None, to_grey: VideoReformatter, to_colour: VideoReformatter) -> Frame:
    components = frame.format.components
    is_deep, is_grey = components[0].bits > 8, len(components) == 1 and not frame.format.has_palette

    def converted(converter: VideoReformatter, form: str) -> NDArray:
        return np.ascontiguousarray(
            np.rot90(converter.reformat(frame, format=form).to_ndarray(), round(frame.rotation / 90))
        )

    def grey() -> NDArray:
        return converted(to_grey, "gray16le" if is_deep else "gray")

    def colour() -> NDArray:
        return grey() if is_deep and is_grey else converted(to_colour, "rgb48le" if is_deep else "rgb24")

    return Frame(stamp, colour, grey)
