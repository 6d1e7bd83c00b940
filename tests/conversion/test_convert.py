import numpy as np
import pytest

from keras_iris.conversion.convert import write_tflite
from keras_iris.conversion.diagnosis import undelegated_ops
from keras_iris.conversion.qat import legacy_twin
from keras_iris.models.architectures import ARCHITECTURES, build_model, write_model
from keras_iris.runtime.model_file import SHIPPED, model_path
from keras_iris.runtime.network import KerasNetwork, TFLiteNetwork
from keras_iris.runtime.spec import MAPS, SCORES, ModelSpec

WINDOWS = np.random.default_rng(0).normal(size=(24, 32, 32, 1)).astype(np.float32)


@pytest.mark.parametrize("architecture", ARCHITECTURES)
def test_every_architecture_saves_converts_and_crosses_to_tfmot(architecture, tmp_path):
    parent = tmp_path / "m.keras"
    model = build_model(architecture, input_size=32)
    # Untrained, it gives nearly its biases whatever it sees. One pass sets its batch norms to these windows.
    for layer in model.layers:
        layer.momentum = 0.0
    model(WINDOWS, training=True)
    write_model(model, ModelSpec(architecture, 32, MAPS, SCORES), parent)
    network = KerasNetwork.load(parent)
    expected = network.model.predict_on_batch(WINDOWS)
    np.testing.assert_allclose(legacy_twin(network.model)(WINDOWS), expected, atol=1e-3 * expected.std())

    # The shipped architectures get every precision in .ci/precisions.
    for precision, tolerance in (("float32", 1e-3), ("int8", 0.5)):
        write_tflite(network.model, network.spec, parent, tmp_path / "m.tflite", precision, WINDOWS)
        converted = TFLiteNetwork(tmp_path / "m.tflite")
        (source,) = converted.interpreter.get_input_details()
        assert (source["dtype"], source["shape_signature"].tolist()) == (np.dtype(precision), [1, 32, 32, 1])
        # Against how the logits vary between windows, so that no constant can pass.
        errors = np.array([converted(window[..., 0]) for window in WINDOWS]) - expected
        assert errors.std() < tolerance * expected.std(axis=0).mean()


@pytest.mark.parametrize("name", SHIPPED)
def test_the_delegates_take_all_of_a_shipped_model(name):
    assert undelegated_ops(model_path(name)) == {"xnnpack": [], "gpu": []}


def test_an_op_that_the_delegates_lack_is_named(tmp_path):
    import keras

    window = keras.Input((32, 32, 1))
    model = keras.Model(window, keras.ops.cumsum(keras.layers.Conv2D(3, 3)(window), axis=1) % 3)
    write_tflite(model, ModelSpec("odd", 32), model_path(SHIPPED[0]), tmp_path / "m.tflite", "float32")
    refused = undelegated_ops(tmp_path / "m.tflite")
    assert "CUMSUM" in refused["xnnpack"]
    assert "CONV_2D" not in refused["xnnpack"] + refused["gpu"]
    assert refused["gpu"]
