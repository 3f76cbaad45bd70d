"""A tiny spaCy pipeline, for tests: random word vectors, and an untrained tagger and parser."""

import re
from pathlib import Path

import numpy as np

DATA = Path(__file__).parents[1] / "fedqa" / "data"
WIDTH = 16
LABELS = {"tagger": ("NN", "VB", "IN"), "parser": ("nsubj", "dobj", "prep")}
TOKEN_ENCODER = {
    "@architectures": "spacy.HashEmbedCNN.v2",
    "width": 8,
    "depth": 1,
    "embed_size": 50,
    "window_size": 1,
    "maxout_pieces": 2,
    "subword_features": False,
    "pretrained_vectors": False,
}


def build_pipeline(folder: Path) -> Path:
    """Its vocabulary is that of the sample corpora, in lower case."""
    import spacy
    from spacy.vectors import Vectors

    samples = (path.read_text(encoding="utf-8") for path in sorted(DATA.glob("**/sample/*.*")))
    words = sorted({word for text in samples for word in re.findall(r"[a-z]+", text.lower())})
    pipeline = spacy.blank("en")
    pipeline.meta |= {"name": "tiny", "version": "1.0.0"}
    for name, labels in LABELS.items():
        component = pipeline.add_pipe(name, config={"model": {"tok2vec": TOKEN_ENCODER}})
        for label in labels:
            component.add_label(label)  # type: ignore[attr-defined]
    state = np.random.get_state()  # spaCy draws its first weights from numpy's global generator
    np.random.seed(0)
    pipeline.initialize()
    vectors = np.random.standard_normal((len(words), WIDTH)).astype(np.float32)
    np.random.set_state(state)
    pipeline.vocab.vectors = Vectors(strings=pipeline.vocab.strings, data=vectors, keys=words)
    pipeline.to_disk(folder)
    return folder
