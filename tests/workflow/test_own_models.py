from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from keras_iris import InputError, Segmenter, export, pipeline, save_model, train
from keras_iris.data.rendered import render_dataset
from keras_iris.evaluation.metrics import iou
from keras_iris.progress import Progress
from keras_iris.recipe import Quantisation, Recipe, Training, recipe_for
from keras_iris.runtime.model_file import model_path, read_spec
from keras_iris.training.losses import iou_metric, segmentation_loss
from keras_iris.training.own_loop import open_batches

import keras  # isort: skip

Y, X = np.mgrid[:120, :160]
RING = (np.hypot(X - 70, Y - 55) < 40) & (np.hypot(X - 70, Y - 55) > 15)


def red_finder(low, high, activation):
    """Says iris wherever red is past the middle of its range, and so works only if it is fed as its spec says."""
    window = keras.Input((96, 96, 3))
    layer = keras.layers.Conv2D(1, 1, activation=activation)
    model = keras.Model(window, layer(window))
    gain = 18 / (high - low)
    layer.set_weights([np.array([gain, 0, 0]).reshape(1, 1, 3, 1), np.array([-gain * (low + high) / 2])])
    return model


def tiny(*middle):
    layers = [keras.layers.Conv2D(8, 3, 2, "same", activation="relu"), *middle, keras.layers.UpSampling2D()]
    return keras.Sequential([keras.Input((32, 32, 1)), *layers, keras.layers.Conv2D(1, 3, padding="same")])


@pytest.mark.parametrize(("normalisation", "low", "high"), [("0-1", 0, 1), ("0-255", 0, 255), ("-1-1", -1, 1)])
@pytest.mark.parametrize("activation", [None, "sigmoid"])
def test_a_model_from_elsewhere_is_fed_as_it_was_trained(tmp_path, normalisation, low, high, activation):
    save_model(red_finder(low, high, activation), tmp_path / "own.keras", ("mask",), normalisation)
    image = np.where(RING[..., None], np.uint8([255, 0, 0]), np.uint8([0, 200, 200]))
    for pixels in (image, image.astype(np.uint16) * 4):
        eye = Segmenter(tmp_path / "own.keras").segment(pixels)
        assert iou(eye.mask, RING) > 0.95
        assert eye.pupil.radius == pytest.approx(15, abs=0.5)


def test_it_is_exported_through_quantisation_aware_training_and_gated(tmp_path):
    from PIL import Image

    (tmp_path / "set").mkdir()
    for shift in range(22):
        Image.fromarray(np.roll(RING, shift, axis=1)).convert("RGB").save(tmp_path / f"set/{shift}.png")
    inner = red_finder(0, 1, "sigmoid")
    model = keras.Sequential(
        [keras.Input((48, 48, 3)), keras.layers.UpSampling2D(), keras.layers.Dropout(0.5), inner.layers[-1]]
    )
    save_model(model, tmp_path / "own.keras", ("exposed_iris",), "0-1")
    verdict = export(
        tmp_path / "own.keras", tmp_path / "out", [tmp_path / "set"], Quantisation(qat="always", qat_steps=2)
    )
    assert (verdict.reasons, verdict.figures["models"][0]["quantisation_aware"]) == ([], True)
    eye = Segmenter(tmp_path / "out/model.tflite").segment(RING * np.uint8(255))
    assert (eye.mask, iou(eye.exposed_iris, RING) > 0.9) == (None, True)


def test_a_model_that_finds_only_the_pupil_is_gated_and_run_and_claims_no_iris(tmp_path):
    from PIL import Image

    from keras_iris import to_dataframe
    from keras_iris.batch import Options, segment_files
    from keras_iris.matching import encode

    (tmp_path / "set").mkdir()
    for shift in range(22):
        Image.fromarray(np.hypot(X - 70 - shift, Y - 55) < 15).convert("RGB").save(tmp_path / f"set/{shift:02}.png")
    save_model(red_finder(0, 1, "sigmoid"), tmp_path / "own.keras", ("pupil",), "0-1")
    assert export(tmp_path / "own.keras", tmp_path / "out", [tmp_path / "set"]).passed
    model = tmp_path / "out/model.tflite"
    summary = segment_files([tmp_path / "set"], tmp_path / "results", Options(str(model), quality=True, polar=True))
    table = to_dataframe(tmp_path / "results")
    assert (summary.eyes, summary.errors, table.iris_x.isna().all()) == (22, 0, True)
    np.testing.assert_allclose(table[["pupil_x", "pupil_radius"]], [(70 + i, 15) for i in range(22)], atol=0.3)
    eye, _ = Segmenter(model).track([tmp_path / "set/00.png", tmp_path / "set/01.png"])
    assert (eye.limbus, eye.mask, eye.visible_share) == (None, None, None)
    with pytest.raises(InputError, match="only the pupil"):
        encode(tmp_path / "set/00.png", eye)


