"""What the network should say of one window of a view."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from keras_iris.data.sample import Sample
from keras_iris.runtime.feeding import network_input
from keras_iris.runtime.spec import OUTLINES, TURNS, ModelSpec
from keras_iris.runtime.window import Window
from keras_iris.training.views import View, whole_view

UNKNOWN = -1.0
VALIDATION_IMAGES = 300
Example = tuple[NDArray[np.float32], NDArray[np.float32]]
"""The input, and the target: a probability or UNKNOWN for each of the network's logits, in one row."""


@dataclass(frozen=True)
class Target:
    maps: dict[str, NDArray[np.float32]]
    scores: dict[str, float | None]
    """What is absent or None is not known."""

    def row(self, spec: ModelSpec, cells: int) -> NDArray[np.float32]:
        maps = np.full((cells, cells, len(spec.outputs)), UNKNOWN, np.float32)
        for channel, name in enumerate(spec.outputs):
            if name in self.maps:
                maps[..., channel] = self.maps[name]
        scores = [UNKNOWN if (value := self.scores.get(name)) is None else value for name in spec.scores]
        return np.concatenate([maps.ravel(), np.array(scores, np.float32)])


def target_of(
    view: View, window: Window, cells: int, frame: tuple[slice, slice] | None = None, turn: int = 0
) -> Target:
    """For a window that the network sees `turn` quarter turns round, in a picture that is only `frame` of the view."""
    sampled = window.sample(view.pixels, cells) * np.float32(1 / 255)
    in_view = window.cells_inside(view.grey.shape, cells)
    in_frame = in_view
    if frame:
        in_frame = window.moved(-frame[1].start, -frame[0].start).cells_inside(view.grey[frame].shape, cells)
    maps = {}
    for channel, name in enumerate(view.names, 1):
        maps[name] = np.full((cells, cells), UNKNOWN, np.float32)
        # The network learns to complete the outlines beyond the picture, wherever they are known there.
        known = in_frame if name not in OUTLINES else (slice(None),) * 2 if _is_whole(view, channel) else in_view
        maps[name][known] = sampled[..., channel][known]
    scores = _scores(view, window, bool(sampled[..., 1:].any()), turn)
    return Target({name: np.rot90(values, turn) for name, values in maps.items()}, scores)


def plain_examples(samples: Sequence[Sample], spec: ModelSpec, cells: int) -> Example:
    """Each sample at its own resolution, in the wide window and, if it has an iris, in the close one."""
    examples = []
    for sample in samples:
        image, labels = sample.load()
        view = whole_view(image, labels)
        for window in (Window.whole(image.shape), *(Window.around(site.iris) for site in view.sites[:1])):
            target = target_of(view, window, cells).row(spec, cells)
            examples.append((np.atleast_3d(network_input(image, window, spec)), target))
    return stacked(examples)


def stacked(examples: Sequence[Example]) -> Example:
    return np.stack([image for image, _ in examples]), np.stack([target for _, target in examples])


def _is_whole(view: View, channel: int) -> bool:
    coverage = view.pixels[..., channel]
    return not (coverage[[0, -1]].any() or coverage[:, [0, -1]].any())


def _scores(view: View, window: Window, labelled: bool, turn: int) -> dict[str, float | None]:
    """They speak of the eye nearest to the window's centre."""
    held = [site for site in view.sites if site.state != "none" and window.holds(site.iris.cx, site.iris.cy)]
    if not held:
        # People label a shut eye as they do no eye, and their pictures' second eyes have no site.
        return {"open": 0, "shut": 0} if view.rendered else {} if labelled else {"open": 0}
    site = min(held, key=lambda site: math.hypot(site.iris.cx - window.cx, site.iris.cy - window.cy))
    scores = {"open": site.state == "open", "shut": site.state == "shut", "openness": site.openness}
    if site.state == "open":
        scores |= {"pupil_seen": site.pupil_seen, "quality": 1}
    if view.rendered:
        scores |= {name: index == turn for index, name in enumerate(TURNS)}
    return scores
