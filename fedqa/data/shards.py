"""From the data settings to each client's shard."""

import hashlib
import json
from collections import defaultdict
from pathlib import Path

from fedqa.config import DataSettings
from fedqa.data.dialogue import Dialogue, Shard
from fedqa.data.read import read_dialogues
from fedqa.data.splits import split_shard

SAMPLE_CORPUS = Path(__file__).with_name("sample")


def load_shards(data: DataSettings) -> list[Shard]:
    """Every client's shard, in name order."""
    clients: dict[str, dict[str, list[Dialogue]]] = defaultdict(lambda: defaultdict(list))
    for root in map(Path, data.paths) if data.paths or data.clients else [SAMPLE_CORPUS]:
        for path in sorted(root.glob("*.json")) if root.is_dir() else [root]:
            for dialogue in read_dialogues(path, data.columns).dialogues:
                clients[dialogue.fields.get("domain", path.stem)]["train"].append(dialogue)
    for name, files in data.clients.items():
        for split, file in files.model_dump(exclude_none=True).items():
            clients[name][split] += read_dialogues(file, data.columns).dialogues
    return [split_shard(name, clients[name], data) for name in sorted(clients)]


def shard_digest(shard: Shard) -> str:
    """A short hash of what the client trains and is scored on, wherever its files lie."""
    digest = hashlib.sha256()
    for split in (shard.train, shard.val, shard.test):
        for dialogue in split:
            turns = [
                (turn.id, turn.question, turn.references, answer and (answer.kind, answer.start, answer.end))
                for turn in dialogue.turns
                for answer in [turn.answer]
            ]
            digest.update(json.dumps([dialogue.id, dialogue.benchmark, dialogue.passage, turns]).encode())
        digest.update(b"\n")
    return digest.hexdigest()[:16]
