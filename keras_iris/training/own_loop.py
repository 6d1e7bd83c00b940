"""The batches, for a `model.fit` of one's own. The loss and the metric are in `losses`."""

import contextlib
import tempfile
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

import keras

from keras_iris.data.sample import spread
from keras_iris.errors import InputError
from keras_iris.progress import SILENT, Progress
from keras_iris.recipe import Training
from keras_iris.runtime.network import KerasNetwork
from keras_iris.runtime.spec import ModelSpec
from keras_iris.training.batches import Batches
from keras_iris.training.mixture import open_mixture
from keras_iris.training.stream import Stream, stream_of
from keras_iris.training.targets import VALIDATION_IMAGES, Example, plain_examples


class _Endless(Batches):
    def on_epoch_end(self) -> None:
        self.steps = range(self.steps.stop, self.steps.stop + len(self.steps))


@contextlib.contextmanager
def open_batches(
    model: keras.Model, spec: ModelSpec, training: Training, mark_unknown: bool = False, progress: Progress = SILENT
) -> Iterator[tuple[Batches, Example]]:
    """Yields a `PyDataset` of augmented batches, new in each epoch, and the validation examples as two arrays.

    Targets have the shape of the model's output, and run from 0 to 1.

    Args:
        model, spec: a model, and what `save_model` gave for it.
        training: the datasets, the rendered share, the batch size, the seed, and the steps in an epoch.
        mark_unknown: give -1 where there is no label, as `segmentation_loss` expects. Without it, every set must label
            every map, and what lies beyond the picture is 0.
        progress: told how far the preparation is.

    Example:
        >>> with open_batches(model, spec, Training(("my-eyes",), steps=100)) as (batches, validation):
        ...     model.fit(batches, validation_data=validation, epochs=5)
    """
    mixture = open_mixture(training, spec.input_size, {})
    training = training.sized_for(mixture.photographs)
    if not mark_unknown:
        _require_labels(mixture.training_spread(20), spec)
    with tempfile.TemporaryDirectory() as cache:
        stream = stream_of(
            mixture, KerasNetwork(model, spec), training.batch_size, training.seed, Path(cache), progress
        )
        shaped = partial(_shaped, model.output_shape[1:], mark_unknown)
        validation = plain_examples(spread(mixture.validation, VALIDATION_IMAGES), spec, stream.cells)
        yield _Endless(partial(_batch, stream, shaped), range(training.steps or 1)), shaped(validation)


def _require_labels(samples: Sequence, spec: ModelSpec) -> None:
    labelled = (sample.load()[1].maps.keys() for sample in samples)
    if lacking := sorted({*spec.scores, *(name for names in labelled for name in set(spec.outputs) - names)}):
        raise InputError(
            f"Some pictures have no label for {', '.join(lacking)}. Use mark_unknown and segmentation_loss."
        )


def _shaped(shape: tuple[int, ...], mark_unknown: bool, example: Example) -> Example:
    windows, targets = example
    return windows, (targets if mark_unknown else targets.clip(0)).reshape(-1, *shape)


def _batch(stream: Stream, shaped: partial, step: int) -> Example:
    return shaped(stream.batch(step))
