"""`keras-iris segment` on one picture, and a selfie, each against the work that no program could avoid.

python benchmarks/commands.py CLOSE_UP PORTRAIT
"""

import os
import statistics
import subprocess
import sys
import tempfile
import time
import timeit
from pathlib import Path

from PIL import Image

from keras_iris import Segmenter, read_image

LIBRARIES = "import numpy, cv2, click, PIL.Image, ai_edge_litert.interpreter"
SEGMENT = (Path(sys.executable).with_name("keras-iris"), "segment")
CORES = sorted(os.sched_getaffinity(0))


def timed(*command: str | Path, cores: int = 1) -> tuple[float, float]:
    """Seconds, and peak megabytes."""
    pinned = ["taskset", "--cpu-list", ",".join(map(str, CORES[-cores:])), *command]
    began = time.perf_counter()
    process = subprocess.Popen(pinned, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        sys.exit(f"{command[0]} failed.")
    return time.perf_counter() - began, usage.ru_maxrss / 1024


def one_picture(picture: Path, scratch: Path) -> None:
    runs = [
        (timed(sys.executable, "-c", LIBRARIES, cores=2)[0], *timed(*SEGMENT, picture, "--out", out, cores=2))
        for out in (scratch / f"one-{turn}" for turn in range(9))
    ]
    imports, ours, megabytes = map(statistics.median, zip(*runs, strict=True))
    print(f"One picture: {ours:.2f} s, {ours / imports:.2f} times its imports, in {megabytes:.0f} MB")


def selfie(portrait: Path, scratch: Path) -> None:
    path, segmenter = scratch / "selfie.jpg", Segmenter()
    Image.fromarray(read_image(portrait)).resize((4000, 4000)).crop((500, 0, 3500, 4000)).save(path, quality=92)
    image = read_image(path)
    decoding = min(timeit.repeat(lambda: Image.open(path).load(), number=1, repeat=9))
    ours = min(timeit.repeat(lambda: [eye.mask for eye in segmenter.segment_all(image)], number=1, repeat=9))
    eyes = len(segmenter.segment_all(image))
    print(f"A 12-megapixel selfie: {eyes} eyes in {1000 * ours:.0f} ms, {ours / decoding:.2f} times its decoding")


def main(close_up: str, portrait: str) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        one_picture(Path(close_up), Path(scratch))
        selfie(Path(portrait), Path(scratch))


if __name__ == "__main__":
    main(*sys.argv[1:])
