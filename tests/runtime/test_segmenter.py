import pickle
import subprocess
import sys
import tracemalloc
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

from keras_iris import InputError, Segmenter
from keras_iris.evaluation.metrics import iou
from keras_iris.renderer.identities import render_identity
from keras_iris.runtime.model_file import SHIPPED, model_path
from keras_iris.runtime.spec import MAPS, SCORES


class Spy:
    """Counts passes, and can give only some of the maps, in any order, without the scores."""

    def __init__(self, *outputs):
        self.network, self.outputs, self.passes = Segmenter().network, outputs, 0
        self.spec = replace(self.network.spec, outputs=outputs, scores=()) if outputs else self.network.spec

    def __call__(self, window):
        self.passes += 1
        logits = self.network(window)
        maps = logits[: -len(SCORES)].reshape(64, 64, -1)
        return maps[..., [MAPS.index(name) for name in self.outputs]] if self.outputs else logits


def circle(ellipse):
    return ellipse.cx, ellipse.cy, ellipse.radius


@pytest.mark.parametrize("model", SHIPPED)
@pytest.mark.parametrize("boundary", ["maps", "scan-and-cluster"])
def test_a_drawn_eye_is_found_where_it_was_drawn(portrait, drawn, model, boundary):
    segmenter = Segmenter(model, boundary)
    eye = segmenter.segment(portrait()[0])
    assert circle(eye.limbus) == pytest.approx((170, 115, 55), abs=2.5)
    assert circle(eye.pupil) == pytest.approx((170, 115, 0.38 * 55), abs=1)
    assert eye.mask.dtype == bool
    assert 0.8 < eye.confidence <= 1
    # Over ten draws of the lashes: where they hang thick in the lid's shadow, the mask keeps some.
    overlaps = [
        iou(segmenter.segment(i).mask, mask > 0)
        for i, mask in zip(drawn("portraits"), drawn("portraits-mask"), strict=True)
    ]
    assert np.mean(overlaps) > 0.92


@pytest.mark.parametrize(
    ("shape", "radius"), [((90, 120), 16), ((900, 400), 90), ((200, 700), 60), ((1500, 2000), 400)]
)
def test_any_size_and_aspect(portrait, shape, radius):
    centre = (shape[1] * 0.45, shape[0] * 0.5)
    eye = Segmenter().segment(portrait(shape, centre, radius)[0])
    assert circle(eye.limbus) == pytest.approx((*centre, radius), abs=0.06 * radius)


SAME_PICTURE = {
    "rgb": lambda grey: np.dstack([grey] * 3),
    "rgba": lambda grey: np.dstack([grey] * 3 + [np.full_like(grey, 255)]),
    "one channel": lambda grey: grey[..., None],
    "12 bits": lambda grey: grey.astype(np.uint16) * 16,
    "big-endian": lambda grey: (grey.astype(np.uint16) * 257).astype(">u2"),
    "floats from -1": lambda grey: grey / 127.5 - 1,
    "column-major": np.asfortranarray,
    "backward strides": lambda grey: grey[::-1, ::-1].copy()[::-1, ::-1],
}


@pytest.mark.parametrize("form", SAME_PICTURE)
def test_the_arrays_form_does_not_matter(portrait, form):
    image, segmenter = portrait()[0], Segmenter()
    expected, eye = segmenter.segment(image), segmenter.segment(SAME_PICTURE[form](image))
    assert circle(eye.limbus) == pytest.approx(circle(expected.limbus), abs=0.5)
    assert iou(eye.mask, expected.mask) > 0.98


@pytest.mark.parametrize("image", [None, np.zeros((0, 5)), np.zeros((3, 9, 9)), np.full((9, 9), np.nan)])
def test_what_is_not_a_picture_is_refused(image):
    with pytest.raises(InputError, match="image"):
        Segmenter().segment(image)


@pytest.mark.parametrize("view", [np.s_[..., ::-1], np.s_[:, ::-1], np.s_[:, 100:], np.s_[..., 1]])
def test_a_view_of_a_large_frame_is_measured_as_its_copy_is_and_is_not_copied(portrait, view):
    frame = (portrait()[0][..., None] * np.array([0.6, 0.8, 1])).astype(np.uint8).repeat(10, 0).repeat(10, 1)[view]
    segmenter = Segmenter()
    expected = segmenter.segment(frame.copy())
    tracemalloc.start()
    eye, peak = segmenter.segment(frame), tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert circle(eye.pupil) == pytest.approx(circle(expected.pupil), abs=0.01)
    assert peak < frame.nbytes


