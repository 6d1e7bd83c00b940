"""From a stored view to one training example, through the runtime's own window and normalisation."""

from collections.abc import Sequence

import cv2
import numpy as np
from numpy.typing import NDArray

from keras_iris.data.sample import Sample
from keras_iris.renderer.canvas import Dice
from keras_iris.runtime.window import Window, standardise
from keras_iris.training.views import View, whole_view

MEAN_REACH = 1.45
"""In iris radii. The runtime's own window is at the tight end of those around this, where the maps are finest."""
DECOY_DRAWS = 10
"""What passes for an eye is dark, so a close window without one is aimed at the darkest of this many pixels."""
Example = tuple[NDArray[np.float32], NDArray[np.float32]]
"""The input (size, size, 1), and the target (size, size, 6): three label maps, then where each is known."""


def plain_examples(samples: Sequence[Sample], input_size: int, output_size: int) -> Example:
    """Each sample at its own resolution, framed as the runtime's first pass and, if it has an iris, as its second."""
    examples = []
    for sample in samples:
        image, labels = sample.load()
        view = whole_view(image, labels)
        for window in (Window.whole(image.shape), *([Window.around(view.iris)] if view.iris else [])):
            examples.append((window.network_input(image, input_size)[..., None], _target(view, window, output_size)))
    return stacked(examples)


def stacked(examples: Sequence[Example]) -> Example:
    return np.stack([image for image, _ in examples]), np.stack([target for _, target in examples])


def augmented_example(view: View, close: bool, input_size: int, output_size: int, dice: Dice, turn: float) -> Example:
    """Reframed, turned by about `turn` degrees, mirrored and relit."""
    window = _close_window(view, dice) if close else _wide_window(view, dice)
    if turn and dice.chance(0.6):
        view = _turned(view, window, dice.around(turn))
    grey = _relit(window.sample(view.pixels[..., 0], input_size), dice)
    image, target = standardise(grey)[..., None], _target(view, window, output_size)
    return (image[:, ::-1], target[:, ::-1]) if dice.chance(0.5) else (image, target)


def _close_window(view: View, dice: Dice) -> Window:
    """As the first pass would aim it: roughly at the iris or, with no iris, at whatever fooled it."""
    if view.iris is None:
        height, width = view.pixels.shape[:2]
        spots = dice.rng.integers((height, width), size=(DECOY_DRAWS, 2))
        y, x = spots[view.pixels[spots[:, 0], spots[:, 1], 0].argmin()].tolist()
        return Window(x, y, max(height, width) * dice.log_between(0.18, 1.0))
    iris, error = view.iris, 0.07 if dice.chance(0.8) else 0.2
    cx, cy = (centre + dice.around(1.3 * error * iris.a) for centre in (iris.cx, iris.cy))
    return Window(cx, cy, 2 * MEAN_REACH * iris.a * np.exp(dice.around(error)))


def _wide_window(view: View, dice: Dice) -> Window:
    height, width = view.pixels.shape[:2]
    side = max(height, width) * dice.one_of((2, 0.97, 1.03), (2, 0.7, 1), (0.5, 1, 1.25))
    cx, cy = (
        length / 2 + (max(length - side, 0) / 2 + 0.03 * side) * dice.between(-1, 1) for length in (width, height)
    )
    return Window(cx, cy, side)


def _turned(view: View, window: Window, degrees: float) -> View:
    rotation = cv2.getRotationMatrix2D((window.cx, window.cy), degrees, 1)
    pixels = cv2.warpAffine(view.pixels, rotation, view.pixels.shape[1::-1], borderMode=cv2.BORDER_REPLICATE)
    return View(np.asarray(pixels, np.uint8), view.known, None)


def _relit(grey: NDArray[np.float32], dice: Dice) -> NDArray[np.float32]:
    if dice.chance(0.2):
        grey = np.asarray(cv2.GaussianBlur(grey, (0, 0), dice.between(0.4, 1.3)), np.float32)
    if dice.chance(0.5):
        grey = np.asarray(cv2.pow(np.maximum(grey, 0) + 1, dice.log_between(0.6, 1.7)), np.float32)
    if dice.chance(0.4):
        light = cv2.resize(
            np.exp(dice.noise(3, 3) * dice.between(0.03, 0.2)), grey.shape, interpolation=cv2.INTER_CUBIC
        )
        grey = grey * light
    if dice.chance(0.25):
        grey += dice.noise(*grey.shape) * (float(grey.std()) * dice.log_between(0.01, 0.08))
    return grey


def _target(view: View, window: Window, size: int) -> NDArray[np.float32]:
    target = np.zeros((size, size, 6), np.float32)
    target[..., :3] = window.sample(view.pixels, size)[..., 1:] / 255
    # The runtime never reads the maps beyond the picture, so nothing is asked of them there.
    rows, columns = window.cells_inside(view.pixels.shape, size)
    target[rows, columns, 3:] = view.known
    return target
