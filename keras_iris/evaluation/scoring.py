"""A segmenter's score on a labelled set. A miss always counts."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from keras_iris.boundary.regions import find_regions
from keras_iris.data.audit import Problem, checked_load, describe_problems
from keras_iris.data.sample import Point, Sample
from keras_iris.errors import InputError
from keras_iris.evaluation.gallery import draw_card, write_gallery
from keras_iris.evaluation.metrics import region_scores
from keras_iris.evaluation.recognition import Recognition, can_be_matched, code_of, recognition
from keras_iris.files import claim_folder
from keras_iris.labels import Labels
from keras_iris.matching import Code
from keras_iris.parallel import on_this_machine
from keras_iris.progress import SILENT, Progress
from keras_iris.review import Card
from keras_iris.runtime import Eye, Segmenter
from keras_iris.runtime.eye import union
from keras_iris.runtime.network import TFLiteNetwork
from keras_iris.runtime.spec import MAPS

Scores = dict[str, float]
"""For one picture, by names such as "mask_iou". A measure is absent where the labels cannot give it."""


@dataclass(frozen=True)
class Evaluation:
    """`images` has each picture's scores, by its name, and `means` has their means.

    `recognition` has the matching error rates, if the set says which eye each picture shows.
    """

    images: dict[str, Scores]
    recognition: Recognition | None = None

    @property
    def means(self) -> Scores:
        names = dict.fromkeys(name for scores in self.images.values() for name in scores)
        return {name: float(np.mean([s[name] for s in self.images.values() if name in s])) for name in names}

    @property
    def overall(self) -> float:
        """One figure for choosing between models: the mean IoU of the labelled regions."""
        return overall_iou(self.means) or 0.0

    def to_json(self) -> dict[str, Any]:
        rates = self.recognition and self.recognition.to_json()
        return {"count": len(self.images), "means": self.means, "recognition": rates, "images": self.images}


def overall_iou(scores: Scores) -> float | None:
    overlaps = [scores[f"{name}_iou"] for name in MAPS if f"{name}_iou" in scores]
    return float(np.mean(overlaps)) if overlaps else None


def evaluate(
    segmenter: Segmenter, samples: Sequence[Sample], progress: Progress = SILENT, out: str | Path | None = None
) -> Evaluation:
    """Score a segmenter on labelled pictures. If any cannot be read, an InputError lists them all.

    With a TFLite model, a set of 100 pictures or more uses every core.

    Args:
        segmenter: regions that its eyes lack are not scored.
        samples: the `samples` of a dataset, or one side of a split.
        progress: told how far the job is.
        out: a new or an empty folder for index.html, which shows every picture, the worst first, and for det.png.

    Example:
        >>> evaluate(Segmenter(), open_dataset("my-eyes").samples).means["mask_iou"]
    """
    folder = Path(out) if out else None
    if folder:
        claim_folder(folder)
    matched = can_be_matched([sample.identity for sample in samples])
    # Keras spreads one model over the cores itself, and an interpreter of the user's own may not pickle.
    run = on_this_machine if type(segmenter.network) is TFLiteNetwork else map
    outcomes = run(partial(_outcome, segmenter, matched, folder), list(enumerate(samples)))
    images, codes, cards, problems = {}, [], [], []
    for sample, outcome in zip(samples, progress.track("Scoring", outcomes, len(samples)), strict=True):
        if isinstance(outcome, Problem):
            problems.append(outcome)
            continue
        images[sample.name], code, card = outcome
        codes += [code] if sample.identity else []
        cards += [card] if card else []
    if problems:
        raise InputError(describe_problems(problems))
    rates = recognition(codes, [sample.identity for sample in samples if sample.identity]) if matched else None
    if folder:
        write_gallery(folder, cards)
        if rates:
            rates.draw_curve(folder / "det.png")
    return Evaluation(images, rates)


def _outcome(
    segmenter: Segmenter, matched: bool, folder: Path | None, numbered: tuple[int, Sample]
) -> tuple[Scores, Code | None, Card | None] | Problem:
    number, sample = numbered
    try:
        image, labels = checked_load(sample)
    except InputError as error:
        return Problem.from_error(sample, error)
    eyes = find_eyes(segmenter, image, labels)
    scores = score(eyes, labels, sample.point, segmenter.regions)
    card = draw_card(folder / f"overlays/{number:06}.jpg", sample, image, labels, eyes, scores) if folder else None
    return scores, code_of(image, eyes) if matched and sample.identity else None, card


def find_eyes(segmenter: Segmenter, image: NDArray, labels: Labels) -> list[Eye]:
    return scored_eyes(segmenter.segment_all(image), labels)


def scored_eyes(eyes: list[Eye], labels: Labels) -> list[Eye]:
    """The best eye or, where the labels mark several, all of them."""
    return eyes if len(eyes) < 2 or labelled_eyes(labels) > 1 else [max(eyes, key=lambda eye: eye.confidence)]


def labelled_eyes(labels: Labels) -> int:
    """Counted as groups of labelled regions that lie well apart."""
    for coverage in (labels.limbus, labels.pupil, labels.exposed_iris, labels.mask):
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


def score(eyes: Sequence[Eye], labels: Labels, point: Point | None = None, regions: Sequence[str] = MAPS) -> Scores:
    scores = {"found": float(bool(eyes))}
    truths = {name: coverage > 127 for name, coverage in labels.maps.items()}
    for name, truth in truths.items():
        if name in regions and truth.any():
            measures = region_scores(truth, union(eyes, name, truth.shape))
            scores |= {f"{name}_{measure}": value for measure, value in measures.items()}
    if truths and not any(truth.any() for truth in truths.values()):
        scores["false_eye"] = scores["found"]
    elif (count := labelled_eyes(labels)) > 1:
        marked = np.any(list(truths.values()), axis=0)
        placed = sum(bool(marked[eye.site.box(marked.shape)].any()) for eye in eyes)
        scores["all_eyes_and_no_other"] = float(len(eyes) == placed == count)
    if point:
        pupil = eyes[0].pupil if eyes else None
        scores["hit"] = float(
            pupil is not None and math.hypot(pupil.cx - point.x, pupil.cy - point.y) <= point.tolerance
        )
    return scores
