"""One picture's outputs."""

import errno
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from keras_iris.batch.jobs import Job
from keras_iris.batch.journal import Line
from keras_iris.batch.options import Options
from keras_iris.data.images import read_image, write_image
from keras_iris.drawing import draw_overlay
from keras_iris.errors import InputError
from keras_iris.measures import assess, unwrap
from keras_iris.runtime import Eye
from keras_iris.runtime.eye import union
from keras_iris.tones import to_uint8

FULL_DISK = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


def segment_picture(out: Path, options: Options, job: Job) -> Line:
    """Write the picture's files, and give its line of results.jsonl."""
    try:
        image = read_image(job.path)
        segmenter = options.segmenter()
        eyes = segmenter.segment_all(image)
        write_image(out / "masks" / f"{job.name}.png", union(eyes, "iris", image.shape))
        if segmenter.opening:
            write_image(out / "openings" / f"{job.name}.png", union(eyes, "opening", image.shape))
        if options.overlays:
            write_image(out / "overlays" / f"{job.name}.jpg", draw_overlay(image, eyes))
        for number, eye in enumerate(eyes if options.polar else ()):
            write_polar(out, f"{job.name}.{number}", image, eye)
    except (InputError, OSError, cv2.error) as error:
        return error_line(job, error)
    return {"source": str(job.source), "eyes": [describe(eye, image, options) for eye in eyes]}


def write_polar(out: Path, name: str, image: NDArray, eye: Eye) -> None:
    if eye.pupil and eye.limbus:
        polar = unwrap(to_uint8(image), eye)
        write_image(out / "polar" / f"{name}.png", np.rint(polar.strip).astype(np.uint8))
        write_image(out / "polar-masks" / f"{name}.png", polar.mask)


def describe(eye: Eye, image: NDArray, options: Options) -> dict[str, Any]:
    found = eye.to_json()
    if options.quality:
        measures = vars(assess(image, eye)) if eye.pupil and eye.limbus else None
        found["quality"] = measures and {name: round(value, 2) for name, value in measures.items()}
    return found


def error_line(job: Job, error: Exception) -> Line:
    """A full disk is no fault of this file. It stops the batch instead, so that the same command can do the file."""
    if isinstance(error, OSError) and error.errno in FULL_DISK:
        raise error
    return {"source": str(job.source), "eyes": [], "error": str(error).removeprefix(f"{job.path}: ")}
