"""The folder that `keras-iris label` writes."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from keras_iris.batch.jobs import find_jobs
from keras_iris.data.dataset import open_dataset
from keras_iris.data.images import write_image
from keras_iris.data.model_labels import write_record
from keras_iris.data.rendered import NIR_ISL_FOLDERS
from keras_iris.errors import InputError
from keras_iris.files import claim_folder
from keras_iris.labelling.picking import picked
from keras_iris.labelling.sketches import sketch_of
from keras_iris.labelling.writers import CvatFile, write_labelme
from keras_iris.progress import SILENT, Progress
from keras_iris.runtime import Segmenter
from keras_iris.runtime.eye import union
from keras_iris.tones import to_uint8

FORMATS = ("labelme", "cvat", "masks")
LEAST_GUESS = 0.1
"""A poor outline is quicker to correct than none is to draw."""


@dataclass(frozen=True)
class Labelled:
    """How many `pictures` were written; of those, how many hold only `guesses`, and how many are `unlabelled`."""

    pictures: int
    guesses: int
    unlabelled: int


def write_labels(
    inputs: Sequence[str | Path],
    out: str | Path,
    pick: int = 30,
    format: str = "labelme",
    model: str | Path | None = None,
    progress: Progress = SILENT,
) -> Labelled:
    """Pick pictures, and write them with the model's outlines, for a person to correct.

    Args:
        inputs: pictures, videos, or folders of them.
        out: a new or an empty folder.
        pick: how many pictures.
        format: "labelme", "cvat" or "masks".
        model: as for `Segmenter`.
        progress: told how far the job is.

    Example:
        >>> write_labels(["clip.mp4"], "to-correct", pick=30).pictures
    """
    if pick < 1 or format not in FORMATS:
        raise InputError(f"pick must be at least 1, and format one of {', '.join(FORMATS)}.")
    out = Path(out)
    jobs, _ = find_jobs(inputs, out)
    if jobs[0].is_camera:
        raise InputError(f"There is no file {jobs[0].source}. To label a camera's frames, record a video first.")
    sure = Segmenter(model, opening=True)
    guessing = Segmenter(sure.network, opening=True, least_confidence=LEAST_GUESS)
    claim_folder(out)
    cvat, pictures, guesses, unlabelled = CvatFile(), 0, 0, []
    for name, pixels in progress.track("Labelling", picked(jobs, pick, progress), pick):
        eyes = sure.segment_all(pixels)
        if not eyes and (guess := guessing.segment(pixels)):
            eyes, guesses = [guess], guesses + 1
        path = out / ("image" if format == "masks" else "images") / f"{name}.png"
        write_image(path, to_uint8(pixels))
        pictures += 1
        unlabelled += [] if eyes else [path]
        if format == "labelme":
            write_labelme(path, pixels.shape, list(map(sketch_of, eyes)))
        elif format == "cvat":
            cvat.add(path.relative_to(out / "images").as_posix(), pixels.shape, list(map(sketch_of, eyes)))
        elif eyes:
            for region, folder in NIR_ISL_FOLDERS.items():
                write_image(out / folder / f"{name}.png", union(eyes, region, pixels.shape))
    if not pictures:
        raise InputError("None of the inputs could be read.")
    if format == "cvat":
        cvat.write(out / "annotations.xml")
    write_record(out, (), unlabelled)  # The set opens only once it is known which pictures lack labels on purpose.
    if len(unlabelled) < pictures:
        write_record(out, open_dataset(out).samples, unlabelled)
    return Labelled(pictures, guesses, len(unlabelled))
