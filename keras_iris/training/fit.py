"""The fit loop: rounds of steps, each ending in a validation and a checkpoint that a killed run resumes from."""

import json
import math
import time
from collections.abc import Callable
from dataclasses import asdict, dataclass
from pathlib import Path

import keras
import numpy as np

from keras_iris.errors import InputError
from keras_iris.files import set_aside, written_whole
from keras_iris.models.architectures import with_policy
from keras_iris.progress import Progress
from keras_iris.runtime.feeding import as_logits
from keras_iris.training.batches import Batches
from keras_iris.training.devices import Devices
from keras_iris.training.holding import beside, holding_loss
from keras_iris.training.losses import mean_iou, segmentation_loss
from keras_iris.training.optimiser import ConvMuon
from keras_iris.training.stream import Stream
from keras_iris.training.targets import Example

MOST_STEPS_A_ROUND = 1000
WEIGHT_DECAY = 0.03
INPUT_BOUND_SHARE = 0.85
"""Keras fetches batches in a thread of its own. If that is this busy, the device is waiting for it."""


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
    optimiser: str = "muon"
    keeps_best: bool = True
    """Otherwise the last round is kept, as the validation examples were trained on."""
    holds: bool = False
    """Keep to the starting model in all that the labels leave open, and keep its batch statistics."""
    fewest_rounds: int = 8


class _Stopwatch:
    def __init__(self, batches: Batches) -> None:
        self.batches = batches
        self.restart()

    def restart(self) -> None:
        self._began, self._waited = time.perf_counter(), self.batches.seconds_waited

    def input_share(self) -> float:
        """Of the time since the restart. A round of under a second is too short to tell."""
        return (self.batches.seconds_waited - self._waited) / max(time.perf_counter() - self._began, 1)


class Learner:
    """A copy of `start`, compiled for `job`. That is slow, so it also serves jobs that differ only in their data."""

    def __init__(self, start: keras.Model, job: Fit) -> None:
        with job.devices.scope():
            self.model = with_policy(start, job.devices.policy)
            self.compiled, loss = self.model, segmentation_loss(job.stream.spec)
            if job.holds:
                self.compiled = beside(self.model, with_policy(start, job.devices.policy))
                loss = holding_loss(job.stream.spec)
            self.compiled.compile(job.devices.scaled(_optimiser(job)), loss)
            self.compiled.optimizer.build(self.compiled.trainable_variables)
        self.state = [*self.model.weights, *self.compiled.optimizer.variables]
        self._untrained = [variable.numpy() for variable in self.state]

    def start_again(self) -> None:
        for variable, value in zip(self.state, self._untrained, strict=True):
            variable.assign(value)


def fit(learner: Learner, job: Fit, progress: Progress, on_round: Callable[[list[Round]], None]) -> list[Round]:
    """Train `learner.model` from the start or the checkpoint. It is left with the weights of its best round."""
    learner.start_again()
    model, compiled, state = learner.model, learner.compiled, learner.state
    history, best = _resume(job.checkpoint, state, progress) or ([], model.get_weights())

    length = min(math.ceil(job.steps / job.fewest_rounds), MOST_STEPS_A_ROUND)
    first = history[-1].step if history else 0
    batches = Batches(job.stream.batch, range(first, job.steps), job.devices.feed_processes, job.checkpoint.parent)
    # Measured within one round, and not the first, which also compiles.
    second_round = _Stopwatch(batches)

    def after_step(batch: int, logs: dict[str, float]) -> None:
        step = first + batch + 1
        progress.update("Training", step, job.steps)
        if step % length and step < job.steps:
            return
        if keras.backend.backend() == "jax":  # It holds the weights outside the model while it fits.
            compiled.jax_state_sync()
        if len(history) == first // length + 1 and second_round.input_share() > INPUT_BOUND_SHARE:
            progress.say("Training is bound by its input: the device waits for batches. More CPU cores would help.")
        history.append(Round(step, float(logs["loss"]), *_validate(model, job)))
        compiled.reset_metrics()
        if not job.keeps_best or history[-1].validation_iou >= max(entry.validation_iou for entry in history):
            best[:] = model.get_weights()
        _save(job.checkpoint, state, best, history)
        on_round(history)
        second_round.restart()

    with batches:
        if len(batches):
            callback = keras.callbacks.LambdaCallback(on_train_batch_end=after_step)
            compiled.fit(batches, shuffle=False, verbose=0, callbacks=[callback])
    model.set_weights(best)
    return history


def _optimiser(job: Fit) -> keras.Optimizer:
    warm_up = min(job.steps // 20, 200)
    rate = keras.optimizers.schedules.CosineDecay(
        0.0 if warm_up else job.learning_rate,
        job.steps - warm_up,
        warmup_target=job.learning_rate,
        warmup_steps=warm_up,
    )
    if job.optimiser == "adam":
        return keras.optimizers.Adam(rate)
    optimiser = ConvMuon(learning_rate=rate, weight_decay=WEIGHT_DECAY)
    optimiser.exclude_from_weight_decay(var_names=["bias", "beta"])
    return optimiser


def _validate(model: keras.Model, job: Fit) -> tuple[float, float]:
    windows, target = job.validation
    logits = model.predict(windows, batch_size=job.stream.batch_size, verbose=0)
    loss = float(np.mean(keras.ops.convert_to_numpy(segmentation_loss(job.stream.spec)(target, logits))))
    if not math.isfinite(loss):
        raise InputError("Training diverged. Start a new run with a lower learning rate.")
    return loss, mean_iou(job.stream.spec, target, as_logits(logits, job.stream.spec))


def _save(path: Path, state: list[keras.Variable], best: list[np.ndarray], history: list[Round]) -> None:
    """One file, so that the weights, the optimiser and the history can never be from different rounds."""
    arrays = [np.array(json.dumps([asdict(entry) for entry in history])), *(v.numpy() for v in state), *best]
    with written_whole(path) as partial:
        np.savez(partial, *arrays)


def _resume(path: Path, state: list[keras.Variable], progress: Progress) -> tuple[list[Round], list[np.ndarray]] | None:
    if not path.exists():
        return None
    with np.load(path) as stored:
        history, *arrays = (stored[f"arr_{index}"] for index in range(len(stored.files)))
    if [array.shape for array in arrays[: len(state)]] != [tuple(variable.shape) for variable in state]:
        kept = set_aside(path)
        progress.say(f"The checkpoint is of another network or device, so training starts again. It is kept as {kept}.")
        return None
    for variable, value in zip(state, arrays, strict=False):
        variable.assign(value)
    return [Round(**entry) for entry in json.loads(str(history))], arrays[len(state) :]
