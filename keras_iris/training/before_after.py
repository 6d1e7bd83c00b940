"""What fine-tuning changed: on the user's own pictures, which the judged model never saw, and on rendered scenes."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image, ImageDraw

from keras_iris.data.contact_sheet import labelled_thumbnail
from keras_iris.data.rendered import rendered_samples
from keras_iris.data.sample import Sample, spread
from keras_iris.drawing import draw_overlay
from keras_iris.evaluation.intervals import mean_interval
from keras_iris.evaluation.scoring import Evaluation, Scores, evaluate, find_eyes, overall_iou, score
from keras_iris.labels import Labels
from keras_iris.progress import Progress
from keras_iris.runtime import Segmenter
from keras_iris.runtime.network import Network

RENDERED_SEED, RENDERED_SCENES, RENDERED_SIZE = 90_001, 60, 256
MOST_SHOWN, SIDE, CAPTION = 4, 180, 16
FOLD_LEEWAY = 0.01
"""In IoU. Each fold's model learns from fewer pictures and people than the final one, so the folds understate it."""


class BeforeAfter:
    def __init__(self, start: Network) -> None:
        self.start = Segmenter(start)
        self._rows: list[tuple[Sample, Scores, Scores]] = []
        self._columns: list[list[Image.Image]] = []

    def add(self, trained: Network, samples: Sequence[Sample], shown: int, progress: Progress) -> None:
        """`trained` must not have learned from `samples`."""
        segmenters, pictured = (self.start, Segmenter(trained)), {s.name for s in spread(samples, shown)}
        for sample in progress.track("Scoring", samples, len(samples)):
            image, labels = sample.load()
            found = [find_eyes(segmenter, image, labels) for segmenter in segmenters]
            before, after = (score(eyes, labels, sample.point, self.start.regions) for eyes in found)
            self._rows.append((sample, before, after))
            if sample.name in pictured:
                results = (labelled_thumbnail(draw_overlay(image, eyes), Labels(), None, SIDE) for eyes in found)
                self._columns.append([labelled_thumbnail(image, labels, sample.point, SIDE), *results])

    def figures(self, method: str, final: Network, progress: Progress) -> dict[str, Any]:
        _, *sides = zip(*self._rows, strict=True)
        before, after = (Evaluation({str(i): scores for i, scores in enumerate(side)}) for side in sides)
        labelled = [row for row in self._rows if overall_iou(row[1]) is not None]
        gains = np.array([(overall_iou(new) or 0) - (overall_iou(old) or 0) for _, old, new in labelled])
        interval, resampled = mean_interval(gains, [sample.subject for sample, _, _ in labelled])
        scenes = rendered_samples(RENDERED_SEED, range(RENDERED_SCENES), RENDERED_SIZE)
        rendered = [evaluate(segmenter, scenes, progress) for segmenter in (self.start, Segmenter(final))]
        return {
            "method": method,
            "images": len(self._rows),
            "iou": [before.overall, after.overall],
            "gain_interval": interval,
            "resampled": resampled,
            "eyes_found": [int(sum(s["found"] for s in side if overall_iou(s) is not None)) for side in sides],
            "rendered_iou": [evaluation.overall for evaluation in rendered],
            "rendered_false_eyes": [evaluation.means.get("false_eye", 0.0) for evaluation in rendered],
        }

    def draw(self, path: Path) -> None:
        """A column for each of a few pictures: its labels, the result before, and the result after."""
        height = max(column[0].height for column in self._columns) + CAPTION
        sheet = Image.new("RGB", (len(self._columns) * (SIDE + 4), 3 * height), "white")
        for row, title in enumerate(("your labels", "before", "after")):
            ImageDraw.Draw(sheet).text((0, row * height + 3), title, "black")
            for place, column in enumerate(self._columns):
                sheet.paste(column[row], (place * (SIDE + 4), row * height + CAPTION))
        sheet.save(path)


def is_worse(figures: dict[str, Any], by_folds: bool) -> bool:
    """By folds, a small loss that may be chance is a tie."""
    (before, after), (found_before, found_after) = figures["iou"], figures["eyes_found"]
    may_tie = by_folds and figures["gain_interval"] and figures["gain_interval"][1] >= 0
    return bool(found_after < found_before or after < before - (FOLD_LEEWAY if may_tie else 0))


def in_words(figures: dict[str, Any]) -> list[str]:
    (before, after), interval = figures["iou"], figures["gain_interval"]
    sure = "Too few pictures are labelled to say how sure that is."
    if interval:
        sure = f"The 95% interval of the gain is {interval[0]:+.3f} to {interval[1]:+.3f}"
        sure += f", by resampling {figures['resampled']}"
        sure += "." if interval[0] * interval[1] > 0 else ", so it may be chance."
    return [
        f"On {figures['images']} of your pictures ({figures['method']}), IoU goes from {before:.3f} to {after:.3f}, "
        "and the eyes found from {} to {}. {}".format(*figures["eyes_found"], sure),
        "On rendered eyes, IoU goes from {:.3f} to {:.3f}. ".format(*figures["rendered_iou"])
        + "On scenes without an iris, false eyes go from {:.0%} to {:.0%}.".format(*figures["rendered_false_eyes"]),
    ]
