"""Asks each machine of a Ray cluster what it has and what it sees: survey.py ADDRESS RESULT PATH...

It is a process of its own, as Ray reads its environment when it is imported.
"""

import json
import os
import sys
from pathlib import Path
from typing import Any


def look(paths: list[str]) -> dict[str, Any]:
    """Runs on a machine. The first path is a file that was just written into the run folder."""
    try:
        from fedqa.fingerprints import code_fingerprint

        code = code_fingerprint()
    except ImportError:
        code = None
    unseen = [path for path in paths if not os.access(path, os.R_OK)]
    return {"code": code, "unseen": unseen, "writes": os.access(Path(paths[0]).parent, os.W_OK)}


def survey(address: str, paths: list[str]) -> list[dict[str, Any]]:
    import ray
    from ray.util.scheduling_strategies import NodeAffinitySchedulingStrategy

    # Flower gives its workers this search path too.
    ray.init(address, runtime_env={"env_vars": {"PYTHONPATH": os.pathsep.join(sys.path)}})
    nodes = [node for node in ray.nodes() if node["Alive"] and node["Resources"].get("CPU", 0) >= 1]
    places = (NodeAffinitySchedulingStrategy(node["NodeID"], soft=False) for node in nodes)
    task = ray.remote(look)
    views = ray.get([task.options(num_cpus=0, scheduling_strategy=place).remote(paths) for place in places])
    return [
        {"host": node["NodeManagerAddress"], "cpus": int(has["CPU"]), "gpus": int(has.get("GPU", 0))} | view
        for node, view in zip(nodes, views, strict=True)
        for has in [node["Resources"]]
    ]


if __name__ == "__main__":
    Path(sys.argv[2]).write_text(json.dumps(survey(sys.argv[1], sys.argv[3:])), encoding="utf-8")
