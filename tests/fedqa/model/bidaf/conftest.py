import pytest

from fedqa.model.bidaf.lexicon import Lexicon
from fedqa.model.words import load_pipeline


@pytest.fixture(scope="session")
def lexicon(words):
    return Lexicon(load_pipeline(words).vocab.vectors)
