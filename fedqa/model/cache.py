"""The lower layers' output on disk, keyed by content and bounded in size."""

import contextlib
import hashlib
import os
from collections.abc import Sequence
from pathlib import Path

import platformdirs
from safetensors import SafetensorError
from safetensors.torch import load, save
from torch import Tensor

from fedqa.config import CacheSettings
from fedqa.files import write_atomically
from fedqa.model.tokenizer import Tokens


class LayerCache:
    """`scope` names everything but the tokens that the output depends on. An entry is one pass."""

    def __init__(self, settings: CacheSettings, scope: str) -> None:
        self.folder = Path(settings.folder or platformdirs.user_cache_dir("fedqa")) / "layers"
        self._scope = scope.encode()
        self._limit = int(settings.gigabytes * 1e9)
        self._room = 0

    def get(self, inputs: Sequence[Tokens]) -> Tensor | None:
        path = self._path(inputs)
        try:
            hidden = load(path.read_bytes())["hidden"]
            os.utime(path)
        except (OSError, SafetensorError):
            return None
        return hidden

    def put(self, inputs: Sequence[Tokens], hidden: Tensor) -> None:
        content = save({"hidden": hidden.contiguous()})
        # A full or read-only disk costs time, not the run.
        with contextlib.suppress(OSError):
            if len(content) > self._room:
                self._make_room()
            if len(content) <= self._room:
                write_atomically(self._path(inputs), content)
                self._room -= len(content)

    def _path(self, inputs: Sequence[Tokens]) -> Path:
        digest = hashlib.sha256(self._scope)
        for tokens in inputs:
            digest.update(len(tokens).to_bytes(8) + tokens.ids.tobytes() + tokens.types.tobytes())
        return self.folder / f"{digest.hexdigest()[:40]}.hidden"

    def _make_room(self) -> None:
        """Frees a tenth of the limit, oldest first. No more is claimed, as other processes write too."""
        self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        self._room = self._limit // 10
        entries = [(path.stat(), path) for path in self.folder.glob("*.hidden")]
        size = sum(stat.st_size for stat, _ in entries)
        for stat, path in sorted(entries, key=lambda entry: entry[0].st_mtime):
            if size + self._room <= self._limit:
                break
            path.unlink(missing_ok=True)
            size -= stat.st_size
