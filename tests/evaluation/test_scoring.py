import pickle
import shutil
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from keras_iris import InputError, Segmenter, evaluate, open_dataset, parallel
from keras_iris.data.rendered import render_dataset
from keras_iris.runtime.model_file import DEFAULT_MODEL, model_path


@pytest.fixture
def few_are_many(monkeypatch):
    monkeypatch.setattr(parallel, "WORTH_PROCESSES", 2)
    monkeypatch.setattr(parallel.on_all_cores, "__defaults__", (2,))


def test_a_pickled_segmenter_keeps_its_model_and_settings_when_the_file_is_gone(portrait, tmp_path):
    path = Path(shutil.copy(model_path(DEFAULT_MODEL), tmp_path))
    segmenter, image = Segmenter(path, "scan-and-cluster"), portrait()[0]
    path.unlink()
    assert pickle.loads(pickle.dumps(segmenter)).segment(image).to_json() == segmenter.segment(image).to_json()


def test_worker_processes_give_the_same_scores_and_page(tmp_path, request):
    render_dataset(tmp_path / "eyes", 9, identities=3)
    samples = open_dataset(tmp_path / "eyes").samples
    here = evaluate(Segmenter(), samples, out=tmp_path / "here")
    request.getfixturevalue("few_are_many")
    assert evaluate(Segmenter(), samples, out=tmp_path / "spread").to_json() == here.to_json()
    for name in ("index.html", "overlays/000008.jpg"):
        assert (tmp_path / "spread" / name).read_bytes() == (tmp_path / "here" / name).read_bytes()


def test_workers_read_the_set_in_the_present_folder_and_name_its_bad_files(tmp_path, monkeypatch, few_are_many):
    render_dataset(tmp_path / "first/eyes", 4, identities=4)
    pictures = sorted(Path(shutil.copytree(tmp_path / "first", tmp_path / "second")).glob("eyes/image/*"))
    for path in pictures:
        Image.fromarray(np.zeros_like(np.array(Image.open(path)))).save(path)
    for folder, found in (("first", 1), ("second", 0)):
        monkeypatch.chdir(tmp_path / folder)
        assert evaluate(Segmenter(), open_dataset("eyes").samples).means["found"] == found
    for path in pictures[:2]:
        path.write_bytes(b"no picture")
    with pytest.raises(InputError, match="2 files have problems"):
        evaluate(Segmenter(), open_dataset("eyes").samples)
