"""One labelled picture, whatever format its labels were saved in."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, Protocol, TypeVar

from numpy.typing import NDArray

from keras_iris.data.images import read_image
from keras_iris.errors import InputError
from keras_iris.labels import Labels

Item = TypeVar("Item")
Side = Literal["train", "validation", "test"]


@dataclass(frozen=True)
class Point:
    """A place that the pupil's centre must come within `tolerance` pixels of."""

    x: float
    y: float
    tolerance: float


class Annotation(Protocol):
    """Labels as a format stores them."""

    def labels(self, height: int, width: int, exposed: bool) -> Labels:
        """Give maps of the picture's size, or raise InputError. `exposed` is as in `Sample`."""


@dataclass(frozen=True)
class Sample:
    """A picture and where to find its labels. It holds no pixels."""

    name: str
    """Unique in its dataset."""
    image: Path
    subject: str | None = None
    split: Side | None = None
    """The side that the set's makers put it on."""
    point: Point | None = None
    annotation: Annotation | None = None
    faults: tuple[str, ...] = ()
    """What was found wrong with its labels when the set was opened."""
    exposed: bool = False
    """Its iris label is the exposed iris, not the mask."""
    identity: str | None = None
    """The same for all pictures of one eye."""
    model_labels: str | None = None
    """If a model made its labels, their hash at that time."""

    def load(self) -> tuple[NDArray, Labels]:
        """Read the picture and its labels from disk, or raise InputError."""
        if self.faults:
            raise InputError(f"{self.image}: {'; '.join(self.faults)}")
        image = read_image(self.image)
        if self.annotation is None:
            return image, Labels()
        try:
            return image, self.annotation.labels(image.shape[0], image.shape[1], self.exposed)
        except InputError as error:
            raise InputError(f"{self.image}: {error}") from error


def spread(items: Sequence[Item], count: int) -> list[Item]:
    """At most `count` items, evenly spaced."""
    count = min(count, len(items))
    return [items[index * len(items) // count] for index in range(count)]
