import json
import shutil
import tomllib
from dataclasses import asdict
from pathlib import Path

import numpy as np
import pytest

from keras_iris import Ellipse, Segmenter, export, matching, read_image
from keras_iris.recipe import Quantisation, recipe_for
from keras_iris.runtime.network import open_network
from keras_iris.training.train import train

FIRST, SECOND = (Path(__file__).parent / f"format-{version}" for version in (1, 2))
WRONGLY_SCANNED = CUT_IN_PIECES, SIDEWAYS = "32.jpg", "33.jpg"
BOTH = pytest.mark.parametrize("stored", [FIRST, SECOND], ids=lambda folder: folder.name)


def circle(ellipse):
    return ellipse.cx, ellipse.cy, ellipse.radius


def on_desk(stored, tmp_path):
    """The stored run beside its recipe and its dataset, as if all had been made in this folder."""
    folder = shutil.copytree(FIRST, tmp_path.resolve() / "desk", ignore=shutil.ignore_patterns("run"))
    record = shutil.copytree(stored / "run", folder / "run") / "run.json"
    record.write_text(record.read_text().replace("FOLDER", folder.as_posix()))
    return folder


def limbus_gaps(stored, boundary, skipped=()):
    """For each picture, how many pixels its limbi lie from the stored ones. Also all the eyes that were found."""
    segmenter, gaps, found = Segmenter(stored / "irunet-mobile.tflite", boundary), [], []
    for name, results in json.loads((stored / "results.json").read_text()).items():
        if name in skipped:
            continue
        eyes = segmenter.segment_all(FIRST / "pictures" / name)
        limbi = [Ellipse(**eye["limbus"]) for eye in results[boundary]]
        shifts = [np.subtract(circle(e.limbus), circle(limbus)) for e, limbus in zip(eyes, limbi, strict=False)]
        gaps.append(np.abs(shifts).max(initial=0) if len(eyes) == len(limbi) else np.inf)
        found += eyes
    return np.array(gaps), found


@pytest.mark.parametrize("boundary", ["maps", "scan-and-cluster"])
def test_a_format_1_model_finds_the_limbi_that_it_found(boundary):
    gaps, eyes = limbus_gaps(FIRST, boundary)
    assert all(eye.exposed_iris is eye.openness is None for eye in eyes)
    # The aim is 95%. These are hard pictures, many of which 0.1.0 measured again in six passes.
    assert np.mean(gaps <= 2) >= 0.85, gaps.round(1)


# In 0.2.1 the scan also aimed the window, so on hard pictures it scanned other maps.
@pytest.mark.parametrize(("boundary", "share"), [("maps", 0.95), ("scan-and-cluster", 0.9)])
def test_a_format_2_model_finds_the_limbi_that_it_found(boundary, share):
    gaps, eyes = limbus_gaps(SECOND, boundary, WRONGLY_SCANNED if boundary == "scan-and-cluster" else ())
    assert all(eye.exposed_iris.any() and eye.openness > 0 for eye in eyes)
    assert np.mean(gaps <= 2) >= share, gaps.round(1)


def test_a_format_2_model_no_longer_scans_a_piece_of_an_iris_or_across_the_lids():
    segmenter = Segmenter(SECOND / "irunet-mobile.tflite", "scan-and-cluster")
    assert segmenter.segment(FIRST / "pictures" / CUT_IN_PIECES) is None
    image = read_image(FIRST / "pictures" / SIDEWAYS)
    sideways, upright = (segmenter.segment(np.rot90(image, -turn)) for turn in (0, 1))
    assert (sideways.turn, upright.turn) == (1, 0)
    turned_back = (upright.limbus.cy, len(image) - 1 - upright.limbus.cx, upright.limbus.radius)
    assert circle(sideways.limbus) == pytest.approx(turned_back, abs=2)


@BOTH
@pytest.mark.parametrize(("kind", "tolerance"), [("keras", 1e-4), ("tflite", 0.1)])
def test_a_stored_model_gives_the_logits_that_it_gave(stored, kind, tolerance):
    kept = np.load(stored / "logits.npz")
    logits = open_network(stored / f"run/model.{kind}")(kept["window"])
    np.testing.assert_allclose(logits, kept[kind], atol=tolerance)


def test_a_stored_code_matches_a_new_code_of_its_picture():
    picture = SECOND / "coded.jpg"
    new = matching.encode(picture, Segmenter().segment(picture))
    assert matching.distances(matching.load_codes(SECOND / "codes.npz").values(), [new]) < matching.THRESHOLD / 2


def test_a_format_1_recipe_keeps_every_setting():
    written, recipe = tomllib.loads((FIRST / "recipe.toml").read_text()), asdict(recipe_for(FIRST / "recipe.toml"))
    written["training"]["datasets"] = (str(FIRST.resolve() / "eyes"),)
    written["quantisation"]["precisions"] = ("int8", "float16")
    for table in ("training", "quantisation", "gate"):
        assert {key: recipe[table][key] for key in written[table]} == written[table]


@BOTH
def test_a_stored_run_is_its_recipes_finished_run(stored, tmp_path):
    desk = on_desk(stored, tmp_path)
    record = json.loads((desk / "run/run.json").read_text())
    run = train(recipe_for(desk / "recipe.toml").training, desk / "run")
    assert (run.result, run.splits) == (record["result"], record["splits"])
    assert run.model.read_bytes() == (stored / "run/model.keras").read_bytes()


@BOTH
def test_a_stored_run_is_exported_on_its_own_split_though_its_set_has_moved(stored, tmp_path):
    desk = on_desk(stored, tmp_path)
    moved = (desk / "eyes").rename(desk / "moved")
    verdict = export(desk / "run/model.keras", desk / "out", [moved], Quantisation(calibration_images=4, qat="never"))
    assert (verdict.figures["images"], verdict.outcome) == (10, "too few to judge")
    assert verdict.figures["unseen_images"] <= 1


@BOTH
def test_an_unfinished_stored_run_keeps_its_split_and_a_checkpoint_that_no_longer_fits(stored, tmp_path):
    desk = on_desk(stored, tmp_path)
    record = json.loads((desk / "run/run.json").read_text())
    (desk / "run/run.json").write_text(json.dumps(record | {"result": None}))
    np.savez(desk / "run/checkpoint.npz", np.array("[]"), np.zeros(3))
    run = train(recipe_for(desk / "recipe.toml").training, desk / "run")
    assert run.splits == record["splits"]
    assert len(run.result["history"]) == 8
    assert np.load(desk / "run/checkpoint-1.npz")["arr_1"].shape == (3,)
