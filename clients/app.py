"""Flower's ClientApp: hands each message to this worker's node."""

from functools import lru_cache
from typing import TYPE_CHECKING, cast

from flwr.app import ConfigRecord, Context, Message, RecordDict
from flwr.clientapp import ClientApp

from fedqa.envelope import CLIENT, PAYLOAD, RECORD
from fedqa.errors import RunError
from fedqa.run_config import RunConfig

if TYPE_CHECKING:
    from clients.node import Node

app = ClientApp()


@app.query()
def serve(message: Message, context: Context) -> Message:
    if "num-partitions" not in context.node_config:
        # The run config comes from the server, which must not choose the paths on another's machine.
        raise RunError("FedQA's ClientApp serves simulated nodes only")
    request = message.content.config_records[RECORD]
    node = _node(RunConfig.of(context.run_config))
    reply = node.handle(cast(str, request[CLIENT]), cast(bytes, request[PAYLOAD]))
    return Message(RecordDict({RECORD: ConfigRecord({PAYLOAD: reply})}), reply_to=message)


@lru_cache(maxsize=1)
def _node(config: RunConfig) -> "Node":
    """One for each worker, whichever simulated node it acts as, so that the backbone loads once."""
    # Flower also imports this module in the server's process, which has no use for torch.
    from clients.node import Node
    from fedqa.model.hardware import worker_threads

    settings, folder = config.resolve()
    return Node(settings.model_copy(update={"threads": worker_threads(settings)}), folder)
