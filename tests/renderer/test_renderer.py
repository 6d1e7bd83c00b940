import numpy as np
import pytest

from keras_iris.boundary import Ellipse, ellipses_from_maps
from keras_iris.data.dataset import open_dataset
from keras_iris.labels import Labels, Site
from keras_iris.renderer import render_scene
from keras_iris.renderer.canvas import Dice
from keras_iris.runtime.spec import MAPS, SCORES, TURNS, ModelSpec
from keras_iris.training.augment import augmented_example
from keras_iris.training.views import cut_views, whole_view

SPEC = ModelSpec("test", 128, MAPS, SCORES)


def test_a_scene_depends_only_on_its_seed_and_index():
    np.testing.assert_array_equal(render_scene(1, 5)[0], render_scene(1, 5)[0])
    assert not np.array_equal(render_scene(1, 5)[0], render_scene(2, 5)[0])


def test_labels_nest_and_some_scenes_have_no_eye():
    scenes = [render_scene(3, index, 96) for index in range(100)]
    for image, labels in scenes:
        assert image.dtype == np.uint8
        assert max(image.shape) == 96
        assert (labels.mask <= labels.exposed_iris + 1.0).all()
        assert (labels.exposed_iris <= np.minimum(labels.limbus, labels.opening) + 1.0).all()
        assert not ((labels.mask > 128) & (labels.pupil > 128)).any()
    assert 20 < sum(not labels.limbus.any() for _, labels in scenes) < 48
    assert {site.state for _, labels in scenes for site in labels.sites} == {"open", "shut", "none"}


def test_the_mask_lies_on_the_drawn_iris(portrait):
    image, mask, _ = portrait()
    y, x = np.nonzero(mask)
    radii = np.hypot(x - 170, y - 115)
    assert (radii.min(), radii.max()) == pytest.approx((0.38 * 55, 55), abs=1)
    assert image[112:118, 158:162].mean() < np.median(image[mask]) < image[110:120, 235:245].mean()


def test_a_written_set_reads_back_as_it_was_rendered(rendered_set):
    image, labels = open_dataset(rendered_set).samples[4].load()
    expected_image, expected = render_scene(7, 4, 192)
    np.testing.assert_array_equal(image, expected_image)
    np.testing.assert_array_equal(labels.limbus > 127, expected.limbus > 127)


@pytest.mark.parametrize("seed", [*range(11), 13])  # Seed 11 aims at a decoy, away from the pupil.
def test_augmentation_moves_the_picture_and_its_labels_together(seed):
    y, x = np.mgrid[:480, :640]
    pupil = (np.hypot((x - 380) / 45, (y - 220) / 35) < 1) * np.uint8(255)
    close = seed % 2 == 1
    view = cut_views(255 - pupil, Labels(pupil=pupil), 128)[close]
    image, row = augmented_example(view, close, SPEC, 128, Dice(seed))
    target = row[: -len(SCORES)].reshape(128, 128, -1)
    fields = (image.min() / 2 - image[..., 0], target[..., MAPS.index("pupil")] - 0.5)
    seen, labelled = (ellipses_from_maps(field, field)[1] for field in fields)
    assert (seen.cx, seen.cy) == pytest.approx((labelled.cx, labelled.cy), abs=0.4)
    assert [name for name, known in zip(MAPS, (target >= 0).any(axis=(0, 1)), strict=True) if known] == ["pupil"]
    assert row[-len(TURNS) :].tolist() == [-1] * 4  # Nobody knows how a user's camera is mounted.


def test_an_examples_turn_says_how_it_was_turned():
    upright = np.tile(np.linspace(255, 0, 176).astype(np.uint8)[:, None], 176)  # bright at the top
    view = whole_view(upright, Labels(mask=upright * 0, sites=(Site(Ellipse(88, 88, 40, 40, 0), "open", 1, True),)))
    turns = set()
    for seed in range(30):
        image, row = augmented_example(view, False, SPEC, 8, Dice(seed))
        turns.add(turn := int(row[-len(TURNS) :].argmax()))
        restored = np.rot90(image[..., 0], -turn)
        assert restored[:32].mean() > restored[-32:].mean() + 1
    assert turns == {0, 1, 2, 3}


@pytest.mark.parametrize("turn", range(4))
def test_a_view_from_a_turned_camera_is_stood_upright_with_its_site(turn):
    pupil = Ellipse(30, 12, 5, 5, 0).fill((40, 60)) * np.uint8(255)
    view = whole_view(np.rot90(pupil, turn), Labels(pupil=np.rot90(pupil, turn).copy())).upright(turn)
    np.testing.assert_array_equal(view.grey, pupil)
    assert (view.sites[0].iris.cx, view.sites[0].iris.cy) == pytest.approx((30, 12), abs=0.1)
