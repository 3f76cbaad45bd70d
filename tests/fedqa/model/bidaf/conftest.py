import pytest

from experiments.tiny_words import build_pipeline
from fedqa.model.bidaf.lexicon import Lexicon
from fedqa.model.words import load_pipeline


@pytest.fixture(scope="session")
def words(tmp_path_factory):
    return str(build_pipeline(tmp_path_factory.mktemp("words")))


@pytest.fixture(scope="session")
def lexicon(words):
    return Lexicon(load_pipeline(words).vocab.vectors)
