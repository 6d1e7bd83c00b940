from pathlib import Path

import numpy as np
import pytest

from keras_iris import Segmenter, Tracker
from keras_iris.measures import find_blinks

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


def test_black_frames_are_no_blink(halves):
    tracker = Tracker(Segmenter())
    frames = [halves["o"]] * 3 + [halves["o"] * 0] * 3 + [halves["o"]] * 3 + [halves["s"]] * 2 + [halves["o"]]
    assert find_blinks([tracker.follow_all(frame)[0].lid_gap for frame in frames]) == [range(9, 11)]


def test_a_model_without_lids_never_says_shut(halves):
    assert states([halves[kind] for kind in "oso"], Segmenter(OLD_MODEL)) == ["o", "l", "o"]
