"""One picture: where the camera points, and the order in which the parts are painted."""

import math
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from keras_iris.labels import Labels
from keras_iris.renderer import camera, face, props
from keras_iris.renderer.anatomy import EYE_SPACING, Anatomy, draw_anatomy
from keras_iris.renderer.canvas import Canvas, Dice
from keras_iris.renderer.glints import paint_glints
from keras_iris.renderer.iris import eyeball
from keras_iris.renderer.lashes import paint_lashes
from keras_iris.renderer.lids import find_opening, paint_lash_line, paint_lids, shade_corners, shade_eyeball

INFRARED_SHARE = 0.6
CLOSED_SHARE, ELSEWHERE_SHARE, TEST_CARD_SHARE = 0.09, 0.09, 0.025
IRIS_RADIUS = (
    (1.4, 0.3, 0.39),
    (3.0, 0.21, 0.3),
    (2.4, 0.13, 0.22),
    (2.0, 0.065, 0.14),
    (1.6, 0.028, 0.07),
    (0.25, 0.012, 0.028),
)
"""(weight, low, high), as a share of the picture's longer side."""
ASPECTS = (1, 1, 1, 7 / 8, 3 / 4, 3 / 4, 3 / 4, 2 / 3, 9 / 16)
LEAST_VISIBLE = 0.1
"""An iris that shows less than this share of itself is labelled as no eye."""


def render_scene(seed: int, index: int, size: int = 320) -> tuple[NDArray[np.uint8], Labels]:
    """Picture `index` of the series `seed`: grey, `size` pixels on its longer side, with exact labels.

    About one in five holds no open eye, and its labels are all zero.
    """
    dice = Dice(seed, index)
    eye = draw_anatomy(dice, infrared=dice.chance(INFRARED_SHARE), closed=dice.chance(CLOSED_SHARE))
    canvas = _frame(dice, size, eye)
    if dice.chance(TEST_CARD_SHARE):
        props.paint_test_card(canvas)
    else:
        paint_face(canvas, eye)
    picture = camera.photograph(canvas)
    if dice.chance(0.1):
        camera.add_border(picture, canvas)
    return picture, Labels(*(canvas.layers[2:] * 255 + 0.5).astype(np.uint8))


def paint_face(canvas: Canvas, eye: Anatomy) -> None:
    dice = canvas.dice
    face.paint_skin(canvas, eye.tones)
    face.paint_features(canvas, eye.tones)
    other_eye = replace(eye, gaze=replace(eye.gaze, u=-eye.gaze.u, heading=math.pi - eye.gaze.heading))
    for u, anatomy in ((0.0, eye), (EYE_SPACING, other_eye)):
        if socket := canvas.part(u, 0, (4.6, 4.0), mirrored=u > 0):
            _paint_eye(socket, anatomy)
    if dice.chance(0.08):
        face.paint_stray_hair(canvas, eye.tones)
    if dice.chance(0.17):
        props.paint_glasses(canvas)
    if dice.chance(0.1):
        props.paint_housing(canvas)


def _paint_eye(canvas: Canvas, eye: Anatomy) -> None:
    opening = find_opening(canvas, eye)
    paint_lids(canvas, eye, opening)
    tone, pupil, limbus = eyeball(canvas, eye)
    canvas.paint(opening.coverage, shade_eyeball(canvas, opening, tone))
    canvas.shine *= 1 - opening.coverage
    paint_lash_line(canvas, eye, opening)
    shade_corners(canvas, eye)
    visible = limbus * canvas.inside(np.minimum(opening.below_upper, opening.above_lower))
    if not eye.closed and visible.sum() > LEAST_VISIBLE * math.pi * eye.gaze.foreshortening * canvas.scale**2:
        canvas.mask += visible * (1 - pupil)
        canvas.pupil += pupil
        canvas.limbus += limbus
    paint_glints(canvas, eye, opening, limbus)
    paint_lashes(canvas, eye, opening)


def _frame(dice: Dice, size: int, eye: Anatomy) -> Canvas:
    short = round(size * ASPECTS[dice.count(0, len(ASPECTS) - 1)])
    width, height = (size, short) if dice.chance(0.8) else (short, size)
    scale = min(size * dice.one_of(*IRIS_RADIUS), 0.48 * short)
    roll = math.radians(dice.one_of((7, 0, 10), (2.5, 8, 28), (0.7, 25, 55))) * dice.sign()
    stretch = dice.log_between(0.9, 1.12) if dice.chance(0.2) else 1.0
    rotation = np.array([[math.cos(roll), -math.sin(roll)], [math.sin(roll), math.cos(roll)]])
    matrix = rotation * (dice.sign() * scale * stretch, scale / stretch)

    target = (eye.gaze.u, eye.gaze.v)
    if dice.chance(ELSEWHERE_SHARE):
        parts = (face.NOSE, face.NOSE, face.MOUTH, face.MOUTH, face.BROW, face.HAIRLINE, face.EAR)
        u, v = parts[dice.count(0, len(parts) - 1)]
        target = (u + dice.around(2), v + dice.around(0.7))
    # Mostly the whole iris is in the picture; sometimes the frame cuts it.
    margin = scale * (dice.between(0, 0.9) if dice.chance(0.17) else 1.0)
    freedom = 0.3 if dice.chance(0.4) else 1.0
    spot = [side / 2 + max(side / 2 - margin, 0) * freedom * dice.between(-1, 1) for side in (width, height)]
    return Canvas(np.zeros((5, height, width), np.float32), matrix, spot - matrix @ target, dice)
