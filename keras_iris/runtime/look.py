"""What the network says of one window: its maps and scores, by name, and where they lie in the picture."""

import math
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from keras_iris.boundary import Ellipse
from keras_iris.boundary.sampling import Axis, on_grid
from keras_iris.runtime.feeding import as_logits, network_input
from keras_iris.runtime.network import Network
from keras_iris.runtime.spec import TURNS
from keras_iris.runtime.window import Window, span_within


@dataclass(frozen=True, eq=False)
class Look:
    maps: dict[str, NDArray[np.float32]]
    """Logits on one coarse grid of cells, which lies as the picture does."""
    scores: dict[str, float]
    """Probabilities. Empty if the model has none."""
    x: float
    y: float
    """The picture's coordinates at the first cell's centre."""
    step: float
    picture_shape: tuple[int, int]
    turn: int = 0
    """How many quarter turns anticlockwise from upright the eye lies in the picture."""

    def in_picture(self, ellipse: Ellipse) -> Ellipse:
        return ellipse.placed(self.step, self.x, self.y)

    @property
    def box(self) -> tuple[slice, slice]:
        """The rows and columns of the picture that the cells cover."""
        rows, columns = (
            span_within(-first / self.step, 1 / self.step, cells, size)
            for first, cells, size in zip((self.y, self.x), self.maps_shape, self.picture_shape, strict=True)
        )
        return rows, columns

    @property
    def maps_shape(self) -> tuple[int, ...]:
        return next(iter(self.maps.values())).shape

    def within_picture(self) -> "Look":
        """Cut to the cells that lie in the picture."""
        (height, width), (down, across) = self.picture_shape, self.maps_shape
        rows, columns = span_within(self.y, self.step, height, down), span_within(self.x, self.step, width, across)
        maps = {name: logits[rows, columns] for name, logits in self.maps.items()}
        return replace(self, maps=maps, x=self.x + columns.start * self.step, y=self.y + rows.start * self.step)

    def mixed_with(self, other: "Look", share: float) -> "Look":
        """On its own grid, with this share of another look at the same eye."""
        rows, columns = (
            Axis((first - start) / other.step, self.step / other.step, cells)
            for first, start, cells in zip((self.y, self.x), (other.y, other.x), self.maps_shape, strict=True)
        )
        maps = {n: own + share * (on_grid(other.maps[n], rows, columns) - own) for n, own in self.maps.items()}
        scores = {name: own + share * (other.scores[name] - own) for name, own in self.scores.items()}
        return replace(self, maps=maps, scores=scores)

    def region(self, name: str, box: tuple[slice, slice]) -> NDArray[np.bool_]:
        """At the picture's size, where this map is positive once it is enlarged. Outside `box` nothing is."""
        region = np.zeros(self.picture_shape, bool)
        if region[box].size and self.maps[name].size:
            rows, columns = (
                Axis((span.start - first) / self.step, 1 / self.step, span.stop - span.start)
                for span, first in zip(box, (self.y, self.x), strict=True)
            )
            np.greater(on_grid(self.maps[name], rows, columns), 0, out=region[box])
        return region


def look_through(network: Network, image: NDArray, window: Window, turn: int = 0, flip: bool = False) -> Look:
    """One pass of the network, with the window stood upright from `turn`.

    `flip` averages it with a pass over the mirror image, as KartalOI does at test time.
    """
    pixels = network_input(image, window, network.spec)
    if turn:
        pixels = np.ascontiguousarray(np.rot90(pixels, -turn))
    maps, scores = _pass(network, pixels)
    if flip:
        mirrored_maps, mirrored = _pass(network, np.ascontiguousarray(pixels[:, ::-1]))
        opposite = dict(zip(TURNS[1:], reversed(TURNS[1:]), strict=True))
        maps = (maps + mirrored_maps[:, ::-1]) / np.float32(2)
        scores = {name: (value + mirrored[opposite.get(name, name)]) / 2 for name, value in scores.items()}
    if turn:
        maps = np.rot90(maps, turn)
    if scores:
        turn = (turn + TURNS.index(max(TURNS, key=scores.__getitem__))) % len(TURNS)
    named = dict(zip(network.spec.outputs, maps.transpose(2, 0, 1), strict=True))
    return Look(named, scores, *window.grid(len(maps)), (image.shape[0], image.shape[1]), turn)


def _pass(network: Network, pixels: NDArray[np.float32]) -> tuple[NDArray[np.float32], dict[str, float]]:
    spec, logits = network.spec, as_logits(network(pixels), network.spec)
    cells = spec.cells(logits.shape)
    if not spec.scores:
        return logits, {}
    count = len(logits) - len(spec.scores)
    scores = zip(spec.scores, logits[count:].tolist(), strict=True)
    return logits[:count].reshape(cells, cells, -1), {name: (1 + math.tanh(logit / 2)) / 2 for name, logit in scores}
