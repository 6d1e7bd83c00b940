"""The sets that one run draws on, each with its split and its share of the steps."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TypeVar

from keras_iris.data.dataset import open_dataset
from keras_iris.data.rendered import rendered_samples
from keras_iris.data.sample import Sample
from keras_iris.data.splits import Split, restore_split, split_dataset
from keras_iris.progress import Progress
from keras_iris.recipe import Training
from keras_iris.training.views import view_size

Item = TypeVar("Item")
StoredSplits = Mapping[str, Mapping[str, Sequence[str]]]
"""By each dataset's path, the names on each side."""
HELD_OUT_SIZE, MOST_HELD_OUT = 320, 1000


@dataclass(frozen=True)
class Part:
    name: str
    split: Split
    share: float
    path: str | None
    """None for rendered eyes."""

    @property
    def files(self) -> tuple[Sample, ...]:
        """The samples that are read from disk."""
        return (*self.split.train, *self.split.validation, *self.split.test) if self.path else ()


@dataclass(frozen=True)
class Mixture:
    parts: tuple[Part, ...]

    @property
    def judged(self) -> tuple[Part, ...]:
        """Rendered eyes count towards a score only where there is nothing else."""
        return tuple(part for part in self.parts if part.path) or self.parts

    @property
    def validation(self) -> list[Sample]:
        return [sample for part in self.judged for sample in part.split.validation]

    @property
    def test(self) -> list[Sample]:
        return [sample for part in self.judged for sample in part.split.test]

    def training_spread(self, count: int) -> list[Sample]:
        """About `count` training samples, from each part by its share."""
        return [s for part in self.parts for s in spread(part.split.train, max(round(count * part.share), 1))]

    def stored_splits(self) -> StoredSplits:
        return {part.path: part.split.names() for part in self.parts if part.path}


def open_mixture(training: Training, input_size: int, stored: StoredSplits, progress: Progress) -> Mixture:
    """Open each dataset and split it, or restore its stored split."""
    rendered_share = (training.rendered_share if training.datasets else 1.0) if training.uses_rendered else 0.0
    parts = []
    for path in training.datasets:
        dataset = open_dataset(path)
        split = restore_split(dataset, stored[path]) if path in stored else split_dataset(dataset, training.seed)
        sizes = (
            f"{len(split.train)} images to train on, {len(split.validation)} to validate, {len(split.test)} to test."
        )
        progress.say(" ".join([f"{dataset.name}: {sizes}", dataset.subject_rule, *dataset.notes, *split.notes]))
        parts.append(Part(dataset.name, split, (1 - rendered_share) / len(training.datasets), path))
    if rendered_share:
        parts.append(Part("rendered eyes", _rendered_split(training, input_size), rendered_share, None))
    return Mixture(tuple(parts))


def spread(items: Sequence[Item], count: int) -> list[Item]:
    """At most `count` items, evenly spaced."""
    count = min(count, len(items))
    return [items[index * len(items) // count] for index in range(count)]


def _rendered_split(training: Training, input_size: int) -> Split:
    count = training.rendered_images
    held_out = min(max(count // 8, 8), MOST_HELD_OUT)
    return Split(
        rendered_samples(training.seed, range(count), view_size(input_size)),
        rendered_samples(training.seed, range(count, count + held_out), HELD_OUT_SIZE),
        rendered_samples(training.seed, range(count + held_out, count + 2 * held_out), HELD_OUT_SIZE),
    )
