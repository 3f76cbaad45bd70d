"""From the data settings to each client's shard."""

import hashlib
import logging

from fedqa.config import DataSettings
from fedqa.data.corpus import read_corpus
from fedqa.data.item import Shard
from fedqa.data.notes import Outcome, count
from fedqa.data.splits import split_shard

_WARNED_OF: dict[Outcome, str] = {
    "dropped": "turns dropped",
    "repaired": "answers repaired",
    "skipped": "sheets skipped",
}


def load_shards(data: DataSettings, task: str = "reading") -> list[Shard]:
    """Every client's shard, in name order."""
    corpus = read_corpus(data, task)
    shards = [split_shard(name, given, data) for name, given in corpus.clients.items()]
    for file in corpus.files:
        counts = {what: count(file.notes, outcome) for outcome, what in _WARNED_OF.items()}
        if changes := ", ".join(f"{what}: {number:,}" for what, number in counts.items() if number):
            logging.getLogger("fedqa").warning("%s: %s; `fedqa data check` lists them", file.path, changes)
    return shards


def shard_digest(shard: Shard) -> str:
    """A short hash of what the client trains and is scored on, wherever its files lie."""
    digest = hashlib.sha256()
    for split in (shard.train, shard.val, shard.test):
        for item in split:
            digest.update(item.content())
        digest.update(b"\n")
    return digest.hexdigest()[:16]
