"""From a stored view to one training example, through the runtime's own window and normalisation."""

import math
from dataclasses import replace

import cv2
import numpy as np
from numpy.typing import NDArray

from keras_iris.boundary import Ellipse
from keras_iris.renderer.canvas import Dice
from keras_iris.runtime.feeding import normalised
from keras_iris.runtime.spec import PIXEL_RANGES, ModelSpec
from keras_iris.runtime.window import OPENING_REACH, Window
from keras_iris.training.targets import Example, target_of
from keras_iris.training.views import View

MEAN_REACH = 1.45
"""In iris radii. The runtime's own window is at the tight end of those around this, where the maps are finest."""
DECOY_DRAWS = 10
"""What passes for an eye is dark, so a close window without one is aimed at the darkest of this many pixels."""
DECOY_SHARE, PUPIL_SHARE = 0.05, 0.025
"""Of close windows, those aimed at something dark though there is an eye, and at the pupil as if it were the iris."""
TIGHT_SHARE, CUT_SHARE = 0.15, 0.07
"""Of close windows, those whose picture is cropped inside the iris all round, and on one side."""
WIDE_PUPIL_SHARE = 0.3
"""Of close windows on a rendered eye with a wide, dark pupil, those that frame the pupil just as they would an iris."""
OPENING_SHARE = 0.33
"""Of wide windows, those framed around the whole eye."""
TURNED_SHARE = {False: 0.55, True: 0.2}
"""Of other windows, and of those aimed at an eye. The runtime stands the latter upright, so they need fewer."""
TILT_DEGREES = 10.0


def augmented_example(view: View, close: bool, spec: ModelSpec, cells: int, dice: Dice) -> Example:
    """Reframed, tilted, mirrored, turned and relit."""
    if dice.chance(0.5):
        view = _mirrored(view)
    # The renderer has tilted its eyes already.
    if not view.rendered and dice.chance(0.6):
        view = _tilted(view, dice.around(TILT_DEGREES))
    aimed = close or (bool(view.sites) and dice.chance(OPENING_SHARE))
    if close:
        window, frame = _close_framing(view, dice)
    else:
        window, frame = (_opening_window if aimed else _wide_window)(view, dice), None
    seen = window.moved(-frame[1].start, -frame[0].start) if frame else window
    plain = seen.sample(view.grey[frame] if frame else view.grey, spec.input_size)
    grey = _relit(plain, dice)
    if spec.normalisation in PIXEL_RANGES:  # Relighting leaves the scale to standardising, which these models lack.
        grey = (grey * (float(plain.mean()) * dice.log_between(0.7, 1.4) / max(float(grey.mean()), 1e-6))).clip(0, 255)
    turn = dice.count(1, 3) if spec.scores and dice.chance(TURNED_SHARE[aimed]) else 0
    return np.atleast_3d(np.rot90(normalised(grey, spec), turn)), target_of(view, window, cells, frame, turn).row(
        spec, cells
    )


def side_by_side(left: View, right: View) -> View:
    """As a camera that films both eyes stores them."""
    height, width = min(len(left.grey), len(right.grey)), left.grey.shape[1]
    pixels = np.hstack([left.pixels[:height], right.pixels[:height]])
    sites = left.sites + right.placed(pixels, 1, width, 0).sites
    return replace(left, pixels=pixels, sites=tuple(site for site in sites if site.iris.cy < height))


def _close_framing(view: View, dice: Dice) -> tuple[Window, tuple[slice, slice] | None]:
    """As the first pass would aim it: roughly at the iris, or at whatever fooled it. Perhaps in a cropped picture."""
    if not view.sites or dice.chance(DECOY_SHARE):
        spots = dice.rng.integers(view.grey.shape, size=(DECOY_DRAWS, 2))
        y, x = spots[view.grey[spots[:, 0], spots[:, 1]].argmin()].tolist()
        return Window(x, y, max(view.grey.shape) * dice.log_between(0.18, 1.0)), None
    site = view.sites[0 if dice.chance(0.35) else dice.count(0, len(view.sites) - 1)]
    iris = site.iris
    if view.rendered and site.pupil_seen and dice.chance(WIDE_PUPIL_SHARE) and (pupil := _wide_dark_pupil(view, iris)):
        return _pupil_framing(pupil, view.grey.shape, dice)
    frame = _crop(iris, view.grey.shape, dice) if site.state == "open" or dice.chance(0.3) else None
    if frame and dice.chance(0.45):
        return Window.whole(view.grey[frame].shape).moved(frame[1].start, frame[0].start), frame
    # A tracked window stays where the iris last was.
    error = 0.07 if dice.chance(0.3 if site.state == "shut" else 0.6) else 0.2 if dice.chance(0.85) else 0.38
    cx, cy = (centre + dice.around(1.3 * min(error, 0.25) * iris.a) for centre in (iris.cx, iris.cy))
    zoom = dice.between(0.35, 0.75) if dice.chance(0.2 if frame else PUPIL_SHARE) else math.exp(dice.around(error))
    return Window(cx, cy, 2 * MEAN_REACH * iris.a * zoom), frame


