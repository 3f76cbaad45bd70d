"""One client's finished model as a folder of its own."""

import difflib
import tempfile
from pathlib import Path

from fedqa.config import Settings
from fedqa.errors import InputError
from fedqa.files import read_json, write_atomically
from fedqa.model.encoder import encoder_class
from fedqa.model.finished import BUNDLED_BACKBONE, read_model_folder, write_model_folder
from fedqa.model.peft_adapter import save_peft_adapter
from fedqa.payload import read_payload
from fedqa.report.card import model_card
from fedqa.report.results import ClientScores, read_result


def export(
    run: str | Path, client: str, out: str | Path, with_backbone: bool = False, evaluation: str | None = None
) -> Path:
    """Does what `fedqa export` does. The folder holds weights and scores, and no text from the data."""
    home = finished_run(run)
    # A client that missed the last test may still hold the model of an earlier one.
    names = read_json(home / "summary.json")["clients"]
    finished = {
        name: home / "clients" / name for name in names if (home / "clients" / name / "model.bin").exists()
    }
    if client not in finished:
        nearest = difflib.get_close_matches(client, finished, n=10, cutoff=0)
        raise InputError(f"{run} has no client '{client}'; it has {', '.join(nearest) or 'none here'}")
    folder = finished[client]
    if evaluation is not None:
        tested = read_json(folder / "scores.json")["round"]
        places = (path.parent for path in sorted(folder.glob("evaluations/*/changes.json")))
        evaluations = {
            place.name: place for place in places if read_json(place / "scores.json")["round"] == tested
        }
        if evaluation not in evaluations:
            raise InputError(
                f"{run} has no evaluation '{evaluation}' of its present model; "
                f"it has {', '.join(evaluations) or 'none'}"
            )
        folder = evaluations[evaluation]
    return export_client(folder, claim_model_folder(out), with_backbone)


def exported_task(model: str | Path) -> str:
    return read_model_folder(Path(model).expanduser()).fields["settings"]["task"]


def finished_run(run: str | Path) -> Path:
    folder = Path(run).expanduser()
    if not (folder / "summary.json").is_file():
        raise InputError(f"{run} holds no finished run; run its command again to finish it")
    return folder


def coordinated_run(run: str | Path) -> Path:
    """A finished run with its settings and shared weights, which a site's folder lacks."""
    if not ((folder := finished_run(run)) / "config.toml").exists():
        raise InputError(f"{run} is a site's side of a run; its settings and weights are at the coordinator")
    return folder


def claim_model_folder(out: str | Path) -> Path:
    folder = Path(out).expanduser().resolve()
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise InputError(f"{out} is in use; give a new or empty folder as --out")
    folder.parent.mkdir(parents=True, exist_ok=True)
    return folder


def export_client(client_folder: Path, folder: Path, with_backbone: bool) -> Path:
    packed = read_payload(client_folder / "model.bin")
    settings, revision = packed.fields["settings"], packed.fields["revision"]
    with tempfile.TemporaryDirectory(dir=folder.parent, prefix=".") as scratch:
        draft = Path(scratch) / "model"
        write_model_folder(packed, draft)
        # No stock model has the head that chooses templates.
        is_lora = settings["patch"]["kind"] == "lora" and settings["task"] != "template"
        has_adapter = is_lora and save_peft_adapter(packed, draft / "adapter")
        if with_backbone:
            saved = Settings.model_validate(settings)
            encoder_class(saved).bundle(saved, revision, draft / BUNDLED_BACKBONE)
        scores = read_result(client_folder / "scores.json", ClientScores)
        write_atomically(draft / "README.md", model_card(packed.fields, scores, has_adapter))
        folder.mkdir(exist_ok=True)
        # model.json goes last: a folder that has it is whole.
        for part in sorted(draft.iterdir(), key=lambda part: part.name == "model.json"):
            part.rename(folder / part.name)
    return folder
