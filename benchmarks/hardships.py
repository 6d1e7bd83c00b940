"""One model on real pictures that are turned, cropped, repainted, paired, enlarged and shaken.

python benchmarks/hardships.py DATA [MODEL [TRIAL...]]

DATA holds the model card's sets, each in a folder of its name.
"""

import sys
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cache
from pathlib import Path

import cv2
import numpy as np

from keras_iris import Segmenter, open_dataset, read_image
from keras_iris.data.sample import Point
from keras_iris.evaluation.metrics import iou
from keras_iris.evaluation.scoring import find_eyes, score
from keras_iris.labels import Labels
from keras_iris.runtime.eye import union

Figures = Iterator[tuple[str, float]]
MEASURES = {
    "inp": ("mask_iou", "pupil_iou"),
    "eyedataset": ("exposed_iris_iou",),
    "ir-pupil": ("pupil_iou",),
    "london-eyes": ("limbus_iou",),
    "mrgaze": ("hit",),
    "ps3-eye": ("hit",),
    "london-faces": ("all_eyes_and_no_other",),
}


@cache
def load(folder: Path) -> list[tuple[np.ndarray, Labels, Point | None]]:
    cases = [(*sample.load(), sample.point) for sample in open_dataset(folder).samples]
    if folder.name == "eyedataset":  # Its polygons follow the lids.
        return [(image, Labels(exposed_iris=labels.mask), point) for image, labels, point in cases]
    return cases


def false_eyes(segmenter: Segmenter, data: Path) -> Figures:
    for name in ("objects", "blinks"):
        yield f"{name}, pictures with an eye", sum(bool(segmenter.segment(case[0])) for case in load(data / name))


def turned(
    segmenter: Segmenter, data: Path, turns: tuple[int, ...] = (1, 2, 3), sets: Iterable[str] = MEASURES
) -> Figures:
    for name in sets:
        for turn in turns:
            scores = []
            for image, labels, point in load(data / name):
                for _ in range(turn):
                    point = point and replace(point, x=point.y, y=image.shape[1] - 1 - point.x)
                    image, labels = np.rot90(image), Labels(**{n: np.rot90(m).copy() for n, m in labels.maps.items()})
                scores.append(score(find_eyes(segmenter, image, labels), labels, point))
            for measure in MEASURES[name]:
                yield f"{name}, {measure}, {90 * turn} degrees", np.mean([s[measure] for s in scores if measure in s])


def upright(segmenter: Segmenter, data: Path) -> Figures:
    return turned(segmenter, data, (0,))


def cropped(segmenter: Segmenter, data: Path) -> Figures:
    kept = []
    for image, _, _ in load(data / "mrgaze"):
        if (whole := segmenter.segment(image)) and whole.pupil:
            box = replace(whole.limbus, a=0.8 * whole.limbus.a, b=0.8 * whole.limbus.a).box(image.shape)
            found = union([eye] if (eye := segmenter.segment(image[box])) else [], "pupil", image[box].shape)
            kept.append(iou(found, whole.pupil.fill(image.shape)[box]) >= 0.8)
    yield "mrgaze cropped to 80% of the iris, pupils as before", np.mean(kept)


def bright_pupils(segmenter: Segmenter, data: Path) -> Figures:
    rng, good = np.random.default_rng(0), []
    for image, labels, _ in load(data / "inp"):
        level = np.median(image[labels.mask > 127]) + rng.uniform(40, 60)
        painted = image + cv2.GaussianBlur(labels.pupil / 255, (0, 0), 1) * np.maximum(level - image, 0)
        good.append(score(find_eyes(segmenter, painted.astype(np.uint8), labels), labels)["pupil_ok"])
    yield "inp with bright pupils, pupils ok", np.mean(good)


def paired(segmenter: Segmenter, data: Path) -> Figures:
    cases, both = load(data / "mrgaze"), []
    for (left, _, first), (right, _, second) in zip(cases, cases[7:], strict=False):
        if left.shape == right.shape:
            pupils = [eye.pupil for eye in segmenter.segment_all(np.hstack([left, right])) if eye.pupil]
            points = (first, replace(second, x=second.x + left.shape[1]))
            both.append(all(any(np.hypot(p.cx - q.x, p.cy - q.y) <= q.tolerance for p in pupils) for q in points))
    yield "two mrgaze frames side by side, both hit", np.mean(both)


