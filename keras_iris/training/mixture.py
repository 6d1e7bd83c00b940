"""The sets that one run draws on, each with its split and its share of the steps."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from keras_iris.data.audit import Fingerprint, fingerprints
from keras_iris.data.dataset import Dataset, open_dataset
from keras_iris.data.model_labels import unedited
from keras_iris.data.rendered import rendered_samples
from keras_iris.data.sample import Sample, spread
from keras_iris.data.splits import Split, restore_split, split_dataset
from keras_iris.recipe import SMALL_SET, Training
from keras_iris.training.views import view_size

StoredSplits = Mapping[str, Mapping[str, Sequence[str]]]
"""By each dataset's path, the names on each side."""
HELD_OUT_SIZE, MOST_HELD_OUT = 320, 1000


@dataclass(frozen=True)
class Part:
    name: str
    split: Split
    share: float
    path: str | None = None
    """None for rendered eyes, as is `dataset`."""
    dataset: Dataset | None = None
    prints: Mapping[str, Fingerprint] = field(default_factory=dict)

    @property
    def summary(self) -> str:
        train, validation, test = map(len, (self.split.train, self.split.validation, self.split.test))
        sizes = f"{self.name}: {train} images to train on, {validation} to validate, {test} to test."
        reading = (self.dataset.subject_rule, *self.dataset.notes) if self.dataset else ()
        return " ".join([sizes, *reading, *self.split.notes, *self.editing_notes])

    @property
    def editing_notes(self) -> list[str]:
        made = [sample for sample in (self.dataset.samples if self.dataset else ()) if sample.model_labels]
        return [f"Of {len(made)} model-labelled pictures, {unedited(made, self.prints)} were never edited."] * bool(
            made
        )


@dataclass(frozen=True)
class Mixture:
    parts: tuple[Part, ...]

    @property
    def judged(self) -> tuple[Part, ...]:
        """Rendered eyes count towards a score only where there is nothing else."""
        return tuple(part for part in self.parts if part.path) or self.parts

    @property
    def photographs(self) -> int:
        return sum(len(part.prints) for part in self.parts)

    @property
    def validation(self) -> list[Sample]:
        return [sample for part in self.judged for sample in part.split.validation]

    def training_spread(self, count: int) -> list[Sample]:
        """About `count` training samples, from each part by its share."""
        return [s for part in self.parts for s in spread(part.split.train, max(round(count * part.share), 1))]


def open_mixture(training: Training, input_size: int, stored: StoredSplits, may_fold: bool = False) -> Mixture:
    """What these settings train on. With `may_fold`, small sets are left whole, to be judged by folds."""
    parts = [dataset_part(path, 1, training.seed, stored) for path in training.datasets]
    photographs = Mixture(tuple(parts)).photographs
    if may_fold and not stored and photographs < SMALL_SET:
        parts = [_whole(part) for part in parts]
    rendered_share = (training.sized_for(photographs).rendered_share or 0) if parts else 1.0
    rendered_share *= training.uses_rendered
    parts = [replace(part, share=(1 - rendered_share) / len(parts)) for part in parts]
    if rendered_share:
        parts.append(rendered_part(training.rendered_images, rendered_share, training.seed, input_size))
    return Mixture(tuple(parts))


def _whole(part: Part) -> Part:
    """Unless the set has sides of its own."""
    if part.dataset is None or any(sample.split for sample in part.dataset.samples):
        return part
    return replace(part, split=Split(part.dataset.samples, (), (), ("It is small, so it is judged by folds.",)))


def dataset_part(path: str, share: float, seed: int, stored: StoredSplits) -> Part:
    """Open a dataset and check every file. Then split it, or restore its stored split."""
    dataset = open_dataset(path)
    prints = fingerprints(dataset.samples)
    split = restore_split(dataset, stored[path]) if path in stored else split_dataset(dataset, seed, prints)
    return Part(dataset.name, split, share, path, dataset, prints)


def rendered_part(count: int, share: float, seed: int, input_size: int) -> Part:
    held_out = min(max(count // 8, 8), MOST_HELD_OUT)
    split = Split(
        rendered_samples(seed, range(count), view_size(input_size)),
        rendered_samples(seed, range(count, count + held_out), HELD_OUT_SIZE),
        rendered_samples(seed, range(count + held_out, count + 2 * held_out), HELD_OUT_SIZE),
    )
    return Part("rendered eyes", split, share)
