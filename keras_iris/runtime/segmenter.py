"""Finds each eye in the whole picture, then measures it in a window of its own (KartalOI, section 4.2)."""

from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import cast, get_args

from numpy.typing import NDArray

from keras_iris.boundary import Ellipse
from keras_iris.errors import InputError
from keras_iris.runtime.eye import Eye
from keras_iris.runtime.inputs import Picture, as_frames, as_pixels
from keras_iris.runtime.look import Look, look_through
from keras_iris.runtime.measuring import BoundaryMethod, Outlines, find_outlines, finish_eye
from keras_iris.runtime.model_file import DEFAULT_MODEL
from keras_iris.runtime.network import Network, open_network
from keras_iris.runtime.opening import look_at_opening
from keras_iris.runtime.search import candidates, same_eye, tiles
from keras_iris.runtime.spec import MAPS, OUTLINES
from keras_iris.runtime.tracker import Tracker
from keras_iris.runtime.window import Window

MOST_CLOSE_LOOKS, MOST_NEAR_LOOKS = 3, 4
"""After a wide look, and from a given place. An eye that has jumped takes one more to come into the window."""
FILLS_PICTURE = 0.85
"""An iris of this share of its size in a close window is measured in the wide one, if scores can vouch for that."""
FRAGMENT = 0.6
"""A scanned limbus under this share of the maps' one outlines a piece of the iris that the lids have cut off."""
DOUBT_MARGIN = 0.4
"""An eye this far under the least confidence is still doubtful, rather than plainly none."""


