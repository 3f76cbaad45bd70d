"""Opening an exported model of any task."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, ClassVar, Self

from fedqa.errors import InputError
from fedqa.experiment import load_settings
from fedqa.model.encoder import load_encoder
from fedqa.model.finished import BUNDLED_BACKBONE, read_model_folder, replaced_parts, unpack_model
from fedqa.model.hardware import choose_device, is_fast
from fedqa.model.replaceable import WHOLE
from fedqa.model.trainable import Fixed
from fedqa.payload import Payload
from fedqa.systems import SCRATCH
from fedqa.tasks import exported_class
from fedqa.tasks.task import Fitted


class Exported(ABC):
    """Not for two threads at once: give each its own."""

    task: ClassVar[str]

    @abstractmethod
    def __init__(self, model: Fixed, fitted: Fitted) -> None: ...

    @abstractmethod
    def answer_all(self, items: Sequence[Any]) -> Iterator[dict[str, Any]]:
        """One row for each question, as in a run's predictions.jsonl."""

    @classmethod
    def load(
        cls,
        path: str | Path,
        device: str = "auto",
        precision: str | None = None,
        plugins: Sequence[str | Path] = (),
    ) -> Self:
        """Opens a folder written by `fedqa export` or `fedqa join`.

        It computes in the run's precision, which gives the run's answers, unless that is slow here.
        `plugins` are needed only for a history policy of your own.
        """
        folder = Path(path).expanduser()
        packed, bundled = read_model_folder(folder), folder / BUNDLED_BACKBONE
        if (task := packed.fields["settings"]["task"]) != cls.task:
            raise InputError(
                f"{path} is a model for task={task}, which fedqa.{exported_class(task).__name__} opens"
            )
        return cls.of(packed, device, precision, bundled if bundled.is_dir() else None, plugins)

    @classmethod
    def of(
        cls,
        packed: Payload,
        device: str = "auto",
        precision: str | None = None,
        bundled: Path | None = None,
        plugins: Sequence[str | Path] = (),
    ) -> Self:
        saved = packed.fields["settings"]
        own = {
            "method": idle_method(saved["backbone"]),
            "selection.train_history": None,
            "plugins": [str(path) for path in plugins],
            "device": device,
            "exact": False,
            "precision": precision or packed.fields["precision"],
            "cache.gigabytes": 0,
        }
        if precision is None and not is_fast(packed.fields["precision"], choose_device(device)):
            own["precision"] = "fp32"
        if saved["history"] == "gold":  # in use there are no gold answers
            own["history"] = "all"
        if precision == "int8" and replaced_parts(packed) & WHOLE:
            raise InputError("this model brings its own backbone weights, which do not run in int8")
        settings = load_settings(changes=saved | own)
        backbone = load_encoder(settings, packed.fields["revision"], replaced_parts(packed), bundled)
        return cls(unpack_model(packed, settings, backbone), packed.fields["calibration"])


def idle_method(backbone: str) -> str:
    """A built-in one to stand in where nothing trains, so that a method's plugin is not needed."""
    return "local" if backbone in SCRATCH else "zero-shot"