def enlarged(segmenter: Segmenter, data: Path) -> Figures:
    noise, overlaps = np.random.default_rng(0).normal(0, 16, (3000, 4000)).astype(np.int16), []
    for image, labels, _ in load(data / "eyedataset"):
        large = cv2.add(cv2.resize(cv2.cvtColor(image, cv2.COLOR_RGB2GRAY), (4000, 3000)), noise, dtype=cv2.CV_8U)
        for picture in (large, cv2.resize(large, image.shape[1::-1], interpolation=cv2.INTER_AREA)):
            found = union([eye] if (eye := segmenter.segment(picture)) else [], "exposed_iris", picture.shape)
            found = cv2.resize(found.view(np.uint8), image.shape[1::-1], interpolation=cv2.INTER_NEAREST_EXACT)
            overlaps.append(iou(found > 0, labels.exposed_iris > 127))
    yield "eyedataset at 12 megapixels with noise, exposed_iris_iou", np.mean(overlaps[::2])
    yield "the same shrunk by area", np.mean(overlaps[1::2])


def shaken(segmenter: Segmenter, data: Path) -> Figures:
    cameras = [read_image(path) for path in sorted(data.glob("unlabelled/iris-camera-*"))]
    for name, images, draws in (("iris cameras", cameras, 40), ("mrgaze", [c[0] for c in load(data / "mrgaze")], 12)):
        rng, deviations = np.random.default_rng(0), []
        for image in images:
            radii = []
            for zoom, *shift in rng.uniform((0.95, -6, -6), (1.05, 6, 6), (draws, 3)):
                move = cv2.getRotationMatrix2D((image.shape[1] / 2, image.shape[0] / 2), 0, zoom)
                move[:, 2] += shift
                eye = segmenter.segment(
                    cv2.warpAffine(image, move, image.shape[1::-1], borderMode=cv2.BORDER_REPLICATE)
                )
                radii += [eye.pupil.radius / zoom] if eye and eye.pupil else []
            deviations.append(100 * np.std(radii, ddof=1) / np.mean(radii) if len(radii) > 1 else np.inf)
        yield f"{name}, median deviation of the pupil's radius, %", np.median(deviations)


def openings(segmenter: Segmenter, data: Path) -> Figures:
    segmenter, overlaps, pupils = Segmenter(segmenter.network, opening=True), [], []
    for sample in open_dataset(data / "eyedataset").samples:
        classes = cv2.imread(str(next(data.glob(f"eyedataset-classes/**/{sample.image.stem}.png"))), -1)
        eye = segmenter.segment(sample.image)
        overlaps.append(iou(eye.opening, classes > 0) if eye else 0)
        pupils.append(iou(eye.pupil.fill(classes.shape) & (classes > 0), classes == 3) if eye and eye.pupil else np.nan)
    yield "eyedataset, opening_iou", np.mean(overlaps)
    yield (
        "eyedataset, pupils at IoU 0.5, of those reported",
        np.sum(np.array(pupils) >= 0.5) / np.isfinite(pupils).sum(),
    )
    yield "the same, of all pictures", np.mean(np.array(pupils) >= 0.5)


def scanned(segmenter: Segmenter, data: Path) -> Figures:
    segmenter = Segmenter(segmenter.network, "scan-and-cluster")
    for name, figure in turned(segmenter, data, (0, 1, 2, 3), ("ir-pupil",)):
        yield f"{name}, by Scan-and-Cluster", figure


TRIALS = (upright, false_eyes, turned, cropped, bright_pupils, paired, enlarged, shaken, openings, scanned)


def main(data: str, model: str | None = None, *chosen: str) -> None:
    segmenter = Segmenter(model)
    for trial in TRIALS:
        if not chosen or trial.__name__ in chosen:
            for name, figure in trial(segmenter, Path(data)):
                print(f"{name:62}{figure:8.3f}", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
