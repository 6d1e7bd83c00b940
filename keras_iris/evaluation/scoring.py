"""A segmenter's score on a labelled set. A miss always counts."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from keras_iris.boundary.regions import find_regions
from keras_iris.data.audit import Problem, checked_load, describe_problems
from keras_iris.data.sample import Point, Sample
from keras_iris.errors import InputError
from keras_iris.evaluation.metrics import Mask, region_scores
from keras_iris.labels import Labels
from keras_iris.parallel import read_ahead
from keras_iris.progress import SILENT, Progress
from keras_iris.runtime import Eye, Segmenter
from keras_iris.runtime.model_file import ALL_OUTPUTS

Scores = dict[str, float]
"""For one picture, by names such as "mask_iou". A measure is absent where the labels cannot give it."""


@dataclass(frozen=True)
class Evaluation:
    images: dict[str, Scores]

    @property
    def means(self) -> Scores:
        names = dict.fromkeys(name for scores in self.images.values() for name in scores)
        return {name: float(np.mean([s[name] for s in self.images.values() if name in s])) for name in names}

    @property
    def overall(self) -> float:
        """One figure for choosing between models: the mean IoU of the labelled regions."""
        means = self.means
        return float(np.mean([means[f"{r}_iou"] for r in ALL_OUTPUTS if f"{r}_iou" in means] or [0.0]))

    def to_json(self) -> dict[str, Any]:
        return {"count": len(self.images), "means": self.means, "images": self.images}


def evaluate(segmenter: Segmenter, samples: Sequence[Sample], progress: Progress = SILENT) -> Evaluation:
    """Score every sample. If any cannot be read, raise an InputError that lists them all."""
    images, problems = {}, []
    for sample, loading in progress.track("Scoring", read_ahead(checked_load, samples), len(samples)):
        try:
            image, labels = loading.result()
        except InputError as error:
            problems.append(Problem.from_error(sample, error))
        else:
            images[sample.name] = score(find_eyes(segmenter, image, labels), labels, sample.point)
    if problems:
        raise InputError(describe_problems(problems))
    return Evaluation(images)


def find_eyes(segmenter: Segmenter, image: NDArray, labels: Labels) -> list[Eye]:
    """The best eye or, where the labels mark several, all that are found."""
    if labelled_eyes(labels) > 1:
        return segmenter.segment_all(image)
    best = segmenter.segment(image)
    return [best] if best else []


def labelled_eyes(labels: Labels) -> int:
    """Counted as groups of labelled regions that lie well apart."""
    for coverage in (labels.limbus, labels.pupil, labels.mask):
        if coverage is not None and (regions := find_regions(coverage > 127)):
            largest, centres = regions[0], [regions[0].centre]
            for region in regions[1:]:
                if (
                    region.area > 0.1 * largest.area
                    and min(math.dist(region.centre, c) for c in centres) > 3 * largest.size
                ):
                    centres.append(region.centre)
            return len(centres)
    return 0


def region_of(eyes: Sequence[Eye], name: str, shape: tuple[int, ...]) -> Mask:
    """The union of the eyes' masks, filled pupils or filled limbi."""
    union = np.zeros(shape[:2], bool)
    for eye in eyes:
        if (part := getattr(eye, name)) is not None:
            union |= part if name == "mask" else part.fill(shape)
    return union


def score(eyes: Sequence[Eye], labels: Labels, point: Point | None = None) -> Scores:
    scores = {"found": float(bool(eyes))}
    truths = {name: coverage > 127 for name in ALL_OUTPUTS if (coverage := getattr(labels, name)) is not None}
    for name, truth in truths.items():
        if truth.any():
            measures = region_scores(truth, region_of(eyes, name, truth.shape))
            scores |= {f"{name}_{measure}": value for measure, value in measures.items()}
    if truths and not any(truth.any() for truth in truths.values()):
        scores["false_eye"] = scores["found"]
    elif (count := labelled_eyes(labels)) > 1:
        marked = np.any(list(truths.values()), axis=0)
        placed = sum(bool(marked[eye.limbus.box(marked.shape)].any()) for eye in eyes)
        scores["all_eyes_and_no_other"] = float(len(eyes) == placed == count)
    if point:
        pupil = eyes[0].pupil if eyes else None
        scores["hit"] = float(
            pupil is not None and math.hypot(pupil.cx - point.x, pupil.cy - point.y) <= point.tolerance
        )
    return scores
