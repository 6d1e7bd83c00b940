"""Size, latency and accuracy of the files from convert_all.py, on whichever interpreter is installed.

Needs only NumPy and that interpreter. Fails if a model disagrees with its float parent.
"""

import sys
import timeit
from functools import partial
from pathlib import Path

import numpy as np

from keras_iris import Ellipse, Segmenter
from keras_iris.runtime.model_file import DEFAULT_MODEL, model_path
from keras_iris.runtime.network import open_interpreter
from keras_iris.runtime.window import Window

LEAST_AGREEMENT = 0.97


def overlap(first: np.ndarray, second: np.ndarray) -> float:
    return (np.count_nonzero(first & second) + 1e-9) / (np.count_nonzero(first | second) + 1e-9)


def standalone_agrees(cases: list[Path]) -> bool:
    run = open_interpreter(model_path(DEFAULT_MODEL).with_stem(f"{DEFAULT_MODEL}-standalone")).get_signature_runner()
    segmenter, overlaps = Segmenter(), []
    for image in (np.load(case)["image"] for case in cases):
        first = segmenter.segment(image)
        if first and not first.turn and (eye := segmenter.segment_near(image, first.limbus)):
            window = Window.around(first.limbus).snapped(image.shape)
            numbers = run(pixels=window.grey(image, segmenter.network.spec.input_size)[None, :, :, None])["limbus"][0]
            limbus = Ellipse(*numbers).placed(window.side, window.cx - window.side / 2, window.cy - window.side / 2)
            overlaps.append(overlap(limbus.fill(image.shape), eye.limbus.fill(image.shape)))
    print(f"The standalone file's limbus agrees with the Segmenter's to {np.median(overlaps):.3f}")
    return bool(np.median(overlaps) >= LEAST_AGREEMENT)


def main(folder: Path) -> None:
    failed, paths = [], sorted(folder.glob("*.tflite"))
    for path in paths:
        segmenter = Segmenter(path)
        spec = segmenter.network.spec
        scores = []
        for case in map(np.load, sorted(folder.glob(f"{spec.architecture}-*.npz"))):
            eye = segmenter.segment(case["image"])
            mask = eye.mask if eye else np.zeros_like(case["truth"])
            scores.append((overlap(mask, case["truth"]), overlap(mask, case["parent"])))
        accuracy, agreement = np.mean(scores, axis=0)[0], np.median(scores, axis=0)[1]
        window = np.zeros((spec.input_size, spec.input_size), np.float32)
        milliseconds = 1000 * np.median(timeit.repeat(partial(segmenter.network, window), number=1, repeat=21))
        runtime = type(segmenter.network.interpreter).__module__.split(".")[0]
        print(
            f"{spec.architecture:15} {spec.precision:8} {runtime:15} {path.stat().st_size // 1000:5} kB "
            f"{milliseconds:7.2f} ms a pass  mask IoU {accuracy:.3f}  agreement {agreement:.3f}"
        )
        if not agreement >= LEAST_AGREEMENT:
            failed.append(path.name)
    if not standalone_agrees(sorted(folder.glob(f"{DEFAULT_MODEL}-*.npz"))):
        failed.append("the standalone file")
    if failed or not paths:
        sys.exit(f"These disagree with float: {', '.join(failed)}" if failed else f"{folder} holds no models.")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
