"""The eyeball as the lids would show it if they were not there: sclera, iris and pupil."""

import math

import cv2
import numpy as np

from keras_iris.renderer.anatomy import Anatomy, Gaze
from keras_iris.renderer.canvas import Canvas, Dice, Field, arcs, bell, headings

POLAR_ROWS, POLAR_COLUMNS = 24, 192


def eyeball(canvas: Canvas, eye: Anatomy, caruncle: Field) -> tuple[Field, Field, Field]:
    """Its tone, and the coverage of the filled pupil and the filled limbus."""
    dice, gaze = canvas.dice, eye.gaze
    x, y = _iris_plane(canvas, gaze)
    from_centre = np.sqrt(x * x + y * y)
    x, y = x - gaze.pupil_offset[0], y - gaze.pupil_offset[1]
    stretch = 1 + dice.around(0.025)
    along, sideways = _scaled_along(x * stretch, y / stretch, gaze.heading, 1 / gaze.pupil_stretch)
    from_pupil = np.sqrt(along * along + sideways * sideways) - gaze.pupil_radius
    # Daugman's rubber sheet: 0 at the pupil and 1 at the limbus, so the pattern stretches as the pupil dilates.
    across = np.clip(from_pupil / np.maximum(from_pupil + 1 - from_centre, 1e-3), 0, 1)
    around = (np.arctan2(y, x) + math.pi) * ((POLAR_COLUMNS - 1) / math.tau)
    strip = _pattern(Dice(*eye.texture_seed), canvas.scale, 0.1) if eye.texture_seed else _pattern(dice, canvas.scale)
    pattern = cv2.remap(strip, around, across * (POLAR_ROWS - 1), cv2.INTER_LINEAR)
    # The cornea focuses side light onto the far side of the iris.
    iris = eye.tones.iris * pattern * (1 + dice.around(0.1) * x + (0.05 + dice.around(0.1)) * y)

    tone = _sclera(canvas, eye, caruncle)
    if dice.chance(0.15):
        near_limbus = bell((from_centre - 1) / dice.between(0.15, 0.9))
        tone *= 1 - np.clip(0.4 + 0.5 * canvas.clouds(0.4), 0, 1) * near_limbus * dice.between(0.1, 0.45)  # pigment
    limbus_softness = dice.between(0.06, 0.34) if eye.tones.infrared else dice.between(0.04, 0.22)
    tone += _smoothstep(canvas.inside(1 - from_centre, limbus_softness)) * (iris - tone)
    if dice.chance(0.06):
        tone *= 1 - dice.between(-0.15, 0.25) * bell((from_centre - dice.between(1.08, 1.2)) / 0.025)  # contact lens
    pupil = eye.tones.pupil * np.maximum(1 + dice.around(0.2) * x + dice.around(0.2) * y, 0)
    if dice.chance(0.6 if eye.tones.glows else 0.12):
        # Off the lamp's axis, or through a cloudy lens, the pupil is uneven.
        unevenness = dice.around(0.5) * x + dice.around(0.5) * y
        unevenness = unevenness / gaze.pupil_radius + dice.between(0, 0.3) * canvas.clouds(dice.between(0.1, 0.5))
        pupil = eye.tones.iris + (eye.tones.pupil - eye.tones.iris) * np.clip(1 + unevenness, 0.2, 2)
        pupil = np.maximum(pupil, 0)
    tone += canvas.inside(-from_pupil, dice.log_between(0.015, 0.16)) * (pupil - tone)
    return tone, canvas.inside(-from_pupil), canvas.inside(1 - from_centre)


def _iris_plane(canvas: Canvas, gaze: Gaze) -> tuple[Field, Field]:
    """Coordinates in which the limbus is the unit circle."""
    u, v = canvas.uv[0] - gaze.u, canvas.uv[1] - gaze.v
    x, y = _scaled_along(u, v, gaze.heading, 1 / gaze.foreshortening)
    return x, y / gaze.roundness


def _scaled_along(x: Field, y: Field, heading: float, factor: float) -> tuple[Field, Field]:
    cos, sin = math.cos(heading), math.sin(heading)
    gained = (x * cos + y * sin) * (factor - 1)
    return x + gained * cos, y + gained * sin


def _pattern(dice: Dice, scale: float, least_contrast: float = 0.02) -> Field:
    """The iris's texture on the polar strip, as a factor around 1."""

    def noise(rows: int, columns: int) -> Field:
        coarse = dice.noise(rows, columns)
        wrapped = np.concatenate([coarse, coarse[:, :1]], axis=1)
        return np.asarray(cv2.resize(wrapped, (POLAR_COLUMNS, POLAR_ROWS), interpolation=cv2.INTER_CUBIC))

    across = np.linspace(0, 1, POLAR_ROWS, dtype=np.float32)[:, None]
    resolved = min(1.0, scale / 35)
    fibres = noise(3, dice.count(60, 150)) * dice.between(0.2, 1) * resolved
    mottling = noise(dice.count(6, 14), dice.count(25, 80)) * dice.between(0.3, 1) * resolved
    crypts = -np.maximum(noise(7, 36) - 1.1, 0) * dice.between(0, 3)
    texture = (fibres + mottling + crypts + noise(3, 9) * 0.6) * (1.2 - dice.between(0, 0.9) * across)
    collarette = np.clip((dice.between(0.2, 0.5) + 0.05 * noise(1, 24) - across) * 8 + 0.5, 0, 1)
    limbal_ring = bell((across - 1) / dice.between(0.12, 0.5)) * dice.one_of(
        (3, 0, 0.2), (2, 0.15, 0.5), (0.3, -0.5, 0)
    )
    furrows = bell((across - dice.between(0.6, 0.85)) / 0.04) * dice.around(0.06)
    shading = (1 + collarette * dice.around(0.14) + furrows) * (1 - limbal_ring)
    if dice.chance(0.12):
        shading *= 1 - bell(across / dice.between(0.05, 0.35)) * dice.between(0.1, 0.4)  # pigment around the pupil
    if dice.chance(0.2):
        shading *= 1 - np.clip(noise(5, 22) - 1.5, 0, 0.5) * dice.between(0.4, 1.4)  # freckles
    return np.maximum(shading * (1 + texture * dice.log_between(least_contrast, 0.2)), 0.1)


def _sclera(canvas: Canvas, eye: Anatomy, caruncle: Field) -> Field:
    dice, u = canvas.dice, canvas.uv[0]
    turning_away = np.minimum(((u - dice.around(0.5)) / eye.upper.half_width) ** 2, 1.3) * dice.between(0, 0.55)
    tone = eye.tones.sclera * (1 - turning_away) * (1 + dice.between(0, 0.05) * canvas.clouds(0.6))
    if canvas.scale > 15 and dice.chance(0.35):
        start = dice.rng.normal(0, (1.8, 0.5), (14, 2))
        vessels = arcs(start, headings(dice.rng.normal(0, 0.5, 14), 0.7), dice.rng.normal(0, 0.3, (14, 2)))
        tone *= 1 - dice.between(0.05, 0.3) * canvas.strokes(vessels, 0.02)
    return tone + caruncle * (eye.tones.skin * dice.between(0.5, 1.05) * (1 + 0.08 * canvas.clouds(0.2)) - tone)


def _smoothstep(t: Field) -> Field:
    return t * t * (3 - 2 * t)
