import json
import subprocess
import sys

from PIL import Image

import keras_iris


def run(*arguments):
    return subprocess.run([sys.executable, "-m", "keras_iris", *map(str, arguments)], capture_output=True, text=True)


def test_segment_is_quiet_and_its_status_tells_of_bad_files(portrait, tmp_path):
    Image.fromarray(portrait()[0]).save(tmp_path / "eye.png")
    good = run("segment", tmp_path / "eye.png", "--out", tmp_path / "a", "--boundary", "scan-and-cluster")
    assert (good.returncode, good.stderr) == (0, "")
    (eye,) = json.loads((tmp_path / "a/results.jsonl").read_text())["eyes"]
    assert list(eye) == ["pupil", "limbus", "confidence", "openness", "visible_share"]
    assert list(eye["limbus"]) == ["cx", "cy", "a", "b", "angle"]
    assert eye == keras_iris.Segmenter(boundary="scan-and-cluster").segment(tmp_path / "eye.png").to_json()
    partly = run("segment", tmp_path / "eye.png", tmp_path / "[absent].png", "--out", tmp_path / "b")
    assert partly.returncode == 1
    assert "[absent].png" in partly.stderr


def test_a_job_that_cannot_start_is_one_line(rendered_set):
    done = run("evaluate", rendered_set, "--model", "absent.tflite")
    assert (done.returncode, done.stderr.count("\n")) == (2, 1)


def test_evaluate_prints_what_it_writes(rendered_set, tmp_path):
    done = run("evaluate", rendered_set, "--json", tmp_path / "scores.json")
    means = json.loads((tmp_path / "scores.json").read_text())["means"]
    assert f"{means['limbus_iou']:.4f}" in done.stdout
    assert means["limbus_iou"] > 0.7


def test_a_failed_gate_exits_with_its_reason_and_no_log_noise(rendered_set, tmp_path):
    done = run("validate", "irunet-mobile", "mobilenet-unet", "--data", rendered_set, "--out", tmp_path)
    assert done.returncode == 1
    assert "another float model" in done.stdout
    assert [line for line in done.stderr.splitlines() if " s left" not in line] == [
        "Validating on 60 unseen pictures of eyes."
    ]


def test_the_version_and_every_everyday_name():
    assert run("--version").stdout == f"keras-iris {keras_iris.__version__}\n"
    assert all(callable(getattr(keras_iris, name)) for name in keras_iris.__all__)


def test_two_pictures_are_too_few_to_judge(rendered_set, tmp_path):
    (tmp_path / "two").mkdir()
    for path in sorted((rendered_set / "image").iterdir())[:2]:
        for copy in range(15):
            (tmp_path / "two" / f"{copy}{path.name}").write_bytes(path.read_bytes())
    done = run("validate", "irunet-mobile", "irunet-mobile", "--data", tmp_path / "two", "--out", tmp_path / "out")
    assert done.returncode == 3
    assert "Too few to judge, on 2 unseen pictures" in done.stdout
    assert "Passed" not in done.stdout + (tmp_path / "out/report.html").read_text()


def test_match_gives_each_pairs_verdict_and_keeps_codes_only_on_request(tmp_path):
    run("render", "--out", tmp_path / "eyes", "--count", 12, "--identities", 2)
    pictures = sorted((tmp_path / "eyes/image").iterdir())
    Image.open(pictures[0]).resize((96, 72)).save(tmp_path / "small.png")
    before = set(tmp_path.rglob("*"))
    done = run("match", *pictures[:2], pictures[-1], tmp_path / "small.png")
    verdicts = [line.split(": ")[1].split(".")[0] for line in done.stdout.splitlines()]
    assert verdicts == ["same eye", "different eyes", "cannot tell", "different eyes", "cannot tell", "cannot tell"]
    assert (done.returncode, "too small" in done.stdout, set(tmp_path.rglob("*"))) == (1, True, before)
    assert run("match", *pictures[:2], "--draw", tmp_path / "drawn", "--save", tmp_path / "codes.npz").returncode == 0
    assert Image.open(tmp_path / "drawn/1-2.png").width == 512
    assert len(keras_iris.matching.load_codes(tmp_path / "codes.npz")) == 2
    done = run("evaluate", tmp_path / "eyes", "--out", tmp_path / "review")
    assert "30 true and 36 impostor pairs" in done.stdout
    assert {"det.png", "index.html", "overlays"} == {path.name for path in (tmp_path / "review").iterdir()}
