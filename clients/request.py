"""What a node accepts as a request. Round numbers go into files' names, so nothing is taken on trust."""

from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, NonNegativeInt


class Request(BaseModel):
    model_config = ConfigDict(strict=True, extra="forbid")

    kind: Literal["greet", "open", "round", "finish"]
    code: str
    settings: dict[str, Any]
    send_weights: bool = False
    round: NonNegativeInt = 0
    best: NonNegativeInt = 0
    trains: bool = False
    after: int = -1
    """The last round in which the server accepted this client's reply."""
    since: NonNegativeInt | None = None
    """The round from whose weights a compressed download starts."""
