"""One picture's outputs."""

from dataclasses import asdict
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from keras_iris.batch.jobs import Job
from keras_iris.batch.options import Options
from keras_iris.data.images import read_image, to_uint8
from keras_iris.drawing import draw_overlay
from keras_iris.errors import InputError
from keras_iris.files import written_whole
from keras_iris.measures import assess, unwrap
from keras_iris.runtime import Eye

Line = dict[str, Any]


def segment_picture(out: Path, options: Options, job: Job) -> Line:
    """Write the picture's files, and give its line of results.jsonl."""
    try:
        image = read_image(job.source)
        eyes = options.segmenter().segment_all(image)
        mask = np.zeros(image.shape[:2], bool)
        for eye in eyes:
            mask[eye.mask_box] |= eye.mask[eye.mask_box]
        _write_mask(out / "masks" / f"{job.name}.png", mask)
        if options.overlays:
            _write(out / "overlays" / f"{job.name}.jpg", cv2.cvtColor(draw_overlay(image, eyes), cv2.COLOR_RGB2BGR))
        for number, eye in enumerate(eyes):
            if options.polar and eye.pupil:
                polar = unwrap(to_uint8(image), eye)
                _write(out / "polar" / f"{job.name}.{number}.png", np.rint(polar.strip).astype(np.uint8))
                _write_mask(out / "polar-masks" / f"{job.name}.{number}.png", polar.mask)
    except (InputError, OSError, cv2.error) as error:
        return error_line(job, error)
    return {"source": str(job.source), "eyes": [describe(eye, image, options) for eye in eyes]}


def describe(eye: Eye, image: NDArray, options: Options) -> dict[str, Any]:
    if not options.quality:
        return eye.to_json()
    quality = eye.pupil and {name: round(value, 2) for name, value in asdict(assess(image, eye)).items()}
    return {**eye.to_json(), "quality": quality}


def error_line(job: Job, error: Exception) -> Line:
    return {"source": str(job.source), "eyes": [], "error": str(error).removeprefix(f"{job.source}: ")}


def _write_mask(path: Path, mask: NDArray[np.bool_]) -> None:
    _write(path, mask.view(np.uint8) * np.uint8(255))


def _write(path: Path, pixels: NDArray) -> None:
    encoded, content = cv2.imencode(path.suffix, pixels)
    if not encoded:
        raise InputError(f"{path.name} cannot be written at {pixels.shape[1]}x{pixels.shape[0]} pixels")
    with written_whole(path) as partial:
        partial.write_bytes(content.data)
