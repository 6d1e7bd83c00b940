import json
import shutil
from html.parser import HTMLParser
from types import SimpleNamespace

import numpy as np
import pytest
from PIL import Image

from keras_iris import InputError, Segmenter, train
from keras_iris.conversion.calibration import calibration_windows
from keras_iris.conversion.convert import write_tflite
from keras_iris.data.rendered import render_dataset
from keras_iris.recipe import Gate, Quantisation, Recipe, Training
from keras_iris.runtime.model_file import model_path
from keras_iris.runtime.network import KerasNetwork
from keras_iris.runtime.window import Window
from keras_iris.tones import standardise
from keras_iris.workflow import export, pipeline, validate

PARENT = model_path("irunet-mobile", ".keras")


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.sources, self.text = set(), [], ""
        self.feed(path.read_text())

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.sources += [value[:15] for name, value in attributes if name in ("src", "href")]

    def handle_data(self, data):
        self.text += data


def test_the_pipeline_on_30_pictures_leaves_judged_models_and_will_not_overwrite_them(
    tmp_path, monkeypatch, few_scenes
):
    monkeypatch.chdir(tmp_path)
    render_dataset("mine", 30, identities=10)
    training = Training(("mine",), steps=2, batch_size=4, learning_rate=1e-5, rendered_images=8)
    recipe = Recipe(training, Quantisation(calibration_images=30, qat="never"))
    verdict = pipeline(recipe, "run")
    assert (verdict.reasons, list(verdict.models)) == ([], ["model.tflite", "model-standalone.tflite"])
    assert "agreement with float alone" in verdict.figures["notes"][-1]
    assert (verdict.figures["before_after"]["method"], verdict.figures["before_after"]["images"]) == ("by 3 folds", 30)
    assert all(words in Page(tmp_path / "run/report.html").text for words in ("That is a guess", "On rendered eyes"))
    tmp_path = tmp_path / "run"
    assert Segmenter(tmp_path / "model.tflite").network.spec.precision == "int8"
    assert json.loads((tmp_path / "report.json").read_text()) == verdict.figures
    assert (verdict.figures["images"], verdict.figures["unseen_images"]) == (30, 0)
    assert len(verdict.figures["noisiest_layers"]) == 5
    page = Page(tmp_path / "report.html")
    assert set(page.sources) == {"data:image/png;", "data:image/jpeg"}
    assert "biometric" in page.text
    with pytest.raises(InputError, match="finished run"):
        pipeline(recipe, tmp_path)


def test_only_unseen_pictures_count_by_whatever_path_they_come(rendered_set, small_irunet, tmp_path, monkeypatch):
    monkeypatch.chdir(rendered_set.parent)
    # A window this large leaves the untrained model no tiles to search.
    training = Training(
        ("eyes",), architecture="irunet-mobile", input_size=160, steps=2, batch_size=2, rendered_images=0, seed=5
    )
    run, settings = train(training, tmp_path / "run"), Quantisation(("float32",), calibration_images=2)
    monkeypatch.chdir(tmp_path)
    copy = shutil.copytree(rendered_set, "elsewhere")
    for name, datasets in (("own", []), ("copy", [copy])):
        assert export(run.model, name, datasets, settings).figures["unseen_images"] == 6
    (converted,) = (tmp_path / "own").glob("*.tflite")
    assert validate(run.model, [converted], copy, "checked").figures["unseen_images"] == 6
    assert validate(shutil.copy(run.model, "alone.keras"), [converted], copy, "alone").figures["unseen_images"] == 0


def test_the_pipeline_refuses_too_few_pictures_before_it_trains_and_frames_can_make_them_up(drawn, tmp_path):
    pictures = list(map(Image.fromarray, drawn("identities")))
    (tmp_path / "mine").mkdir()
    for shot in (*range(6), *range(12, 18)):
        pictures[shot].save(tmp_path / f"mine/{shot % 12:04}_L_{shot:06}.png")
    render_dataset(tmp_path / "labelled", 12, identities=6)
    with pytest.raises(InputError, match="12 different pictures"):
        pipeline(Recipe(Training((str(tmp_path / "labelled"),))), tmp_path / "run")
    assert not any((tmp_path / "run").glob("[!.]*"))
    first, *rest = pictures[18:28]
    first.save(tmp_path / "clip.tif", save_all=True, append_images=rest)
    verdict = validate(PARENT, ["irunet-mobile"], tmp_path / "mine", tmp_path / "out", also=[tmp_path / "clip.tif"])
    assert (verdict.outcome, verdict.figures["data"]) == (
        "passed",
        "12 unseen pictures of mine and 10 frames of clip.tif",
    )
    (model,) = verdict.figures["models"]
    assert model["code_distance"]["worst"] < 0.1
    assert model["recognition"]["float"]["true_pairs"] == model["recognition"]["quantised"]["true_pairs"] == 6


def test_calibration_sees_the_framing_of_both_passes(drawn):
    image, segmenter = drawn("portraits")[0], Segmenter()
    sample = SimpleNamespace(load=lambda: (image, None))
    wide, close = calibration_windows(segmenter.network, [sample])[..., 0]
    np.testing.assert_array_equal(wide, standardise(Window.whole(image.shape).grey(image, 128)))
    expected = Window.around(segmenter.segment(image).limbus).grey(image, 128)
    assert np.corrcoef(close.ravel(), expected.ravel())[0, 1] > 0.8


def test_the_gate_fails_wrong_calibration_images_and_another_parent(rendered_set, tmp_path):
    network = KerasNetwork.load(PARENT)
    blank_frames = np.random.default_rng(0).normal(0, 0.02, (8, 128, 128, 1)).astype(np.float32)
    write_tflite(network.model, network.spec, PARENT, tmp_path / "wrong.tflite", "int8", blank_frames)
    write_tflite(network.model, network.spec, model_path("mobilenet-unet"), tmp_path / "other.tflite", "float32")
    verdict = validate(PARENT, [tmp_path / "wrong.tflite", tmp_path / "other.tflite"], rendered_set, tmp_path / "out")
    wrong, other = (model["failures"] for model in verdict.figures["models"])
    assert any("Mean mask IoU drops" in reason for reason in wrong)
    assert other == ["It was made from another float model than irunet-mobile.keras."]
    assert "Failed" in Page(tmp_path / "out/report.html").text


def test_a_failed_export_leaves_no_model_and_names_stay_text_without_labels(rendered_set, tmp_path):
    (tmp_path / "set").mkdir()
    for index, path in enumerate(sorted((rendered_set / "image").iterdir())):
        shutil.copy(path, tmp_path / "set" / f"{index}_<script>&.png")
    settings, perfect = Quantisation(calibration_images=20, qat="never"), Gate(median_agreement=1)
    verdict = export(PARENT, tmp_path / "out", [tmp_path / "set"], settings, perfect, images=False)
    assert "Median mask agreement" in verdict.reasons[0]
    assert [path.name for path in (tmp_path / "out").glob("*.tflite")] == ["rejected-int8.tflite"]
    page = Page(tmp_path / "out/report.html")
    assert "script" not in page.tags
    assert "<script>&" in page.text
    assert "data:image/jpeg" not in page.sources
