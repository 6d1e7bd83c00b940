import contextlib
import json
import os
import shutil
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pytest

from keras_iris import InputError, Segmenter
from keras_iris.data.rendered import render_dataset
from keras_iris.files import exclusively
from keras_iris.progress import Progress
from keras_iris.recipe import Training
from keras_iris.runtime.model_file import model_path
from keras_iris.runtime.network import KerasNetwork
from keras_iris.runtime.spec import ModelSpec
from keras_iris.training.batches import Batches
from keras_iris.training.before_after import is_worse
from keras_iris.training.devices import find_devices
from keras_iris.training.feeders import Feeders
from keras_iris.training.fit import Fit, Learner, fit
from keras_iris.training.losses import segmentation_loss
from keras_iris.training.mixture import Mixture, rendered_part
from keras_iris.training.stream import Stream, stream_of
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
def masks_only(rendered_set, small_irunet, tmp_path_factory):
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
    from tensorboard.util.tensor_util import make_ndarray

    names = sorted(path.name for path in finished.folder.glob("[!.]*"))
    assert names == ["curves.png", "labels.png", "model.keras", "run.json", "tensorboard"]
    (split,) = json.loads((finished.folder / "run.json").read_text())["splits"].values()
    assert [len(split[side]) for side in ("train", "validation", "test")] == [48, 6, 6]
    logged = EventAccumulator(str(finished.folder / "tensorboard")).Reload().Tensors("loss")
    logged.sort(key=lambda event: event.step)  # Rounds that end in one second are read in no set order.
    assert [float(make_ndarray(event.tensor_proto)) for event in logged] == pytest.approx(
        [entry["loss"] for entry in finished.result["history"]]
    )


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


def test_a_worse_result_is_reported_and_the_starting_model_kept(tmp_path, few_scenes):
    # Few pictures, as a ruined model searches each for seconds.
    render_dataset(tmp_path / "set", 12, size=192, identities=6)
    listener = Listener()
    ruinous = Training((str(tmp_path / "set"),), steps=2, batch_size=4, learning_rate=0.3, rendered_images=8)
    run = train(ruinous, tmp_path / "run", listener)
    assert "made it worse" in listener.said[-1]
    np.testing.assert_array_equal(weights(run.model), weights(model_path("irunet-mobile", ".keras")))
    assert not np.array_equal(weights(run.folder / "trained.keras"), weights(run.model))


@pytest.mark.parametrize(
    ("after", "interval", "found", "by_folds", "worse"),
    [
        (0.889, [-0.007, 0.005], 30, True, False),
        (0.889, [-0.007, 0.005], 30, False, True),
        (0.885, [-0.008, -0.002], 30, True, True),
        (0.870, [-0.050, 0.010], 30, True, True),
        (0.889, None, 30, True, True),
        (0.920, [0.010, 0.050], 29, True, True),
        (0.900, [-0.010, 0.030], 30, False, False),
    ],
)
def test_only_a_tie_by_folds_outlives_a_loss(after, interval, found, by_folds, worse):
    assert is_worse({"iou": [0.89, after], "gain_interval": interval, "eyes_found": [30, found]}, by_folds) is worse


@pytest.mark.parametrize("kill_at", [3, None])
def test_a_run_notices_that_its_labels_have_changed(masks_only, tmp_path, kill_at):
    folder = shutil.copytree(masks_only.datasets[0], tmp_path / "set")
    training = replace(masks_only, datasets=(str(folder),))
    with contextlib.suppress(KeyboardInterrupt):
        train(training, tmp_path / "run", Listener(kill_at))
    (folder / "dataset.toml").write_text(
        '[masks]\npupil = "SegmentationClass/{stem}.png"\niris = "SegmentationClass/{stem}.png"'
    )
    with pytest.raises(InputError, match="has changed since"):
        train(training, tmp_path / "run")


def test_an_unfinished_run_outlives_an_upgrade_of_its_shipped_starting_model(rendered_set, tmp_path):
    training = Training((str(rendered_set),), steps=4, batch_size=2, optimiser="adam", rendered_images=4)
    with pytest.raises(KeyboardInterrupt):
        train(training, tmp_path, Listener(kill_at=2))
    record, checkpoint = json.loads((tmp_path / "run.json").read_text()), (tmp_path / "checkpoint.npz").read_bytes()
    record["inputs"]["the starting model"] = "that of an earlier release"
    (tmp_path / "run.json").write_text(json.dumps(record))
    with pytest.raises(KeyboardInterrupt):
        train(training, tmp_path, listener := Listener(kill_at=1))
    assert (listener.steps, (tmp_path / "checkpoint-1.npz").read_bytes()) == ([1], checkpoint)
    assert json.loads((tmp_path / "run.json").read_text())["splits"] == record["splits"]


def test_two_runs_cannot_share_a_folder(masks_only, tmp_path):
    with exclusively(tmp_path), ThreadPoolExecutor() as other, pytest.raises(InputError, match="Another job"):
        other.submit(train, masks_only, tmp_path).result()


