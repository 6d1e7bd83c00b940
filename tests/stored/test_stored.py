import json
import shutil
from dataclasses import asdict
from pathlib import Path

import numpy as np
import pytest

from keras_iris import Segmenter
from keras_iris.data.images import read_image
from keras_iris.recipe import recipe_for
from keras_iris.runtime.network import open_network
from keras_iris.training.train import train

STORED = Path(__file__).parent / "format-1"
RESULTS = json.loads((STORED / "results.json").read_text())


@pytest.fixture
def desk(tmp_path):
    """The stored files, as if they had been made in this folder."""
    folder = shutil.copytree(STORED, tmp_path.resolve() / "desk")
    record = folder / "run/run.json"
    record.write_text(record.read_text().replace("FOLDER", folder.as_posix()))
    return folder


@pytest.mark.parametrize("boundary", ["maps", "scan-and-cluster"])
def test_a_format_1_model_finds_the_eyes_that_it_found(boundary):
    segmenter = Segmenter(STORED / "irunet-mobile.tflite", boundary)
    for name, results in RESULTS.items():
        eyes = segmenter.segment_all(read_image(STORED / "pictures" / name))
        assert [{**eye.to_json(), "mask_pixels": eye.mask.sum()} for eye in eyes] == results[boundary]


@pytest.mark.parametrize(("kind", "tolerance"), [("keras", 1e-4), ("tflite", 0.1)])
def test_a_format_1_model_gives_the_logits_that_it_gave(kind, tolerance):
    stored = np.load(STORED / "logits.npz")
    logits = open_network(STORED / f"run/model.{kind}")(stored["window"])
    np.testing.assert_allclose(logits, stored[kind], atol=tolerance)


def test_a_format_1_recipe_keeps_every_setting():
    import tomllib

    written, recipe = tomllib.loads((STORED / "recipe.toml").read_text()), asdict(recipe_for(STORED / "recipe.toml"))
    written["training"]["datasets"] = (str(STORED.resolve() / "eyes"),)
    written["quantisation"]["precisions"] = ("int8", "float16")
    for table in ("training", "quantisation", "gate"):
        assert {key: recipe[table][key] for key in written[table]} == written[table]


def test_a_format_1_run_is_its_recipes_finished_run(desk):
    record = json.loads((desk / "run/run.json").read_text())
    run = train(recipe_for(desk / "recipe.toml").training, desk / "run")
    assert (run.result, run.splits) == (record["result"], record["splits"])
    assert run.model.read_bytes() == (STORED / "run/model.keras").read_bytes()
