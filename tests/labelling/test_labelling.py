import json
from xml.etree import ElementTree

import numpy as np
import pytest
from PIL import Image

from keras_iris import Ellipse, InputError, open_dataset, train
from keras_iris.evaluation.metrics import iou
from keras_iris.labelling import FORMATS, write_labels
from keras_iris.recipe import Training
from keras_iris.renderer.identities import render_identity
from keras_iris.training.mixture import dataset_part

SCENES = [render_identity(0, shot % 3, shot) for shot in range(4)]


@pytest.fixture
def footage(tmp_path, drawn):
    """Three videos of six frames, a blank picture and a broken one."""
    folder = tmp_path / "footage"
    folder.mkdir()
    for video in range(3):
        first, *rest = map(Image.fromarray, drawn("identities")[6 * video : 6 * video + 6])
        first.save(folder / f"eye_{video}.tif", save_all=True, append_images=rest)
    Image.new("L", (64, 48)).save(folder / "wall.png")
    (folder / "torn.jpg").write_text("no picture")
    return folder


@pytest.mark.parametrize("format", FORMATS)
def test_the_labels_read_back_near_the_truth_and_a_blank_picture_is_not_no_eye(footage, drawn, tmp_path, format):
    done = write_labels([footage], tmp_path / "out", 99, format)
    dataset = open_dataset(tmp_path / "out")
    assert (done.pictures, done.unlabelled, len(dataset.samples), len(set(dataset.subjects))) == (19, 1, 18, 3)
    for name in ("pupil", "limbus", "mask"):
        pairs = zip(dataset.samples, drawn(f"identities-{name}"), strict=True)
        assert np.mean([iou(sample.load()[1].maps[name] > 127, truth > 127) for sample, truth in pairs]) > 0.85
    assert (
        "Of 18 model-labelled pictures, 18 were never edited" in dataset_part(str(tmp_path / "out"), 1, 0, {}).summary
    )


def test_picks_are_spread_over_the_inputs_and_never_copies(footage, tmp_path):
    (footage / "eye_0b.tif").write_bytes((footage / "eye_0.tif").read_bytes())
    write_labels([footage], tmp_path / "out", pick=8)
    pictures = list((tmp_path / "out/images").glob("*.png"))
    assert len({path.read_bytes() for path in pictures}) == 8
    assert {path.name[:5] for path in pictures} >= {"eye_0", "eye_1", "eye_2"}


def test_a_persons_corrections_count(footage, tmp_path):
    write_labels([footage], tmp_path / "out", 99)
    first, wall = (tmp_path / "out/images" / name for name in ("eye_0.frame000000.json", "wall.json"))
    content, truth = json.loads(first.read_text()), Ellipse(150.5, 120.5, 30, 20, 25)
    assert max(len(shape["points"]) for shape in content["shapes"]) <= 14
    content["shapes"][-1] |= {"label": "pupil ellipse", "shape_type": "polygon", "points": truth.outline(8).tolist()}
    first.write_text(json.dumps(content))
    wall.write_text(wall.read_text().replace('"unlabelled": true', '"unlabelled": false'))
    part = dataset_part(str(tmp_path / "out"), 1, 0, {})
    edited, *_, no_eye = (sample.load()[1] for sample in part.dataset.samples)
    assert iou(edited.pupil > 127, truth.placed(1, -0.5, -0.5).fill(edited.pupil.shape)) > 0.99
    assert not no_eye.limbus.any()
    assert "17 were never edited" in part.summary


def test_cvat_gets_true_ellipses_and_a_tag(footage, tmp_path):
    write_labels([footage], tmp_path / "out", 99, "cvat")
    first, *_, wall = ElementTree.parse(tmp_path / "out/annotations.xml").findall("image")
    assert [(shape.tag, shape.get("label")) for shape in (*first, *wall)] == [
        ("polygon", "opening"),
        ("ellipse", "limbus"),
        ("ellipse", "pupil"),
        ("tag", "unlabelled"),
    ]


def test_a_set_without_labels_points_here(tmp_path):
    for index, (image, _) in enumerate(SCENES):
        Image.fromarray(image).save(tmp_path / f"{index}.png")
    with pytest.raises(InputError, match="keras-iris label"):
        train(Training((str(tmp_path),)), tmp_path / "run")