def test_no_eye_is_an_answer(portrait):
    y, x = np.mgrid[:480, :640]
    pictures = {
        "closed": portrait(closed=True)[0],
        "nostrils": portrait(centre=(-50.0, -150.0), radius=40.0)[0],
        "blank": np.zeros((480, 640), np.uint8),
        "noise": np.random.default_rng(0).integers(0, 256, (480, 640), np.uint8),
        "one pixel": np.ones((1, 1), np.uint8),
        "one row": np.arange(5000)[None],
        **{f"disc {r}": np.where(np.hypot(x - 300, y - 250) < r, 20, 180) for r in (20, 50, 120)},
    }
    assert [name for name, image in pictures.items() if Segmenter().segment(image)] == []


def test_both_eyes_are_found_at_two_percent_of_the_width(portrait):
    image, _, centres = portrait((1600, 1200), (520.0, 600.0), 12.0)
    eyes = Segmenter().segment_all(image)
    np.testing.assert_allclose([circle(eye.limbus) for eye in eyes], [(*c, 12) for c in centres], atol=1.5)


def test_a_close_up_takes_two_passes_and_a_tracked_frame_one(portrait):
    spy = Spy()
    eyes = list(Segmenter(spy).track(portrait(centre=(150.0 + 3 * i, 115.0))[0] for i in range(5)))
    assert [eye.pupil.cx for eye in eyes] == pytest.approx([150, 153, 156, 159, 162], abs=1)
    assert spy.passes == 2 + 4


@pytest.mark.parametrize(("outputs", "passes"), [((), 1), (("mask", "pupil", "limbus"), 2)])
def test_only_scores_spare_the_close_pass_where_the_iris_fills_the_picture(portrait, outputs, passes):
    spy = Spy(*outputs)
    eye = Segmenter(spy).segment(portrait()[0][35:195, 90:250])
    assert (spy.passes, circle(eye.limbus)) == (passes, pytest.approx((80, 80, 55), abs=2.5))


def test_a_doubtful_eye_takes_two_more_passes(portrait):
    spy = Spy()
    spy.spec = replace(spy.spec, thresholds=replace(spy.spec.thresholds, sure=0.999))
    eye = Segmenter(spy).segment(portrait()[0])
    assert (spy.passes, circle(eye.limbus)) == (4, pytest.approx((170, 115, 55), abs=2.5))


def test_a_track_recovers_after_a_blink_and_a_jump(portrait):
    frames = [portrait()[0], portrait(closed=True)[0], portrait(centre=(80.0, 140.0), radius=35.0)[0]]
    _, shut, moved = Segmenter().track(frames)
    assert shut is None
    assert circle(moved.limbus) == pytest.approx((80, 140, 35), abs=2)


@pytest.mark.parametrize("outputs", [("mask",), ("mask", "pupil"), ("limbus", "mask")])
def test_a_model_without_both_maps_uses_scan_and_cluster_and_gives_none_for_what_it_lacks(portrait, outputs):
    segmenter = Segmenter(Spy(*outputs), opening=True)
    eye = segmenter.segment(portrait()[0])
    assert segmenter.boundary == "scan-and-cluster"
    assert circle(eye.limbus) == pytest.approx((170, 115, 55), abs=2.5)
    assert (eye.exposed_iris, eye.opening, eye.openness) == (None, None, None)
    with pytest.raises(InputError, match="must be 'scan-and-cluster'"):
        Segmenter(Spy(*outputs), boundary="maps")


@pytest.mark.parametrize("outputs", [("pupil", "limbus"), ("limbus",), ("exposed_iris",)])
def test_a_model_without_a_mask_still_finds_the_limbus(portrait, outputs):
    eye = Segmenter(Spy(*outputs)).segment(portrait()[0])
    assert circle(eye.limbus) == pytest.approx((170, 115, 55), abs=2.5)
    assert (eye.mask, eye.pupil is None) == (None, outputs == ("limbus",))


def test_outputs_go_by_name(portrait):
    usual, reordered = (Segmenter(Spy(*names)).segment(portrait()[0]) for names in (MAPS, MAPS[::-1]))
    assert (usual.pupil, usual.limbus) == (reordered.pupil, reordered.limbus)
    np.testing.assert_array_equal(usual.mask, reordered.mask)


def test_the_regions_nest_and_match_their_labels():
    segmenter, figures = Segmenter(opening=True), []
    for image, labels in (render_identity(0, identity, 0) for identity in range(8)):
        eye = segmenter.segment(image)
        assert not (eye.mask & ~eye.exposed_iris).any() and not (eye.exposed_iris & ~eye.opening).any()
        overlaps = (iou(getattr(eye, name), labels.maps[name] > 127) for name in ("exposed_iris", "opening"))
        figures.append((*overlaps, abs(eye.openness - labels.sites[0].openness)))
    exposed, opening, openness_error = np.mean(figures, axis=0)
    assert exposed > 0.92 and opening > 0.88 and openness_error < 0.12
    assert Segmenter().segment(image).opening is None


