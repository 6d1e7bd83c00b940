"""From datasets to a float model: check, prepare, fit, choose a threshold, and keep the better of new and old."""

import shutil
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import keras
import numpy as np

from keras_iris.data.audit import require_sound
from keras_iris.data.contact_sheet import write_contact_sheet
from keras_iris.errors import InputError
from keras_iris.evaluation.scoring import evaluate
from keras_iris.models.architectures import build_model, save_model
from keras_iris.progress import SILENT, Progress
from keras_iris.recipe import Training
from keras_iris.runtime import Segmenter
from keras_iris.runtime.model_file import ALL_OUTPUTS, ModelSpec, model_path, sha256
from keras_iris.runtime.network import KerasNetwork
from keras_iris.training.augment import Example, plain_examples
from keras_iris.training.batches import stream_of
from keras_iris.training.curves import draw_curves, log_round
from keras_iris.training.devices import Devices, find_devices
from keras_iris.training.fit import Fit, Round, fit
from keras_iris.training.losses import mean_iou
from keras_iris.training.mixture import Mixture, open_mixture, spread
from keras_iris.training.runs import Run, open_run

VALIDATION_IMAGES = 300
THRESHOLDS = (0.3, 0.4, 0.6, 0.7)
WORTHWHILE_GAIN = 0.002
"""A threshold must beat 0.5 by this much IoU, so that noise does not choose it."""


def train(training: Training, out: str | Path, progress: Progress = SILENT, devices: Devices | None = None) -> Run:
    """Train into the folder `out`. Called again with the same settings, it resumes; a finished run is left as it is."""
    run = open_run(Path(out), training)
    if run.result is not None:
        progress.say(f"{out} has finished training already, and is left as it is.")
    else:
        _finish(run, progress, devices)
    shutil.rmtree(run.cache, ignore_errors=True)
    run.checkpoint.unlink(missing_ok=True)
    return run


def _finish(run: Run, progress: Progress, devices: Devices | None) -> None:
    training = run.training
    keras.utils.set_random_seed(training.seed)
    start = _starting_network(training, len(ALL_OUTPUTS))
    mixture = open_mixture(training, start.spec.input_size, run.splits, progress)
    for part in mixture.parts:
        if part.files and not any(sample.annotation or sample.faults for sample in part.files):
            raise InputError(f"{part.path}: has no masks or outlines to train on.")
    require_sound(sample for part in mixture.parts for sample in part.files)
    if training.architecture and _has_only_masks(mixture):
        start = _starting_network(training, 1)
    run.splits = dict(mixture.stored_splits())
    run.save()
    write_contact_sheet([s for part in mixture.judged for s in spread(part.split.train, 48)], run.folder / "labels.png")

    devices = devices or find_devices()
    progress.say(f"Training on {devices.description}. Check the labels in {run.folder / 'labels.png'}.")
    stream = stream_of(mixture, start.model, training, run.cache, progress)
    validation = plain_examples(spread(mixture.validation, VALIDATION_IMAGES), stream.input_size, stream.output_size)

    def on_round(history: list[Round]) -> None:
        log_round(history[-1], run.folder / "tensorboard")
        draw_curves(history, run.curves)

    job = Fit(stream, validation, training.steps, training.learning_rate, devices, run.checkpoint)
    model, history = fit(start.model, job, progress, on_round)
    draw_curves(history, run.curves)
    spec = replace(
        start.spec, threshold=_best_threshold(model, validation), provenance=_provenance(training, mixture, start)
    )
    run.result = _keep_the_better(run, KerasNetwork(model, spec), start, mixture, progress)
    run.result["history"] = [asdict(entry) for entry in history]
    run.save()


def _starting_network(training: Training, outputs: int) -> KerasNetwork:
    if not training.architecture:
        return KerasNetwork.load(model_path(training.start, ".keras"))
    weights = Path(training.encoder_weights) if training.encoder_weights else None
    model = build_model(training.architecture, outputs, training.input_size or None, weights)
    return KerasNetwork(model, ModelSpec(training.architecture, model.input_shape[1], ALL_OUTPUTS[:outputs]))


def _has_only_masks(mixture: Mixture) -> bool:
    """Whether a new model can learn nothing but the mask. It must not have outputs that nothing teaches."""
    labels = [sample.load()[1] for sample in mixture.training_spread(60)]
    taught = {name for name in ALL_OUTPUTS if any(getattr(known, name) is not None for known in labels)}
    if "mask" not in taught:
        raise InputError("These sets have no iris masks, so a new model needs rendered eyes too: raise rendered_share.")
    return taught != set(ALL_OUTPUTS)


def _best_threshold(model: keras.Model, validation: Example) -> float:
    windows, target = validation
    logits = model.predict(windows, verbose=0)[..., :1]
    scores = {threshold: mean_iou(target, logits - np.log(threshold / (1 - threshold))) for threshold in THRESHOLDS}
    scores[0.5] = mean_iou(target, logits) + WORTHWHILE_GAIN
    return max(scores, key=lambda threshold: scores[threshold])


def _provenance(training: Training, mixture: Mixture, start: KerasNetwork) -> dict[str, Any]:
    """Model files get passed on, so this holds no paths and no names of images or people."""
    return {
        "trained_on": [{"name": part.name, "images": len(part.split.train)} for part in mixture.parts],
        "rendered_only": not training.datasets and start.spec.provenance.get("rendered_only", True),
        "started_from_sha256": None if training.architecture else sha256(model_path(training.start, ".keras")),
        **{key: getattr(training, key) for key in ("steps", "batch_size", "learning_rate", "seed")},
        "keras": keras.__version__,
    }


def _keep_the_better(
    run: Run, trained: KerasNetwork, start: KerasNetwork, mixture: Mixture, progress: Progress
) -> dict[str, Any]:
    samples = spread(mixture.validation, VALIDATION_IMAGES)
    after = evaluate(Segmenter(trained), samples, progress).overall
    before = None if run.training.architecture else evaluate(Segmenter(start), samples, progress).overall
    kept_start = before is not None and after < before
    kept = start if kept_start else trained
    save_model(kept.model, kept.spec, run.model)
    progress.say(
        f"Validation IoU: {after:.3f}" + ("." if before is None else f"; the starting model's was {before:.3f}.")
    )
    if kept_start:
        progress.say(f"Training made it worse, so {run.model} is the starting model.")
    return {"validation_iou": after, "starting_validation_iou": before, "kept_starting_model": kept_start}
