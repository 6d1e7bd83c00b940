from pathlib import Path

import pytest

from keras_iris import InputError
from keras_iris.recipe import recipe_for
from keras_iris.runtime.model_file import SHIPPED, model_path, read_spec
from keras_iris.training.runs import read_run


@pytest.mark.parametrize("name", SHIPPED)
def test_a_shipped_recipe_is_the_one_that_made_the_shipped_weights(name):
    training = recipe_for(Path(__file__).parents[1] / "export" / f"{name}.toml").training
    made = read_spec(model_path(name)).provenance
    assert (training.architecture, training.datasets) == (name, ())
    assert made["trained_on"] == [{"name": "rendered eyes", "images": training.rendered_images}]
    assert all(made[key] == getattr(training, key) for key in ("steps", "batch_size", "learning_rate", "seed"))


def test_paths_are_relative_to_a_recipe_saved_on_windows(tmp_path):
    (tmp_path / "r.toml").write_bytes(b'\xef\xbb\xbf[training]\r\ndatasets = ["eyes"]\r\n[gate]\r\nlost_share = 0\r\n')
    recipe = recipe_for(tmp_path / "r.toml")
    assert (recipe.training.datasets, recipe.gate.lost_share) == ((str(tmp_path.resolve() / "eyes"),), 0)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("[training]\nstep = 3", "no key 'step'"),
        ("[training]\nsteps = '3'", "steps must be of type int"),
        ("[training]\nsteps = 0", "at least 1"),
        ("[training]\ndatasets = 'eyes'", "list of strings"),
        ("[training]\n[quantization]", "no key 'quantization'"),
        ("format_version = 2\n[training]", "recipe format 2"),
        ("[training", "line 1|end of document"),
    ],
)
def test_a_bad_recipe_names_the_cause(tmp_path, text, cause):
    (tmp_path / "r.toml").write_text(text)
    with pytest.raises(InputError, match=cause):
        recipe_for(tmp_path / "r.toml")


def test_a_run_of_a_newer_format_is_refused(tmp_path):
    (tmp_path / "run.json").write_text('{"format_version": 2}')
    with pytest.raises(InputError, match="newer"):
        read_run(tmp_path)
