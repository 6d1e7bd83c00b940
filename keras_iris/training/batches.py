"""The stream of training batches. Batch `n` depends only on the seed and `n`, so a resumed run sees the same ones."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import keras
import numpy as np

from keras_iris.progress import Progress
from keras_iris.recipe import Training
from keras_iris.renderer.canvas import Dice
from keras_iris.training.augment import Example, augmented_example, stacked
from keras_iris.training.mixture import Mixture
from keras_iris.training.store import ViewStore, store_views

CLOSE_SHARE = ((0.03, 0.08, 0.2), (0.0, 0.5, 0.78))
"""The iris's radius over the input size, and how often such a picture is framed like the second pass."""
TURN_DEGREES = 10.0


@dataclass(frozen=True)
class Source:
    store: ViewStore
    share: float
    rendered: bool


@dataclass(frozen=True)
class Stream:
    sources: Sequence[Source]
    input_size: int
    output_size: int
    batch_size: int
    seed: int

    def batch(self, step: int) -> Example:
        dice = Dice(self.seed, step)
        shares = np.array([source.share for source in self.sources])
        chosen = dice.rng.choice(len(shares), self.batch_size, p=shares / shares.sum())
        return stacked([self._example(self.sources[index], dice) for index in chosen])

    def _example(self, source: Source, dice: Dice) -> Example:
        picture = dice.count(0, len(source.store) - 1)
        view = source.store.read(picture, close=True)
        radius = view.iris.a if view.iris else self.input_size / 4
        close = dice.chance(float(np.interp(radius / self.input_size, *CLOSE_SHARE)))
        if not close:
            view = source.store.read(picture, close=False)
        # The renderer has turned its eyes already.
        turn = 0.0 if source.rendered else TURN_DEGREES
        return augmented_example(view, close, self.input_size, self.output_size, dice, turn)


class Batches(keras.utils.PyDataset):
    """Some steps of a stream, as Keras reads them."""

    def __init__(self, stream: Stream, steps: range, workers: int = 1) -> None:
        super().__init__(workers=workers)
        self.stream, self.steps = stream, steps

    def __len__(self) -> int:
        return len(self.steps)

    def __getitem__(self, index: int) -> Example:
        return self.stream.batch(self.steps[index])


def stream_of(mixture: Mixture, model: keras.Model, training: Training, cache: Path, progress: Progress) -> Stream:
    """Prepare the mixture's training images for `model` in the folder `cache`."""
    input_size, sources = model.input_shape[1], []
    for number, part in enumerate(mixture.parts, 1):
        name = f"set-{number}" if part.path else "rendered-eyes"
        store = store_views(cache / name, part.split.train, input_size, progress)
        sources.append(Source(store, part.share, rendered=part.path is None))
    return Stream(sources, input_size, model.output_shape[1], training.batch_size, training.seed)
