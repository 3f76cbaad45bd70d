"""Changes to weights in a few bits each, with what the rounding loses carried on to the next message."""

import numpy as np

from fedqa.config import CompressionSettings
from fedqa.payload import Weights

BLOCK = 128
"""Neighbouring weights that share one scale."""
SCALE = ":scale"


def compress(change: Weights, lost: Weights, settings: CompressionSettings) -> tuple[Weights, Weights]:
    """The message for `change` and all that earlier ones `lost`, and what is lost now."""
    due = {name: array + lost.get(name, 0) for name, array in change.items()}
    message: Weights = {}
    for name, array in due.items():
        message[name], message[name + SCALE] = _quantise(array, settings.bits)
    if not settings.error_feedback:
        return message, {}
    return message, {
        name: array - _restore(message, name, array, settings.bits) for name, array in due.items()
    }


def apply_change(weights: Weights, message: Weights, bits: int) -> Weights:
    """Both ends compute this alike, so they hold the same weights to the bit."""
    return {name: array + _restore(message, name, array, bits) for name, array in weights.items()}


def difference(after: Weights, before: Weights) -> Weights:
    return {name: after[name] - before[name] for name in before}


def layout(weights: Weights, bits: int = 32) -> dict[str, tuple[tuple[int, ...], np.dtype]]:
    """The shape and type of each tensor in a message for such weights."""
    if bits == 32:
        return {name: (array.shape, array.dtype) for name, array in weights.items()}
    codes = {name: ((-(-array.size * bits // 8),), np.dtype(np.uint8)) for name, array in weights.items()}
    scales = {
        name + SCALE: ((-(-array.size // BLOCK),), np.dtype(np.float32)) for name, array in weights.items()
    }
    return {**codes, **scales}


def _quantise(array: np.ndarray, bits: int) -> tuple[np.ndarray, np.ndarray]:
    """To the nearest of 2^bits − 1 evenly spaced levels, among which are 0 and the block's extreme."""
    top = 2 ** (bits - 1) - 1
    blocks = np.pad(array.ravel(), (0, -array.size % BLOCK)).reshape(-1, BLOCK)
    scales = np.abs(blocks).max(1) / top
    levels = np.rint(blocks / np.where(scales > 0, scales, 1)[:, None]).clip(-top, top)
    codes = (levels + top).astype(np.uint8).reshape(-1, 8 // bits) << _shifts(bits)
    return np.bitwise_or.reduce(codes, axis=1)[: -(-array.size * bits // 8)], scales


def _restore(message: Weights, name: str, like: np.ndarray, bits: int) -> np.ndarray:
    codes = ((message[name][:, None] >> _shifts(bits)) & (2**bits - 1)).ravel()[: like.size]
    levels = codes.astype(np.float32) - (2 ** (bits - 1) - 1)
    return (levels * message[name + SCALE].repeat(BLOCK)[: like.size]).reshape(like.shape)


def _shifts(bits: int) -> np.ndarray:
    return np.arange(0, 8, bits, dtype=np.uint8)
