"""`keras-iris segment`, and a selfie, each against the work that no program could avoid. Needs two idle cores.

python benchmarks/commands.py CLOSE_UPS PORTRAIT [COUNT]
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

from keras_iris import Segmenter
from keras_iris.data.images import IMAGE_SUFFIXES, find_files, read_image

LIBRARIES = "import numpy, cv2, click, PIL.Image, ai_edge_litert.interpreter"
DECODE_AND_WRITE = """
import sys, cv2, numpy as np
from pathlib import Path
from PIL import Image
out = Path(sys.argv[2]); out.mkdir()
for path in Path(sys.argv[1]).iterdir():
    image = np.asarray(Image.open(path))
    cv2.imwrite(out / f"{path.stem}.png", np.zeros(image.shape[:2], np.uint8))
    cv2.imwrite(out / path.name, image if image.ndim == 3 else cv2.cvtColor(image, cv2.COLOR_GRAY2BGR))
"""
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


def many_pictures(pictures: list[Path], count: int, scratch: Path) -> None:
    folder = scratch / "jpegs"
    folder.mkdir()
    for number in range(count):
        if number < len(pictures):
            Image.fromarray(read_image(pictures[number])).save(folder / f"{number}.jpg", quality=90)
        else:
            os.link(folder / f"{number % len(pictures)}.jpg", folder / f"{number}.jpg")
    floor = timed(sys.executable, "-c", DECODE_AND_WRITE, folder, scratch / "floor")[0]
    one, two = (timed(*SEGMENT, folder, "--out", scratch / f"on-{cores}", cores=cores)[0] for cores in (1, 2))
    print(f"{count} JPEGs: {two:.1f} s on two cores, {one / two:.2f} times the rate of one")
    print(f"  On one core: {one:.1f} s, {one / floor:.2f} times that of decoding and writing alone")


def selfie(portrait: Path, scratch: Path) -> None:
    path, segmenter = scratch / "selfie.jpg", Segmenter()
    Image.fromarray(read_image(portrait)).resize((4000, 4000)).crop((500, 0, 3500, 4000)).save(path, quality=92)
    image = read_image(path)
    decoding = min(timeit.repeat(lambda: Image.open(path).load(), number=1, repeat=9))
    ours = min(timeit.repeat(lambda: [eye.mask for eye in segmenter.segment_all(image)], number=1, repeat=9))
    eyes = len(segmenter.segment_all(image))
    print(f"A 12-megapixel selfie: {eyes} eyes in {1000 * ours:.0f} ms, {ours / decoding:.2f} times its decoding")


def main(close_ups: str, portrait: str, count: str = "10000") -> None:
    pictures = find_files(close_ups, IMAGE_SUFFIXES)
    with tempfile.TemporaryDirectory() as scratch:
        one_picture(pictures[0], Path(scratch))
        selfie(Path(portrait), Path(scratch))
        many_pictures(pictures, int(count), Path(scratch))


if __name__ == "__main__":
    main(*sys.argv[1:])
