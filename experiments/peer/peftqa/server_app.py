"""FedAvg over the LoRA weights, with a validation before the first round and a test after the last."""

from collections.abc import Iterable
from pathlib import Path

from flwr.app import ArrayRecord, ConfigRecord, Context, Message, MetricRecord
from flwr.serverapp import Grid, ServerApp
from flwr.serverapp.strategy import FedAvg
from peft import get_peft_model_state_dict

from fedqa.files import write_json

from .task import load_clients, load_model

app = ServerApp()
TIMEOUT = 24 * 3600


class StrictFedAvg(FedAvg):
    """FedAvg carries on past a failed client, which would make a timing of less work."""

    def aggregate_train(
        self, server_round: int, replies: Iterable[Message]
    ) -> tuple[ArrayRecord | None, MetricRecord | None]:
        return super().aggregate_train(server_round, _all_answered(replies))

    def aggregate_evaluate(self, server_round: int, replies: Iterable[Message]) -> MetricRecord | None:
        return super().aggregate_evaluate(server_round, _all_answered(replies))


@app.main()
def main(grid: Grid, context: Context) -> None:
    experiment = str(context.run_config["experiment"])
    stock, clients = load_model(experiment), len(load_clients(experiment))
    strategy = StrictFedAvg(min_train_nodes=clients, min_evaluate_nodes=clients, min_available_nodes=clients)

    def evaluate(number: int, arrays: ArrayRecord, split: str) -> dict[str, object]:
        messages = strategy.configure_evaluate(number, arrays, ConfigRecord({"split": split}), grid)
        return dict(strategy.aggregate_evaluate(number, grid.send_and_receive(messages)) or {})

    rounds, arrays = stock.settings.rounds, ArrayRecord(get_peft_model_state_dict(stock.model))
    before = evaluate(0, arrays, "val")
    result = strategy.start(
        grid, arrays, num_rounds=rounds, timeout=TIMEOUT, evaluate_config=ConfigRecord({"split": "val"})
    )
    validation = [before, *map(dict, result.evaluate_metrics_clientapp.values())]
    losses = {"val": validation, "test": evaluate(rounds, result.arrays, "test")}
    print(losses)
    if path := context.run_config["result"]:
        write_json(Path(str(path)), losses)


def _all_answered(replies: Iterable[Message]) -> list[Message]:
    replies = list(replies)
    for reply in replies:
        if reply.has_error():
            raise RuntimeError(f"a client failed: {reply.error.reason}")
    return replies
