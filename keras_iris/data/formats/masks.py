"""Pictures with mask files, in their own folders (as in NIR-ISL 2021) or beside them under a longer name."""

import posixpath
import re
from collections import Counter, defaultdict
from pathlib import Path

from keras_iris.data.classes import TARGETS, Role, role_of_name
from keras_iris.data.formats.mask_classes import Kind, settle_kinds
from keras_iris.data.formats.mask_pixels import ClassFile, MaskFiles, RegionFile
from keras_iris.data.images import IMAGE_SUFFIXES
from keras_iris.data.layout import IMAGE_FOLDERS, Entry, Layout, Reading, comparable, folder_name
from keras_iris.errors import InputError

_ANY_MASK = "masks?|labels?|annotations?|gt|groundtruths?|seg|segmentations?|segmentationclass(?:png)?"
_REGION = "irisedge|pupiledge|iris|pupil|limbus|sclera|opening"
_MASK_FOLDER = re.compile(rf"(?:train|val|test)?({_REGION})?(?:{_ANY_MASK})({_REGION})?")
_MASK_NAME = re.compile(
    rf"(?P<stem>.+?)(?P<mark>[_\-. ](?P<region>iris|pupil|limbus|sclera|opening)(?:[_\-. ]?(?:{_ANY_MASK}))?"
    rf"|[_\-. ]?(?:{_ANY_MASK}|m))"
)
_MASK_PREFIX = re.compile(rf"(?P<mark>(?:{_ANY_MASK}|operator[a-z])[_\-])(?P<stem>.+)")
_NIR_ISL_MASK = "segmentationclass"


def recognises(layout: Layout) -> bool:
    return all(_tell_apart(layout))


def pictures_of(layout: Layout) -> list[Path]:
    """The image files that are not masks, for the formats whose tools may have left masks in the set too."""
    return _tell_apart(layout)[0] or layout.with_suffix(*IMAGE_SUFFIXES)


def read(layout: Layout) -> Reading:
    """Pair pictures with their masks. Pictures without any masks open as an unlabelled set."""
    images, kinds, strays = _pair_by_template(layout) if layout.description.masks else _pair_by_name(layout)
    notes = [f"Mask files that match no image are left out: {len(strays)}, such as {strays[0]}."] if strays else []
    if strays and not kinds and images:
        raise InputError(
            f"{layout.root}: no mask's name matches an image's, such as {strays[0]} and {images[0]}; "
            "give the masks' path under [masks] in a description"
        )
    kinds, previews = settle_kinds(kinds, layout)
    notes += [f"The files in {kind.name} are taken for previews or copies of the labels." for kind in previews]
    notes += [
        f"The black and white masks in {kind.name} are read as the visible iris."
        for kind in kinds
        if kind.role is None and not kind.classes and folder_name(kind.name) != _NIR_ISL_MASK
    ]
    finished = any(folder_name(kind.name) == _NIR_ISL_MASK and not kind.classes for kind in kinds)
    entries = []
    for image in images:
        files: list[RegionFile | ClassFile] = []
        faults = []
        for kind in kinds:
            paths = kind.files.get(image, [])
            if len(paths) > 1:
                faults.append(f"more than one mask: {' and '.join(map(str, paths))}")
            elif paths and kind.classes:
                files.append(ClassFile(paths[0], kind.classes))
            elif paths:
                files.append(RegionFile(paths[0], kind.role or "iris", layout.description.inverted))
            elif not layout.description.partial:
                faults.append(f"no label in {kind.name}")
        if kinds and not files and not faults:
            faults.append("no label")
        annotation = MaskFiles(tuple(files), finished) if files else None
        unlabelled = not any(image in kind.files for kind in kinds)
        entries.append(Entry(image, annotation, tuple(faults), unlabelled=unlabelled))
    return Reading(entries, notes)


def _pair_by_template(layout: Layout) -> tuple[list[Path], list[Kind], list[Path]]:
    # A preview has its picture's stem, so a template would give it that picture's label.
    images = [path for path in pictures_of(layout) if layout.is_wanted(path)]
    images = images or [path for path in layout.with_suffix(*IMAGE_SUFFIXES) if layout.is_wanted(path)]
    templates = {key: template.replace("\\", "/") for key, template in layout.description.masks.items()}
    by_path = {comparable(layout.relative(path)): path for path in layout.files}
    shapes = [re.sub(r"\\{folder\\}/?|\\{stem\\}", ".*", re.escape(comparable(text))) for text in templates.values()]
    masks = {path for name, path in by_path.items() if any(re.fullmatch(shape, name) for shape in shapes)}
    kinds = []
    for key, template in templates.items():
        kind = Kind(template, role_of_name(key))
        for image in images:
            written = posixpath.normpath(
                template.format(stem=image.stem, folder="/".join(layout.folders(image)) or ".")
            )
            if (mask := by_path.get(comparable(written))) and mask != image:
                kind.files[image].append(mask)
        if not kind.files:
            raise InputError(f"{layout.root}: no image has a mask at {template}")
        kinds.append(kind)
    paired = {image for kind in kinds for image in kind.files}
    return [image for image in images if image in paired or image not in masks], kinds, []


