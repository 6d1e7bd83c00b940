"""The two ways in which a model is run to be judged: through a Segmenter, and as a standalone file."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from keras_iris.boundary import Ellipse
from keras_iris.conversion.standalone_graph import INPUT, NUMPY, standalone_outputs
from keras_iris.runtime import Eye, Segmenter
from keras_iris.runtime.look import Look
from keras_iris.runtime.model_file import read_spec
from keras_iris.runtime.network import Network, TFLiteNetwork, open_interpreter
from keras_iris.runtime.spec import ModelSpec
from keras_iris.runtime.window import Window
from keras_iris.tones import standardise

Outputs = dict[str, NDArray[np.float32]]
Findings = Iterator[tuple[str, list[Eye]]]
REGIONS = ("mask", "exposed_iris")
"""In the order that an Eye expects, which a signature does not keep."""


class Finder(Protocol):
    spec: ModelSpec
    regions: tuple[str, ...]

    def __call__(self, image: NDArray) -> Findings:
        """Each boundary method that it has, the default first, with every eye that it finds."""


class SegmenterFinder:
    def __init__(self, network: Network) -> None:
        self.network, self.spec = network, network.spec
        self.regions = Segmenter(network, opening=True).regions

    def __call__(self, image: NDArray) -> Findings:
        methods: Any = self.spec.boundaries
        for method in methods:
            yield method, Segmenter(self.network, method, opening=True).segment_all(image)


class StandaloneFinder:
    """One pass on the square around each eye that `guide` finds or, if it finds none, on the whole picture."""

    def __init__(self, run: Callable[[NDArray[np.float32]], Outputs], spec: ModelSpec, guide: Network) -> None:
        self.run, self.spec, self.guide = run, spec, Segmenter(guide)
        self.regions = self.guide.regions

    def __call__(self, image: NDArray) -> Findings:
        windows = [Window.around(eye.site).snapped(image.shape) for eye in self.guide.segment_all(image)]
        eyes = (self._eye(image, window) for window in windows or [Window.whole(image.shape)])
        yield "moments", [eye for eye in eyes if eye]

    def _eye(self, image: NDArray, window: Window) -> Eye | None:
        outputs, limits = self.run(window.grey(image, self.spec.input_size)), self.spec.thresholds
        numbers = {name: float(value.item()) for name, value in outputs.items() if value.size == 1}
        if not numbers["confidence"] >= limits.least_confidence:
            return None
        corner = (window.cx - window.side / 2, window.cy - window.side / 2)
        pupil, limbus = (
            Ellipse(*outputs[name][0].tolist()).placed(window.side, *corner) for name in ("pupil", "limbus")
        )
        maps = {name: outputs[name][0, ..., 0] - np.float32(0.5) for name in REGIONS if name in outputs}
        look = Look(maps, {}, *window.grid(len(maps["mask"])), (image.shape[0], image.shape[1]))
        seen = numbers.get("pupil_seen", 1) >= limits.pupil_seen
        return Eye(pupil if seen else None, limbus, limbus, numbers["confidence"], numbers.get("openness"), None, look)


class Remembering:
    """A network that answers a window that it has lately seen from memory, as the finders ask about the same ones."""

    MOST_KEPT = 256

    def __init__(self, network: Network) -> None:
        self.network, self.spec = network, network.spec
        self._answers: dict[bytes, NDArray[np.float32]] = {}

    def __call__(self, window: NDArray[np.float32]) -> NDArray[np.float32]:
        key = window.tobytes()
        if key not in self._answers:
            if len(self._answers) >= self.MOST_KEPT:
                del self._answers[next(iter(self._answers))]
            self._answers[key] = self.network(window)
        return self._answers[key]


def finders_for(reference: Network, paths: list[Path]) -> list[tuple[Finder, Finder]]:
    """For each converted file, the float model run in the same way, and the file itself."""
    remembering = Remembering(reference)

    def in_float(pixels: NDArray[np.float32]) -> Outputs:
        return standalone_outputs(remembering(standardise(pixels)), reference.spec, NUMPY)

    def from_file(path: Path) -> Callable[[NDArray[np.float32]], Outputs]:
        runner: Any = open_interpreter(path).get_signature_runner()
        return lambda pixels: runner(**{INPUT: pixels[None, :, :, None]})

    plain, alone = SegmenterFinder(remembering), StandaloneFinder(in_float, reference.spec, remembering)
    return [
        (alone, StandaloneFinder(from_file(path), spec, remembering))
        if (spec := read_spec(path)).standalone
        else (plain, SegmenterFinder(Remembering(TFLiteNetwork(path))))
        for path in paths
    ]
