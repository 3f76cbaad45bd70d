"""What uncertainty and a threshold sweep add to evaluation, for one client's validation dialogues."""

import time
from collections.abc import Sequence
from dataclasses import fields, replace

from fedqa.config import Settings
from fedqa.data.shards import load_shards
from fedqa.model.backbone import Backbone
from fedqa.model.hardware import use_threads
from fedqa.tasks.reading.conversation import converse
from fedqa.tasks.reading.decoding import Calibration
from fedqa.tasks.reading.evidence import Model
from fedqa.tasks.reading.fitting import calibrate, choose_threshold
from fedqa.tasks.reading.outcomes import Scan
from fedqa.tasks.reading.rows import prediction_row
from fedqa.tasks.reading.task import Reading
from fedqa.tasks.reading.windows import Query

REPEATS = 3


def selection_costs(settings: Settings) -> dict[str, float]:
    """Times are those of the processor, with no layer cache, and the two sides take turns by dialogue."""
    settings = settings.model_copy(update={"cache": settings.cache.model_copy(update={"gigabytes": 0})})
    use_threads(settings)
    task = Reading(settings, Backbone(settings), load_shards(settings.data)[0])
    model, start = Model.of(task.trainable(task.describe(0)).fixed()), Calibration(polar=True)
    one_mask = replace(model, head=replace(model.head, masks=model.head.masks[:2]))
    seconds = [0.0, 0.0]
    for dialogue in task.shard.val * REPEATS:
        for side, reader in enumerate((model, one_mask)):
            began = time.process_time()
            for turn in converse(reader.read, settings, start, [dialogue]):
                prediction_row(turn, 0, start)
            seconds[side] += time.process_time() - began
    masks = settings.selection.masks
    added = (seconds[0] - seconds[1]) * masks / max(1, masks - 1)  # from none, and not from one
    return {"percent_added_by_masks": 100 * added / (seconds[0] - added), **_sweep(task, model, start)}


def _sweep(task: Reading, model: Model, start: Calibration) -> dict[str, float]:
    settings = task.settings.model_copy(update={"history": "combined"})
    passes: list[Query] = []

    class Counted(Model):
        def scan(self, queries: Sequence[Query]) -> list[Scan]:
            passes.extend(queries)
            return super().scan(queries)

    read = Counted(*(getattr(model, field.name) for field in fields(model))).remembering()
    swept = choose_threshold(read, settings, calibrate(read, settings, start, task.shard.val), task.shard.val)
    return {
        "sweep_turns": task.shard.count_turns()["val"] * (1 + len(swept.sweep)),
        "sweep_passes": len(passes),
    }
