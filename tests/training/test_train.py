import json
import shutil
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest

from keras_iris import InputError, Segmenter
from keras_iris.progress import Progress
from keras_iris.recipe import Training
from keras_iris.runtime.model_file import model_path
from keras_iris.runtime.network import KerasNetwork
from keras_iris.training.losses import segmentation_loss
from keras_iris.training.train import train


class Listener(Progress):
    def __init__(self, kill_at=None):
        self.kill_at, self.said, self.steps = kill_at, [], []

    def say(self, message):
        self.said.append(message)

    def update(self, task, done, total):
        if task == "Training":
            self.steps.append(done)
            if done == self.kill_at:
                raise KeyboardInterrupt


def weights(path):
    return np.concatenate([values.ravel() for values in KerasNetwork.load(path).model.get_weights()])


@pytest.fixture(scope="module")
def masks_only(rendered_set, tmp_path_factory):
    folder = tmp_path_factory.mktemp("masks") / "set"
    shutil.copytree(rendered_set, folder, ignore=shutil.ignore_patterns("*_edge_mask"))
    return Training(
        (str(folder),), architecture="irunet-mobile", input_size=32, steps=4, batch_size=4, rendered_images=0
    )


@pytest.fixture(scope="module")
def finished(masks_only, tmp_path_factory):
    return train(masks_only, tmp_path_factory.mktemp("run"))


def test_a_run_holds_its_model_curves_logs_and_split_and_no_cache(finished):
    from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

    names = sorted(path.name for path in finished.folder.iterdir())
    assert names == ["curves.png", "labels.png", "model.keras", "run.json", "tensorboard"]
    (split,) = json.loads((finished.folder / "run.json").read_text())["splits"].values()
    assert [len(split[side]) for side in ("train", "validation", "test")] == [48, 6, 6]
    logged = EventAccumulator(str(finished.folder / "tensorboard")).Reload().Scalars("loss")
    assert [event.value for event in logged] == pytest.approx([entry["loss"] for entry in finished.result["history"]])


def test_a_new_model_taught_only_masks_has_only_a_mask(finished):
    assert Segmenter(finished.model).network.spec.outputs == ("mask",)


def test_a_killed_run_resumes_to_the_same_weights(masks_only, finished, tmp_path):
    with pytest.raises(KeyboardInterrupt):
        train(masks_only, tmp_path, Listener(kill_at=3))
    listener = Listener()
    resumed = train(masks_only, tmp_path, listener)
    assert listener.steps == [3, 4]
    assert [entry["loss"] for entry in resumed.result["history"]] == pytest.approx(
        [entry["loss"] for entry in finished.result["history"]], rel=1e-4
    )
    np.testing.assert_allclose(weights(resumed.model), weights(finished.model), atol=1e-4)


def test_an_earlier_run_or_a_folder_in_use_is_never_overwritten(masks_only, finished, rendered_set):
    before = finished.model.stat().st_mtime_ns
    train(masks_only, finished.folder)
    with pytest.raises(InputError, match="steps was 4"):
        train(replace(masks_only, steps=5), finished.folder)
    with pytest.raises(InputError, match="in use"):
        train(masks_only, rendered_set)
    assert finished.model.stat().st_mtime_ns == before


def test_a_worse_result_is_reported_and_the_starting_model_kept(rendered_set, tmp_path):
    listener = Listener()
    ruinous = Training((str(rendered_set),), steps=2, batch_size=4, learning_rate=0.3, rendered_images=8)
    run = train(ruinous, tmp_path, listener)
    assert "made it worse" in listener.said[-1]
    np.testing.assert_array_equal(weights(run.model), weights(model_path("irunet-mobile", ".keras")))


def test_all_bad_files_are_named_before_anything_is_written(rendered_set, tmp_path):
    folder = shutil.copytree(rendered_set, tmp_path / "set")
    (folder / "image/000001_rendered.png").write_bytes(b"no picture")
    (folder / "SegmentationClass/000002_rendered.png").unlink()
    with pytest.raises(InputError, match="2 files have problems") as caught:
        train(Training((str(folder),)), tmp_path / "run")
    assert all(name in str(caught.value) for name in ("000001", "000002"))
    assert not any((tmp_path / "run").iterdir())


def test_the_loss_ignores_what_is_not_labelled():
    rng = np.random.default_rng(0)
    target = np.concatenate([rng.random((1, 8, 8, 3)), np.broadcast_to([1, 0, 0], (1, 8, 8, 3))], -1).astype(np.float32)
    logits = rng.normal(size=(1, 8, 8, 3)).astype(np.float32)
    p, t = 1 / (1 + np.exp(-logits[..., 0])), target[..., 0]
    cross_entropy = -np.mean(t * np.log(p) + (1 - t) * np.log(1 - p))
    dice = np.sum((p - t) ** 2) / (np.sum(p * p + t * t) + 8)
    assert float(segmentation_loss(target, logits)[0]) == pytest.approx((2 * cross_entropy + dice) / 3, rel=1e-5)


def test_two_mirrored_devices_in_mixed_precision_save_a_float32_model_that_converts(tmp_path):
    program = """
import sys
from pathlib import Path
from keras_iris.training.train import train
import tensorflow as tf
tf.config.set_logical_device_configuration(
    tf.config.list_physical_devices("CPU")[0], [tf.config.LogicalDeviceConfiguration()] * 2
)
from keras_iris.conversion.convert import write_tflite
from keras_iris.recipe import Training
from keras_iris.runtime.network import KerasNetwork
from keras_iris.training.devices import mirrored
training = Training(architecture="irunet-mobile", input_size=32, steps=8, batch_size=4, rendered_images=16)
run = train(training, sys.argv[1], devices=mirrored(["CPU:0", "CPU:1"], accelerated=True))
network = KerasNetwork.load(run.model)
write_tflite(network.model, network.spec, run.model, run.folder / "m.tflite", "float32")
losses = [entry["validation_loss"] for entry in run.result["history"]]
print({layer.dtype_policy.name for layer in network.model.layers}, len(set(losses)) > 4)
"""
    done = subprocess.run([sys.executable, "-c", program, tmp_path], capture_output=True, text=True)
    assert done.stdout == "{'float32'} True\n", done.stderr
