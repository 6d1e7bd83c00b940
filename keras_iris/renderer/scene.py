"""One picture: where the camera points, and the order in which the parts are painted."""

import math
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from keras_iris.boundary import Ellipse
from keras_iris.labels import Labels, Site
from keras_iris.renderer import camera, face, lids, lookalikes, props
from keras_iris.renderer.anatomy import EYE_SPACING, Anatomy, draw_anatomy, draw_headset_anatomy
from keras_iris.renderer.canvas import Canvas, Dice
from keras_iris.renderer.glints import paint_glints
from keras_iris.renderer.iris import eyeball
from keras_iris.renderer.lashes import paint_lashes
from keras_iris.renderer.things import dark_blobs, paint_things

Ranges = tuple[tuple[float, float, float], ...]
INFRARED_SHARE = 0.6
CLOSED_SHARE, ELSEWHERE_SHARE, HEADSET_SHARE = 0.14, 0.05, 0.07
MID_BLINK_SHARE = 0.35
"""Of shut eyes, those whose lids are still moving."""
SCENES = {"face": 0.72, "things": 0.19, "test card": 0.01, "thing on skin": 0.04, "scrambled face": 0.04}
IRIS_RADIUS = (
    (1.4, 0.3, 0.39),
    (3.0, 0.21, 0.3),
    (2.4, 0.13, 0.22),
    (2.0, 0.065, 0.14),
    (1.6, 0.028, 0.07),
    (0.25, 0.012, 0.028),
)
"""(weight, low, high), as a share of the picture's longer side."""
THING_RADIUS = ((3, 0.15, 0.39), (2, 0.06, 0.15), (2.5, 0.02, 0.06))
ROLL = ((6.5, 0, 10), (2.5, 8, 28), (1.3, 25, 50))
HEADSET_RADIUS, HEADSET_ROLL = ((1, 0.12, 0.24),), ((1, 0, 35),)
ASPECTS = (1, 1, 1, 7 / 8, 3 / 4, 3 / 4, 3 / 4, 2 / 3, 9 / 16)
LEAST_VISIBLE = 0.1
"""An iris that shows less than this share of itself is not labelled."""
LEAST_PUPIL_CONTRAST = 0.02
"""A pupil that differs from its iris by less than this share of the sclera's tone cannot be seen."""


def render_scene(seed: int, index: int, size: int = 320) -> tuple[NDArray[np.uint8], Labels]:
    """Picture `index` of the series `seed`: grey, `size` pixels on its longer side, with exact labels.

    About two in five show no iris: they hold a shut eye, another part of a face, or no face at all.
    """
    dice = Dice(seed, index)
    headset = dice.chance(HEADSET_SHARE)
    if headset:
        eye = draw_headset_anatomy(dice, closed=dice.chance(2 * CLOSED_SHARE))
    else:
        eye = draw_anatomy(dice, infrared=dice.chance(INFRARED_SHARE), closed=dice.chance(CLOSED_SHARE))
    kind = str(dice.rng.choice(list(SCENES), p=list(SCENES.values())))
    if kind == "face":
        framing = ((0, 0), HEADSET_RADIUS, HEADSET_ROLL) if headset else (_aim(dice, eye), IRIS_RADIUS, ROLL)
        canvas = _frame(dice, size, *framing)
        sites = paint_face(canvas, eye)
    else:
        canvas = _frame(dice, size, (0, 0), THING_RADIUS, ROLL)
        _paint_faceless(canvas, kind, eye)
        sites = [Site(_circle(canvas, 0, 0), "none")]
    picture = camera.photograph(canvas, headset and kind == "face", distant=kind == "things" and dice.chance(0.5))
    if dice.chance(0.1):
        camera.add_border(picture, canvas)
    sites = [site for site in sites if _shows(site, canvas)]
    if all(site.state == "none" for site in sites):
        sites += [Site(blob, "none") for blob in dark_blobs(picture, dice)]
    return picture, labels_of(canvas, sites)


def labels_of(canvas: Canvas, sites: list[Site]) -> Labels:
    maps = {name: (plane * 255 + 0.5).astype(np.uint8) for name, plane in canvas.maps.items()}
    return Labels(**maps, sites=tuple(sites))


def paint_face(canvas: Canvas, eye: Anatomy) -> list[Site]:
    """Gives the sites of its eyes."""
    dice = canvas.dice
    face.paint_skin(canvas, eye.tones)
    face.paint_features(canvas, eye.tones)
    other_eye = replace(eye, gaze=replace(eye.gaze, u=-eye.gaze.u, heading=math.pi - eye.gaze.heading))
    sites = []
    for u, inwards, anatomy in ((0.0, 1, eye), (EYE_SPACING, -1, other_eye)):
        if socket := canvas.part(u, 0, (4.6, 4.0), mirrored=inwards < 0):
            pupil_seen = _paint_eye(socket, anatomy)
            across, down = _place_of_iris(anatomy)
            iris = _circle(canvas, u + inwards * across, down)
            sites.append(Site(iris, "shut" if eye.closed else "open", anatomy.openness, pupil_seen))
    if dice.chance(0.08):
        face.paint_stray_hair(canvas, eye.tones)
    if dice.chance(0.17):
        props.paint_glasses(canvas)
    if dice.chance(0.1):
        props.paint_housing(canvas)
    return sites


