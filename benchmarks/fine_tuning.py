"""Default fine-tuning on a few real pictures: the gain on pictures set aside beforehand, and the cost to other sets.

python benchmarks/fine_tuning.py DATA SET [--count N] [--picks random|even] [--seeds SEED...]

DATA holds the model card's sets. Two subjects are set aside, or without subjects two thirds of the pictures.
"""

import argparse
import random
import shutil
import tempfile
import time
from pathlib import Path

import numpy as np
from hardships import MEASURES, load

from keras_iris import Segmenter, open_dataset, train
from keras_iris.conversion.convert import write_tflite
from keras_iris.data.sample import Sample, spread
from keras_iris.evaluation.scoring import evaluate, find_eyes, score
from keras_iris.recipe import Training
from keras_iris.runtime.model_file import DEFAULT_MODEL, model_path
from keras_iris.runtime.network import KerasNetwork

TAUGHT = {"inp": "mask_iou", "eyedataset": "mask_iou", "ir-pupil": "pupil_iou"}


def divided(samples: list[Sample], seed: int) -> tuple[list[Sample], list[Sample]]:
    """Those that may be labelled, and those set aside."""
    subjects = sorted({sample.subject for sample in samples if sample.subject})
    if 2 < len(subjects) < len(samples) / 10:
        aside = [sample for sample in samples if sample.subject in subjects[2 * seed : 2 * seed + 2]]
    else:
        aside = random.Random(seed).sample(samples, 2 * len(samples) // 3)
    return [sample for sample in samples if sample not in aside], aside


def copied(source: Path, samples: list[Sample], folder: Path) -> Path:
    stems = {sample.image.stem for sample in samples}
    for path in source.glob("*/*"):
        if path.stem in stems:
            (folder / path.parent.name).mkdir(parents=True, exist_ok=True)
            shutil.copy(path, folder / path.parent.name)
    return folder


def in_float(model: Path, folder: Path) -> Segmenter:
    """As a float32 TFLite file, which gives Keras's answers in a tenth of the time."""
    network, path = KerasNetwork.load(model), folder / "float.tflite"
    write_tflite(network.model, network.spec, model, path, "float32")
    return Segmenter(path)


def figures(segmenter: Segmenter, data: Path, name: str, aside: list[Sample]) -> dict[str, float]:
    means = evaluate(segmenter, aside).means
    found = {f"set aside, {measure}": means[measure] for measure in (TAUGHT[name], "found")}
    for other in (other for other in MEASURES if other != name):
        scores = [score(find_eyes(segmenter, image, labels), labels, at) for image, labels, at in load(data / other)]
        found |= {f"{other}, {m}": float(np.mean([s[m] for s in scores if m in s])) for m in MEASURES[other]}
    return found


def main(data: Path, name: str, count: int, picks: str, seeds: list[int]) -> None:
    samples, rows = list(open_dataset(data / name).samples), []
    for seed in seeds:
        pool, aside = divided(samples, seed)
        chosen = spread(pool, count) if picks == "even" else random.Random(seed).sample(pool, min(count, len(pool)))
        with tempfile.TemporaryDirectory() as scratch:
            folder, began = Path(scratch), time.perf_counter()
            run = train(Training((str(copied(data / name, chosen, folder / "set")),), seed=seed), folder / "run")
            seconds, models = time.perf_counter() - began, (model_path(DEFAULT_MODEL, ".keras"), run.model)
            before, after = (figures(in_float(model, folder), data, name, aside) for model in models)
        rows.append([list(before.values()), list(after.values())])
        kept = ", and kept the starting model" if run.result["kept_starting_model"] else ""
        print(f"Seed {seed}: {rows[-1][0][0]:.3f} to {rows[-1][1][0]:.3f} in {seconds:.0f} s{kept}", flush=True)
    for measure, old, new in zip(before, *np.mean(rows, axis=0), strict=True):
        print(f"{measure:40}{old:8.3f}{new:8.3f}{new - old:+8.3f}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("name", choices=TAUGHT)
    parser.add_argument("--count", type=int, default=30)
    parser.add_argument("--picks", choices=("random", "even"), default="even")
    parser.add_argument("--seeds", type=int, nargs="+", default=[0, 1, 2])
    main(**vars(parser.parse_args()))
