"""The spaCy pipeline that gives FedQA's own backbones their fixed vocabulary, word vectors and parses."""

from functools import cache
from pathlib import Path
from typing import Any

from fedqa.errors import InputError


@cache
def load_pipeline(name: str) -> Any:
    """By package name or folder. Nothing is downloaded."""
    try:
        import spacy
    except ImportError:
        raise InputError("this backbone needs spaCy: pip install 'fedqa[words]'") from None
    try:
        pipeline = spacy.load(name, exclude=["ner", "lemmatizer"])
    except OSError:
        raise InputError(
            f"words={name} is no installed spaCy pipeline and no folder of one; "
            f"`python -m spacy download {name}` installs a public one"
        ) from None
    if not pipeline.vocab.vectors_length:
        raise InputError(f"words={name} has no word vectors; en_core_web_md has")
    return pipeline


def pipeline_revision(pipeline: Any) -> str:
    return "{lang}_{name}-{version}".format_map(pipeline.meta)


def open_pipeline(name: str, revision: str | None, bundled: Path | None = None) -> Any:
    """The one that a model was trained on, if it names its `revision`: other vectors would give nonsense."""
    pipeline = load_pipeline(str(bundled or name))
    if revision not in (None, pipeline_revision(pipeline)):
        raise InputError(
            f"the model was trained on the word vectors of {revision}, but {bundled or name} is "
            f"{pipeline_revision(pipeline)}; install those, or export the model with --with-backbone"
        )
    return pipeline
