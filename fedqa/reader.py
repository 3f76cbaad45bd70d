"""An exported model, ready to answer."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from fedqa.data.dialogue import Dialogue
from fedqa.data.limits import PASSAGE_CHARACTERS
from fedqa.errors import InputError
from fedqa.experiment import load_settings
from fedqa.model.backbone import Backbone
from fedqa.model.hardware import choose_device, is_fast
from fedqa.model.replaceable import WHOLE
from fedqa.payload import Payload
from fedqa.selection.policies import answering_policy
from fedqa.tasks.reading.conversation import Heard, converse, next_query
from fedqa.tasks.reading.decoding import Calibration, Prediction, predict
from fedqa.tasks.reading.evidence import Model
from fedqa.tasks.reading.finished import BUNDLED_BACKBONE, read_model_folder, replaced_parts, unpack_model
from fedqa.tasks.reading.rows import prediction_row


class Reader:
    """Not for two threads at once: give each its own."""

    def __init__(self, model: Model, calibration: Calibration) -> None:
        self.model, self.calibration = model, calibration

    @classmethod
    def load(
        cls,
        path: str | Path,
        device: str = "auto",
        precision: str | None = None,
        plugins: Sequence[str | Path] = (),
    ) -> "Reader":
        """Opens a folder written by `fedqa export` or `fedqa join`.

        It computes in the run's precision, which gives the run's answers, unless that is slow here.
        `plugins` are needed only for a history policy of your own.
        """
        folder = Path(path).expanduser()
        bundled = folder / BUNDLED_BACKBONE
        return cls.of(
            read_model_folder(folder), device, precision, bundled if bundled.is_dir() else None, plugins
        )

    @classmethod
    def of(
        cls,
        packed: Payload,
        device: str = "auto",
        precision: str | None = None,
        bundled: Path | None = None,
        plugins: Sequence[str | Path] = (),
    ) -> "Reader":
        own = {
            "method": "zero-shot",  # nothing trains here, so a plugin's file is not needed
            "selection.train_history": None,
            "plugins": [str(path) for path in plugins],
            "device": device,
            "exact": False,
            "precision": precision or packed.fields["precision"],
            "cache.gigabytes": 0,
        }
        if precision is None and not is_fast(packed.fields["precision"], choose_device(device)):
            own["precision"] = "fp32"
        if packed.fields["settings"]["history"] == "gold":  # in use there are no gold answers
            own["history"] = "all"
        if bundled:
            own["backbone"] = bundled
        if precision == "int8" and replaced_parts(packed) & WHOLE:
            raise InputError("this model brings its own backbone weights, which do not run in int8")
        settings = load_settings(changes=packed.fields["settings"] | own)
        backbone = Backbone(settings, None if bundled else packed.fields["revision"], replaced_parts(packed))
        return cls(*unpack_model(packed, settings, backbone))

    def conversation(self, passage: str) -> "Conversation":
        return Conversation(self, passage)

    def answer_all(self, dialogues: Sequence[Dialogue]) -> Iterator[dict[str, Any]]:
        """One row for each turn, as in a run's predictions.jsonl."""
        places: dict[str, int] = {}
        for turn in converse(self.model.read, self.model.settings, self.calibration, dialogues):
            shown = replace(turn, prediction=turn.prediction.shown())
            yield prediction_row(
                shown, places.setdefault(turn.dialogue.passage, len(places)), self.calibration
            )


class Conversation:
    """Questions about one passage. Each is read with the earlier ones and the answers that were kept."""

    def __init__(self, reader: Reader, passage: str) -> None:
        if not passage.strip():
            raise InputError("the passage is empty")
        if len(passage) > PASSAGE_CHARACTERS:
            raise InputError(f"the passage is over the limit of {PASSAGE_CHARACTERS:,} characters")
        self._reader, self.passage = reader, passage
        self._questions: list[str] = []
        self._answers: list[Heard] = []

    def ask(self, question: str) -> Prediction:
        if not question.strip():
            raise InputError("the question is empty")
        model = self._reader.model
        query = next_query(model.settings, self.passage, [*self._questions, question], self._answers)
        prediction = predict(
            model.read([query])[0], self._reader.calibration, answering_policy(model.settings)
        )
        self._questions.append(question)
        self._answers.append(prediction.answer if prediction.kept else None)
        return prediction.shown()
