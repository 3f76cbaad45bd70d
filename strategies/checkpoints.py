"""The server's state on disk. A round is finished once its record is written."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path

from fedqa.errors import RunError
from fedqa.files import read_json, write_json
from fedqa.payload import read_payload, write_payload
from strategies.ledger import Message, Round
from strategies.state import ServerState

REMEDY = "restore the file from a backup, or start again in another folder"


class Checkpoints:
    def __init__(self, run_folder: Path) -> None:
        self._folder = run_folder / "server"

    def save_state(self, state: ServerState) -> None:
        write_payload(self._weights(state.number), state.pack())

    def state(self, number: int) -> ServerState:
        try:
            return ServerState.unpack(read_payload(self._weights(number)))
        except (RunError, FileNotFoundError) as error:
            fault = error if isinstance(error, RunError) else f"{self._weights(number)} is missing"
            raise RunError(f"{fault}, so the shared weights of round {number} are lost; {REMEDY}") from error

    def prune(self, keep: set[int]) -> None:
        for number, path in self._numbered("weights-*.bin").items():
            if number not in keep:
                path.unlink()

    def save_setup(self, messages: list[Message]) -> None:
        write_json(self._folder / "setup.json", messages)

    def setup(self) -> list[Message] | None:
        """None also if it is damaged, as the clients can be opened again."""
        with suppress(FileNotFoundError, ValueError):
            return [Message(*row) for row in read_json(self._folder / "setup.json")]
        return None

    def save_round(self, record: Round) -> None:
        write_json(self._record(record.number), asdict(record))

    def rounds(self) -> list[Round]:
        """Up to the first record that is missing or damaged."""
        records: list[Round] = []
        with suppress(FileNotFoundError, ValueError):
            while True:
                records.append(Round.of(read_json(self._record(len(records)))))
        return records

    def recover(self, say: Callable[[str], None]) -> list[Round]:
        """The rounds to go on from. Clients keep enough to take one round again, and no more."""
        records = self.rounds()
        count, newest = len(records), sum(record.trained for record in records)
        written = max(self._numbered("round-*.json"), default=-1) + 1
        if count < written:
            fault = f"{self._record(count)} is damaged or missing"
            if count < written - 1:
                raise RunError(f"{fault}, so the scores and traffic of round {count} are lost; {REMEDY}")
            say(f"{fault}; taking round {count} again")
        elif self.setup() and not self._is_whole(newest):
            if newest and not self._is_whole(newest - 1):
                self.state(newest)  # says what is lost
            count = max(0, newest - 1)
            say(f"{self._weights(newest)} is damaged or missing; taking round {count} again")
            if not newest:
                (self._folder / "setup.json").unlink()
        self.forget_from(count)
        return records[:count]

    def forget_from(self, first: int) -> None:
        for number, path in sorted(self._numbered("round-*.json").items(), reverse=True):
            if number >= first:
                path.unlink()

    def _is_whole(self, number: int) -> bool:
        with suppress(RunError):
            return bool(self.state(number))
        return False

    def _weights(self, number: int) -> Path:
        return self._folder / f"weights-{number}.bin"

    def _record(self, number: int) -> Path:
        return self._folder / f"round-{number}.json"

    def _numbered(self, pattern: str) -> dict[int, Path]:
        return {int(path.stem.partition("-")[2]): path for path in self._folder.glob(pattern)}
