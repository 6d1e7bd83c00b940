from pathlib import Path

import numpy as np
import pytest

from keras_iris import InputError
from keras_iris.models.architectures import build_model
from keras_iris.models.mobilenet_encoder import encode, imagenet_weights, load_encoder
from keras_iris.runtime.spec import ModelSpec

# Six evenly spaced values of each feature map, from timm 1.0.32's mobilenetv2_100.ra_in1k on the probe below.
TIMM_FEATURES = [
    [2.6195, -4.5776, -1.1552, 5.8494, -11.0038, 11.5709],
    [7.984, -0.7441, 1.5641, 7.8892, -12.47, 18.6398],
    [-4.1818, 15.2044, 5.9648, 8.626, 5.9617, -0.653],
    [-5.4573, 4.8796, 4.8863, -8.9222, -4.4874, 4.3785],
    [3.2411, -1.2304, 3.3776, -1.8524, -0.3359, 0.6317],
]


def test_the_encoder_gives_timms_features_frozen_or_not():
    import keras

    rgb = keras.Input((64, 64, 3))
    encoder = keras.Model(rgb, encode(rgb, frozen_stages=3))
    load_encoder(encoder, imagenet_weights())
    probe = np.sin(np.arange(64 * 64 * 3) ** 2 * 1e-3).reshape(64, 64, 3).astype(np.float32)
    features = [maps[0].ravel() for maps in encoder.predict_on_batch(np.stack([probe, probe]))]
    found = [values[np.linspace(0, values.size - 1, 6).astype(int)] for values in features]
    np.testing.assert_allclose(found, TIMM_FEATURES, atol=2e-3)


def test_missing_or_wrong_encoder_weights_stop_the_build(tmp_path):
    from safetensors.numpy import save_file

    with pytest.raises(InputError, match="Cannot read the ImageNet weights"):
        build_model("mobilenet-unet", input_size=32, encoder_weights=tmp_path / "absent.safetensors")
    save_file({"other": np.zeros(3)}, tmp_path / "other.safetensors")
    with pytest.raises(InputError, match="not the weights"):
        build_model("mobilenet-unet", input_size=32, encoder_weights=tmp_path / "other.safetensors")


def test_irunet_has_the_papers_parts():
    model = build_model("irunet", ["mask"], ())
    assert [model.get_layer(f"aspp_rate{rate}_conv").dilation_rate[0] for rate in (6, 12, 18)] == [6, 12, 18]
    assert model.get_layer("stem_conv").kernel.shape == (3, 3, 1, 64)
    assert sum(type(layer).__name__ == "Conv2DTranspose" for layer in model.layers) == 3
    assert model.output_shape == (None, 400, 400, 1)


def test_irunet_learns_at_full_width():
    from keras_iris.training.losses import mean_iou, segmentation_loss
    from keras_iris.training.optimiser import ConvMuon

    import keras  # isort: skip

    keras.utils.set_random_seed(0)
    y, x = np.mgrid[:16, :16]
    discs = np.stack([np.hypot(x - cx, y - cy) < r for cx, cy, r in ((5, 6, 4), (10, 9, 5), (8, 11, 3))])[..., None]
    images = np.random.default_rng(0).normal(discs * -2.0, 0.3).astype(np.float32)
    target, spec = np.concatenate([discs] * 3, axis=-1).astype(np.float32), ModelSpec("irunet", 16)
    model = build_model("irunet", spec.outputs, (), input_size=16)
    model.compile(ConvMuon(learning_rate=0.01), segmentation_loss(spec))
    for _ in range(20):
        model.train_on_batch(images, target)
    assert mean_iou(spec, target, np.asarray(model(images, training=True))) > 0.9


def test_the_mobile_encoders_gain_outlasts_training_and_weight_decay():
    from keras_iris.training.optimiser import ConvMuon

    model = build_model("irunet-mobile", ("mask",), (), input_size=32)
    model.compile(ConvMuon(learning_rate=0.1, weight_decay=0.5), "mse")
    model.train_on_batch(np.random.default_rng(0).normal(size=(2, 32, 32, 1)), np.ones((2, 16, 16, 1)))
    np.testing.assert_allclose(model.get_layer("encoder0_a_norm").gamma, 1.5, rtol=1e-6)


def test_bad_names_and_sizes_are_refused():
    with pytest.raises(InputError, match="irunet-mobile"):
        build_model("unet")
    with pytest.raises(InputError, match="multiple of 32"):
        build_model("irunet-mobile", input_size=100)


def test_a_transplant_carries_the_features_into_a_network_with_other_outputs():
    import keras

    from keras_iris.models.transplant import transplant

    old, new = build_model("irunet-mobile", ["mask"], (), 32), build_model("irunet-mobile", input_size=32)
    transplant(old, new)
    windows = np.random.default_rng(0).normal(size=(2, 32, 32, 1))
    before, after = (keras.Model(m.input, m.get_layer("decoder0_relu").output)(windows) for m in (old, new))
    np.testing.assert_array_equal(before, after)


def test_a_transplant_into_a_network_with_the_same_outputs_carries_the_logits_too():
    from keras_iris.models.transplant import transplant

    old, new = (build_model("irunet-mobile", input_size=32) for _ in range(2))
    transplant(old, new, same_outputs=True)
    windows = np.random.default_rng(0).normal(size=(2, 32, 32, 1))
    np.testing.assert_array_equal(old(windows), new(windows))


def test_a_transplant_from_a_norm_with_a_gain_keeps_the_bend_of_each_relu():
    import keras

    from keras_iris.models.transplant import transplant

    old = keras.saving.load_model(Path(__file__).parents[1] / "stored/format-2/run/model.keras")
    old.get_layer("encoder0_a_norm").set_weights([np.full(4, value) for value in (0.5, 0.25, 0.1, 2.0)])
    transplant(old, new := build_model("irunet-mobile", input_size=32))
    features = np.random.default_rng(0).normal(size=(2, 8, 8, 32)).astype(np.float32)
    before, after = old.get_layer("encoder0_a_norm")(features[..., :4]), new.get_layer("encoder0_a_norm")(features)
    np.testing.assert_allclose(before / 0.5, after[..., :4] / 1.5, atol=1e-5)
