"""Flower's ClientApp: hands each message to this worker's node, or to this site's."""

import logging
import sys
from functools import lru_cache
from typing import TYPE_CHECKING, cast

from flwr.app import ConfigRecord, Context, Message, RecordDict
from flwr.clientapp import ClientApp

from clients.owner import read_node_config
from fedqa.envelope import CLIENT, PAYLOAD, RECORD, RUN
from fedqa.errors import InputError, RunError
from fedqa.run_config import RunConfig

# Flower also imports this module in the server's process, which has no use for torch.
if TYPE_CHECKING:
    from clients.node import Node

app = ClientApp()


@app.query()
def serve(message: Message, context: Context) -> Message:
    request = message.content.config_records[RECORD]
    node = _worker(RunConfig.of(context.run_config)) if _is_simulated(context) else _site(context, request)
    reply = node.handle(cast(str, request[CLIENT]), cast(bytes, request[PAYLOAD]))
    return Message(RecordDict({RECORD: ConfigRecord({PAYLOAD: reply})}), reply_to=message)


def _is_simulated(context: Context) -> bool:
    """Only then may the run config, which comes from the server, choose paths.

    The key alone does not tell, as other Flower apps have their users give it to real SuperNodes.
    """
    ray = sys.modules.get("ray")
    return "num-partitions" in context.node_config and ray is not None and ray.is_initialized()


@lru_cache(maxsize=1)
def _worker(config: RunConfig) -> "Node":
    """One for each worker, whichever simulated node it acts as, so that the backbone loads once."""
    from clients.node import Node
    from fedqa.model.hardware import worker_threads

    settings, folder = config.resolve()
    return Node(settings.model_copy(update={"threads": worker_threads(settings)}), folder)


def _site(context: Context, request: ConfigRecord) -> "Node":
    if RUN not in request:
        raise RunError("this is a site; give the number of sites in the run config, as in sites=2")
    try:
        settings, folder = read_node_config(context.node_config, request[RUN])
    except (InputError, OSError) as error:
        # Flower sends the text of an exception to the server, and this one may hold a path.
        logging.getLogger("fedqa").error("%s", error)
        raise RunError("its site is not set up for this request; the site's log has the cause") from None
    from clients.site import Site

    return Site(settings, folder)
