"""The largest input that is read. Each is far above any public data set."""

from fedqa.errors import InputError

FILE_BYTES = 1_000_000_000
PASSAGE_CHARACTERS = 1_000_000
TURN_CHARACTERS = 20_000
DIALOGUE_TURNS = 1_000


def check_unpacked_size(size: int) -> None:
    if size > FILE_BYTES:
        raise InputError(
            f"unpacked, it is over the limit of {FILE_BYTES:,} bytes; divide it into several files"
        )