def _wide_dark_pupil(view: View, iris: Ellipse) -> Ellipse | None:
    """As a circle. Close up, it differs from a dark iris only by what lies around it."""
    pixels = view.pixels[iris.box(view.grey.shape)]
    grey, pupil, ring = (pixels[..., ("grey", *view.names).index(name)] for name in ("grey", "pupil", "exposed_iris"))
    radius = math.sqrt(pupil.sum() / (255 * math.pi))
    if radius < max(0.4 * iris.a, 10) or not (ring > 127).any():
        return None
    is_dark = np.median(grey[pupil > 127]) < 0.7 * np.median(grey[ring > 127])
    return Ellipse(iris.cx, iris.cy, radius, radius, 0) if is_dark else None


def _pupil_framing(pupil: Ellipse, shape: tuple[int, ...], dice: Dice) -> tuple[Window, tuple[slice, slice] | None]:
    cx, cy = (centre + dice.around(0.07 * pupil.a) for centre in (pupil.cx, pupil.cy))
    window = Window(cx, cy, 2 * MEAN_REACH * pupil.a * math.exp(dice.around(0.1)))
    reach = pupil.a * dice.between(1.05, 1.6)
    if dice.chance(0.25) or not (0 <= cx < shape[1] and 0 <= cy < shape[0]):
        return window, None
    return Window(cx, cy, 2 * reach) if dice.chance(0.4) else window, Ellipse(cx, cy, reach, reach, 0).box(shape)


def _crop(iris: Ellipse, shape: tuple[int, ...], dice: Dice) -> tuple[slice, slice] | None:
    if dice.chance(TIGHT_SHARE):
        reaches = dice.between(0.62, 1.15) + dice.rng.normal(0, 0.07, 4)
    elif dice.chance(CUT_SHARE):
        reaches = dice.rng.permutation([dice.between(0.05, 1), dice.between(0.6, 3), 3, 3])
    else:
        return None
    top, bottom, left, right = (np.array([-1, 1, -1, 1]) * reaches * iris.a + np.repeat([iris.cy, iris.cx], 2)).tolist()
    rows = slice(max(round(top), 0), min(round(bottom), shape[0]))
    columns = slice(max(round(left), 0), min(round(right), shape[1]))
    return (rows, columns) if min(rows.stop - rows.start, columns.stop - columns.start) > 4 else None


def _opening_window(view: View, dice: Dice) -> Window:
    iris = view.sites[0].iris
    cx, cy = (centre + dice.around(0.3 * iris.a) for centre in (iris.cx, iris.cy))
    return Window(cx, cy, 2 * OPENING_REACH * iris.a * math.exp(dice.around(0.15)))


def _wide_window(view: View, dice: Dice) -> Window:
    height, width = view.grey.shape
    side = max(height, width) * dice.one_of((2, 0.97, 1.03), (2, 0.7, 1), (0.5, 1, 1.25))
    cx, cy = (
        length / 2 + (max(length - side, 0) / 2 + 0.03 * side) * dice.between(-1, 1) for length in (width, height)
    )
    return Window(cx, cy, side)


def _mirrored(view: View) -> View:
    last = view.grey.shape[1] - 1
    sites = tuple(replace(site, iris=replace(site.iris, cx=last - site.iris.cx)) for site in view.sites)
    return replace(view, pixels=np.atleast_3d(cv2.flip(view.pixels, 1)), sites=sites)


def _tilted(view: View, degrees: float) -> View:
    """About its one site, which so stays where it is."""
    size = view.grey.shape[::-1]
    pivot = (view.sites[0].iris.cx, view.sites[0].iris.cy) if view.sites else (size[0] / 2, size[1] / 2)
    rotation = cv2.getRotationMatrix2D(pivot, degrees, 1)
    planes = [cv2.warpAffine(p, rotation, size, borderMode=cv2.BORDER_REPLICATE) for p in cv2.split(view.pixels)]
    return replace(view, pixels=np.dstack(planes))


def _relit(grey: NDArray[np.float32], dice: Dice) -> NDArray[np.float32]:
    if dice.chance(0.2):
        grey = np.asarray(cv2.GaussianBlur(grey, (0, 0), dice.between(0.4, 1.3)), np.float32)
    if dice.chance(0.5):
        grey = np.asarray(cv2.pow(np.maximum(grey, 0) + 1, dice.log_between(0.6, 1.7)), np.float32)
    if dice.chance(0.4):
        grey = grey * np.exp(_blotches(grey, 3, dice) * dice.between(0.03, 0.2))
    if dice.chance(0.2):
        grey = grey * np.exp(_blotches(grey, dice.count(6, 40), dice) * dice.log_between(0.01, 0.06))
    if dice.chance(0.25):
        grey += dice.noise(*grey.shape) * (float(grey.std()) * dice.log_between(0.01, 0.08))
    if dice.chance(0.06):  # A dim, small eye is enlarged together with its grain.
        grey += _blotches(grey, dice.count(30, 90), dice) * (float(grey.std()) * dice.between(0.08, 0.3))
    return grey


def _blotches(grey: NDArray[np.float32], a_side: int, dice: Dice) -> NDArray[np.float32]:
    return np.asarray(cv2.resize(dice.noise(a_side, a_side), grey.shape, interpolation=cv2.INTER_CUBIC), np.float32)
