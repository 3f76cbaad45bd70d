"""The server's state on disk. A round is finished once its record is written."""

from dataclasses import asdict
from pathlib import Path

from fedqa.files import read_json, write_json
from fedqa.payload import read_payload, write_payload
from strategies.ledger import Message, Round, Visit
from strategies.state import ServerState


class Checkpoints:
    def __init__(self, run_folder: Path) -> None:
        self._folder = run_folder / "server"

    def save_state(self, state: ServerState) -> None:
        write_payload(self._folder / f"weights-{state.number}.bin", state.pack())

    def state(self, number: int) -> ServerState:
        return ServerState.unpack(read_payload(self._folder / f"weights-{number}.bin"))

    def prune(self, keep: set[int]) -> None:
        for path in self._folder.glob("weights-*.bin"):
            if int(path.stem.partition("-")[2]) not in keep:
                path.unlink()

    def save_setup(self, messages: list[Message]) -> None:
        write_json(self._folder / "setup.json", messages)

    def setup(self) -> list[Message] | None:
        path = self._folder / "setup.json"
        return [Message(*row) for row in read_json(path)] if path.exists() else None

    def save_round(self, record: Round) -> None:
        write_json(self._folder / f"round-{record.number}.json", asdict(record))

    def rounds(self) -> list[Round]:
        records: list[Round] = []
        while (path := self._folder / f"round-{len(records)}.json").exists():
            fields = read_json(path)
            records.append(Round(**fields | {"visits": [Visit(*visit) for visit in fields["visits"]]}))
        return records
