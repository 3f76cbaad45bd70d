import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fedqa.config import ReadingSettings
from fedqa.data.dialogue import Answer
from fedqa.experiment import load_settings
from fedqa.model.backbone import Backbone
from fedqa.tasks.reading.loss import make_example
from fedqa.tasks.reading.outcomes import WORDLESS
from fedqa.tasks.reading.windows import Query, lay_out

SENTENCES = [f"The cat number {number} sat by the door." for number in range(60)]


@pytest.fixture(scope="module", params=["roberta", "deberta-v2"])
def loaded(request, backbone_of):
    changes = {"backbone": backbone_of(request.param), "reading.window": 96, "train.passage_tokens": 30}
    chosen = load_settings(changes=changes | {"cache.gigabytes": 0})
    return Backbone(chosen), chosen


@settings(max_examples=60)
@given(
    st.integers(0, 60), st.integers(1, 200), st.integers(0, 200), st.integers(32, 600), st.integers(0, 300)
)
def test_each_token_has_one_owner_and_every_window_fits(loaded, sentences, asked, heard, size, overlap):
    query = Query(" ".join(SENTENCES[:sentences]), "why " * asked, (("who", "cat " * heard),) * 3)
    passage, windows = lay_out(loaded[0].tokenizer, ReadingSettings(window=size, overlap=overlap), query)
    assert all(len(window.tokens) <= min(size, 512) for window in windows)
    owned = [window.tokens.ids[token + window.shift] for window in windows for token in window.owned]
    assert owned == passage.ids.tolist()


def test_the_oldest_history_goes_first(loaded):
    def ids(*history):
        query = Query("The cat sat.", "Who?", history)
        return lay_out(loaded[0].tokenizer, ReadingSettings(window=96), query)[1][0].tokens.ids.tolist()

    old, new = ("Where?", "the door " * 40), ("When?", "now")
    assert ids(old, new) == ids(new) != ids()


@settings(max_examples=40)
@given(st.integers(0, 57), st.integers(1, 3), st.none() | st.integers(0, 9))
def test_the_target_is_the_answer_whatever_is_dropped(loaded, first, count, seed):
    backbone, chosen = loaded
    text, wanted = " ".join(SENTENCES), " ".join(SENTENCES[first : first + count])[4:-1]
    answer = Answer("span", wanted, text.index(wanted), text.index(wanted) + len(wanted))
    random = None if seed is None else np.random.default_rng(seed)
    example = make_example(backbone, chosen, [Query(text, "Who sat?")], answer, random, "Who " * 9)
    outcomes, rewritten = (
        [
            *WORDLESS,
            *np.concatenate([tokens.ids[keep][owned] for tokens, keep, owned in zip(*one[:3], strict=True)]),
        ]
        for one in (*example.passes, example.rewritten)
    )
    assert outcomes == rewritten
    assert outcomes[example.start : example.end + 1] == backbone.tokenizer.ids(" " + wanted).tolist()
    whole = len(WORDLESS) + len(backbone.tokenizer.ids(" " + text))
    assert len(outcomes) == whole if seed is None else len(outcomes) < whole / 2
