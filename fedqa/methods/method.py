"""What a method declares. The round loop is not its business."""

from dataclasses import dataclass

from fedqa.payload import Weights


@dataclass(frozen=True)
class Method:
    """Parts of the model are named by the start of their weights' names: `hyper` and `head`."""

    trains: bool
    shares: tuple[str, ...] = ()
    pools: bool = False

    def split(self, weights: Weights, share_head: bool) -> tuple[Weights, Weights]:
        """(shared, private). A method that shares nothing does not share the head either."""
        parts = (*self.shares, "head") if share_head and self.shares else self.shares
        shared = {name: array for name, array in weights.items() if name.partition(".")[0] in parts}
        return shared, {name: array for name, array in weights.items() if name not in shared}
