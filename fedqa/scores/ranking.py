"""How good one question's ranking is, as trec_eval computes it."""

import numpy as np


def best_first(scores: np.ndarray) -> np.ndarray:
    """The candidates' places. Ties keep their order."""
    return np.argsort(-scores, kind="stable")


def score_ranking(labels: np.ndarray) -> dict[str, float]:
    """From 0 to 100, of labels in ranked order. All are 0 without a correct candidate."""
    ranks = np.flatnonzero(labels) + 1
    if not len(ranks):
        return {"map": 0.0, "mrr": 0.0, "p_at_1": 0.0}
    precisions = np.arange(1, len(ranks) + 1) / ranks
    return {
        "map": 100 * float(precisions.mean()),
        "mrr": 100 / int(ranks[0]),
        "p_at_1": 100 * float(ranks[0] == 1),
    }
