"""Server and clients in this process."""

from pathlib import Path
from typing import Any

from clients.node import Node
from fedqa.config import Settings
from fedqa.errors import InputError
from fedqa.seam import Send
from strategies.loop import federate


def run_experiment(settings: Settings, folder: Path) -> dict[str, Any]:
    if settings.ray.address:
        raise InputError(f"ray.address={settings.ray.address} needs --engine ray")
    return federate(send_to(Node(settings, folder)), settings, folder)


def send_to(node: Node) -> Send:
    return lambda requests: (node.handle(name, request) for name, request in requests)
