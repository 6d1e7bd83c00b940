"""Which pictures are copies of one another, going by their names and by their pixels."""

import re
from collections.abc import Hashable, Iterable, Mapping, Sequence

from keras_iris.data.layout import comparable, is_side
from keras_iris.data.sample import Sample

_CHANGES = "aug|augmented|flip|flipped|[hv]flip|mirror|mirrored|rot|rotated|copy"
_MARKS = re.compile(
    rf"^(copy of |({_CHANGES})\d*[_\-])+|([_\-. ]+({_CHANGES})[_\- ]?\d*|(_(jpe?g|png|bmp|tiff?|webp))?\.rf\.\w+)+$",
    re.IGNORECASE,
)


def original_stem(stem: str) -> str:
    """Without the marks that augmenting tools, Roboflow and file managers give to copies."""
    return _MARKS.sub("", stem) or stem


def kin_groups(samples: Sequence[Sample], pixels: Mapping[str, str], by_subject: bool) -> list[int]:
    """A number for each sample, shared with its copies and, if `by_subject`, with all pictures of its subject.

    `pixels` gives the fingerprint of each sample's picture, by the sample's name.
    """
    copied = {original_stem(stem) for sample in samples if (stem := sample.image.stem) != original_stem(stem)}

    def ties(sample: Sample) -> Iterable[Hashable]:
        yield "pixels", pixels[sample.name]
        if (original := original_stem(sample.image.stem)) in copied:
            folders = [
                name for name in sample.name.split("/")[:-1] if not (is_side(name) or re.fullmatch(_CHANGES, name))
            ]
            yield "name", *folders, comparable(original)
        if by_subject and sample.subject is not None:
            yield "subject", sample.subject

    leaders = list(range(len(samples)))

    def leader(index: int) -> int:
        while leaders[index] != index:
            leaders[index] = leaders[leaders[index]]
            index = leaders[index]
        return index

    first_with: dict[Hashable, int] = {}
    for index, sample in enumerate(samples):
        for tie in ties(sample):
            leaders[leader(index)] = leader(first_with.setdefault(tie, index))
    return [leader(index) for index in range(len(samples))]
