"""Hashes of FedQA's own source."""

import hashlib
from collections.abc import Iterable
from functools import cache
from pathlib import Path

ROOT = Path(__file__).parents[1]
LEARNING_CODE = (
    "fedqa/compression.py",
    "fedqa/model",
    "fedqa/scores/overlap.py",
    "fedqa/scores/turn.py",
    "fedqa/seeds.py",
    "fedqa/selection",
    "fedqa/tasks",
    "clients",
    "strategies/aggregation.py",
    "strategies/attendance.py",
    "strategies/combining.py",
    "strategies/loop.py",
    "strategies/optimiser.py",
    "strategies/roll.py",
    "strategies/state.py",
    "strategies/topology.py",
)
"""What decides the weights and the answers, besides the method's own files."""
BACKBONE_CODE = tuple(
    f"fedqa/model/{name}.py"
    for name in (
        "backbone",
        "batching",
        "cache",
        "encoder",
        "matrices",
        "packing",
        "projections",
        "source",
        "stack",
    )
)
"""What decides the lower layers' output."""


@cache
def code_fingerprint(root: Path = ROOT) -> str:
    """Of all that server and clients run, to tell a node that imported other code."""
    return fingerprint(("fedqa", "clients", "strategies"), root)


@cache
def fingerprint(parts: tuple[str, ...], root: Path = ROOT) -> str:
    patterns = (part if part.endswith(".py") else f"{part}/**/*.py" for part in parts)
    paths = (path for pattern in patterns for path in sorted(root.glob(pattern), key=Path.as_posix))
    return hash_sources(path.read_bytes() for path in paths)


def hash_sources(sources: Iterable[bytes]) -> str:
    digest = hashlib.sha256()
    for source in sources:
        digest.update(source.replace(b"\r\n", b"\n"))
    return digest.hexdigest()[:16]


# Taken at import: a long-lived process must report the code it runs, not what is on disk later.
code_fingerprint()
fingerprint(LEARNING_CODE)
fingerprint(BACKBONE_CODE)
