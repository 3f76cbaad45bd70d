"""A process that serves clients: request bytes in, reply bytes out."""

import traceback
from functools import cached_property
from importlib.metadata import version
from pathlib import Path
from typing import Any

import torch

from clients.client import Client, introduce
from clients.request import Request
from clients.wire import Wire
from fedqa.config import OWNER_ONLY, Settings
from fedqa.data.item import Shard
from fedqa.data.shards import load_shards
from fedqa.errors import InputError, RunError
from fedqa.files import write_atomically
from fedqa.fingerprints import code_fingerprint
from fedqa.methods import find_method, method_code
from fedqa.model.encoder import Encoder, load_encoder
from fedqa.model.hardware import use_threads
from fedqa.payload import Payload


class Node:
    """Its owner's `settings` say where the data is and what hardware to use; requests bring the rest."""

    def __init__(self, settings: Settings, folder: Path, make_client: type[Client] = Client) -> None:
        self._own, self._folder, self._make_client = settings, folder, make_client
        self._backbone: Encoder | None = None

    @cached_property
    def shards(self) -> dict[str, Shard]:
        return {shard.name: shard for shard in load_shards(self._own.data, self._own.task)}

    def handle(self, name: str, request: bytes) -> bytes:
        """A failure is a reply too. It quotes no data: the traceback stays in the client's folder."""
        try:
            reply = self._serve(name, Payload.decode(request))
        except Exception as error:
            reply = Payload(self._explain(name, error))
        return Payload(reply.fields | {"client": name, "code": code_fingerprint()}, reply.weights).encode()

    def _serve(self, name: str, payload: Payload) -> Payload:
        if payload.fields["code"] != code_fingerprint():
            return Payload({})  # the server refuses it by its fingerprint
        request = Request.model_validate(payload.fields)
        settings = self._settings(request)
        if request.kind == "greet":
            clients = {name: introduce(shard) for name, shard in self.shards.items()}
            described = _describe(self._load_backbone(settings))
            return Payload({"clients": clients, "method_code": method_code(settings)} | described)
        client = self._client(name, settings)
        (client.folder / "error.txt").unlink(missing_ok=True)
        if request.kind == "open":
            return client.open(request.send_weights)
        client.state.rewind(request.after)
        if request.kind == "finish":
            reply = client.finish(request.round, payload.weights)
            return Payload(reply.fields | {"round": request.round})
        wire = Wire(settings, client.state, client.first_shared)
        download = wire.receive(request.round, request.since, payload.weights)
        reply = client.take_round(request.round, download, request.trains, request.best)
        upload = wire.send(request.round, download, reply.weights)
        return Payload(reply.fields | {"round": request.round}, upload)

    def _settings(self, request: Request) -> Settings:
        return Settings.model_validate(
            request.settings | {key: getattr(self._own, key) for key in OWNER_ONLY}
        )

    def _client(self, name: str, settings: Settings) -> Client:
        shards = self.shards.values() if find_method(settings).pools else ()
        pool = [item for shard in shards for item in shard.train]
        return self._make_client(
            self.shards[name], settings, self._load_backbone(settings), self._client_folder(name), pool
        )

    def _load_backbone(self, settings: Settings) -> Encoder:
        use_threads(settings)
        if self._backbone is None or not self._backbone.serves(settings):
            self._backbone = load_encoder(settings)
        return self._backbone

    def _client_folder(self, name: str) -> Path:
        return self._folder / "clients" / name

    def _explain(self, name: str, error: Exception) -> dict[str, Any]:
        if isinstance(error, InputError):
            return {"error": str(error), "bad_input": True}
        cause = str(error) if isinstance(error, RunError | OSError) else type(error).__name__
        kept = self._keep_traceback(name)
        return {"error": f"{cause} (the traceback is in {kept})" if kept else cause}

    def _keep_traceback(self, name: str) -> Path | None:
        # Only a name from the owner's data may become a path. Loading that may be what has just failed.
        folder = self._client_folder(name if name in vars(self).get("shards", ()) else "")
        try:
            write_atomically(folder / "error.txt", traceback.format_exc())
        except OSError:
            return None
        return folder / "error.txt"


def _describe(backbone: Encoder) -> dict[str, Any]:
    versions = {package: version(package) for package in ("torch", "transformers", "numpy")}
    return {
        "backbone": {
            "revision": backbone.revision,
            "has_head": backbone.has_head,
            "precision": backbone.precision,
            "patched_layers": backbone.patched_layers,
        },
        "machine": {"device": backbone.device.type, "threads": torch.get_num_threads(), **versions},
    }
