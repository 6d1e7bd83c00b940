"""Follows every eye through a video, each under a number that stays with it."""

import math
from dataclasses import dataclass, replace
from itertools import permutations
from typing import Any, Literal, Protocol

from numpy.typing import NDArray

from keras_iris.boundary import Ellipse
from keras_iris.runtime.eye import Eye
from keras_iris.runtime.inputs import Picture, as_pixels
from keras_iris.runtime.look import Look
from keras_iris.runtime.network import Network
from keras_iris.runtime.search import candidates, same_eye
from keras_iris.runtime.spec import Thresholds

State = Literal["open", "partly covered", "shut", "lost"]
SEARCH_INTERVAL = 15
"""Frames between searches of the whole picture for eyes that have come into view."""
LONGEST_ABSENCE = 300
"""After this many frames in which it is lost, an eye is forgotten, unless it is the one that `follow` keeps to."""
MOST_EYES = 6
LID_REACHES = (1.4, 2.2)
"""In iris radii. The lids are judged in both windows, and the wider also shows an iris that has moved aside."""
SHUT_LID_REACHES = (1.4, 3.0)
"""Once it is shut, the lid's crease and glare can pass for an open eye in a window that leaves out the corners."""
MOST_RESIZING, DOUBTFUL_PULL = 1.4, 0.1
"""A doubtful eye may differ from its track's size by this ratio, and moves that size this share of the way."""


@dataclass(frozen=True)
class Sighting:
    """One eye in one frame.

    Attributes:
        number: counted from 0. It stays with the eye.
        state: "open"; "partly covered" if the lids are apart but too little of the pupil shows to give its size;
            "shut"; or "lost" if the eye cannot be seen at all. A model without scores tells only "open" from "lost".
        eye: the measurement, if there is one. While it is partly covered, it has no pupil.
        openness: as `Eye.openness`, but also known where the iris cannot be measured.
    """

    number: int
    state: State
    eye: Eye | None = None
    openness: float | None = None

    @property
    def lid_gap(self) -> float:
        """What `find_blinks` takes: the openness, 0 if it is shut, and NaN if that is not known."""
        return lid_gap(self.state, self.openness)

    def to_json(self) -> dict[str, Any]:
        """As in a frame's `states` in `results.jsonl`."""
        return {"eye": self.number, "state": self.state, "openness": self.openness and round(self.openness, 3)}


def lid_gap(state: str, openness: float | None) -> float:
    return math.nan if openness is None else 0.0 if state == "shut" else openness


class _Finder(Protocol):
    """What a tracker needs of a `Segmenter`."""

    network: Network

    def segment_all(self, image: Picture, known: list[Eye], steady: bool, small_eyes: bool) -> list[Eye]: ...
    def segment_near(self, image: Picture, limbus: Ellipse, turn: int) -> Eye | None: ...
    def look_around(self, image: NDArray, site: Ellipse, reach: float, turn: int) -> Look: ...


@dataclass
class _Track:
    number: int
    site: Ellipse
    turn: int
    frames_lost: int = 0
    shut: bool = False

    def admits(self, eye: Eye, limits: Thresholds) -> bool:
        """On a shut or closing lid, a glint among lashes can pass for an iris, which must not take the track over."""
        if self.shut and eye.confidence < limits.least_search_confidence:
            return False
        return eye.confidence >= limits.sure or 1 / MOST_RESIZING < eye.site.a / self.site.a < MOST_RESIZING

    def move_to(self, eye: Eye, sure: float) -> None:
        pull = 1 if eye.confidence >= sure else DOUBTFUL_PULL
        radius = self.site.a + pull * (eye.site.a - self.site.a)
        self.site, self.turn = Ellipse(eye.site.cx, eye.site.cy, radius, radius, 0), eye.turn


