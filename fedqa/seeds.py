"""Randomness as a function of its purpose, so that no generator is ever saved."""

import hashlib


def derive_seed(*purpose: object) -> int:
    """A 63-bit seed from, for example, (seed, "shuffle", client, round)."""
    return int.from_bytes(hashlib.sha256(repr(purpose).encode()).digest()[:8]) >> 1