def test_worker_processes_give_the_same_batches_from_any_step(tmp_path):
    network = KerasNetwork.load(model_path("irunet-mobile", ".keras"))
    stream = stream_of(Mixture((rendered_part(8, 1, 0, 128),)), network, 4, 0, tmp_path, Progress())
    with Batches(stream.batch, range(3, 9), processes=2) as batches:
        for index in (0, 1, 0, 2, 5):
            np.testing.assert_equal(batches[index], stream.batch(3 + index))


def test_a_learner_takes_nothing_from_one_fold_into_the_next(tmp_path):
    import keras

    window = keras.Input((32, 32, 1))
    model = keras.Model(window, keras.layers.Conv2D(3, 3, padding="same")(window))
    network = KerasNetwork(model, ModelSpec("any", 32))
    stream = stream_of(Mixture((rendered_part(8, 1, 0, 32),)), network, 4, 0, tmp_path, Progress())
    job = Fit(stream, stream.batch(9), 3, 0.1, find_devices(), tmp_path / "first.npz", keeps_best=False)
    learner = Learner(model, job)
    first = fit(learner, job, Progress(), list)
    assert len({entry.validation_loss for entry in first}) == 3
    assert fit(learner, replace(job, checkpoint=tmp_path / "second.npz"), Progress(), list) == first


def test_a_worker_outlasts_batches_as_large_as_a_gpu_takes(tmp_path):
    def batch(step):
        time.sleep(0.3)  # The pool looks for leaks once a second.
        return np.zeros(45 << 20, np.float32), np.array(os.getpid())

    with contextlib.closing(Feeders(batch, 1, tmp_path)) as feeders:
        assert len({int(feeders.first_of(range(step, 8))[1]) for step in range(8)}) == 1


def test_a_run_says_when_it_waits_for_its_input(masks_only, tmp_path, monkeypatch):
    make = Stream.batch
    # Through the second round, which is the one measured, and far slower than a step even on a busy machine.
    monkeypatch.setattr(Stream, "batch", lambda stream, step: time.sleep(0.7 * (step < 30)) or make(stream, step))
    listener = Listener()
    train(replace(masks_only, steps=96), tmp_path, listener)
    assert sum("bound by its input" in message for message in listener.said) == 1


def test_all_bad_files_are_named_before_anything_is_written(rendered_set, tmp_path):
    folder = shutil.copytree(rendered_set, tmp_path / "set")
    (folder / "image/000001_rendered.png").write_bytes(b"no picture")
    (folder / "SegmentationClass/000002_rendered.png").unlink()
    with pytest.raises(InputError, match="2 files have problems") as caught:
        train(Training((str(folder),)), tmp_path / "run")
    assert all(name in str(caught.value) for name in ("000001", "000002"))
    assert not any((tmp_path / "run").glob("[!.]*"))


def test_the_loss_ignores_what_is_not_labelled():
    rng = np.random.default_rng(0)
    target = np.where([True, False, False], rng.random((1, 8, 8, 3)), -1).astype(np.float32)
    logits = rng.normal(size=(1, 8, 8, 3)).astype(np.float32)
    p, t = 1 / (1 + np.exp(-logits[..., 0])), target[..., 0]
    cross_entropy = -np.mean(t * np.log(p) + (1 - t) * np.log(1 - p))
    dice = np.sum((p - t) ** 2) / (np.sum(p * p + t * t) + 8)
    assert float(segmentation_loss(ModelSpec("any", 8))(target, logits)[0]) == pytest.approx(
        (2 * cross_entropy + dice) / 3, rel=1e-5
    )


def test_two_mirrored_devices_in_mixed_precision_save_a_float32_model_that_converts_and_skip_an_overflow(tmp_path):
    start = """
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
"""
    training = """
from keras_iris.models import irunet
irunet.PRESETS["irunet-mobile"] = irunet.IRUNetPreset(32, True, (8,), 8, (1, 2), fine_encoder=True)
training = Training(architecture="irunet-mobile", input_size=32, steps=8, batch_size=4, rendered_images=16)
run = train(training, sys.argv[1], devices=mirrored(["CPU:0", "CPU:1"], accelerated=True))
network = KerasNetwork.load(run.model)
write_tflite(network.model, network.spec, run.model, run.folder / "m.tflite", "float32")
losses = [entry["validation_loss"] for entry in run.result["history"]]
print({layer.dtype_policy.name for layer in network.model.layers}, len(set(losses)) > 4)
"""
    overflow = """
import keras, numpy as np
devices = mirrored(["CPU:0", "CPU:1"], accelerated=True)
with devices.scope():
    layer = keras.layers.Dense(1, kernel_initializer="ones", dtype=devices.policy)
    model = keras.Sequential([keras.Input((1,)), layer])
    model.compile(devices.scaled(keras.optimizers.SGD(0.1)), "mae")
for second_replicas_input in (6e4, 0.5):
    model.fit(np.array([[0.5], [second_replicas_input]]), np.zeros((2, 1)), batch_size=2, shuffle=False, verbose=0)
    print(round(model.get_weights()[0].item(), 2), int(model.optimizer.dynamic_scale.numpy()))
"""
    # A process each, since a second strategy can reuse the first one's collective keys.
    for program, printed in ((overflow, "1.0 16384\n0.95 16384\n"), (training, "{'float32'} True\n")):
        done = subprocess.run([sys.executable, "-c", start + program, tmp_path], capture_output=True, text=True)
        assert done.stdout == printed, done.stderr
