"""One video's outputs: a line for each frame, its tables and plot, and perhaps an overlay video."""

import contextlib
import hashlib
from collections.abc import Iterator
from pathlib import Path

from keras_iris.batch.jobs import Job
from keras_iris.batch.journal import Line, encoded
from keras_iris.batch.options import Options
from keras_iris.batch.pictures import describe, error_line, write_polar
from keras_iris.batch.traces import write_traces
from keras_iris.data.video import Video
from keras_iris.drawing import draw_overlay
from keras_iris.errors import InputError
from keras_iris.files import written_whole
from keras_iris.progress import Progress
from keras_iris.runtime import Tracker


def lines_path(out: Path, job: Job) -> Path:
    """Where a finished video's lines wait to join results.jsonl."""
    return out / f".lines-{hashlib.sha256(job.name.encode(errors='replace')).hexdigest()[:16]}.jsonl"


def segment_video(out: Path, options: Options, progress: Progress, job: Job) -> str | None:
    """Write the video's files, unless that is done. Gives anything that the user should be told."""
    if lines_path(out, job).exists():
        return None
    note = None
    with written_whole(lines_path(out, job)) as partial:
        with partial.open("wb") as lines:
            try:
                video = Video(job.path if not job.is_camera else int(str(job.source)), options.frame_rate)
                if not (video.has_timestamps or options.frame_rate):
                    note = f"has no timestamps, so {video.frame_rate:g} frames a second is taken. Set --frame-rate."
                lines.writelines(map(encoded, _follow(video, out, options, job, progress)))
            except (InputError, OSError) as error:
                lines.write(encoded(error_line(job, error)))
        write_traces(partial, out, job.name, options.iris_mm)
    return note


def _follow(video: Video, out: Path, options: Options, job: Job, progress: Progress) -> Iterator[Line]:
    tracker, damage = Tracker(options.segmenter()), None
    with contextlib.ExitStack() as stack:
        if options.overlay_video:
            from keras_iris.batch.overlay_video import overlay_writer  # PyAV's wheels bundle GPL code.

            write_overlay = stack.enter_context(overlay_writer(out / "videos" / f"{job.name}.mp4", video.frame_rate))
        if job.is_camera:
            progress.say("Recording. Press Ctrl-C to finish.")
            stack.enter_context(contextlib.suppress(KeyboardInterrupt))
        try:
            for number, frame in progress.track(job.source.name, video.numbered(), video.frame_count):
                image = frame.quickest()
                sightings = tracker.follow_all(image)
                eyes = {sighting.number: sighting.eye for sighting in sightings if sighting.eye}
                yield {
                    "source": str(job.source),
                    "frame": number,
                    "time": round(video.time, 6),
                    "eyes": [{"eye": key, **describe(eye, image, options)} for key, eye in eyes.items()],
                    "states": [sighting.to_json() for sighting in sightings],
                }
                for key, eye in eyes.items() if options.polar else ():
                    write_polar(out, f"{job.name}/{number:06}.{key}", image, eye)
                if options.overlay_video:
                    write_overlay(draw_overlay(frame.colour(), list(eyes.values())), video.time)
        except InputError as error:
            damage = error  # The overlay of the sound frames is kept.
    if damage:
        raise damage
