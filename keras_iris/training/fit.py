"""The fit loop: rounds of steps, each ending in a validation and a checkpoint that a killed run resumes from."""

import json
import math
import os
from collections.abc import Callable
from dataclasses import asdict, dataclass
from pathlib import Path

import keras
import numpy as np

from keras_iris.errors import InputError
from keras_iris.files import written_whole
from keras_iris.models.architectures import with_policy
from keras_iris.progress import Progress
from keras_iris.training.augment import Example
from keras_iris.training.batches import Batches, Stream
from keras_iris.training.devices import Devices
from keras_iris.training.losses import mean_iou, segmentation_loss
from keras_iris.training.optimiser import ConvMuon

FEWEST_ROUNDS, MOST_STEPS_A_ROUND = 8, 1000
WEIGHT_DECAY = 0.03


@dataclass(frozen=True)
class Round:
    step: int
    loss: float
    validation_loss: float
    validation_iou: float


@dataclass(frozen=True)
class Fit:
    stream: Stream
    validation: Example
    steps: int
    learning_rate: float
    devices: Devices
    checkpoint: Path


def fit(
    start: keras.Model, job: Fit, progress: Progress, on_round: Callable[[list[Round]], None]
) -> tuple[keras.Model, list[Round]]:
    """A trained copy of `start`, with the weights of its best round, and the history."""
    with job.devices.scope():
        model = with_policy(start, job.devices.policy)
        model.compile(_optimiser(job), segmentation_loss)
        model.optimizer.build(model.trainable_variables)
    state = [*model.weights, *model.optimizer.variables]
    history, best = _resume(job.checkpoint, state) if job.checkpoint.exists() else ([], model.get_weights())

    length = min(math.ceil(job.steps / FEWEST_ROUNDS), MOST_STEPS_A_ROUND)
    first = history[-1].step if history else 0

    def after_step(batch: int, logs: dict[str, float]) -> None:
        step = first + batch + 1
        progress.update("Training", step, job.steps)
        if step % length and step < job.steps:
            return
        history.append(Round(step, float(logs["loss"]), *_validate(model, job)))
        model.reset_metrics()
        if history[-1].validation_iou >= max(entry.validation_iou for entry in history):
            best[:] = model.get_weights()
        _save(job.checkpoint, state, best, history)
        on_round(history)

    if first < job.steps:
        # All in one epoch, because the input pipeline can stall for seconds at an epoch's end.
        workers = min(os.cpu_count() or 1, 8) if job.devices.accelerated else 1
        batches = Batches(job.stream, range(first, job.steps), workers)
        model.fit(
            batches, shuffle=False, verbose=0, callbacks=[keras.callbacks.LambdaCallback(on_train_batch_end=after_step)]
        )
    model.set_weights(best)
    return model, history


def _optimiser(job: Fit) -> keras.Optimizer:
    warm_up = min(job.steps // 20, 200)
    rate = keras.optimizers.schedules.CosineDecay(
        0.0 if warm_up else job.learning_rate,
        job.steps - warm_up,
        warmup_target=job.learning_rate,
        warmup_steps=warm_up,
    )
    optimiser = ConvMuon(learning_rate=rate, weight_decay=WEIGHT_DECAY)
    optimiser.exclude_from_weight_decay(var_names=["bias", "beta"])
    return optimiser


def _validate(model: keras.Model, job: Fit) -> tuple[float, float]:
    windows, target = job.validation
    logits = model.predict(windows, batch_size=job.stream.batch_size, verbose=0)
    loss = float(np.mean(keras.ops.convert_to_numpy(segmentation_loss(target, logits))))
    if not math.isfinite(loss):
        raise InputError("Training diverged. Start a new run with a lower learning rate.")
    return loss, mean_iou(target, logits)


def _save(path: Path, state: list[keras.Variable], best: list[np.ndarray], history: list[Round]) -> None:
    """One file, so that the weights, the optimiser and the history can never be from different rounds."""
    arrays = [np.array(json.dumps([asdict(entry) for entry in history])), *(v.numpy() for v in state), *best]
    with written_whole(path) as partial:
        np.savez(partial, *arrays)


def _resume(path: Path, state: list[keras.Variable]) -> tuple[list[Round], list[np.ndarray]]:
    with np.load(path) as stored:
        history, *arrays = (stored[f"arr_{index}"] for index in range(len(stored.files)))
    for variable, value in zip(state, arrays, strict=False):
        variable.assign(value)
    return [Round(**entry) for entry in json.loads(str(history))], arrays[len(state) :]
