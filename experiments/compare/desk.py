"""One node for all the cells that this process checks or runs."""

from pathlib import Path
from typing import Any

from clients.node import Node
from experiments.engines.local import send_to
from fedqa.config import OWNER_ONLY, Settings
from fedqa.data.item import Shard
from fedqa.data.shards import load_shards
from strategies.handshake import Federation, shake_hands
from strategies.loop import federate


class Desk(Node):
    """Keeps its data and its backbone from one cell to the next, for as long as they serve."""

    def __init__(self) -> None:
        super().__init__(Settings(), Path())
        self._splits: dict[str, list[Shard]] = {}

    def shards_of(self, settings: Settings) -> list[Shard]:
        if (key := settings.model_dump_json(include={"task", "data"})) not in self._splits:
            self._splits[key] = load_shards(settings.data, settings.task)
        return self._splits[key]

    def rehearse(self, settings: Settings, folder: Path) -> Federation:
        """Opens a run as far as it can be opened without writing, and so meets what it would refuse."""
        self._turn_to(settings, folder)
        return shake_hands(send_to(self), settings, folder)

    def run(self, settings: Settings, folder: Path) -> dict[str, Any]:
        self._turn_to(settings, folder)
        return federate(send_to(self), settings, folder)

    def release_backbone(self) -> None:
        self._backbone = None

    def _turn_to(self, settings: Settings, folder: Path) -> None:
        if any(getattr(settings, key) != getattr(self._own, key) for key in OWNER_ONLY - {"data"}):
            self.release_backbone()
        self._own, self._folder = settings, folder
        self.shards = {shard.name: shard for shard in self.shards_of(settings)}
