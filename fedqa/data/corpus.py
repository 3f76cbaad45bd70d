"""The files that the settings name, and each client's dialogues before they are split."""

import logging
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from pkgutil import resolve_name

from fedqa.config import DataSettings
from fedqa.data.containers.dispatch import SUFFIXES, unzipped_name
from fedqa.data.item import Item
from fedqa.data.names import safe_names, spellings
from fedqa.data.notes import Note, abridge
from fedqa.data.partitions import Holdings, deals_anew, partition
from fedqa.data.read import DataFile
from fedqa.data.sources import LINKERS, read_file, sample_corpus
from fedqa.errors import InputError


@dataclass(frozen=True, slots=True)
class Corpus:
    """`notes` are those about each client's turns; `files` has them all."""

    files: tuple[DataFile, ...]
    clients: Holdings
    notes: dict[str, list[Note]]


def read_corpus(data: DataSettings, task: str = "reading") -> Corpus:
    read = cache(lambda path: read_file(task, path, data.columns))
    roots = [Path(path) for path in data.paths] if data.paths or data.clients else [sample_corpus(task)]
    file_labels = _file_labels(list(dict.fromkeys(path for root in roots for path in _files_in(root))))
    uses = [(path, None, "train") for path in file_labels] + [
        (Path(path), name, split)
        for name, files in data.clients.items()
        for split, path in files.model_dump(exclude_none=True).items()
    ]
    sources: Holdings = defaultdict(lambda: defaultdict(list))
    source_notes = defaultdict(list)
    spelt = _spellings([(read(path), label) for path, label in file_labels.items()], data.clients)

    def label_of(dialogue: Item, path: Path) -> str:
        return spelt[dialogue.fields["domain"]] if "domain" in dialogue.fields else file_labels[path]

    for path, name, split in uses:
        for dialogue in read(path).dialogues:
            sources[name or label_of(dialogue, path)][split].append(dialogue)
        for note in read(path).notes:
            if note.dialogue:
                source_notes[name or label_of(note.dialogue, path)].append(note)
    if task in LINKERS:
        for labels in [list(sources)] if deals_anew(data) else [[label] for label in sources]:
            _link(task, labels, sources, source_notes)
    clients = partition(sources, data)
    notes = source_notes if clients is sources else _notes_after_partition(clients, source_notes)
    names = sorted((name, label) for label, name in safe_names(clients).items())
    return Corpus(
        tuple(read(path) for path in dict.fromkeys(path for path, _, _ in uses)),
        {name: dict(clients[label]) for name, label in names},
        {name: notes[label] for name, label in names},
    )


def _spellings(files: list[tuple[DataFile, str]], named: Iterable[str]) -> dict[str, str]:
    """Of the domains in these files, each with its label. A dialogue that was dropped whole has one too."""
    domains, fixed = set(), set(named)
    for file, label in files:
        for item in (*file.dialogues, *(note.dialogue for note in file.notes if note.dialogue)):
            if "domain" in item.fields:
                domains.add(item.fields["domain"])
            else:
                fixed.add(label)
    return spellings(domains, fixed)


def _link(task: str, labels: list[str], sources: Holdings, notes: dict[str, list[Note]]) -> None:
    """Groups the items of these sources as one whole, since duplicates may lie in different files."""
    splits = [split for label in labels for split in sources[label].values()]
    items = [item for split in splits for item in split]
    linked = dict(zip(map(id, items), resolve_name(LINKERS[task])(items), strict=True))
    for split in splits:
        split[:] = [linked[id(item)] for item in split]
    for label in labels:
        notes[label] = [replace(note, dialogue=linked[id(note.dialogue)]) for note in notes[label]]


def _files_in(root: Path) -> list[Path]:
    if not root.is_dir():
        return [root]
    entries = sorted(path for path in root.iterdir() if not path.name.startswith((".", "~$")))
    files = [path for path in entries if path.is_file() and unzipped_name(path).suffix.lower() in SUFFIXES]
    if not files:
        raise InputError(f"{root}: the folder holds no file of the types {', '.join(SUFFIXES)}")
    if others := [path.name for path in entries if path not in files and path.suffix not in (".md", ".toml")]:
        logging.getLogger("fedqa").warning("%s: not read: %s", root, abridge(others, 5))
    return files


def _file_labels(paths: list[Path]) -> dict[Path, str]:
    """Each file's stem, or as much more of its path as tells it from the others."""
    choices = {
        path: (stem, f"{path.parent.name}-{stem}", path.name, str(path))
        for path in paths
        for stem in [unzipped_name(path).stem]
    }
    uses = Counter(label for labels in choices.values() for label in set(labels))
    return {path: min(labels, key=lambda label: uses[label] > 1) for path, labels in choices.items()}


def _notes_after_partition(clients: Holdings, source_notes: dict[str, list[Note]]) -> dict[str, list[Note]]:
    """A note follows its dialogue. A dialogue that was dropped whole is dealt to nobody."""
    owners = {
        id(dialogue): label
        for label, splits in clients.items()
        for split in splits.values()
        for dialogue in split
    }
    notes = defaultdict(list)
    for note in (note for notes in source_notes.values() for note in notes):
        if id(note.dialogue) in owners:
            notes[owners[id(note.dialogue)]].append(note)
    return notes
