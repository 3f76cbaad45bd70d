"""Hashes of FedQA's own source."""

import hashlib
from functools import cache
from pathlib import Path

ROOT = Path(__file__).parents[1]
LEARNING_CODE = (
    "fedqa/methods",
    "fedqa/model",
    "fedqa/scores",
    "fedqa/seeds.py",
    "fedqa/selection",
    "fedqa/tasks",
    "clients",
    "strategies/aggregation.py",
    "strategies/loop.py",
)


@cache
def code_fingerprint(root: Path = ROOT) -> str:
    """Of all that server and clients run, to tell a node that imported other code."""
    return _hash_source(root, ("fedqa", "clients", "strategies"))


@cache
def method_fingerprint() -> str:
    """Of what decides the weights and the answers. A run resumes only under the same one."""
    return _hash_source(ROOT, LEARNING_CODE)


def _hash_source(root: Path, parts: tuple[str, ...]) -> str:
    digest = hashlib.sha256()
    for part in parts:
        for path in sorted(root.glob(part if part.endswith(".py") else f"{part}/**/*.py"), key=Path.as_posix):
            digest.update(path.read_bytes().replace(b"\r\n", b"\n"))
    return digest.hexdigest()[:16]


# Taken at import: a long-lived process must report the code it runs, not what is on disk later.
code_fingerprint()
method_fingerprint()
