"""From the lit scene to the stored picture: light, lens, exposure, sensor, processing."""

import cv2
import numpy as np
from numpy.typing import NDArray

from keras_iris.renderer.canvas import Canvas, Dice, Field


def photograph(canvas: Canvas, headset: bool = False, distant: bool = False) -> NDArray[np.uint8]:
    """A headset's camera is so near the eye that it is often far out of focus, or dazzled by its own lamp.

    Distant things are seldom out of focus.
    """
    dice = canvas.dice
    image = np.maximum(canvas.tone, 0) * _light(canvas) + canvas.shine
    if headset and dice.chance(0.35):
        image = np.asarray(cv2.GaussianBlur(image, (0, 0), canvas.scale * dice.between(0.06, 0.2)))
    image = _defocus(image, dice, canvas.scale * (0.35 if distant else 1))
    image = _expose(image, dice, dazzled=headset and dice.chance(0.4))
    image = _add_noise(image, dice)
    if dice.chance(0.22):
        image += (image - cv2.GaussianBlur(image, (0, 0), dice.between(0.8, 2.5))) * dice.between(0.4, 2)
    picture = np.clip(image * 255 + 0.5, 0, 255).astype(np.uint8)
    if canvas.scale > 20 and dice.chance(0.08):
        picture = np.asarray(cv2.medianBlur(picture, 3), np.uint8)  # a phone's noise reduction
    if dice.chance(0.07):
        _burn_in_text(picture, dice)
    if dice.chance(0.3):
        encoded = cv2.imencode(".jpg", picture, [cv2.IMWRITE_JPEG_QUALITY, dice.count(35, 95)])[1]
        picture = np.asarray(cv2.imdecode(encoded, cv2.IMREAD_GRAYSCALE), np.uint8)
    return picture


def _light(canvas: Canvas) -> Field:
    dice = canvas.dice
    x = np.linspace(-1, 1, canvas.width, dtype=np.float32) - dice.around(0.3)
    y = np.linspace(-1, 1, canvas.height, dtype=np.float32)[:, None] - dice.around(0.3)
    unevenness = dice.one_of((3, 0.03, 0.18), (1, 0.2, 0.5))
    vignette = dice.one_of((3, 0, 0.15), (1, 0.15, 0.6))
    log_light = dice.around(unevenness) * x + dice.around(unevenness) * y - vignette * (x * x + y * y)
    if dice.chance(0.15):
        cast_shadow = np.clip(canvas.clouds(dice.between(3, 7)) * dice.between(1, 4), 0, 1)
        log_light -= cast_shadow * dice.between(0.3, 1.2)
    if dice.chance(0.35):
        log_light += canvas.clouds(dice.log_between(0.15, 1.2)) * dice.between(0.01, 0.06)  # all that is not drawn
    return np.exp(log_light)


def _defocus(image: Field, dice: Dice, scale: float) -> Field:
    sigma = max(scale * dice.one_of((5, 0, 0.02), (4, 0.015, 0.045), (1, 0.04, 0.085)), dice.between(0.3, 0.6))
    smear = dice.between(1, 2.2) if dice.chance(0.1) else 1.0
    sigmas = (sigma * smear, sigma) if dice.chance(0.5) else (sigma, sigma * smear)
    return np.asarray(cv2.GaussianBlur(image, (0, 0), sigmaX=sigmas[0], sigmaY=sigmas[1]))


def _expose(image: Field, dice: Dice, dazzled: bool) -> Field:
    image = image / max(float(image.mean()), 1e-3)
    image = np.maximum(image, 1e-4) ** dice.one_of((5, 0.75, 1.3), (1, 0.45, 0.8), (1.5, 1.25, 2.0))
    metered = float(np.median(image[image >= image.mean()])) if image.std() > 1e-4 else 1.0
    level = dice.between(0.9, 1.3) if dazzled else dice.one_of((5, 0.42, 0.82), (2.5, 0.12, 0.42), (1.2, 0.8, 1.08))
    image *= level / metered
    if dice.chance(0.3):
        image = np.tanh(image * 1.15)  # a soft shoulder, as phones give highlights
    if dice.chance(0.1):
        image = np.maximum(image, float(image.mean()) * dice.between(0.1, 0.45))  # crushed blacks
    haze = dice.one_of((6, 0, 0.05), (2, 0.05, 0.3), (1, 0.3, 0.65))
    return np.minimum(image + haze * (float(image.mean()) * 1.2 - image), 1)


def _add_noise(image: Field, dice: Dice) -> Field:
    grain = dice.noise(*image.shape)
    if dice.chance(0.4):
        grain = np.asarray(cv2.GaussianBlur(grain, (0, 0), dice.between(0.5, 1.1))) * 2
    return image + grain * (float(image.std()) * dice.one_of((6, 0.005, 0.04), (3, 0.04, 0.12), (0.6, 0.12, 0.35)))


def _burn_in_text(picture: NDArray[np.uint8], dice: Dice) -> None:
    height, width = picture.shape
    text = "".join(dice.rng.choice(list("0123456789-: "), dice.count(8, 19)))
    row = height - dice.count(2, 8) if dice.chance(0.7) else dice.count(8, 14)
    size = width * dice.between(0.0008, 0.002)
    cv2.putText(picture, text, (dice.count(0, width // 3), row), cv2.FONT_HERSHEY_SIMPLEX, size, 255, 1, cv2.LINE_AA)


def add_border(picture: NDArray[np.uint8], canvas: Canvas) -> None:
    """Bars of one grey level, as letterboxing and some iris cameras leave."""
    dice = canvas.dice
    level = 0 if dice.chance(0.75) else dice.count(10, 255)
    rows, columns = (int(side * dice.one_of((1, 0, 0), (3, 0.01, 0.13))) for side in picture.shape)
    bars = np.ones(picture.shape, bool)
    bars[rows : canvas.height - rows, columns : canvas.width - columns] = False
    picture[bars] = level
    canvas.hide_eye(bars)
