"""A node on a data owner's own machine. The server that it serves is trusted with neither paths nor text."""

import logging
from pathlib import Path
from typing import Any

from clients.client import Client
from clients.node import Node
from clients.request import Request
from fedqa.config import OWNER_ONLY, SERVER_ONLY, Settings
from fedqa.data.shards import shard_digest
from fedqa.errors import InputError, RunError
from fedqa.experiment import flatten
from fedqa.files import read_json, write_atomically, write_json
from fedqa.methods import find_method
from fedqa.payload import Payload

OPEN = (None, "auto")


class Refusal(Exception):
    """Of a request. It repeats only what the request said, so the server may read it."""


class Site(Node):
    def _settings(self, request: Request) -> Settings:
        """The owner's task, backbone and words are binding, as is any other setting that the owner gave."""
        settings = super()._settings(request)
        given = self._own.model_dump(exclude_unset=True, exclude=OWNER_ONLY | SERVER_ONLY)
        asked = flatten(settings.model_dump())
        for key, value in (
            flatten(given) | self._own.model_dump(include={"task", "backbone", "words"})
        ).items():
            # The server settles open values after its greeting, and turns history off if no client has any.
            is_open = value in OPEN or (request.kind == "greet" and asked.get(key) in OPEN)
            if not is_open and value != asked.get(key) and (key, asked.get(key)) != ("history", "none"):
                raise Refusal(f"its owner has not allowed {key}={asked.get(key)}")
        try:
            pools = find_method(settings).pools
        except InputError:
            raise Refusal(f"its owner has listed no plugin with method={settings.method}") from None
        if pools:
            raise Refusal(f"method={settings.method} pools the data, and is for simulation only")
        if request.kind == "greet" and settings.precision == "auto":  # the server takes what its nodes report
            return settings.model_copy(update={"precision": self._own.precision})
        return settings

    def _client(self, name: str, settings: Settings) -> Client:
        if name not in self.shards:
            raise Refusal("it has no such client")
        # Each message starts a process, which reads the data again.
        digest, path = shard_digest(self.shards[name]), self._client_folder(name) / "state" / "data.txt"
        if not path.exists():
            write_atomically(path, digest)
        if path.read_text(encoding="utf-8") != digest:
            raise RunError("its data has changed since the run began")
        return super()._client(name, settings)

    def _serve(self, name: str, payload: Payload) -> Payload:
        reply = super()._serve(name, payload)
        if "scores" in reply.fields:
            _write_summary(self._folder)
        return reply

    def _explain(self, name: str, error: Exception) -> dict[str, Any]:
        """Unlike a simulated node's, this names no path, and passes on no message about the data."""
        log = logging.getLogger("fedqa")
        if isinstance(error, Refusal):
            log.error("refused a request: %r", str(error))
            return {"error": f"a site refuses the run: {error}", "bad_input": True}
        log.error("a request failed; the cause is in %s", self._keep_traceback(name))
        where = "the site's log says where its owner finds the cause"
        if isinstance(error, InputError):
            return {"error": f"a site cannot use its data or the settings; {where}", "bad_input": True}
        cause = str(error) if isinstance(error, RunError) else getattr(error, "strerror", None)
        return {"error": f"{cause or type(error).__name__} ({where})"}


def _write_summary(folder: Path) -> None:
    """Of this site's clients alone. It marks the run as finished, as `fedqa export` needs."""
    scores = {path.parent.name: read_json(path) for path in sorted(folder.glob("clients/*/scores.json"))}
    write_json(folder / "summary.json", {"clients": scores})