class Tracker:
    """Follows eyes through frames that arrive one by one. A frame starts from the last, and takes one pass an eye.

    Args:
        segmenter: the `Segmenter` that measures them.

    Example:
        >>> tracker = Tracker(Segmenter())
        >>> for frame in Video("clip.mp4"):
        ...     print([(sighting.number, sighting.state) for sighting in tracker.follow_all(frame)])
    """

    def __init__(self, segmenter: _Finder) -> None:
        self.segmenter, self._limits = segmenter, segmenter.network.spec.thresholds
        self._tracks: list[_Track] = []
        self._numbers_given = self._frames_since_search = 0
        self._followed: int | None = None

    def follow(self, frame: Picture) -> Eye | None:
        """Always the same eye: the most confident of the first that were found. None while it is shut or lost.

        Args:
            frame: the next picture, as for `Segmenter.segment`.
        """
        return next((s.eye for s in self.follow_all(frame) if s.number == self._followed), None)

    def follow_all(self, frame: Picture) -> list[Sighting]:
        """A sighting of every eye that is being followed, in the order of their numbers.

        Args:
            frame: the next picture, as for `Segmenter.segment`.
        """
        image = as_pixels(frame)
        seen = {track.number: self._sight(image, track) for track in self._tracks}
        self._frames_since_search += 1
        newly_lost = any(seen[track.number].state == "lost" and not track.frames_lost for track in self._tracks)
        if newly_lost or self._frames_since_search >= SEARCH_INTERVAL:
            self._search(image, seen, small_eyes=True)
        elif not any(sighting.eye for sighting in seen.values()):
            # Lids that are seen show where the eye is, and a search for small eyes would stall each frame of a blink.
            self._search(image, seen, small_eyes=all(sighting.state == "lost" for sighting in seen.values()))
        for track in self._tracks:
            if eye := seen[track.number].eye:
                track.move_to(eye, self._limits.sure)
                track.shut = False
            track.frames_lost = track.frames_lost + 1 if seen[track.number].state == "lost" else 0
        self._tracks = [t for t in self._tracks if t.frames_lost < LONGEST_ABSENCE or t.number == self._followed]
        return list(seen.values())

    def _sight(self, image: NDArray, track: _Track) -> Sighting:
        """Look where the iris last was and, failing that, at the lids."""
        eye = self._near(image, track.site, track)
        if eye is None:
            reaches = SHUT_LID_REACHES if track.shut else LID_REACHES
            looks = [self.segmenter.look_around(image, track.site, reach, track.turn) for reach in reaches]
            lids = max((look.scores for look in looks), key=_chance_of_an_eye)
            track.shut = self._is_shut(lids, track.shut)
            if track.shut:
                return Sighting(track.number, "shut", None, lids["openness"])
            for guess in candidates(looks[-1], self._limits.faintest_logit)[:1]:
                eye = self._near(image, guess, track)
            if eye is None and _chance_of_an_eye(lids) > self._limits.shut:
                return Sighting(track.number, "partly covered", None, lids["openness"])
        # A window that wanders can settle on a neighbour, which has a track of its own.
        if eye is None or min(self._tracks, key=lambda other: _gap(other.site, eye.site)) is not track:
            return Sighting(track.number, "lost")
        return self._sighting(track.number, eye)

    def _is_shut(self, lids: dict[str, float], was_shut: bool) -> bool:
        """A shut eye stays so until it is seen to be open, or to be gone."""
        limit = self._limits.shut
        stays = was_shut and lids["open"] < limit and _chance_of_an_eye(lids) > limit / 2
        return stays or lids.get("shut", 0) > limit

    def _near(self, image: NDArray, place: Ellipse, track: _Track) -> Eye | None:
        eye = self.segmenter.segment_near(image, place, track.turn)
        return eye if eye and track.admits(eye, self._limits) else None

    def _search(self, image: NDArray, seen: dict[int, Sighting], small_eyes: bool) -> None:
        """Share out the picture's eyes among the tracks, and start a track for each that is left over."""
        if small_eyes:
            self._frames_since_search = 0
        known = [sighting.eye for sighting in seen.values() if sighting.eye]
        eyes = [
            eye
            for eye in self.segmenter.segment_all(image, known, steady=True, small_eyes=small_eyes)
            if eye in known or all(t.admits(eye, self._limits) for t in self._tracks if same_eye(eye.site, t.site))
        ]
        if len(eyes) == len(known):
            return
        eyes = sorted(eyes, key=lambda eye: -eye.confidence)[:MOST_EYES]
        # An eye that is seen to be shut or covered stays where it is, so only an iris in that very place can be it.
        free = [
            track
            for track in self._tracks
            if seen[track.number].eye
            or seen[track.number].state == "lost"
            or any(same_eye(eye.site, track.site) for eye in eyes)
        ]
        seen.update({track.number: Sighting(track.number, "lost") for track in free})
        pairs = _least_movement(free, eyes)
        # Frame after frame is searched, so a further eye must be as sure as one in the search for small eyes.
        least = self._limits.least_search_confidence if self._tracks else 0
        for eye in sorted(eyes, key=lambda eye: eye.site.cx):
            if eye not in pairs and eye.confidence >= least and len(self._tracks) < MOST_EYES:
                pairs[eye] = _Track(self._numbers_given, eye.site, eye.turn)
                self._tracks.append(pairs[eye])
                self._numbers_given += 1
        seen.update({track.number: self._sighting(track.number, eye) for eye, track in pairs.items()})
        if self._followed is None:
            self._followed = pairs[eyes[0]].number

    def _sighting(self, number: int, eye: Eye) -> Sighting:
        if eye.pupil_share is not None and eye.pupil_share < self._limits.least_pupil_share:
            # Fitted to so short an arc, its size would dive at every blink.
            return Sighting(number, "partly covered", replace(eye, pupil=None), eye.openness)
        return Sighting(number, "open", eye, eye.openness)


def _chance_of_an_eye(scores: dict[str, float]) -> float:
    return scores.get("open", 0) + scores.get("shut", 0)


def _least_movement(tracks: list[_Track], eyes: list[Eye]) -> dict[Eye, _Track]:
    """Pair as many as can be. Squares keep two eyes in order, even when a jolt puts one where the other was."""
    if len(tracks) <= len(eyes):
        pairings = (dict(zip(chosen, tracks, strict=True)) for chosen in permutations(eyes, len(tracks)))
    else:
        pairings = (dict(zip(eyes, chosen, strict=True)) for chosen in permutations(tracks, len(eyes)))
    return min(pairings, key=lambda pairs: sum(_gap(e.site, track.site) ** 2 for e, track in pairs.items()))


def _gap(one: Ellipse, other: Ellipse) -> float:
    return math.hypot(one.cx - other.cx, one.cy - other.cy)
