import numpy as np
import pytest

from keras_iris.boundary import ellipses_from_maps
from keras_iris.data.dataset import open_dataset
from keras_iris.labels import Labels
from keras_iris.renderer import render_scene
from keras_iris.renderer.canvas import Dice
from keras_iris.training.augment import augmented_example
from keras_iris.training.views import cut_views


def test_a_scene_depends_only_on_its_seed_and_index():
    np.testing.assert_array_equal(render_scene(1, 5)[0], render_scene(1, 5)[0])
    assert not np.array_equal(render_scene(1, 5)[0], render_scene(2, 5)[0])


def test_labels_nest_and_some_scenes_have_no_eye():
    scenes = [render_scene(3, index, 96) for index in range(100)]
    for image, labels in scenes:
        assert image.dtype == np.uint8
        assert max(image.shape) == 96
        assert (labels.mask.astype(int) <= labels.limbus + 1.0).all()
        assert not ((labels.mask > 128) & (labels.pupil > 128)).any()
    assert 8 < sum(not labels.limbus.any() for _, labels in scenes) < 35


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


@pytest.mark.parametrize("seed", range(12))
def test_augmentation_moves_the_picture_and_its_labels_together(seed):
    y, x = np.mgrid[:480, :640]
    pupil = (np.hypot((x - 380) / 45, (y - 220) / 35) < 1) * np.uint8(255)
    close = seed % 2 == 1
    view = cut_views(255 - pupil, Labels(pupil=pupil), 128)[close]
    image, target = augmented_example(view, close, 128, 128, Dice(seed), turn=20)
    seen, labelled = (ellipses_from_maps(m, m)[1] for m in (image.min() / 2 - image[..., 0], target[..., 1] - 0.5))
    assert (seen.cx, seen.cy) == pytest.approx((labelled.cx, labelled.cy), abs=0.4)
    assert target[..., 3:].max(axis=(0, 1)).tolist() == [0, 1, 0]
