"""A whole batch, in which a bad file costs only itself."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import BinaryIO

from keras_iris.batch.jobs import Job, find_jobs
from keras_iris.batch.journal import RESULTS, append, claim_for, encoded, read_lines, resume
from keras_iris.batch.options import Options
from keras_iris.batch.pictures import segment_picture
from keras_iris.batch.tables import PICTURE_COLUMNS, picture_rows, table_writer
from keras_iris.batch.videos import lines_path, segment_video
from keras_iris.files import exclusively
from keras_iris.parallel import WORTH_PROCESSES, on_all_cores
from keras_iris.progress import SILENT, Progress
from keras_iris.review import Card, write_review
from keras_iris.runtime.model_file import is_tflite, model_path

DOUBTFUL = 0.85
"""Eyes of less confidence are worth a look. The model card says how often they are wrong."""


@dataclass(frozen=True)
class Summary:
    """Counts over the whole batch.

    Attributes:
        files: pictures and videos.
        eyes: in pictures and in frames.
        errors: files that could not be read, or not wholly.
        misses: pictures in which no eye was found.
        doubtful: eyes in pictures whose confidence is under 0.85.
        skipped: files in the folders that are neither pictures nor videos.
    """

    files: int
    eyes: int = 0
    errors: int = 0
    misses: int = 0
    doubtful: int = 0
    skipped: int = 0


def segment_files(
    inputs: Sequence[str | Path | int], out: str | Path, options: Options | None = None, progress: Progress = SILENT
) -> Summary:
    """Find the eyes in many files, on all cores or on the joblib backend that is set.

    Args:
        inputs: pictures, videos, folders of them, or a webcam's number.
        out: a new or an empty folder. Given that of the same batch, it goes on where that stopped.
        options: other settings than the default ones.
        progress: told how far the job is.

    Example:
        >>> segment_files(["photos", "clip.mp4"], "results", Options(quality=True)).eyes
    """
    out, options = Path(out), options or Options()
    jobs, skipped = find_jobs(inputs, out)
    options.segmenter()  # A bad model is one error, not one for each file.
    with exclusively(out):
        claim_for(out, jobs, options)
        done = resume(
            out / RESULTS, {str(job.source) for job in jobs if job.is_video and lines_path(out, job).exists()}
        )
        with (out / RESULTS).open("ab", buffering=0) as results:
            _work([job for job in jobs if str(job.source) not in done], out.absolute(), options, results, progress)
        return Summary(len(jobs), skipped=skipped, **_sum_up(out, jobs, options, progress))


def _work(jobs: list[Job], out: Path, options: Options, results: BinaryIO, progress: Progress) -> None:
    pictures, videos = [job for job in jobs if not job.is_video], [job for job in jobs if job.is_video]
    model = model_path(options.model).absolute()
    options = replace(options, model=str(model))
    # Keras spreads one model over the cores itself, and each process would load all of it again.
    may_spread = is_tflite(model) and not any(job.is_camera for job in jobs)
    lines = on_all_cores(partial(segment_picture, out, options), pictures, WORTH_PROCESSES if may_spread else math.inf)
    for line in progress.track("Segmenting", lines, len(pictures)):
        append(results, encoded(line))
    alone = len(videos) < 2 or not may_spread
    notes = on_all_cores(
        partial(segment_video, out, options, progress if alone else SILENT), videos, math.inf if alone else 2
    )
    for job, note in zip(videos, notes if alone else progress.track("Videos", notes, len(videos)), strict=True):
        if note:
            progress.say(f"{job.source}: {note}")
        with lines_path(out, job).open("rb") as file:
            while block := file.readlines(1 << 20):
                append(results, b"".join(block))
        lines_path(out, job).unlink()


def _sum_up(out: Path, jobs: list[Job], options: Options, progress: Progress) -> Counter[str]:
    """Count the results, and write the pictures' table and review page."""
    pictures = {str(job.source): job for job in jobs if not job.is_video}
    counts, cards = Counter[str](), []
    with table_writer(out / "results.csv" if pictures else None, PICTURE_COLUMNS) as write:
        for line in read_lines(out / RESULTS):
            counts["eyes"] += len(line["eyes"])
            if "error" in line:
                counts["errors"] += 1
                progress.say(f"{line['source']}: {line['error']}")
            if job := pictures.get(line["source"]):
                write(picture_rows(line, options.iris_mm))
                confidences = [eye["confidence"] for eye in line["eyes"]]
                counts["doubtful"] += sum(confidence < DOUBTFUL for confidence in confidences)
                counts["misses"] += not confidences and "error" not in line
                cards.append(_card(job, confidences, line.get("error")))
    if cards and options.overlays:
        write_review(out / "index.html", "Least confident first", cards)
    return counts


def _card(job: Job, confidences: list[float], error: str | None) -> Card:
    name, overlay = str(job.source), f"overlays/{job.name}.jpg"
    if error:
        return Card(-2, name, "error", error)
    if not confidences:
        return Card(-1, name, "no eye", "", overlay)
    caption = "confidence " + ", ".join(f"{confidence:.2f}" for confidence in confidences)
    return Card(min(confidences), name, "doubtful" if min(confidences) < DOUBTFUL else "sure", caption, overlay)
