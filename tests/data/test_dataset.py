import shutil
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from keras_iris.data.audit import audit, checked_load
from keras_iris.data.contact_sheet import COLOURS, write_contact_sheet
from keras_iris.data.dataset import open_dataset
from keras_iris.data.sample import Point
from keras_iris.errors import InputError
from keras_iris.labels import Labels

DESCRIPTIONS = Path(__file__).resolve().parents[2] / "datasets"
SQUARE = np.pad(np.full((10, 10), 255, np.uint8), 10)


def write_images(root, names, pixels=SQUARE):
    for name in names:
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        Image.fromarray(pixels).save(root / name)
    return root


def test_images_without_labels_open_under_unique_names(tmp_path):
    dataset = open_dataset(write_images(tmp_path, ["x/a.png", "y/a.jpg", "y/a.png", "y/team.png"]))
    assert [sample.name for sample in dataset.samples] == ["x/a", "y/a.jpg", "y/a.png", "y/team"]
    assert checked_load(dataset.samples[0])[1] == Labels()
    assert dataset.notes[0].startswith("No labels were found.")


@pytest.mark.parametrize(
    ("names", "toml", "subjects", "rule"),
    [
        (["S4090L08_03315.jpg", "S5123R00.jpg"], "", ["090", "123"], "CASIA"),
        (["0001_3_1_2_53_000_right.jpg", "b.jpg"], "", ["0001", None], "unknown for 1 of 2"),
        (["a.png"], "", [None], "unknown"),
        (["a_1.png"], 'subject = ""', [None], "unknown"),
        (["ann/x_1.png", "bob/x_1.png"], "subject = '^([^/]+)/'", ["ann", "bob"], "description"),
        (["C1_a.png", "C2_a.png", "C3_a.png"], "subject = '^C(\\d+)'\npaired_eyes = true", ["1", "1", "2"], "2 found"),
    ],
)
def test_subjects(tmp_path, names, toml, subjects, rule):
    (write_images(tmp_path, names) / "set.toml").write_text(toml)
    dataset = open_dataset(tmp_path / "set.toml")
    assert [sample.subject for sample in dataset.samples] == subjects
    assert rule in dataset.subject_rule


@pytest.mark.parametrize(
    ("toml", "message"),
    [
        ('rooot = "."', "did you mean root"),
        ('root = "gone"', "is not a folder"),
        ('inverted = "yes"', "inverted should be a valid boolean"),
        ('format = "voc"', "format should be 'masks'"),
        ('[classes]\n1 = "pupl"', "did you mean pupil"),
        ('[classes]\n1 = "pupil"\nroot = "."', "move root above"),
        ('[masks]\niris = "masks/a.png"', "{stem}"),
        ('[masks]\niris = "masks/{stem}.png"', "no image has a mask"),
        ("subject = 'x'", "one group"),
        ("subject = '(x)'", "does not match"),
        ('images = "*.tif"', "no images that match"),
        ("root = ", "not valid TOML"),
    ],
)
def test_a_wrong_description_says_what_is_wrong(tmp_path, toml, message):
    (write_images(tmp_path, ["a.png"]) / "set.toml").write_text(toml)
    with pytest.raises(InputError, match=message):
        open_dataset(tmp_path / "set.toml")


@pytest.mark.parametrize(
    "text",
    [
        "image,pupil_x,pupil_y,tolerance\na.1,10.5,12,3\n",
        "\ufeffimage;pupil_x;pupil_y;tolerance\r\na.1.png;10,5;12;3\r\n;;;\r\n",
        'Pupils\n\n"Tolerance"\t"Pupil Y"\t"Image"\t"Note"\t"Pupil X"\n3\t12\ta.1\t\t10.5',
    ],
)
def test_points_as_spreadsheets_save_them(tmp_path, text):
    (write_images(tmp_path, ["image/a.1.png", "image/b.png"]) / "points.csv").write_text(text, encoding="utf-8")
    samples = open_dataset(tmp_path).samples
    assert [sample.point for sample in samples] == [Point(10.5, 12, 3), None]
    assert [problem.reason for problem in audit(samples)] == ["no label in points.csv"]


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("a,1,n/a,3", "line 2: pupil_y"),
        ('a,"1,234",2,3', "thousands"),
        ("a,1,5,2,3", "5 values"),
        ("z,1,2,3", "'z'"),
        (",1,2,3", "names no image"),
        ("", "no rows"),
    ],
)
def test_a_bad_point_is_named(tmp_path, row, message):
    (write_images(tmp_path, ["a.png"]) / "points.csv").write_text(f"image,pupil_x,pupil_y,tolerance\n{row}")
    with pytest.raises(InputError, match=message):
        open_dataset(tmp_path)