def test_one_of_ours_that_keras_saved_again_names_the_call_which_restores_it(portrait, tmp_path):
    model = keras.saving.load_model(model_path("irunet-mobile", ".keras"))
    model.save(tmp_path / "plain.keras")
    with pytest.raises(InputError, match=r"keras_iris\.save_model"):
        Segmenter(tmp_path / "plain.keras")
    save_model(model, tmp_path / "again.keras")
    ours, again = (
        Segmenter(path).segment(portrait()[0])
        for path in (model_path("irunet-mobile", ".keras"), tmp_path / "again.keras")
    )
    assert again.limbus == ours.limbus


@pytest.mark.parametrize(
    ("model", "outputs", "message"),
    [
        (tiny, ("mask", "pupil"), "names 2 maps"),
        (tiny, ("sclera",), "among mask"),
        (tiny, None, "outputs="),
        (lambda: keras.Sequential([keras.Input((32, 48, 1)), keras.layers.Conv2D(1, 1)]), ("mask",), "square"),
        (lambda: tiny(keras.layers.Lambda(lambda x: x)), ("mask",), "Lambda"),
    ],
)
def test_what_cannot_work_is_refused_at_once(tmp_path, model, outputs, message):
    with pytest.raises(InputError, match=message):
        save_model(model(), tmp_path / "own.keras", outputs)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("layer", "message"),
    [
        (lambda: keras.layers.GroupNormalization(2, name="odd"), "training does not know odd"),
        (lambda: keras.layers.Resizing(16, 16, "lanczos3", name="odd"), "builtin ops: odd"),
    ],
)
def test_a_layer_that_would_stop_the_pipeline_is_named_before_training(rendered_set, tmp_path, layer, message):
    save_model(tiny(layer()), tmp_path / "own.keras", ("mask",))
    with pytest.raises(InputError, match=message):
        pipeline(
            Recipe(Training((str(rendered_set),), str(tmp_path / "own.keras")), Quantisation(qat="always")),
            tmp_path / "run",
        )
    assert not list((tmp_path / "run").glob("[!.]*"))


def test_the_pipeline_trains_an_own_model_and_says_that_it_cannot_stand_alone(rendered_set, tmp_path, few_scenes):
    class Listener(Progress):
        say = (said := []).append

    save_model(red_finder(0, 1, "sigmoid"), tmp_path / "own.keras", ("mask",), "0-1")
    training = Training((str(rendered_set),), str(tmp_path / "own.keras"), steps=2, batch_size=2, rendered_images=4)
    verdict = pipeline(
        Recipe(training, Quantisation(calibration_images=4, qat="never")), tmp_path / "run", progress=Listener()
    )
    assert list(verdict.models) == ["model.tflite"]
    assert any("It is left out" in message for message in Listener.said)
    trained = next(path for name in ("trained", "model") if (path := tmp_path / f"run/{name}.keras").exists())
    assert read_spec(trained).colour == "luma-as-rgb"


def test_the_public_batches_loss_and_metric_serve_a_plain_fit(rendered_set, tmp_path):
    keras.utils.set_random_seed(0)
    model = tiny()
    spec = save_model(model, tmp_path / "own.keras", ("mask",))
    model.compile(keras.optimizers.Adam(0.02), segmentation_loss(spec), metrics=[iou_metric(spec)])
    training = Training((str(rendered_set),), steps=15, batch_size=8, rendered_images=0)
    with open_batches(model, spec, training, mark_unknown=True) as (batches, validation):
        first = batches[0][0]
        history = model.fit(batches, validation_data=validation, epochs=4, verbose=0).history
        assert not np.array_equal(batches[0][0], first)
    assert history["loss"][-1] < 0.9 * history["loss"][0]
    assert 0 <= history["val_iou"][-1] <= 1
    with (
        pytest.raises(InputError, match="no label for opening"),
        open_batches(model, replace(spec, outputs=("mask", "opening")), training),
    ):
        pass


@pytest.mark.parametrize(("paper", "size"), [("irunet", 400), ("kartaloi", 224)])
def test_each_papers_recipe_trains_on_a_rendered_stand_in(tmp_path, paper, size):
    training = recipe_for(Path(__file__).parents[2] / f"export/paper-{paper}.toml").training
    assert (training.input_size, Path(training.datasets[0]).is_file()) == (size, True)
    render_dataset(tmp_path / "set", 6, identities=3, size=64)
    run = train(
        replace(training, datasets=(str(tmp_path / "set"),), input_size=32, steps=2, batch_size=2), tmp_path / "run"
    )
    assert (read_spec(run.model).architecture, len(run.result["history"])) == (paper, 2)