@pytest.mark.parametrize("turn", [1, 2, 3])
def test_a_turned_picture_gives_the_turned_result(portrait, turn):
    upright, turned = (Segmenter().segment(np.rot90(portrait()[0], k)) for k in (0, turn))
    assert turned.turn == turn
    assert iou(np.rot90(upright.mask, turn), turned.mask) > 0.995


@pytest.mark.parametrize("turn", [1, 2, 3])
def test_a_turned_iris_that_fills_the_picture_is_measured_in_the_upright_ones_window(portrait, turn):
    image, spy = portrait()[0][35:195, 90:250], Spy()
    upright, turned = Segmenter().segment(image), Segmenter(spy).segment(np.rot90(image, turn))
    assert (spy.passes, turned.confidence) == (2, pytest.approx(upright.confidence, abs=0.005))
    assert iou(np.rot90(upright.mask, turn), turned.mask) > 0.995


def test_in_a_crop_inside_the_iris_the_pupil_is_not_taken_for_it(portrait):
    eye = Segmenter().segment(portrait()[0][71:159, 126:214])
    assert circle(eye.pupil) == pytest.approx((44, 44, 0.38 * 55), abs=1)
    assert eye.limbus.radius == pytest.approx(55, rel=0.12)


def test_a_pupil_that_cannot_be_seen_is_none(drawn):
    """The iris is drawn as dark as the pupil. At the default threshold some are still guessed: see the model card."""
    usual, strict = Segmenter(), Segmenter()
    spec = strict.network.spec
    strict.network.spec = replace(spec, thresholds=replace(spec.thresholds, pupil_seen=0.85))
    hidden = drawn("hidden-pupils")
    assert sum(usual.segment(image).pupil is None for image in hidden) >= 5
    assert sum(strict.segment(image).pupil is None for image in hidden) >= 8
    assert all(strict.segment(image).pupil for image in drawn("portraits"))


def test_the_least_confidence_can_be_set(portrait):
    image = portrait()[0]
    confidence = Segmenter().segment(image).confidence
    assert Segmenter(least_confidence=(1 + confidence) / 2).segment(image) is None
    assert Segmenter(least_confidence=0).segment(portrait(centre=(170.0, 115.0), radius=4.0)[0]).confidence < confidence
    with pytest.raises(InputError, match="from 0 to 1"):
        Segmenter(least_confidence=50)


def test_a_path_does_for_pixels_and_an_eye_shows_itself(portrait, tmp_path):
    image = portrait()[0]
    Image.fromarray(image).save(tmp_path / "eye.png")
    eye = Segmenter().segment(str(tmp_path / "eye.png"))
    assert eye.limbus == Segmenter().segment(image).limbus
    shown = np.asarray(eye.show(tmp_path / "eye.png")).astype(int)
    assert iou(shown[..., 1] > shown[..., 0] + 30, eye.mask) > 0.9
    with pytest.raises(InputError, match=r"absent\.png"):
        Segmenter().segment("absent.png")


def test_flip_averaging_makes_the_result_symmetric(portrait):
    image, segmenter = portrait()[0], Segmenter(flip=True)
    assert segmenter.segment(image[:, ::-1]).pupil.cx == pytest.approx(319 - segmenter.segment(image).pupil.cx, abs=0.1)


def test_keras_and_int8_agree(portrait):
    image = portrait()[0]
    keras_eye = Segmenter(model_path(SHIPPED[0], ".keras")).segment(image)
    assert iou(keras_eye.mask, Segmenter().segment(image).mask) > 0.98


def test_one_segmenter_serves_threads_and_eyes_pickle(portrait):
    segmenter, images = Segmenter(), [portrait(centre=(100.0 + 30 * i, 115.0))[0] for i in range(4)]
    with ThreadPoolExecutor(4) as pool:
        eyes = pickle.loads(pickle.dumps(list(pool.map(segmenter.segment, images * 10))))
    assert [eye.limbus for eye in eyes] == [segmenter.segment(image).limbus for image in images] * 10


def test_only_numpy_and_the_interpreter_are_needed(portrait, tmp_path):
    np.save(tmp_path / "eye.npy", portrait()[0])
    program = """
import sys
class Blocker:
    def find_spec(self, name, path, target=None):
        if name.split(".")[0] not in {*sys.stdlib_module_names, "numpy", "ai_edge_litert", "keras_iris"}:
            raise ImportError(name + " is blocked")
sys.meta_path.insert(0, Blocker())
import numpy as np
from keras_iris import Segmenter
from keras_iris.boundary import scan_and_cluster
from keras_iris.measures import unwrap
from keras_iris import __version__, matching
image = np.load(sys.argv[1])
eye = Segmenter().segment(image)
print(round(scan_and_cluster(eye.mask).pupil.cx, -1), unwrap(image, eye).strip.shape)
"""
    done = subprocess.run([sys.executable, "-c", program, tmp_path / "eye.npy"], capture_output=True, text=True)
    assert (done.stdout, done.stderr) == ("170.0 (64, 512)\n", "")
