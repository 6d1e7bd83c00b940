"""A folder or a description in, samples out."""

from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from keras_iris.data.description import OWN_DESCRIPTION, Description, read_description
from keras_iris.data.formats import coco, cvat, labelme, masks, yolo
from keras_iris.data.formats.points import find_points
from keras_iris.data.identities import find_identities
from keras_iris.data.layout import IMAGE_FOLDERS, Layout, Reading, folder_name, side_of
from keras_iris.data.model_labels import NONE, read_record
from keras_iris.data.sample import Sample
from keras_iris.data.subjects import find_subjects
from keras_iris.errors import InputError
from keras_iris.text_files import read_json, read_xml

_FORMATS = {"masks": masks, "labelme": labelme, "cvat": cvat, "coco": coco, "yolo": yolo}


@dataclass(frozen=True)
class Dataset:
    """The samples of one set, in the order of their paths."""

    name: str
    samples: tuple[Sample, ...]
    subject_rule: str
    """A sentence that says where the subjects come from."""
    notes: tuple[str, ...] = ()
    """Sentences on how the labels were understood and on what was left out."""
    subjects_guessed: bool = False

    @property
    def subjects(self) -> list[str | None]:
        return [sample.subject for sample in self.samples]


def open_dataset(path: str | Path) -> Dataset:
    """List a set's pictures and find their labels. No picture is decoded, and faults of single files wait for `audit`.

    Args:
        path: a folder, or a TOML description of one.

    Example:
        >>> image, labels = open_dataset("my-eyes").samples[0].load()
    """
    description = _describe(Path(path))
    layout = Layout(description)
    reading = _read(layout)
    entries = sorted(reading.entries, key=lambda entry: entry.image)
    if not entries:
        matching = "" if description.images == "*" else f" that match {description.images}"
        raise InputError(f"{description.root}: holds no images{matching}")
    points, point_notes = find_points(layout)
    notes, record = reading.notes + point_notes, read_record(description.root)
    waiting = {e.image for e in entries if e.flagged or (e.unlabelled and record.get(e.image) == NONE)}
    if waiting:
        notes.append(f"Images that are flagged as unlabelled are left out: {len(waiting)}.")
        if not (entries := [entry for entry in entries if entry.image not in waiting]):
            raise InputError(f"{description.root}: all its images are still flagged as unlabelled")
    if description.skip_unlabelled:
        labelled = [entry for entry in entries if not entry.unlabelled or entry.image in points]
        if not labelled:
            raise InputError(f"{description.root}: none of its images has a label")
        notes.append(f"Images without labels are left out: {len(entries) - len(labelled)}.")
        entries = labelled
    images = [entry.image for entry in entries]
    subjects = find_subjects(images, layout)
    samples, exposed = [], description.region == "exposed_iris"
    identities = find_identities(images, subjects.names, layout)
    for entry, name, subject, identity in zip(entries, _names(images, layout), subjects.names, identities, strict=True):
        point, faults = points.get(entry.image), entry.faults
        if points and point is None and not (description.partial and entry.annotation):
            faults += ("no label in points.csv",)
        side = entry.split or side_of(layout.folders(entry.image))
        samples.append(
            Sample(
                name,
                entry.image,
                subject,
                side,
                point,
                entry.annotation,
                faults,
                exposed,
                identity,
                record.get(entry.image),
            )
        )
    if not any(sample.annotation or sample.point or sample.faults for sample in samples):
        notes.append(_explain_no_labels(layout))
    return Dataset(description.name, tuple(samples), subjects.rule, tuple(notes), subjects.guessed)


def _describe(path: Path) -> Description:
    if path.is_dir():
        own = path / OWN_DESCRIPTION
        return read_description(own) if own.is_file() else Description(path, path.resolve().name)
    if not path.exists():
        raise InputError(f"{path}: no such folder or description")
    if path.suffix.lower() != ".toml":
        raise InputError(f"{path}: a dataset is a folder or a .toml description; try the folder that holds this file")
    return read_description(path)


def _read(layout: Layout) -> Reading:
    description = layout.description
    if description.format or description.masks:
        return _FORMATS[description.format or "masks"].read(layout)
    found = [name for name, reader in _FORMATS.items() if reader.recognises(layout)]
    if len(found) > 1:
        raise InputError(
            f"{layout.root}: holds labels in several formats ({', '.join(found)}). To choose, save a line such as "
            f'format = "{found[-1]}" there as dataset.toml'
        )
    return _FORMATS[found[0] if found else "masks"].read(layout)


def _explain_no_labels(layout: Layout) -> str:
    """A damaged annotation file is recognised as no format, and must not pass for a set without labels."""
    for path in layout.with_suffix(".json"):
        read_json(path)
    for path in layout.with_suffix(".xml"):
        read_xml(path)
    if others := layout.with_suffix(".json", ".xml", ".csv"):
        return f"No labels were found: {others[0]} is in no known format."
    if len({layout.folders(path) for path in layout.files}) > 1:
        return (
            "No labels were found. If some of these images are masks, give their path under [masks] in a description."
        )
    return "No labels were found."


def _names(images: list[Path], layout: Layout) -> list[str]:
    """Each picture's path without its image folder and suffix, or the whole path where that is not unique."""
    short = [
        "/".join([*(name for name in layout.folders(image) if folder_name(name) not in IMAGE_FOLDERS), image.stem])
        for image in images
    ]
    uses = Counter(short)
    return [name if uses[name] == 1 else layout.relative(image) for name, image in zip(short, images, strict=True)]
