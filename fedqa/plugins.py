"""Classes from a user's own Python files. Only a launcher or a node's owner names those files."""

import difflib
import inspect
import re
import sys
import traceback
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from pathlib import Path
from types import ModuleType
from typing import TypeVar

from fedqa.errors import InputError
from fedqa.fingerprints import hash_sources

Kind = TypeVar("Kind")
NAME = re.compile(r"[a-z0-9][a-z0-9_-]{0,39}")
"""A name goes into folders' names."""

_sources: dict[str, bytes] = {}
"""By module, the text that was run."""


def defined_in(
    paths: Sequence[str], base: type[Kind], built_in: Mapping[str, type[Kind]]
) -> dict[str, type[Kind]]:
    """`built_in`, and each subclass of `base` that has a `name` of its own in one of the files."""
    known = dict(built_in)
    for path in dict.fromkeys(paths):
        module = _load(path, _read(path))
        for found in dict.fromkeys(filter(inspect.isclass, vars(module).values())):
            if issubclass(found, base) and found.__module__ == module.__name__ and "name" in vars(found):
                name = vars(found)["name"]
                if not isinstance(name, str) or not NAME.fullmatch(name):
                    raise InputError(f"{path}: the name {name!r} must be 1 to 40 of a-z, 0-9, - and _")
                if name in known:
                    raise InputError(f"{path}: the name '{name}' is taken")
                known[name] = found
    return known


def find_named(
    setting: str, name: str, paths: Sequence[str], base: type[Kind], built_in: Mapping[str, type[Kind]]
) -> type[Kind]:
    known = defined_in(paths, base, built_in)
    if name not in known:
        (nearest,) = difflib.get_close_matches(name.lower(), known, n=1, cutoff=0)
        raise InputError(
            f"unknown {setting} '{name}'; did you mean '{nearest}'? There are {', '.join(known)}; "
            "one of your own needs its file among the plugins"
        )
    return known[name]


def sources_of(defined: type) -> Iterator[bytes]:
    """The text of the files that define a class and its bases."""
    for name in dict.fromkeys(base.__module__ for base in defined.__mro__[:-1]):
        if name not in _sources:
            _sources[name] = Path(inspect.getfile(sys.modules[name])).read_bytes()
        yield _sources[name]


def reread_plugins() -> None:
    """Only new settings see an edit, so a run keeps the code that it began with."""
    _read.cache_clear()


@cache
def _read(path: str) -> bytes:
    try:
        return Path(path).read_bytes()
    except OSError as error:
        raise InputError(f"plugin {path}: {error.strerror}") from error


@cache
def _load(path: str, source: bytes) -> ModuleType:
    """Runs the very bytes that are hashed, so a file that was edited is loaded again."""
    module = ModuleType(f"fedqa_plugin_{hash_sources([path.encode(), source])}")
    module.__file__, sys.modules[module.__name__], _sources[module.__name__] = path, module, source
    try:
        exec(compile(source, path, "exec"), vars(module))
    except Exception as error:
        lines = [
            frame.lineno for frame in traceback.extract_tb(error.__traceback__) if frame.filename == path
        ]
        place = f", line {lines[-1]}" if lines else ""
        raise InputError(f"plugin {path}{place}: {type(error).__name__}: {error}") from error
    return module
