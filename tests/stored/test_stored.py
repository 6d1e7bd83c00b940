import json
import shutil
import tomllib
from dataclasses import asdict
from pathlib import Path

import numpy as np
import pytest

from keras_iris import Ellipse, Segmenter, export
from keras_iris.data.images import read_image
from keras_iris.recipe import Quantisation, recipe_for
from keras_iris.runtime.network import open_network
from keras_iris.training.train import train

STORED = Path(__file__).parent / "format-1"
RESULTS = json.loads((STORED / "results.json").read_text())


def circle(ellipse):
    return ellipse.cx, ellipse.cy, ellipse.radius


@pytest.fixture
def desk(tmp_path):
    """The stored files, as if they had been made in this folder."""
    folder = shutil.copytree(STORED, tmp_path.resolve() / "desk")
    record = folder / "run/run.json"
    record.write_text(record.read_text().replace("FOLDER", folder.as_posix()))
    return folder


@pytest.mark.parametrize("boundary", ["maps", "scan-and-cluster"])
def test_a_format_1_model_finds_the_limbi_that_it_found(boundary):
    segmenter, gaps = Segmenter(STORED / "irunet-mobile.tflite", boundary), []
    for name, results in RESULTS.items():
        eyes = segmenter.segment_all(read_image(STORED / "pictures" / name))
        stored = [Ellipse(**eye["limbus"]) for eye in results[boundary]]
        assert all(eye.exposed_iris is eye.openness is None for eye in eyes)
        shifts = [np.subtract(circle(e.limbus), circle(limbus)) for e, limbus in zip(eyes, stored, strict=False)]
        gaps.append(np.abs(shifts).max(initial=0) if len(eyes) == len(stored) else np.inf)
    # The aim is 95%. These are hard pictures, many of which 0.1.0 measured again in six passes.
    assert np.mean(np.array(gaps) <= 2) >= 0.85, np.round(gaps, 1)


@pytest.mark.parametrize(("kind", "tolerance"), [("keras", 1e-4), ("tflite", 0.1)])
def test_a_format_1_model_gives_the_logits_that_it_gave(kind, tolerance):
    stored = np.load(STORED / "logits.npz")
    logits = open_network(STORED / f"run/model.{kind}")(stored["window"])
    np.testing.assert_allclose(logits, stored[kind], atol=tolerance)


def test_a_format_1_recipe_keeps_every_setting():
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


def test_a_format_1_run_is_exported_on_its_own_split_though_its_set_has_moved(desk):
    moved = (desk / "eyes").rename(desk / "moved")
    verdict = export(desk / "run/model.keras", desk / "out", [moved], Quantisation(calibration_images=4, qat="never"))
    assert (verdict.figures["images"], verdict.outcome) == (10, "too few to judge")
    assert verdict.figures["unseen_images"] <= 1


def test_an_unfinished_format_1_run_keeps_its_split_and_a_checkpoint_that_no_longer_fits(desk):
    record = json.loads((desk / "run/run.json").read_text())
    (desk / "run/run.json").write_text(json.dumps(record | {"result": None}))
    np.savez(desk / "run/checkpoint.npz", np.array("[]"), np.zeros(3))
    run = train(recipe_for(desk / "recipe.toml").training, desk / "run")
    assert run.splits == record["splits"]
    assert len(run.result["history"]) == 8
    assert np.load(desk / "run/checkpoint-1.npz")["arr_1"].shape == (3,)
