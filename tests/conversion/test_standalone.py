import numpy as np
import pytest

from keras_iris import InputError, Segmenter
from keras_iris.conversion.standalone import write_standalone
from keras_iris.conversion.standalone_graph import NUMPY, standalone_outputs
from keras_iris.runtime.model_file import DEFAULT_MODEL, model_path, read_spec
from keras_iris.runtime.network import TFLiteNetwork, open_interpreter
from keras_iris.runtime.window import Window
from keras_iris.tones import standardise

INT8 = model_path(DEFAULT_MODEL)
SHIPPED = INT8.with_stem(f"{DEFAULT_MODEL}-standalone")
WINDOW = Window(165, 120, 160)


@pytest.fixture(scope="module", params=["shipped", "made anew"])
def run(request, tmp_path_factory):
    path = SHIPPED
    if request.param != "shipped":
        write_standalone(INT8, path := tmp_path_factory.mktemp("standalone") / "model.tflite")
    runner = open_interpreter(path).get_signature_runner()
    return lambda pixels: runner(pixels=pixels[None, :, :, None])


@pytest.mark.parametrize("scale", [1, 1 / 255, 257])
def test_it_finds_a_drawn_eye_on_any_scale(run, portrait, scale):
    found = run(WINDOW.grey(portrait()[0], 128) * np.float32(scale))
    # The eye is at (170, 115) with radii of 55 and 0.38 of that; the window's corner is at (85, 40).
    assert found["limbus"][0, :4] * 160 == pytest.approx([85, 75, 55, 55], abs=2)
    assert found["pupil"][0, :4] * 160 == pytest.approx([85, 75, 20.9, 20.9], abs=1.5)
    assert found["confidence"].item() > 0.8


def test_a_shut_eye_and_a_blank_picture_have_no_confidence_and_no_nan(run, portrait):
    for pixels in (WINDOW.grey(portrait(closed=True)[0], 128), np.zeros((128, 128), np.float32)):
        found = run(pixels)
        assert found["confidence"].item() < 0.5
        assert all(np.isfinite(value).all() for value in found.values())


def test_its_graph_agrees_with_numpy_around_the_int8_file(run, portrait):
    network = TFLiteNetwork(INT8)
    step = network.interpreter.get_input_details()[0]["quantization"][0]
    windows = (np.rint(WINDOW.grey(portrait(seed=seed)[0], 128)) for seed in range(20))
    # The two may round a pixel apart if it lies on a tie between int8's steps, and then differ by int8's noise.
    pixels = next(window for window in windows if np.abs(standardise(window) / step % 1 - 0.5).min() > 5e-4)
    expected, found = standalone_outputs(network(standardise(pixels)), network.spec, NUMPY), run(pixels)
    assert found.keys() == expected.keys()
    for name, values in found.items():
        kept = slice(4 if name in ("pupil", "limbus") else None)  # A circle's angle is anything.
        assert np.abs(values - expected[name])[..., kept].mean() < 0.0001, name


def test_the_shipped_one_has_the_shipped_parent_and_a_segmenter_says_what_it_is():
    assert read_spec(SHIPPED).parent_sha256 == read_spec(INT8).parent_sha256
    with pytest.raises(InputError, match="standalone"):
        Segmenter(SHIPPED)
