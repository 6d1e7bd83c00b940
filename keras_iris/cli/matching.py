"""The command that compares irises."""

import sys
from itertools import combinations
from pathlib import Path
from typing import Any

import click
from click import argument, option

from keras_iris.cli.using import MODEL, PATH
from keras_iris.errors import InputError
from keras_iris.files import claim_file, claim_folder
from keras_iris.runtime import Segmenter


@click.command()
@argument("pictures", type=PATH, nargs=-1, required=True)
@MODEL
@option("--draw", type=PATH, help="A new or an empty folder for a picture of each pair's strips and differences.")
@option("--save", type=PATH, help="A new .npz file for the codes, which are biometric data. Otherwise none is kept.")
def match(pictures: tuple[Path, ...], model: str, draw: Path | None, save: Path | None) -> None:
    """Say of each pair of pictures whether they show the same eye.

    It cannot tell a live eye from a printed or replayed one. The exit status is 1 if any pair cannot be told.
    """
    from keras_iris import matching
    from keras_iris.data.images import read_image, write_image
    from keras_iris.matching.picture import draw_comparison
    from keras_iris.measures import unwrap

    if len(pictures) < 2 and not save:
        raise click.UsageError("Give at least two pictures.")
    segmenter = Segmenter(model)
    if save:
        claim_file(save)
    if draw:
        claim_folder(draw)
    codes, strips, refusals = dict[Path, matching.Code](), dict[Path, Any](), dict[Path, str]()
    for path in pictures:
        try:
            image = read_image(path)
            eye = matching.only_eye(segmenter.segment_all(image))
            codes[path], strips[path] = matching.encode(image, eye), draw and unwrap(image, eye)
        except InputError as error:
            refusals[path] = f"{path}: {str(error).removeprefix(f'{path}: ')}"
    untold = bool(refusals)
    for (first, one), (second, other) in combinations(enumerate(pictures, 1), 2):
        if reasons := [refusals[path] for path in (one, other) if path in refusals]:
            print(f"{one} and {other}: cannot tell. {' '.join(reasons)}")
            continue
        found = matching.compare(codes[one], codes[other])
        untold |= found.verdict == "cannot tell"
        print(f"{one} and {other}: {found.verdict}. {found.detail}")
        if draw:
            write_image(draw / f"{first}-{second}.png", draw_comparison(strips[one], strips[other], found))
    if len(pictures) == 1 and refusals:
        print(*refusals.values())
    if save:
        matching.save_codes(save, {str(path): code for path, code in codes.items()})
    sys.exit(1 if untold else 0)
