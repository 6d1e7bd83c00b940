import numpy as np
import pytest

from keras_iris.runtime.feeding import network_input
from keras_iris.runtime.search import tiles
from keras_iris.runtime.spec import ModelSpec
from keras_iris.runtime.window import Window
from keras_iris.tones import standardise

Y, X = np.mgrid[:600, :800].astype(np.float32)


@pytest.mark.parametrize("seed", range(20))
def test_each_cell_reads_the_place_that_the_grid_names(seed):
    rng = np.random.default_rng(seed)
    window = Window(rng.uniform(300, 500), rng.uniform(280, 320), np.exp(rng.uniform(2, 6.2)))
    centres = ((np.arange(32) + 0.5) / 32 - 0.5) * window.side
    cells = window.sample(np.dstack([X, Y]), 32)
    np.testing.assert_allclose(cells[0, :, 0], window.cx + centres, atol=1e-3)
    np.testing.assert_allclose(cells[:, 0, 1], window.cy + centres, atol=1e-3)
    assert window.grid(32) == pytest.approx((*cells[0, 0], window.side / 32), abs=1e-3)


def test_enlarging_and_halving_match_opencv():
    cv2 = pytest.importorskip("cv2")
    image = np.random.default_rng(0).random((64, 64), np.float32)
    for size, method in ((160, cv2.INTER_LINEAR), (32, cv2.INTER_AREA)):
        expected = cv2.resize(image, (size, size), interpolation=method)
        np.testing.assert_allclose(Window.whole(image.shape).sample(image, size), expected, atol=1e-4)


def test_a_wide_picture_is_padded_with_its_edge_and_not_stretched():
    window = Window.whole(Y.shape)
    column = window.sample(Y, 80)[:, 0]
    assert (column[:10] == 0).all()
    assert (column[-10:] == 599).all()
    assert window.cells_inside(Y.shape, 80) == (slice(10, 70), slice(0, 80))


def test_the_input_ignores_gain_and_offset():
    grey = np.random.default_rng(1).random((32, 32), np.float32)
    result = standardise(grey)
    np.testing.assert_allclose(standardise(grey * 900 - 40), result, atol=1e-3)
    assert (result.mean(), result.std()) == pytest.approx((0, 1), abs=1e-3)


def test_a_blank_window_is_all_zero():
    assert not standardise(np.full((8, 8), 7, np.float32)).any()


@pytest.mark.parametrize("shape", [(4000, 3000), (1080, 1920), (300, 4000), (30000, 40)])
def test_tiles_are_few_and_cover_the_picture(shape):
    windows = tiles(shape, 128)
    assert len(windows) <= 100
    for y, x in np.random.default_rng(0).random((200, 2)) * np.subtract(shape, 1):
        assert any(max(abs(x - w.cx), abs(y - w.cy)) <= w.side / 2 for w in windows)


@pytest.mark.parametrize("seed", range(10))
def test_a_snapped_window_is_near_and_shared_by_near_guesses_and_by_the_mirror_image(seed):
    rng = np.random.default_rng(seed)
    window = Window(rng.uniform(0, 800), rng.uniform(0, 600), np.exp(rng.uniform(2, 7)))
    snapped = window.snapped(Y.shape)
    assert snapped.side == pytest.approx(window.side, rel=0.06)
    assert (snapped.cx, snapped.cy) == pytest.approx((window.cx, window.cy), abs=snapped.side / 32)
    nudge = 0.02 * snapped.side
    assert Window(snapped.cx + nudge, snapped.cy - nudge, snapped.side + nudge).snapped(Y.shape) == snapped
    assert Window(799 - window.cx, window.cy, window.side).snapped(Y.shape).cx == pytest.approx(799 - snapped.cx)


@pytest.mark.parametrize("seed", range(20))
def test_wide_cells_read_their_own_centres_and_repeat_the_edge(seed):
    rng = np.random.default_rng(seed)
    window = Window(rng.uniform(0, 800), rng.uniform(0, 600), rng.uniform(200, 900))
    centres = ((np.arange(32) + 0.5) / 32 - 0.5) * window.side
    # The cell that the picture's edge runs through is off by up to an eighth of its width.
    tolerance = 0.5 + window.side / 32 / 8
    np.testing.assert_allclose(window.grey(X, 32)[0], (window.cx + centres).clip(0, 799), atol=tolerance)
    np.testing.assert_allclose(window.grey(Y, 32)[:, 0], (window.cy + centres).clip(0, 599), atol=tolerance)


@pytest.mark.parametrize("channels", [3, 4])
def test_a_large_colour_picture_shrinks_as_it_does_in_opencv(channels):
    cv2 = pytest.importorskip("cv2")
    small = np.random.default_rng(0).integers(0, 256, (24, 24, channels), np.uint8)
    image = cv2.resize(small, (1500, 1500), interpolation=cv2.INTER_CUBIC)
    expected = cv2.resize(cv2.cvtColor(image, cv2.COLOR_RGB2GRAY), (128, 128), interpolation=cv2.INTER_AREA)
    np.testing.assert_allclose(Window.whole(image.shape).grey(image, 128), expected, atol=2)


def test_noise_in_a_large_picture_is_averaged_down():
    noise = np.random.default_rng(0).normal(0, 16, (4000, 4000)).astype(np.float32)
    assert Window.whole(noise.shape).grey(noise, 128).std() < 2.5


def test_a_model_that_takes_colour_gets_a_large_picture_averaged_too():
    image = np.random.default_rng(0).integers(100, 156, (2000, 2000, 3), np.uint8)
    spec = ModelSpec("own", 128, colour="rgb", normalisation="0-255")
    pixels = network_input(image, Window.whole(image.shape), spec)
    assert pixels.shape == (128, 128, 3)
    assert pixels.std() < image.std() / 7