LABELME = '{"shapes": [{"label": "iris", "points": [[10, 10], [20, 10], [20, 20], [10, 20]]}]}'
CVAT = """<annotations><image name="a.jpg" width="30" height="30">
<polygon label="iris" points="10,10;20,10;20,20;10,20"/></image></annotations>"""


@pytest.mark.parametrize(
    ("name", "folder", "image", "label", "content", "subject"),
    [
        ("casia-iris-thousand", "CASIA-Iris-Thousand", "012/L/S5012L03.jpg", "012/L/S5012L03.json", LABELME, "012"),
        ("ubiris-v2", "UBIRIS.v2", "images/C8_S1_I2.tiff", "masks/OperatorA_C8_S1_I2.tiff", SQUARE, "4"),
        ("nice-i", "NICE.I", "images/C8_S1_I2.tiff", "masks/C8_S1_I2.bmp", ~SQUARE, "4"),
        (
            "nir-isl-2021",
            "NIR-ISL-2021",
            "train/M1/image/07_3.JPG",
            "train/M1/SegmentationClass/07_3.png",
            SQUARE,
            "07",
        ),
        ("kartaloi", "KartalOI", "images/a.jpg", "annotations.xml", CVAT, None),
        ("openeds", "OpenEDS", "train/images/01.png", "train/labels/01.npy", SQUARE // 255 * 2, None),
    ],
)
def test_standard_descriptions_open_their_documented_layouts(tmp_path, name, folder, image, label, content, subject):
    root = write_images(tmp_path / folder, [image])
    (root / label).parent.mkdir(exist_ok=True)
    if isinstance(content, str):
        (root / label).write_text(content)
    elif label.endswith(".npy"):
        np.save(root / label, content)
    else:
        write_images(root, [label], content)
    (sample,) = open_dataset(shutil.copy(DESCRIPTIONS / f"{name}.toml", tmp_path)).samples
    np.testing.assert_array_equal(checked_load(sample)[1].mask, SQUARE)
    assert sample.subject == subject


def test_the_contact_sheet_draws_48_labels_where_they_are(tmp_path):
    for kind in ("image", "pupil_edge_mask"):
        write_images(tmp_path / "set", [f"{kind}/{index}.png" for index in range(60)])
    (tmp_path / "set/image/0.png").write_text("broken")
    write_contact_sheet(open_dataset(tmp_path / "set").samples, tmp_path / "sheet.png")
    outline = (np.asarray(Image.open(tmp_path / "sheet.png"))[18:] == COLOURS["pupil"]).all(axis=2)
    tiles = outline.reshape(6, 242, 8, 224)
    assert tiles.any(axis=(1, 3)).sum() == 47
    corners = np.argwhere(tiles[5, :, 7])
    assert [*corners.min(axis=0), *corners.max(axis=0)] == pytest.approx([75, 75, 148, 148], abs=1)


@pytest.mark.parametrize(
    ("name", "images", "subjects", "labelled"),
    [
        ("inp", 600, 6, {"mask", "pupil"}),
        ("eyedataset", 140, 0, {"mask"}),
        ("ir-pupil", 116, 0, {"pupil"}),
        ("mrgaze", 188, 34, {"point"}),
        ("ps3-eye", 274, 24, {"point"}),
        ("blinks", 14, 0, set()),
        ("london-eyes", 136, 68, {"limbus"}),
        ("london-faces", 18, 18, {"limbus"}),
    ],
)
def test_real_sets_open_as_they_are(real_data, name, images, subjects, labelled):
    samples = open_dataset(real_data / name).samples
    assert (len(samples), len({sample.subject for sample in samples} - {None})) == (images, subjects)
    found = {**samples[0].load()[1].maps, "point": samples[0].point}
    assert {kind for kind, label in found.items() if label is not None} == labelled
    assert audit(samples[::10]) == []


@pytest.mark.parametrize(
    ("name", "classes", "label", "kind"),
    [
        ("inp", "", "mask", "SegmentationClass"),
        ("eyedataset", '1 = "ignore"\n2 = "iris"\n3 = "pupil"', "mask", "SegmentationClass"),
        ("ir-pupil", '0 = "pupil"', "pupil", "pupil_edge_mask"),
    ],
)
def test_published_layouts_agree_with_the_converted_sets(real_data, tmp_path, name, classes, label, kind):
    root = real_data / "as-published" / name
    if classes:
        with pytest.raises(InputError, match="nothing says which"):
            open_dataset(root)
    (tmp_path / "set.toml").write_text(f"root = '{root}'\n[classes]\n{classes}")
    converted = real_data / name / kind
    samples = [s for s in open_dataset(tmp_path / "set.toml").samples if (converted / f"{s.image.stem}.png").exists()]
    assert samples
    for sample in samples:
        ours = getattr(checked_load(sample)[1], label) > 127
        theirs = np.asarray(Image.open(converted / f"{sample.image.stem}.png")) > 127
        np.testing.assert_array_equal(ours, theirs)
