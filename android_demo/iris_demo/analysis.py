"""Runs the desktop's Segmenter on one picture, and times each stage."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from keras_iris import Eye, Segmenter, Sighting, Tracker
from keras_iris.runtime.eye import union
from keras_iris.runtime.measuring import BoundaryMethod
from keras_iris.runtime.network import Network


@dataclass(frozen=True, eq=False)
class Analysis:
    boundary: BoundaryMethod
    sightings: list[Sighting]
    mask: NDArray[np.bool_]
    """The visible iris of every eye."""
    milliseconds: dict[str, float]

    @property
    def eyes(self) -> list[Eye]:
        return [sighting.eye for sighting in self.sightings if sighting.eye]

    def to_json(self) -> dict[str, Any]:
        return {
            "boundary": self.boundary,
            "eyes": [eye.to_json() for eye in self.eyes],
            "mask_pixels": int(np.count_nonzero(self.mask)),
        }

    def describe_eyes(self) -> str:
        def line(sighting: Sighting) -> str:
            if (eye := sighting.eye) is None:
                return f"eye {sighting.number}: {sighting.state}"
            pupil, limbus = (f"{part.radius:.1f} px" if part else "unseen" for part in (eye.pupil, eye.limbus))
            radii = f"radii: pupil {pupil}, limbus {limbus}"
            return f"eye {sighting.number}: {radii}; confidence {eye.confidence:.2f}"

        return "\n".join(map(line, self.sightings)) or "no eye"

    def describe_times(self) -> str:
        return ", ".join(f"{stage} {spent:.1f} ms" for stage, spent in self.milliseconds.items())


class TimedNetwork:
    def __init__(self, network: Network) -> None:
        self.network, self.spec = network, network.spec
        self.seconds = 0.0

    def __call__(self, window: NDArray[np.float32]) -> NDArray[np.float32]:
        start = time.perf_counter()
        logits = self.network(window)
        self.seconds += time.perf_counter() - start
        return logits


class Analyser:
    def __init__(self, network: Network, boundary: BoundaryMethod | None) -> None:
        self._network = TimedNetwork(network)
        self._segmenter = Segmenter(self._network, boundary)
        self.forget()

    def forget(self) -> None:
        """Start afresh, as for another camera."""
        self._tracker = Tracker(self._segmenter)

    def still(self, picture: NDArray) -> Analysis:
        def find(pixels: NDArray) -> list[Sighting]:
            return [Sighting(i, "open", eye, eye.openness) for i, eye in enumerate(self._segmenter.segment_all(pixels))]

        self.forget()
        return self._analyse(picture, find)

    def frame(self, picture: NDArray) -> Analysis:
        """Follows every eye from the last frame."""
        return self._analyse(picture, self._tracker.follow_all)

    def _analyse(self, picture: NDArray, find: Callable[[NDArray], list[Sighting]]) -> Analysis:
        self._network.seconds = 0.0
        start = time.perf_counter()
        sightings = find(picture)
        found = time.perf_counter()
        mask = union((sighting.eye for sighting in sightings if sighting.eye), "mask", picture.shape)
        seconds = {
            "network": self._network.seconds,
            "windows and fits": found - start - self._network.seconds,
            "mask": time.perf_counter() - found,
        }
        return Analysis(self._segmenter.boundary, sightings, mask, {stage: 1000 * s for stage, s in seconds.items()})
