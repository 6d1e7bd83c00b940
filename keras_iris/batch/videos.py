"""One video's outputs: a line and a CSV row for each frame, a plot of pupil size, and perhaps an overlay video."""

import contextlib
import csv
import math
from collections.abc import Iterator
from pathlib import Path

import cv2
from numpy.typing import NDArray

from keras_iris.batch.jobs import Job
from keras_iris.batch.options import Options
from keras_iris.batch.pictures import Line, describe, error_line
from keras_iris.data.video import Video
from keras_iris.drawing import draw_overlay
from keras_iris.errors import InputError
from keras_iris.files import written_whole
from keras_iris.measures import find_blinks
from keras_iris.progress import Progress
from keras_iris.runtime import Eye, Tracker

COLUMNS = (
    *("frame", "time", "pupil_x", "pupil_y", "pupil_radius", "iris_x", "iris_y", "iris_radius"),
    *("pupil_to_iris", "visible_share", "confidence", "blink"),
)
Row = dict[str, float]


def segment_video(out: Path, options: Options, job: Job, progress: Progress) -> Iterator[Line]:
    """The video's lines of results.jsonl. One that breaks off keeps the frames before the break."""
    rows: list[Row] = []
    stem = out / "videos" / job.name
    try:
        video = Video(job.source)
        tracker = Tracker(options.segmenter())
        with contextlib.ExitStack() as stack:
            writer = None
            for frame in progress.track(job.source.name, video, video.frame_count):
                eye = tracker.follow(frame)
                eyes = [eye] if eye else []
                place = {"frame": len(rows), "time": round(video.time, 4)}
                rows.append({**place, **_measurements(eye)})
                yield {"source": str(job.source), **place, "eyes": [describe(e, frame, options) for e in eyes]}
                if options.overlay_video:
                    writer = writer or stack.enter_context(_writer(Path(f"{stem}.mp4"), video.frame_rate, frame))
                    writer.write(cv2.cvtColor(draw_overlay(frame, eyes), cv2.COLOR_RGB2BGR))
    except (InputError, OSError) as error:
        yield error_line(job, error)
    if rows:
        blinks = find_blinks([row["visible_share"] for row in rows])
        for number, blink in enumerate(blinks, 1):
            for index in blink:
                rows[index]["blink"] = number
        _write_table(Path(f"{stem}.csv"), rows)
        _plot(Path(f"{stem}.png"), rows, blinks)


def _measurements(eye: Eye | None) -> Row:
    if eye is None:
        return {"visible_share": 0, "blink": 0}
    pupil, iris = eye.pupil, eye.limbus
    row = {"iris_x": iris.cx, "iris_y": iris.cy, "iris_radius": iris.radius, "blink": 0}
    row |= {"visible_share": eye.visible_share, "confidence": eye.confidence}
    if pupil:
        row |= {"pupil_x": pupil.cx, "pupil_y": pupil.cy, "pupil_radius": pupil.radius}
        row["pupil_to_iris"] = pupil.radius / iris.radius
    return {name: round(value, 4) for name, value in row.items()}


@contextlib.contextmanager
def _writer(path: Path, frame_rate: float, frame: NDArray) -> Iterator[cv2.VideoWriter]:
    with written_whole(path) as partial:
        writer = cv2.VideoWriter(
            str(partial.absolute()), cv2.VideoWriter.fourcc(*"mp4v"), round(frame_rate, 2), frame.shape[1::-1]
        )
        if not writer.isOpened():
            raise InputError(f"{path} cannot be written")
        try:
            yield writer
        finally:
            writer.release()


def _write_table(path: Path, rows: list[Row]) -> None:
    with written_whole(path) as partial, partial.open("w", newline="") as file:
        table = csv.DictWriter(file, COLUMNS)
        table.writeheader()
        table.writerows(rows)


def _plot(path: Path, rows: list[Row], blinks: list[range]) -> None:
    from matplotlib.figure import Figure  # Slow to import, and pictures do not need it.

    figure = Figure(figsize=(10, 3.5), layout="constrained")
    axes = figure.subplots()
    times = [row["time"] for row in rows]
    axes.plot(times, [math.nan if row["blink"] else row.get("pupil_radius", math.nan) for row in rows])
    for blink in blinks:
        axes.axvspan(times[blink.start], times[min(blink.stop, len(rows) - 1)], color="C1", alpha=0.3)
    axes.set(xlabel="time (s)", ylabel="pupil radius (px)", title=f"Blinks, shaded: {len(blinks)}")
    with written_whole(path) as partial:
        figure.savefig(partial, dpi=100)
