"""keras-iris and its peers, each turn by turn with pupil-detectors on one core, with the mask made.

That baseline has the settings that its users start from. The other peers have those with the most hits on mrgaze.

python benchmarks/peers.py DATASET...
"""

import os

os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})  # before any library counts the cores

import math
import sys
import time
from collections.abc import Callable
from functools import partial

import cv2
import numpy as np
from cheshm.limbus_detectors.daugman.integro_differential import detect_limbus
from cheshm.pupil_detectors.PuRe import detect_pupil
from pupil_detectors import Detector2D

from keras_iris import Eye, Segmenter, Tracker, open_dataset

Centre = tuple[float, float] | None
Timed = Callable[[], Centre]
Contender = Callable[[np.ndarray], Timed]
"""Given a frame, does what is not timed, and returns what is."""
ROUNDS = 2


def centre_of(eye: Eye | None) -> Centre:
    return (eye.pupil.cx, eye.pupil.cy) if eye and eye.mask.size and eye.pupil else None


def ours(segmenter: Segmenter) -> Contender:
    return lambda frame: lambda: centre_of(segmenter.segment(frame))


def ours_tracked(segmenter: Segmenter) -> Contender:
    def prepare(frame: np.ndarray) -> Timed:
        tracker = Tracker(segmenter)
        tracker.follow(np.roll(frame, 3, axis=1))  # the frame before, with the eye a little to the side
        return lambda: centre_of(tracker.follow(frame))

    return prepare


def pupil_detectors(frame: np.ndarray, **settings: int) -> Timed:
    detector = Detector2D({"pupil_size_max": 200, **settings})
    return lambda: detector.detect(frame)["location"]


def cheshm(frame: np.ndarray) -> Timed:
    def run() -> Centre:
        pupil = detect_pupil(frame, max_pupil_diameter_mm=12)
        if pupil:
            radius = max(pupil["ellipse"][1]) / 2
            detect_limbus(frame, pupil["center"], r_min=int(1.3 * radius) + 1, r_max=int(1.3 * radius) + 100)
        return pupil and pupil["center"]

    return run


def hough(frame: np.ndarray) -> Timed:
    def run() -> Centre:
        smooth = cv2.GaussianBlur(cv2.pyrDown(frame), (0, 0), 3)
        options = {"dp": 1, "minDist": 400, "param1": 60, "param2": 8}
        pupil = cv2.HoughCircles(smooth, cv2.HOUGH_GRADIENT, minRadius=8, maxRadius=45, **options)
        cv2.HoughCircles(smooth, cv2.HOUGH_GRADIENT, minRadius=40, maxRadius=85, **options)
        return None if pupil is None else tuple(2 * pupil.reshape(-1, 3)[0, :2])

    return run


def grey(image: np.ndarray) -> np.ndarray:
    return image.copy() if image.ndim == 2 else cv2.cvtColor(image, cv2.COLOR_RGB2GRAY)


def timed(run: Timed) -> tuple[float, Centre]:
    began = time.perf_counter()
    centre = run()
    return time.perf_counter() - began, centre


def main(dataset: str) -> None:
    tuned = partial(pupil_detectors, intensity_range=11, canny_treshold=80, coarse_filter_min=180, blur_size=9)
    contenders = {
        "pupil-detectors (pupil)": pupil_detectors,
        "pupil-detectors, tuned": tuned,
        "cheshm (PuRe, Daugman)": cheshm,
        "Hough circles": hough,
    }
    for boundary in ("maps", "scan-and-cluster"):
        contenders[f"keras-iris, {boundary}"] = ours(Segmenter(boundary=boundary))
        contenders[f"keras-iris, {boundary}, tracked"] = ours_tracked(Segmenter(boundary=boundary))
    contenders["keras-iris, mobilenet-unet"] = ours(Segmenter("mobilenet-unet"))
    cases = [(grey(sample.load()[0]), sample.point) for sample in open_dataset(dataset).samples]
    print(f"{dataset[-38:]:38}{'mean ms':>10}{'95%':>8}{'baseline':>10}{'speed':>8}{'hits':>8}")
    for name, contender in contenders.items():
        times, hits = [], []
        for frame, point in cases * ROUNDS:
            runs = pupil_detectors(frame), contender(frame)
            (baseline, _), (seconds, centre) = map(timed, runs)
            times.append((baseline, seconds))
            if point:
                hits.append(bool(centre) and math.dist(centre, (point.x, point.y)) <= point.tolerance)
        (baseline, own), slow = 1000 * np.mean(times, axis=0), 1000 * np.percentile(times, 95, axis=0)[1]
        print(
            f"{name:38}{own:10.2f}{slow:8.2f}{baseline:10.2f}{baseline / own:7.2f}x",
            f"{np.mean(hits):7.1%}" if hits else "",
        )


if __name__ == "__main__":
    for given in sys.argv[1:]:
        main(given)
