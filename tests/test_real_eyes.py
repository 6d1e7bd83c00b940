"""The shipped models on photographs. The floors are those that a release must keep."""

import csv

import hardships
import numpy as np
import pytest

from keras_iris import Segmenter, Tracker, Video
from keras_iris.batch import segment_files
from keras_iris.data.dataset import open_dataset
from keras_iris.evaluation.scoring import evaluate
from keras_iris.measures import find_blinks
from keras_iris.runtime.model_file import SHIPPED

FLOORS = {
    "inp": {"mask_iou": 0.82, "pupil_iou": 0.92},  # Its masks keep the glints and lashes, which ours leaves out.
    "ir-pupil": {"pupil_iou": 0.77},
    "london-eyes": {"limbus_iou": 0.9},
    "mrgaze": {"hit": 0.98},
}


@pytest.mark.parametrize("model", SHIPPED)
@pytest.mark.parametrize("name", FLOORS)
def test_accuracy(real_data, model, name):
    means = evaluate(Segmenter(model), open_dataset(real_data / name).samples).means
    assert {measure: means[measure] for measure, floor in FLOORS[name].items() if means[measure] < floor} == {}


def figures(trial, data, *options):
    return [figure for _, figure in trial(Segmenter(), data, *options)]


def test_few_false_eyes(real_data):
    objects, blinks = figures(hardships.false_eyes, real_data)
    assert objects <= 2
    assert blinks <= 1


def test_a_pupil_is_not_taken_for_the_iris_in_a_tight_crop(real_data):
    segmenter = Segmenter()
    # The trial passes over a frame that has no pupil uncropped.
    assert all(segmenter.segment(image).pupil for image, _, _ in hardships.load(real_data / "mrgaze"))
    assert min(figures(hardships.cropped, real_data)) >= 0.9


def test_a_turned_camera_costs_little(real_data):
    upright, *turned = figures(hardships.turned, real_data, (0, 1, 2, 3), ["ir-pupil"])
    assert min(turned) > upright - 0.02


def test_the_opening_and_the_pupils_of_dark_irises(real_data):
    opening, of_reported, of_all = figures(hardships.openings, real_data)
    assert opening >= 0.8
    assert of_reported >= 0.86
    assert of_all >= 0.7


def test_three_blinks_and_a_steady_pupil(real_data, tmp_path):
    segment_files([real_data / "unlabelled/three-blinks.mp4"], tmp_path)
    rows = list(csv.DictReader((tmp_path / "videos/three-blinks.csv").read_text().splitlines()))
    assert {row["blink"] for row in rows} == set("0123")
    radii = np.array([float(row["pupil_radius"] or "nan") if row["blink"] == "0" else np.nan for row in rows])
    assert np.nanmedian(np.abs(np.diff(radii))) < 0.3


def test_each_of_two_eyes_has_its_own_three_blinks(real_data):
    frames, tracker = list(Video(real_data / "unlabelled/three-blinks.mp4")), Tracker(Segmenter())
    pairs = zip(frames + frames[-1:] * 30, frames[:1] * 30 + frames, strict=True)
    first, second = zip(*(tracker.follow_all(np.hstack([one, late[:, ::-1]])) for one, late in pairs), strict=True)
    blinks, late = (find_blinks([sighting.lid_gap for sighting in eye]) for eye in (first, second))
    assert len(blinks) == len(late) == 3
    np.testing.assert_allclose([(b[0] + 30, b[-1] + 30) for b in blinks], [(b[0], b[-1]) for b in late], atol=2)


def test_a_panned_frame_keeps_its_pupils_size(real_data):
    frame = next(iter(Video(real_data / "unlabelled/three-blinks.mp4")))
    radii = [eye.pupil.radius for eye in Segmenter().track(np.roll(frame, x, axis=1) for x in range(-40, 41, 2))]
    assert np.ptp(radii) < 0.005 * np.mean(radii)


@pytest.mark.parametrize(
    ("clip", "shut", "not_shut"),
    [
        ("sharp", {372, 408, 436, 452, 496, 520}, {270, 300, 645, 680, 715, 925, 960, 1100, 1275}),
        ("blurred", set(), {210, 330, 450, 570, 630, 780, 900, 960, 1170, 1290}),
    ],
)
def test_a_headsets_blinks_are_found_and_a_hidden_iris_is_none(real_data, clip, shut, not_shut):
    sightings = map(Tracker(Segmenter()).follow_all, Video(real_data / f"headset/{clip}.mp4"))
    blinks = find_blinks([seen[0].lid_gap if seen else np.nan for seen in sightings])
    assert {frame for blink in blinks for frame in blink} & (shut | not_shut) == shut