class Segmenter:
    """Finds irises in pictures. Threads may share one.

    Args:
        model: a shipped name, a `.tflite` or `.keras` path, or a `Network`. The default is "irunet-mobile".
        boundary: "maps" or "scan-and-cluster". The default is the maps, if the model has them.
        flip: average each pass with its mirror image, which takes twice the time.
        opening: also find the eyeball between the lids, which takes three more passes for each eye.
        least_confidence: report eyes down to this confidence. The default is the model's own threshold.

    Example:
        >>> eye = Segmenter().segment("photos/eye.png")
        >>> eye.pupil.radius / eye.limbus.radius
    """

    def __init__(
        self,
        model: str | Path | Network | None = None,
        boundary: BoundaryMethod | None = None,
        flip: bool = False,
        opening: bool = False,
        least_confidence: float | None = None,
    ) -> None:
        if boundary not in (None, *get_args(BoundaryMethod)):
            raise InputError(f"boundary must be 'maps' or 'scan-and-cluster', not {boundary!r}.")
        if least_confidence is not None and not 0 <= least_confidence <= 1:
            raise InputError(f"least_confidence must be from 0 to 1, not {least_confidence}.")
        model = DEFAULT_MODEL if model is None else model
        self.network: Network = open_network(model) if isinstance(model, str | Path) else model
        outputs, thresholds = self.network.spec.outputs, self.network.spec.thresholds
        methods = cast(tuple[BoundaryMethod, ...], self.network.spec.boundaries)
        if boundary not in (None, *methods):
            raise InputError(f"This model's maps are {', '.join(outputs)}, so boundary must be '{methods[0]}'.")
        self.boundary: BoundaryMethod = boundary or methods[0]
        self._aiming = methods[0]  # The maps frame an iris more surely than a scan does, and in less time.
        self.flip, self.opening = flip, opening and "opening" in outputs
        self.least_confidence = thresholds.least_confidence if least_confidence is None else least_confidence
        self._least_in_tiles = thresholds.least_search_confidence if least_confidence is None else least_confidence

    @property
    def regions(self) -> tuple[str, ...]:
        """The names of the regions that its eyes have."""
        spec = self.network.spec
        given = {*spec.outputs, *OUTLINES} if spec.shows_iris else set(spec.outputs)
        return tuple(name for name in MAPS if name in given and (self.opening or name != "opening"))

    def segment(self, image: Picture) -> Eye | None:
        """The most confident eye, or None if there is no open one.

        Args:
            image: a picture's path, or its pixels as a grey (HxW), RGB or RGBA array of any number type.
        """
        return max(self.segment_all(image), key=lambda eye: eye.confidence, default=None)

    def segment_all(
        self, image: Picture, known: Sequence[Eye] = (), steady: bool = False, small_eyes: bool = True
    ) -> list[Eye]:
        """Every open eye, from left to right.

        Args:
            image: as for `segment`.
            known: eyes already found in this picture. They are not measured again, and are in the result.
            steady: refine each pupil once more, as tracking does, which lessens the jitter in its size.
            small_eyes: unless there is a large eye, also search the picture piece by piece, which is slow.
        """
        image, eyes = as_pixels(image), list(known)
        spec, add_eyes = self.network.spec, partial(self._add_eyes, image, eyes, steady)
        add_eyes(Window.whole(image.shape), spec.thresholds.faintest_logit, self.least_confidence)
        if small_eyes and not any(eye.site.a > spec.thresholds.close_up_radius * max(image.shape[:2]) for eye in eyes):
            for tile in tiles(image.shape, spec.input_size):
                add_eyes(tile, 0, self._least_in_tiles)
        return sorted(eyes, key=lambda eye: eye.site.cx)

    def segment_near(self, image: Picture, limbus: Ellipse, turn: int = 0) -> Eye | None:
        """The eye at about this place, without looking at the rest of the picture. Its pupil is `steady`.

        Args:
            image: as for `segment`.
            limbus: roughly where the iris is, and how large.
            turn: the eye's `turn`, if it is known. A wrong one costs one more pass.
        """
        image = as_pixels(image)
        outlines = self._settled(image, limbus, turn, MOST_NEAR_LOOKS)
        return self._accepted(image, outlines, self.least_confidence, steady=True)

    def track(self, frames: str | Path | Iterable[Picture]) -> Iterator[Eye | None]:
        """Follow one eye through a video, as `Tracker.follow` does.

        Args:
            frames: a video's path, or any iterable of pictures.
        """
        return map(Tracker(self).follow, as_frames(frames))

    def look_around(self, image: NDArray, site: Ellipse, reach: float, turn: int) -> Look:
        """One pass over the window of `image` that reaches `reach` radii from `site`, stood upright from `turn`."""
        return look_through(self.network, image, Window.around(site, reach).snapped(image.shape), turn, self.flip)

    def _add_eyes(
        self, image: NDArray, eyes: list[Eye], steady: bool, window: Window, faintest: float, least: float
    ) -> None:
        """Add to `eyes` each iris in a wide window that a close look bears out, and that is not among them."""
        wide, stood_from = look_through(self.network, image, window, flip=self.flip), 0
        guesses = candidates(wide, faintest)
        # Stood upright, a turned picture takes the same course from here on as an upright one.
        if wide.turn and not all(_among(guess, eyes) for guess in guesses):
            wide, stood_from = look_through(self.network, image, window, wide.turn, self.flip), wide.turn
            guesses = candidates(wide, faintest)
        for guess in guesses:
            if _among(guess, eyes):
                continue
            outlines = None
            if wide.scores and wide.turn == stood_from and window.frames(guess, FILLS_PICTURE):
                outlines = find_outlines(wide, self.network.spec, self._aiming)
            if not (outlines and window.frames(outlines.site, FILLS_PICTURE)):
                outlines = self._settled(image, guess, wide.turn, MOST_CLOSE_LOOKS)
            if outlines and self._is_doubtful(outlines, least):
                outlines = self._steadied(image, outlines)
            if outlines and not _among(outlines.site, eyes):
                eyes += filter(None, [self._accepted(image, outlines, least, steady)])

    def _is_doubtful(self, outlines: Outlines, least: float) -> bool:
        scores = outlines.look.scores
        if self.flip or not scores or outlines.confidence < least - DOUBT_MARGIN:
            return False
        return min(outlines.confidence, scores["pupil_seen"]) < self.network.spec.thresholds.sure

    def _steadied(self, image: NDArray, first: Outlines) -> Outlines | None:
        """Where even int8's rounding can change the answer, take the mean with a centred look and its mirror image."""
        window = Window.around(first.site).snapped(image.shape)
        look = look_through(self.network, image, window, first.look.turn, flip=True)
        return find_outlines(look.mixed_with(first.look, 1 / 3), self.network.spec, self._aiming)

    def _settled(self, image: NDArray, guess: Ellipse, turn: int, most_looks: int) -> Outlines | None:
        """Look again while the iris sits badly in the window, or the eye is not upright in it."""
        tried = []
        for _ in range(most_looks):
            window = Window.around(guess).snapped(image.shape)
            look = look_through(self.network, image, window, turn, self.flip)
            outlines = find_outlines(look, self.network.spec, self._aiming)
            if outlines is None:
                break
            if window.frames(outlines.site) and look.turn == turn:
                return outlines
            tried.append(outlines)
            guess, turn = outlines.site, look.turn
        # An iris seen from far aside can draw the window in until the lids are lost, so the last may not be the best.
        return max(tried, key=lambda outlines: outlines.confidence, default=None)

    def _accepted(self, image: NDArray, outlines: Outlines | None, least: float, steady: bool) -> Eye | None:
        if outlines is None or outlines.confidence < least:
            return None
        if self.boundary != self._aiming:
            aimed, outlines = outlines.site, find_outlines(outlines.look, self.network.spec, self.boundary)
            if outlines is None or outlines.site.a < FRAGMENT * aimed.b:
                return None
        whole = look_at_opening(self.network, image, outlines.site, outlines.look.turn) if self.opening else None
        return finish_eye(outlines, image, self.network.spec, whole, steady)


def _among(circle: Ellipse, eyes: list[Eye]) -> bool:
    return any(same_eye(circle, eye.site) for eye in eyes)
