"""`flwr run` of FedQA's app and of a plain Flower + peft app, timed on the same job."""

import tempfile
import time
from collections.abc import Mapping
from pathlib import Path

from experiments.engines.ray import federation, refuse_bad_input, write_app, write_experiment
from experiments.engines.superlink import POLL_SECONDS, private_superlink
from fedqa.config import Settings
from fedqa.data.shards import load_shards
from fedqa.errors import RunError

PEER = Path(__file__).parents[1] / "peer"
LOG_TAIL = 2000


def compare_flower_apps(settings: Settings) -> dict[str, float]:
    """Each gets a fresh SuperLink, a node for each client, and the same workers, threads and GPU share.

    The clock runs from the start of `flwr run --stream` to its end. `ratio` is how many times as fast
    FedQA is.
    """
    with tempfile.TemporaryDirectory() as name:
        work = Path(name)
        out, losses = work / "run", work / "losses.json"
        refuse_bad_input(settings, out)
        cold = settings.cache.model_copy(update={"folder": str(work / "cache")})
        job = {"experiment": str(write_experiment(work, settings.model_copy(update={"cache": cold})))}
        nodes = federation(settings, len(load_shards(settings.data)))
        log = work / "flower.log"
        ours = _time_run(write_app(work, {}), job | {"out": str(out)}, nodes, log, out / "report.html")
        peer = _time_run(PEER, job | {"result": str(losses)}, nodes, log, losses)
    return {"fedqa_seconds": ours, "peer_seconds": peer, "ratio": peer / ours}


def _time_run(
    app: Path, run_config: Mapping[str, object], nodes: Mapping[str, float], log: Path, last_file: Path
) -> float:
    with private_superlink(log) as superlink:
        superlink.listen()
        began = time.perf_counter()
        superlink.submit(app, run_config, nodes)
        while not superlink.has_ended():
            time.sleep(POLL_SECONDS)
        seconds = time.perf_counter() - began
    # `flwr run` exits with 0 even when the app fails.
    if not last_file.exists():
        tail = log.read_text(encoding="utf-8", errors="replace")[-LOG_TAIL:]
        raise RunError(f"the Flower app in {app} failed; its log ends with:\n{tail}")
    return seconds
