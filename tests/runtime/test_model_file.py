import json
import zipfile
from dataclasses import asdict

import pytest

from keras_iris import InputError, Segmenter
from keras_iris.runtime.model_file import ENTRY, SHIPPED, attach_spec, model_path, read_spec, sha256
from keras_iris.runtime.spec import MAPS, SCORES, ModelSpec


@pytest.mark.parametrize("name", SHIPPED)
def test_a_shipped_model_names_its_parent_and_has_seen_only_rendered_eyes(name):
    spec = read_spec(model_path(name))
    precision = {"irunet-mobile": "int8", "mobilenet-unet": "float16"}[name]
    assert (spec.architecture, spec.precision, spec.format_version) == (name, precision, 2)
    assert spec.parent_sha256 == sha256(model_path(name, ".keras"))
    assert spec.provenance["rendered_only"]
    assert (spec.outputs, spec.scores) == (MAPS, SCORES)


@pytest.mark.parametrize("suffix", [".tflite", ".keras"])
@pytest.mark.parametrize("share", [0, 0.02, 0.5, 0.9999])
def test_a_file_cut_short_says_so_in_one_line(tmp_path, suffix, share):
    content = model_path(SHIPPED[0], suffix).read_bytes()
    (tmp_path / f"m{suffix}").write_bytes(content[: int(len(content) * share)])
    with pytest.raises(InputError, match=r"^.*cut short.*$"):
        Segmenter(tmp_path / f"m{suffix}")


@pytest.mark.parametrize("content", [b"\x1c\0\0\0TFL3" + bytes(900), b"some text " * 90])
def test_a_strangers_file_says_so(tmp_path, content):
    (tmp_path / "m.tflite").write_bytes(content)
    with pytest.raises(InputError, match="not a keras-iris model"):
        Segmenter(tmp_path / "m.tflite")


def test_a_newer_format_says_so(tmp_path):
    with zipfile.ZipFile(tmp_path / "m.tflite", "w") as archive:
        archive.writestr(ENTRY, json.dumps({"format_version": 3, "novelty": 1}))
    with pytest.raises(InputError, match="format 3 is newer"):
        Segmenter(tmp_path / "m.tflite")


def test_an_unknown_name_lists_the_shipped_ones():
    with pytest.raises(InputError, match="irunet-mobile, mobilenet-unet"):
        Segmenter("irunet-mobil")


def test_a_keras_file_that_holds_code_is_refused(tmp_path):
    import keras

    window = keras.Input((8, 8, 1))
    keras.Model(window, keras.layers.Lambda(lambda x: x + 1)(window)).save(tmp_path / "m.keras")
    attach_spec(tmp_path / "m.keras", ModelSpec("irunet", 8))
    with pytest.raises(InputError, match="Lambda"):
        Segmenter(tmp_path / "m.keras")


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"colour": "rgb"}, "128 rgb pixels"),
        ({"normalisation": "unit"}, "'unit'"),
        ({"input_size": 64}, "64 luma pixels"),
        ({"outputs": ["mask", "pupil"]}, "names 2 maps"),
        ({"scores": []}, "0 scores"),
        ({"outputs": ["mask", "mask", "limbus"]}, "different ones"),
        ({"outputs": ["opening"]}, "must show the iris"),
        ({"thresholds": {"mask": 1.5}}, "mask cannot be 1.5"),
    ],
)
def test_a_spec_that_does_not_fit_is_refused_on_load(tmp_path, change, message):
    shipped = model_path(SHIPPED[0])
    with zipfile.ZipFile(shipped) as archive:
        flatbuffer = shipped.read_bytes()[: archive.getinfo(ENTRY).header_offset]
    (tmp_path / "m.tflite").write_bytes(flatbuffer)
    with zipfile.ZipFile(tmp_path / "m.tflite", "a") as archive:
        archive.writestr(ENTRY, json.dumps(asdict(read_spec(shipped)) | change))
    with pytest.raises(InputError, match=message):
        Segmenter(tmp_path / "m.tflite")
