"""Videos, stacks, animations and webcams in, frames out."""

from collections.abc import Iterator
from pathlib import Path

from numpy.typing import NDArray

from keras_iris.data.frames import Frame, FrameSource, camera_frames, is_stack, stack_frames
from keras_iris.data.images import IMAGE_SUFFIXES
from keras_iris.errors import InputError

VIDEO_SUFFIXES = frozenset(
    {".3g2", ".3gp", ".asf", ".avi", ".dv", ".f4v", ".flv", ".m2ts", ".m2v", ".m4v", ".mkv", ".mov", ".mp4", ".mpeg"}
    | {".mpg", ".mts", ".mxf", ".nut", ".ogv", ".ts", ".vob", ".webm", ".wmv", ".y4m"}
    | {".264", ".265", ".h264", ".h265", ".hevc", ".ivf", ".mjpeg", ".mjpg"}
)
STACK_SUFFIXES = frozenset({".avif", ".gif", ".png", ".tif", ".tiff", ".webp"})


def is_video(path: Path) -> bool:
    suffix = path.suffix.lower()
    return suffix in VIDEO_SUFFIXES or (suffix in STACK_SUFFIXES and is_stack(path))


class Video:
    """The upright frames of a video, a TIFF stack, an animation or a webcam.

    Iterating gives RGB arrays, which are uint16 if the source is deeper than 8 bits; deep grey ones are HxW. Damaged
    frames are passed over, and once every other frame has been given, an InputError says what was wrong.

    Args:
        source: a file, or a webcam's number.
        frame_rate: for a source without timestamps, in place of the rate that it states or that is assumed.

    Attributes:
        time: that of the latest frame, in seconds from the first.
        frame_rate: frames a second.
        frame_count: the header's guess, or 0.
        has_timestamps: otherwise times come from `frame_rate`.

    Example:
        >>> for frame in Video("clip.mp4"):
        ...     print(frame.shape)
    """

    def __init__(self, source: str | Path | int, frame_rate: float | None = None) -> None:
        if frame_rate is not None and not 0 < frame_rate < 1e6:
            raise InputError(f"frame_rate must be above 0, not {frame_rate}.")
        self.name, self.time = str(source), 0.0
        self._source = _open(source)
        self.frame_count, self.has_timestamps = self._source.frame_count, self._source.has_timestamps
        self.frame_rate = self._source.frame_rate if self.has_timestamps else frame_rate or self._source.frame_rate

    def __iter__(self) -> Iterator[NDArray]:
        return (frame.colour() for _, frame in self.numbered())

    def numbered(self) -> Iterator[tuple[int, Frame]]:
        """Each frame with its number, which counts the damaged ones too."""
        number, given, origin, damage = 0, 0, None, []
        for frame in self._source.frames:
            if isinstance(frame, str):
                damage.append(f"at frame {number}, {frame}")
            elif frame is not None:
                stamp = frame.stamp if self.has_timestamps else number / self.frame_rate
                if stamp is not None and origin is None:
                    origin = stamp - number / self.frame_rate
                if stamp is not None and origin is not None and (stamp - origin > self.time or not given):
                    self.time = stamp - origin
                elif given:
                    self.time += 1 / self.frame_rate
                yield number, frame
                given += 1
            number += not isinstance(frame, str)
        if damage or not given:
            cause = damage[0] if damage else "it holds no frames"
            raise InputError(f"{self.name}: is cut short or damaged: {cause}. Frames that could be read: {given}")


def _open(source: str | Path | int) -> FrameSource:
    if isinstance(source, int):
        return camera_frames(source)
    path = Path(source)
    if not path.is_file():
        raise InputError(f"{source}: no such file")
    if path.suffix.lower() in IMAGE_SUFFIXES:
        return stack_frames(path)
    from keras_iris.data.decoding import decoded_frames  # PyAV's wheels bundle GPL code.

    return decoded_frames(path)