def _paint_faceless(canvas: Canvas, kind: str, eye: Anatomy) -> None:
    if kind == "things":
        paint_things(canvas)
    elif kind == "test card":
        props.paint_test_card(canvas)
    elif kind == "thing on skin":
        lookalikes.paint_thing_on_skin(canvas, eye.tones)
    else:
        paint_face(canvas, eye)
        lookalikes.scramble(canvas)


def _paint_eye(canvas: Canvas, eye: Anatomy) -> bool:
    """Gives whether its pupil can be seen."""
    opening = lids.find_opening(canvas, eye)
    lids.paint_lids(canvas, eye, opening)
    tone, pupil, limbus = eyeball(canvas, eye, opening.caruncle)
    canvas.paint(opening.coverage, lids.shade_eyeball(canvas, opening, tone))
    canvas.shine *= 1 - opening.coverage
    lids.paint_lash_line(canvas, eye, opening)
    usable = lids.usable(canvas, opening, tone)
    wet_height = lids.paint_wet_strip(canvas, eye, opening)
    lids.shade_corners(canvas, eye)
    shown = canvas.inside(np.minimum(opening.below_upper, opening.above_lower - wet_height)) * (not eye.closed)
    shown *= canvas.inside(eye.upper.half_width - np.abs(canvas.uv[0]))
    canvas.maps["opening"] += shown * np.maximum(1 - opening.caruncle, limbus)
    if (limbus * shown).sum() > LEAST_VISIBLE * math.pi * eye.gaze.foreshortening * canvas.scale**2:
        exposed = limbus * shown * (1 - pupil)
        regions = {"pupil": pupil, "limbus": limbus, "exposed_iris": exposed, "mask": np.minimum(exposed, usable)}
        for name, region in regions.items():
            canvas.maps[name] += region
    paint_glints(canvas, eye, opening, limbus)
    paint_lashes(canvas, eye, opening)
    if eye.closed and canvas.dice.chance(MID_BLINK_SHARE):
        lids.smear(canvas, opening)
    distinct = abs(eye.tones.iris - eye.tones.pupil) > LEAST_PUPIL_CONTRAST * eye.tones.sclera
    return distinct and bool((pupil * shown).sum() > LEAST_VISIBLE * pupil.sum())


def _shows(site: Site, canvas: Canvas) -> bool:
    iris = site.iris
    if site.state == "open":
        return bool(canvas.maps["opening"][iris.box(canvas.tone.shape)].sum() > 0.1 * iris.a**2)
    return 0 <= iris.cx < canvas.width and 0 <= iris.cy < canvas.height


def _place_of_iris(eye: Anatomy) -> tuple[float, float]:
    """Behind shut lids, the place on the line where they meet."""
    return eye.gaze.u, float(eye.upper.at(np.array(eye.gaze.u))) - 0.3 if eye.closed else eye.gaze.v


def _circle(canvas: Canvas, u: float, v: float) -> Ellipse:
    x, y = (canvas.matrix @ (u, v) + canvas.origin).tolist()
    return Ellipse(x, y, canvas.scale, canvas.scale, 0.0)


def _aim(dice: Dice, eye: Anatomy) -> tuple[float, float]:
    if not dice.chance(ELSEWHERE_SHARE):
        return _place_of_iris(eye)
    parts = (face.NOSE, face.NOSE, face.MOUTH, face.MOUTH, face.BROW, face.HAIRLINE, face.EAR)
    u, v = parts[dice.count(0, len(parts) - 1)]
    return u + dice.around(2), v + dice.around(0.7)


def _frame(dice: Dice, size: int, target: tuple[float, float], radii: Ranges, rolls: Ranges) -> Canvas:
    short = round(size * ASPECTS[dice.count(0, len(ASPECTS) - 1)])
    width, height = (size, short) if dice.chance(0.8) else (short, size)
    scale = min(size * dice.one_of(*radii), 0.48 * short)
    roll = math.radians(dice.one_of(*rolls)) * dice.sign()
    stretch = dice.log_between(0.9, 1.12) if dice.chance(0.2) else 1.0
    rotation = np.array([[math.cos(roll), -math.sin(roll)], [math.sin(roll), math.cos(roll)]])
    matrix = rotation * (dice.sign() * scale * stretch, scale / stretch)

    # Mostly the whole iris is in the picture; sometimes the frame cuts it.
    margin = scale * (dice.between(0, 0.9) if dice.chance(0.17) else 1.0)
    freedom = 0.3 if dice.chance(0.4) else 1.0
    spot = [side / 2 + max(side / 2 - margin, 0) * freedom * dice.between(-1, 1) for side in (width, height)]
    return Canvas.blank(height, width, matrix, spot - matrix @ target, dice)
