import json
from dataclasses import asdict
from pathlib import Path

import pytest

from keras_iris import InputError
from keras_iris.recipe import Gate, recipe_for
from keras_iris.runtime.model_file import SHIPPED, model_path, read_spec, sha256
from keras_iris.training.runs import read_run


@pytest.mark.parametrize("name", SHIPPED)
def test_a_shipped_recipe_is_the_one_that_made_the_shipped_weights(name):
    training = recipe_for(Path(__file__).parents[1] / "export" / f"{name}.toml").training
    made = read_spec(model_path(name)).provenance
    assert (training.architecture, training.datasets) == (name, ())
    assert made["trained_on"] == [{"name": "rendered eyes", "images": training.rendered_images}]
    assert all(made[key] == getattr(training, key) for key in ("steps", "batch_size", "learning_rate", "seed"))


@pytest.mark.parametrize("name", SHIPPED)
def test_each_shipped_file_passed_the_default_gate(name):
    report = json.loads((Path(__file__).parents[1] / "export" / f"{name}.json").read_text())
    passed = {model["sha256"] for model in report["models"] if model["verdict"] == "passed"}
    assert report["gate"] == asdict(Gate())
    assert {sha256(path) for path in model_path(name).parent.glob(f"{name}*.tflite")} <= passed


def test_paths_are_relative_to_a_recipe_saved_on_windows(tmp_path):
    (tmp_path / "r.toml").write_bytes(b'\xef\xbb\xbf[training]\r\ndatasets = ["eyes"]\r\n[gate]\r\nlost_share = 0\r\n')
    recipe = recipe_for(tmp_path / "r.toml")
    assert (recipe.training.datasets, recipe.gate.lost_share) == ((str(tmp_path.resolve() / "eyes"),), 0)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("[training]\nstep = 3", "unknown key step in .training.; did you mean steps"),
        ("[training]\nsteps = '3'", "steps in .training. should be a valid integer"),
        ("[training]\nsteps = 0", "at least 1"),
        ("[training]\ndatasets = 'eyes'", "datasets in .training. should be a valid array"),
        ("[training]\n[quantization]", "did you mean quantisation"),
        ("format_version = 2\n[training]", "recipe format 2"),
        ("[training", "line 1|end of document"),
    ],
)
def test_a_bad_recipe_names_the_cause(tmp_path, text, cause):
    (tmp_path / "r.toml").write_text(text)
    with pytest.raises(InputError, match=cause):
        recipe_for(tmp_path / "r.toml")


def test_a_run_of_a_newer_format_is_refused(tmp_path):
    (tmp_path / "run.json").write_text('{"format_version": 3}')
    with pytest.raises(InputError, match="newer"):
        read_run(tmp_path)
