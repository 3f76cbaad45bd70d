"""Confidence and uncertainty of a start and an end, at any number of temperatures at once."""

import numpy as np


def confidence(logits: np.ndarray, chosen: tuple[int, int], temperatures: np.ndarray) -> np.ndarray:
    """The mean over start and end of softmax(z / τ) at the chosen outcome. [2, K] to [temperatures]."""
    return _softmax(logits, temperatures)[:, (0, 1), chosen].mean(-1)


def uncertainty(masked_logits: np.ndarray, temperatures: np.ndarray) -> np.ndarray:
    """The mean over start and end of entropy(mean over masks of softmax(z / τ)) / log K.

    [masks, 2, K] to [temperatures].
    """
    mean = _softmax(masked_logits, temperatures).mean(1)
    entropy = -(mean * np.log(np.maximum(mean, 1e-30))).sum(-1)
    return np.clip(entropy.mean(-1) / np.log(mean.shape[-1]), 0, 1)


def _softmax(logits: np.ndarray, temperatures: np.ndarray) -> np.ndarray:
    scaled = np.multiply.outer(1 / temperatures.astype(np.float32), logits - logits.max(-1, keepdims=True))
    # The floor keeps exp out of subnormal numbers, which are slow.
    weights = np.exp(np.maximum(scaled, -60, out=scaled), out=scaled)
    return weights / weights.sum(-1, keepdims=True)
