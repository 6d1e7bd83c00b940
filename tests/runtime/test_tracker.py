from pathlib import Path
from unittest.mock import Mock

import numpy as np
import pytest

from keras_iris import Ellipse, Eye, Segmenter, Tracker
from keras_iris.measures import find_blinks
from keras_iris.runtime.look import Look
from keras_iris.runtime.search import tiles

NO_MAPS = Look({}, {}, 0, 0, 1, (200, 600))
OLD_MODEL = Path(__file__).parents[1] / "stored/format-1/irunet-mobile.tflite"


@pytest.fixture(scope="module")
def halves(portrait):
    return {"o": portrait()[0], "s": portrait(closed=True)[0], "x": np.full((240, 320), 128, np.uint8)}


def side_by_side(halves, script):
    return [np.hstack([halves[left], halves[right][:, ::-1]]) for left, right in script.split()]


def states(frames, segmenter=None):
    tracker = Tracker(segmenter or Segmenter())
    return ["".join(sighting.state[0] for sighting in tracker.follow_all(frame)) for frame in frames]


def test_each_eye_keeps_its_number_and_shut_is_told_from_lost(halves):
    assert states(side_by_side(halves, "oo so oo ox oo ss xx oo")) == ["oo", "so", "oo", "ol", "oo", "ss", "ll", "oo"]


@pytest.mark.parametrize("script", ["oo so so oo os os oo", "oo xo oo ox oo"])
def test_follow_never_changes_eye(halves, script):
    eyes = list(Segmenter().track(side_by_side(halves, script)))
    assert len({eye.limbus.cx > 320 for eye in eyes if eye}) == 1
    assert sum(eye is None for eye in eyes) == script.count("oo") - 1 - ("x" in script)


def test_a_jolt_that_puts_one_eye_where_the_other_was_swaps_nothing(halves):
    wide = np.pad(side_by_side(halves, "oo")[0], ((120, 120), (0, 320)), mode="edge")
    tracker = Tracker(Segmenter())
    before, after = ([s.eye.limbus.cx for s in tracker.follow_all(f)] for f in (wide, np.roll(wide, 299, axis=1)))
    assert after == pytest.approx(np.add(before, 299), abs=3)


def test_an_eye_that_comes_into_view_is_picked_up(halves):
    seen = states(side_by_side(halves, "ox " * 2 + "oo " * 16))
    assert (seen[0], seen[-1]) == ("o", "oo")


def test_the_frames_of_a_blink_are_not_searched_piece_by_piece(halves):
    network = Mock(wraps=Segmenter().network)
    network.spec = Segmenter().network.spec
    assert states([halves[kind] for kind in "osssso"], Segmenter(network)) == list("osssso")
    assert network.call_count < 4 * len(tiles((240, 320), 128))


def test_a_small_eye_is_followed_through_a_blink_and_found_at_once_after_it_is_lost(portrait):
    face, shut = (portrait((480, 640), (280.0, 240.0), 9.0, closed)[0] for closed in (False, True))
    seen = states([face, shut, shut, face, face * 0, face * 0, np.roll(face, 150, axis=0)])
    assert "".join(eyes[0] for eyes in seen) == "ossollo"


def test_black_frames_are_no_blink(halves):
    tracker = Tracker(Segmenter())
    frames = [halves["o"]] * 3 + [halves["o"] * 0] * 3 + [halves["o"]] * 3 + [halves["s"]] * 2 + [halves["o"]]
    assert find_blinks([tracker.follow_all(frame)[0].lid_gap for frame in frames]) == [range(9, 11)]


def test_a_model_without_lids_never_says_shut(halves):
    assert states([halves[kind] for kind in "oso"], Segmenter(OLD_MODEL)) == ["o", "l", "o"]


class Scripted(Segmenter):
    """Sees in each frame the circles that it is told to: (x, radius, confidence)."""

    def segment_all(self, image, known=(), steady=False, small_eyes=True):
        fresh = [eye for eye in self.eyes if all(eye.site != other.site for other in known)]
        return [*known, *fresh]

    def segment_near(self, image, limbus, turn=0):
        return next((eye for eye in self.eyes if abs(eye.site.cx - limbus.cx) < 50), None)

    def states(self, *frames):
        tracker, seen = Tracker(self), []
        for circles in frames:
            sites = [(Ellipse(x, 100, radius, radius, 0), confidence) for x, radius, confidence in circles]
            self.eyes = [Eye(None, site, site, confidence, 1.0, None, NO_MAPS) for site, confidence in sites]
            seen.append("".join(sighting.state[0] for sighting in tracker.follow_all(np.zeros((200, 600)))))
        return seen


def test_a_doubtful_iris_of_another_size_does_not_take_a_track_over_but_a_sure_one_does():
    assert Scripted().states([(100, 40, 0.95)], [(100, 15, 0.7)], [(100, 15, 0.95)]) == ["o", "l", "o"]


@pytest.mark.parametrize(("confidence", "last"), [(0.7, "o"), (0.85, "oo")])
def test_a_further_eye_must_be_surer_than_the_first(confidence, last):
    assert Scripted().states([(100, 40, 0.6)], *[[(100, 40, 0.6), (500, 40, confidence)]] * 16)[-1] == last
