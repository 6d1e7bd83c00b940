"""The stream of training batches. Batch `n` depends only on the seed and `n`, so a resumed run sees the same ones."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from keras_iris.progress import Progress
from keras_iris.renderer.canvas import Dice
from keras_iris.runtime.network import KerasNetwork
from keras_iris.runtime.spec import ModelSpec
from keras_iris.training.augment import augmented_example, side_by_side
from keras_iris.training.mixture import Mixture
from keras_iris.training.store import ViewStore, store_views
from keras_iris.training.targets import Example, stacked

CLOSE_SHARE = ((0.03, 0.08, 0.2), (0.0, 0.5, 0.78))
"""The iris's radius over the input size, and how often such a picture is seen through a close window."""
DECOY_CLOSE_SHARE = 0.85
"""Of eyeless pictures. It is the close look that decides whether a thing is an eye."""
PAIRED_SHARE = 0.07
"""Of the wide windows on rendered pictures, those that show two pictures side by side."""


@dataclass(frozen=True)
class Source:
    store: ViewStore
    share: float
    turn: int = 0
    """How its camera is mounted, in quarter turns."""
    pictures: Sequence[int] | None = None
    """The only ones to draw on, if not all."""


@dataclass(frozen=True)
class Stream:
    sources: Sequence[Source]
    spec: ModelSpec
    cells: int
    batch_size: int
    seed: int

    def batch(self, step: int) -> Example:
        dice = Dice(self.seed, step)
        shares = np.array([source.share for source in self.sources])
        chosen = dice.rng.choice(len(shares), self.batch_size, p=shares / shares.sum())
        return stacked([self._example(self.sources[index], dice) for index in chosen])

    def _example(self, source: Source, dice: Dice) -> Example:
        store = source.store
        pictures = source.pictures or range(len(store))
        picture = pictures[dice.count(0, len(pictures) - 1)]
        view = store.read(picture, close=True)
        radius = view.sites[0].iris.a / self.spec.input_size if view.sites else 0.25
        is_decoy = bool(view.sites) and view.sites[0].state == "none"
        close = dice.chance(DECOY_CLOSE_SHARE if is_decoy else float(np.interp(radius, *CLOSE_SHARE)))
        if not close:
            view = store.read(picture, close=False)
            if view.rendered and dice.chance(PAIRED_SHARE):
                view = side_by_side(view, store.read(dice.count(0, len(store) - 1), close=False))
        return augmented_example(view.upright(source.turn), close, self.spec, self.cells, dice)


def stream_of(
    mixture: Mixture,
    network: KerasNetwork,
    batch_size: int,
    seed: int,
    cache: Path,
    progress: Progress,
    turns: Sequence[int] = (),
) -> Stream:
    """Prepare the mixture's training images for `network` in the folder `cache`. `turns` has one for each part."""
    spec, sources = network.spec, []
    for number, (part, turn) in enumerate(zip(mixture.parts, turns or [0] * len(mixture.parts), strict=True), 1):
        name = f"set-{number}" if part.path else "rendered-eyes"
        sources.append(Source(store_views(cache / name, part.split.train, spec.input_size, progress), part.share, turn))
    return Stream(sources, spec, spec.cells(network.model.output_shape[1:]), batch_size, seed)
