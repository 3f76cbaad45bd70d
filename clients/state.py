"""A client's private state on disk, keyed by round so that a repeated request finds what the first did."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import torch

from fedqa.errors import RunError
from fedqa.files import remove_partial_files, write_json
from fedqa.model.hypernetwork import Condition
from fedqa.payload import Payload, Weights, nested, unnested, write_payload
from fedqa.tasks.task import Fitted

Content = TypeVar("Content")
NEVER = -1
AHEAD = {"weights": 1, "wire": 0, "calibration": 0, "hearsay": 1}
"""By kind of file, how far its number is ahead of the round whose request writes it."""


class PrivateState:
    def __init__(self, client_folder: Path) -> None:
        self._folder = client_folder / "state"

    def save_condition(self, condition: Condition) -> None:
        arrays = {name: tensor.cpu().numpy() for name, tensor in vars(condition).items()}
        write_payload(self._folder / "condition.bin", Payload({}, arrays))

    def condition(self, device: torch.device) -> Condition:
        remedy = "delete the server's setup.json, and it is made again"
        arrays = _read(self._folder / "condition.bin", Payload.decode, "its description", remedy).weights
        return Condition(**{name: torch.tensor(array, device=device) for name, array in arrays.items()})

    def save_weights(self, number: int, weights: Weights, memory: Weights) -> None:
        tensors = nested("private", weights) | nested("memory", memory)
        write_payload(self._folder / f"weights-{number}.bin", Payload({}, tensors))

    def weights(self, number: int) -> tuple[Weights, Weights]:
        """The private weights and the method's memory, from its last training up to round `number`."""
        tensors = self._tensors("weights", self._latest("weights", number))
        return unnested("private", tensors), unnested("memory", tensors)

    def save_wire(self, number: int, download: Weights, lost: Weights) -> None:
        tensors = nested("download", download) | nested("lost", lost)
        write_payload(self._folder / f"wire-{number}.bin", Payload({}, tensors))

    def download(self, number: int) -> Weights:
        return unnested("download", self._tensors("wire", number))

    def lost(self, number: int) -> Weights:
        """What compression left out of its uploads before round `number`."""
        return unnested("lost", self._tensors("wire", self._latest("wire", number - 1)))

    def save_calibration(self, number: int, fitted: Fitted) -> None:
        write_json(self._folder / f"calibration-{number}.json", fitted)

    def calibration(self, number: int) -> Fitted:
        return self._load("calibration", number, "json", json.loads)

    def last_calibrated(self, number: int) -> int:
        """The latest round up to `number` from which the client was not absent, or `NEVER`."""
        return self._latest("calibration", number)

    def save_hearsay(self, number: int, hearsay: Any) -> None:
        write_json(self._folder / f"hearsay-{number}.json", hearsay)

    def hearsay(self, number: int) -> Any:
        """For training round `number`; None if there is none yet."""
        saved = self._latest("hearsay", number)
        return None if saved == NEVER else self._load("hearsay", saved, "json", json.loads)

    def rewind(self, after: int) -> None:
        """Forgets the rounds after `after`. The server used no reply of theirs, so they did not happen."""
        if self.last_calibrated(after) not in (after, NEVER):
            self.calibration(after)  # says what is lost
        for place in (self._folder, self._folder.parent):
            remove_partial_files(place)
        for kind, ahead in AHEAD.items():
            for saved, path in self._saved(kind).items():
                if saved - ahead > after:
                    path.unlink()

    def prune(self, number: int, best: int) -> None:
        """Keeps what it takes to repeat round `number` and the one before, and to test `best` and round 0."""
        for kind, tested in {"weights": [best], "wire": [], "calibration": [0, best]}.items():
            saved = self._saved(kind)
            older = sorted(one for one in saved if one - AHEAD[kind] < number)[:-2]
            for one in set(older) - {self._latest(kind, round_) for round_ in tested}:
                saved[one].unlink()

    def _tensors(self, kind: str, number: int) -> Weights:
        return {} if number == NEVER else self._load(kind, number, "bin", Payload.decode).weights

    def _load(self, kind: str, number: int, suffix: str, decode: Callable[[bytes], Content]) -> Content:
        made = number - AHEAD[kind]
        remedy = f"if round-{made}.json is the server's last record, delete that to take the round again"
        return _read(self._folder / f"{kind}-{number}.{suffix}", decode, f"its state of round {made}", remedy)

    def _latest(self, kind: str, number: int) -> int:
        return max((saved for saved in self._saved(kind) if saved <= number), default=NEVER)

    def _saved(self, kind: str) -> dict[int, Path]:
        return {int(path.stem.partition("-")[2]): path for path in self._folder.glob(f"{kind}-*")}


def _read(path: Path, decode: Callable[[bytes], Content], what: str, remedy: str) -> Content:
    try:
        return decode(path.read_bytes())
    except (FileNotFoundError, ValueError) as error:
        fault = "damaged" if path.exists() else "missing"
        raise RunError(
            f"state/{path.name} is {fault}, so {what} is lost; restore the file, or {remedy}"
        ) from error
