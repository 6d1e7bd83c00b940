import json
import shutil
from html.parser import HTMLParser
from types import SimpleNamespace

import numpy as np
import pytest

from keras_iris import InputError, Segmenter
from keras_iris.conversion.calibration import calibration_windows
from keras_iris.conversion.convert import write_tflite
from keras_iris.recipe import Gate, Quantisation, Recipe, Training
from keras_iris.runtime.model_file import model_path
from keras_iris.runtime.network import KerasNetwork
from keras_iris.runtime.window import Window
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


def test_the_pipeline_leaves_both_models_and_a_report_and_will_not_overwrite_them(rendered_set, tmp_path):
    training = Training((str(rendered_set),), steps=2, batch_size=4, learning_rate=1e-5, rendered_images=8)
    recipe = Recipe(training, Quantisation(calibration_images=30, qat="never"), Gate(mean_iou_drop=0.05))
    verdict = pipeline(recipe, tmp_path)
    assert verdict.reasons == []
    assert Segmenter(tmp_path / "model.tflite").network.spec.precision == "int8"
    assert json.loads((tmp_path / "report.json").read_text()) == verdict.figures
    assert verdict.figures["images"] == 6
    assert len(verdict.figures["noisiest_layers"]) == 5
    page = Page(tmp_path / "report.html")
    assert set(page.sources) == {"data:image/png;", "data:image/jpeg"}
    assert "biometric" in page.text
    with pytest.raises(InputError, match="finished run"):
        pipeline(recipe, tmp_path)


def test_calibration_sees_the_framing_of_both_passes(portrait):
    image, segmenter = portrait()[0], Segmenter()
    sample = SimpleNamespace(load=lambda: (image, None))
    wide, close = calibration_windows(segmenter.network, [sample])[..., 0]
    np.testing.assert_array_equal(wide, Window.whole(image.shape).network_input(image, 128))
    expected = Window.around(segmenter.segment(image).limbus).network_input(image, 128)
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
    assert "Median mask agreement" in verdict.reasons[-1]
    assert [path.name for path in (tmp_path / "out").glob("*.tflite")] == ["rejected-int8.tflite"]
    page = Page(tmp_path / "out/report.html")
    assert "script" not in page.tags
    assert "<script>&" in page.text
    assert "data:image/jpeg" not in page.sources
