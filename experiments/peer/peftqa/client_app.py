"""Each node trains and evaluates LoRA on one client's data."""

import random

from flwr.app import ArrayRecord, Context, Message, MetricRecord, RecordDict
from flwr.clientapp import ClientApp
from peft import get_peft_model_state_dict, set_peft_model_state_dict

from experiments.bench.stock import Feature, Stock

from .task import load_data, load_model

app = ClientApp()


@app.train()
def train(message: Message, context: Context) -> Message:
    stock, features = _prepare(message, context, "train")
    stock.train(random.sample(features, len(features)))
    arrays = ArrayRecord(get_peft_model_state_dict(stock.model))
    metrics = MetricRecord({"num-examples": len(features)})
    return Message(RecordDict({"arrays": arrays, "metrics": metrics}), reply_to=message)


@app.evaluate()
def evaluate(message: Message, context: Context) -> Message:
    stock, features = _prepare(message, context, str(message.content.config_records["config"]["split"]))
    metrics = MetricRecord({"loss": stock.evaluate(features), "num-examples": len(features)})
    return Message(RecordDict({"metrics": metrics}), reply_to=message)


def _prepare(message: Message, context: Context, split: str) -> tuple[Stock, list[Feature]]:
    experiment = str(context.run_config["experiment"])
    stock = load_model(experiment)
    set_peft_model_state_dict(stock.model, message.content.array_records["arrays"].to_torch_state_dict())
    return stock, load_data(experiment, int(context.node_config["partition-id"]), split)