def _pair_by_name(layout: Layout) -> tuple[list[Path], list[Kind], list[Path]]:
    pictures, masks = _tell_apart(layout)
    by_stem = defaultdict(list)
    by_place = defaultdict(list)
    for image in pictures:
        by_stem[comparable(image.stem)].append(image)
        by_place[_place(layout, image), comparable(image.stem)].append(image)
    kinds: dict[str, Kind] = {}
    strays = []
    for mask, folder in masks.items():
        stem, mark, region = comparable(mask.stem), "", None
        if stem not in by_stem:
            stem, mark, region = _without_mark(stem)
        owners = by_place.get((_place(layout, mask), stem)) or by_stem.get(stem, [])
        if len(owners) != 1:
            strays.append(mask)
            continue
        role = region or _role_of_folder(folder)
        name = "/".join(filter(None, (re.sub("(?i)^(train|val|test)[_ -]?", "", folder), mark))) or "*.npy"
        kinds.setdefault(comparable(name), Kind(name, role)).files[owners[0]].append(mask)
    return [image for image in pictures if layout.is_wanted(image)], list(kinds.values()), strays


def _tell_apart(layout: Layout) -> tuple[list[Path], dict[Path, str]]:
    """Sort the files into pictures and masks, each mask with the name of the mask folder that it is in, if any."""
    files = layout.with_suffix(*IMAGE_SUFFIXES, ".npy")
    has_image_folder = any(folder_name(name) in IMAGE_FOLDERS for path in files for name in layout.folders(path))
    masks = {}
    for path in files:
        folders = layout.folders(path)
        last_image_folder = max((i for i, name in enumerate(folders) if folder_name(name) in IMAGE_FOLDERS), default=-1)
        # A folder called just "iris" or "pupil" holds masks only if the pictures are plainly elsewhere.
        by_region = has_image_folder and last_image_folder < 0
        for name in folders[last_image_folder + 1 :]:
            if _MASK_FOLDER.fullmatch(folder_name(name)) or (by_region and folder_name(name) in TARGETS):
                masks[path] = name
        if path.suffix.lower() == ".npy":
            masks.setdefault(path, "")
    others = {path: _without_mark(comparable(path.stem)) for path in files if path not in masks}
    stems = {comparable(path.stem) for path in others}
    marked = Counter(mark for _, mark, _ in others.values() if mark)
    paired = Counter(mark for stem, mark, _ in others.values() if mark and stem in stems)
    masks |= {path: "" for path, (_, mark, _) in others.items() if 2 * paired[mark] > marked[mark]}
    pictures = [path for path in others if path not in masks]
    stems = {comparable(path.stem) for path in pictures}
    return pictures, {
        path: folder
        for path, folder in masks.items()
        if folder or path in others or {comparable(path.stem), _without_mark(comparable(path.stem))[0]} & stems
    }


def _without_mark(stem: str) -> tuple[str, str, Role | None]:
    """Split "eye1_pupil" into "eye1", "*_pupil" and the region that the mark names."""
    if match := _MASK_NAME.fullmatch(stem):
        return match["stem"], f"*{match['mark']}", role_of_name(match["region"] or "")
    if match := _MASK_PREFIX.fullmatch(stem):
        return match["stem"], f"{match['mark']}*", None
    return stem, "", None


def _role_of_folder(name: str) -> Role | None:
    match = _MASK_FOLDER.fullmatch(folder_name(name))
    return role_of_name((match[1] or match[2] or "") if match else name)


def _place(layout: Layout, path: Path) -> tuple[str, ...]:
    """A file's folders without those that say what kind of file it is, so the same for a picture and its mask."""
    return tuple(
        comparable(name)
        for name in layout.folders(path)
        if folder_name(name) not in (*IMAGE_FOLDERS, *TARGETS) and not _MASK_FOLDER.fullmatch(folder_name(name))
    )
