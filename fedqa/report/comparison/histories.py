"""The matrix of training against evaluation history."""

from collections import defaultdict

from fedqa.report.comparison.results import Comparison, Variant

TRAINED_ON = "selection.train_history"

Matrix = dict[tuple[str, str], Variant]
"""By the history in training and that in evaluation."""


def history_matrices(comparison: Comparison) -> dict[str, Matrix]:
    """By what their variants have in common: one for each set of trained variants in which both vary."""
    matrices: defaultdict[str, Matrix] = defaultdict(dict)
    for variant in comparison.variants:
        if TRAINED_ON in variant.changes and len(variant.rounds) > 1:
            rest = [
                f"{key}={value}"
                for key, value in variant.changes.items()
                if key not in ("method", "history", TRAINED_ON)
            ]
            # Unset, the setting follows `history`.
            trained = (
                variant.history if variant.changes[TRAINED_ON] == "None" else variant.changes[TRAINED_ON]
            )
            matrices[", ".join([variant.method, *rest])][trained, variant.history] = variant
    return {
        name: matrix
        for name, matrix in matrices.items()
        if all(len(set(side)) > 1 for side in zip(*matrix, strict=True))
    }
