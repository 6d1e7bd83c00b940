"""An evaluation's review page: each picture with its labels beside its result, the worst first."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from keras_iris.data.contact_sheet import labelled_thumbnail
from keras_iris.data.images import write_image
from keras_iris.data.sample import Sample
from keras_iris.drawing import draw_overlay
from keras_iris.evaluation.metrics import SUCCESS_IOU
from keras_iris.labels import Labels
from keras_iris.review import Card, write_review
from keras_iris.runtime import Eye

SIDE = 400


def draw_card(
    path: Path, sample: Sample, image: NDArray, labels: Labels, eyes: Sequence[Eye], scores: dict[str, float]
) -> Card:
    """Write one picture's labels and result to `path`, which lies in a subfolder of the page's."""
    labelled = labelled_thumbnail(image, labels, sample.point, SIDE)
    found = labelled_thumbnail(draw_overlay(image, eyes), Labels(), None, SIDE)
    write_image(path, np.hstack([np.asarray(labelled), np.asarray(found)]))
    marks = {name: value for name, value in scores.items() if name.endswith("_iou") or name == "hit"}
    caption = ", ".join(f"{name.replace('_iou', ' IoU')} {value:.2f}" for name, value in marks.items())
    worst = min(marks.values(), default=1 - scores.get("false_eye", 0))
    if scores.get("false_eye"):
        kind = "false eye"
    elif not marks:
        kind = "good" if "false_eye" in scores else "unlabelled"
    else:
        kind = "missed" if not eyes else "good" if worst >= SUCCESS_IOU else "poor"
    return Card(worst, sample.name, kind, caption, f"{path.parent.name}/{path.name}")


def write_gallery(folder: Path, cards: Sequence[Card]) -> None:
    write_review(folder / "index.html", "Worst first: labels on the left, results on the right", cards)
