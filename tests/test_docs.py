"""The manual's examples run, in reading order, in one folder."""

import inspect
import pkgutil
import re
import shlex
from pathlib import Path

import cv2
import nbformat
import numpy as np
import pandas
import pytest
from click.testing import CliRunner
from nbclient import NotebookClient
from PIL import Image

from keras_iris.cli import app
from keras_iris.data.rendered import render_dataset
from keras_iris.recipe import Recipe, recipe_for
from keras_iris.renderer.identities import render_identity

ROOT = Path(__file__).parents[1]


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text(), re.DOTALL)


@pytest.fixture(scope="module")
def desk(portrait, tmp_path_factory):
    folder = tmp_path_factory.mktemp("desk")
    render_dataset(folder / "my-eyes", 100, size=192, identities=25)
    (folder / "photos").mkdir()
    clip = cv2.VideoWriter(str(folder / "clip.mp4"), cv2.VideoWriter.fourcc(*"mp4v"), 25, (320, 240))
    for seed, name in enumerate(("eye", "second", "third")):
        Image.fromarray(render_identity(0, seed // 2, seed, 400)[0]).save(folder / "photos" / f"{name}.png")
        clip.write(np.dstack([portrait()[0]] * 3))
    clip.release()
    return folder


PAGES = {
    "README.md": "out/masks/eye.png",
    "docs/segment.md": "on-dask/results.csv",
    "docs/video.md": "traces/videos/clip.mp4",
    "docs/matching.md": "compared/1-2.png",
    "docs/label.md": "to-correct/model-labelled.txt",
    "docs/datasets.md": "sheet.png",
    "docs/train.md": "runs/mine/model.tflite",
    "docs/quantise.md": "checked/report.html",
    "docs/own-model.md": "own/model.tflite",
}


@pytest.mark.parametrize("page", PAGES)
def test_the_examples_run(page, desk, monkeypatch, few_scenes):
    monkeypatch.chdir(desk)
    for line in "".join(blocks(page, "sh")).splitlines():
        program, *arguments = shlex.split(line, comments=True)
        if program == "keras-iris":
            quick = ["--steps", "2", "--rendered-share", "0"] if arguments[0] == "pipeline" else []
            result = CliRunner().invoke(app, arguments + quick, catch_exceptions=False)
            assert result.exit_code == 0, result.output
    for program in blocks(page, "python"):
        exec(program, {})
    assert (desk / PAGES[page]).exists()


def test_the_notebook_runs(tmp_path):
    notebook = nbformat.read(ROOT / "docs/pupil-trace.ipynb", as_version=4)
    NotebookClient(notebook, kernel_name="python3", resources={"metadata": {"path": tmp_path}}).execute()
    trace = pandas.read_csv(tmp_path / "cleaned.csv")
    # The notebook draws a pupil that narrows from 0.45 of the iris to 0.3, with a blink on the way.
    assert trace.pupil_mm.to_numpy() == pytest.approx(11.7 * np.linspace(0.45, 0.3, 60), abs=0.25)


@pytest.mark.parametrize("page", [*ROOT.glob("*.md"), *ROOT.glob("d*/*.md")], ids=lambda page: page.name)
def test_every_link_leads_somewhere(page):
    for target, _, anchor in (link.partition("#") for link in re.findall(r"\]\(([^):]+)\)", page.read_text())):
        path = page.parent / target if target else page
        assert path.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", path.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]


def test_the_recipe_shown_is_the_default_one(tmp_path):
    (tmp_path / "r.toml").write_text(*blocks("docs/formats.md", "toml"))
    assert recipe_for(tmp_path / "r.toml") == Recipe()


def documented():
    """Each name in the API page, and each public method and property of those that are classes."""
    for name in dict.fromkeys(re.findall(r"`(keras_iris[\w.]+)", (ROOT / "docs/api.md").read_text())):
        yield name, (thing := pkgutil.resolve_name(name))
        for member, value in vars(thing).items() if inspect.isclass(thing) else ():
            if not member.startswith("_") and (inspect.isfunction(value) or isinstance(value, property)):
                yield f"{name}.{member}", value


def test_every_name_in_the_api_page_has_a_docstring_that_names_its_arguments():
    things = dict(documented())
    assert len(things) > 60
    for name, thing in things.items():
        assert thing.__doc__, name
        function = thing.__init__ if inspect.isclass(thing) else thing
        arguments = inspect.getfullargspec(function).args if inspect.isfunction(function) else []
        words = {"self", *re.findall(r"\w+", thing.__doc__)}
        assert [a for a in arguments if a not in words and not a.startswith("_")] == [], name
