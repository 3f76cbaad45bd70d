import pytest
from flwr.app import Context, RecordDict

from clients.app import serve
from fedqa.errors import RunError


def test_a_real_node_takes_no_paths_from_the_server():
    context = Context(1, 2, node_config={}, state=RecordDict(), run_config={"data": "/private"})
    with pytest.raises(RunError, match="simulated nodes only"):
        serve(None, context)
