"""A job of many pictures, and one of ten times as many, through each interface. Needs two idle cores and Chromium.

python benchmarks/big_jobs.py DATASET [COUNT]
"""

import os
import shutil
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import joblib
import pandas  # noqa: F401  # Not to time its import.
from commands import SEGMENT, timed
from distributed import Client
from PIL import Image
from playwright.sync_api import sync_playwright

from keras_iris import open_dataset, to_dataframe
from keras_iris.batch import segment_files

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


def repeated(dataset: str, count: int, folder: Path) -> Path:
    """The set's pictures as JPEGs, with their masks, over and over."""
    samples = open_dataset(dataset).samples
    for kind, suffix in (("image", "jpg"), ("SegmentationClass", "png")):
        (folder / kind).mkdir(parents=True)
        paths = [folder / kind / f"{number}.{suffix}" for number in range(count)]
        for sample, path in zip(samples, paths, strict=False):
            image, labels = sample.load()
            Image.fromarray(image if kind == "image" else labels.mask).save(path, quality=90)
        for earlier, path in zip(paths, paths[len(samples) :], strict=False):
            os.link(earlier, path)
    return folder


def seconds(work: Callable[[], object]) -> float:
    began = time.perf_counter()
    work()
    return time.perf_counter() - began


def segmenting(pictures: Path, scratch: Path) -> None:
    floor = timed(sys.executable, "-c", DECODE_AND_WRITE, pictures, scratch / "floor")[0]
    one, megabytes = timed(*SEGMENT, pictures, "--out", scratch / "one")
    two = timed(*SEGMENT, pictures, "--out", scratch / "two", cores=2)[0]
    print(f"  One core: {one:.1f} s, {one / floor:.2f} times decoding and writing alone, in {megabytes:.0f} MB")
    print(f"  Two cores: {one / two:.2f} times the rate of one")
    with Client(n_workers=2, threads_per_worker=1, dashboard_address=None), joblib.parallel_config(backend="dask"):
        print(f"  Two Dask workers: {one / seconds(lambda: segment_files([pictures], scratch / 'dask')):.2f} times")
    results = scratch / "one/results.jsonl"
    os.truncate(results, results.stat().st_size - 1)
    print(f"  Resumed at the last picture: {timed(*SEGMENT, pictures, '--out', scratch / 'one')[0]:.2f} s")
    print(f"  As a DataFrame: {1000 * seconds(lambda: to_dataframe(scratch / 'one')):.0f} ms")


def reviewing(address: str) -> None:
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        opening = seconds(lambda: page.goto(address))
        filtering = seconds(lambda: page.fill("#name", "7"))
    print(f"  The review page opens in {1000 * opening:.0f} ms, and filters in {1000 * filtering:.0f} ms")


def main(dataset: str, count: str = "1000") -> None:
    for size in (int(count), 10 * int(count)):
        with tempfile.TemporaryDirectory() as folder:
            print(f"{size} pictures")
            scratch = Path(folder)
            copies = repeated(dataset, size, scratch / "set")
            segmenting(copies / "image", scratch)
            reviewing((scratch / "one/index.html").as_uri())
            scoring, megabytes = timed(SEGMENT[0], "evaluate", copies, "--out", scratch / "scored", cores=2)
            print(f"  evaluate --out on two cores: {scoring:.1f} s, in {megabytes:.0f} MB")


if __name__ == "__main__":
    main(*sys.argv[1:])
