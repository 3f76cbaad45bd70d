"""A client's private state on disk, keyed by round so that a repeated request finds what the first did."""

from dataclasses import asdict
from pathlib import Path

import torch

from clients.training import Hearsay
from fedqa.data.dialogue import Answer
from fedqa.files import read_json, write_json
from fedqa.model.hypernetwork import Condition
from fedqa.payload import Payload, Weights, nested, read_payload, unnested, write_payload
from fedqa.tasks.reading.decoding import Calibration


class PrivateState:
    def __init__(self, client_folder: Path) -> None:
        self._folder = client_folder / "state"

    def save_condition(self, condition: Condition) -> None:
        arrays = {name: tensor.cpu().numpy() for name, tensor in vars(condition).items()}
        write_payload(self._folder / "condition.bin", Payload({}, arrays))

    def condition(self, device: torch.device) -> Condition:
        arrays = read_payload(self._folder / "condition.bin").weights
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

    def save_calibration(self, number: int, calibration: Calibration) -> None:
        write_json(self._folder / f"calibration-{number}.json", asdict(calibration))

    def calibration(self, number: int) -> Calibration:
        return Calibration(**read_json(self._folder / f"calibration-{number}.json"))

    def save_hearsay(self, hearsay: Hearsay) -> None:
        rows = [[(said and asdict(said), chance) for said, chance in heard] for heard in hearsay]
        write_json(self._folder / "hearsay.json", rows)

    def hearsay(self) -> Hearsay | None:
        path = self._folder / "hearsay.json"
        if not path.exists():
            return None
        return [[(said and Answer(**said), chance) for said, chance in heard] for heard in read_json(path)]

    def prune(self, number: int, best: int) -> None:
        """Keeps what a repeat of round `number` needs, and the test of round `best` and of round 0."""
        needed: dict[str, set[int | None]] = {
            "weights": {self._latest("weights", best), self._latest("weights", number)},
            "wire": {self._latest("wire", number - 1)},
            "calibration": {0, best, number - 1},
        }
        for kind, rounds in needed.items():
            for saved, path in self._saved(kind).items():
                if saved < number and saved not in rounds:
                    path.unlink()

    def _tensors(self, kind: str, number: int | None) -> Weights:
        return {} if number is None else read_payload(self._folder / f"{kind}-{number}.bin").weights

    def _latest(self, kind: str, number: int) -> int | None:
        return max((saved for saved in self._saved(kind) if saved <= number), default=None)

    def _saved(self, kind: str) -> dict[int, Path]:
        return {int(path.stem.partition("-")[2]): path for path in self._folder.glob(f"{kind}-*")}
