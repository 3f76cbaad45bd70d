import json
import shutil

import numpy as np
import pytest
import spacy
import torch
from hypothesis import example, given, settings
from hypothesis import strategies as st
from spacy.vectors import Vectors
from torch.testing import assert_close

import fedqa
from experiments.presets import resolve_settings
from fedqa.data.shards import load_shards
from fedqa.errors import InputError
from fedqa.experiment import load_settings
from fedqa.model.bidaf.encoder import Bidaf
from fedqa.model.patch import Patch

TINY = {"backbone": "bidaf", "bidaf.hidden": 8, "precision": "fp32", "device": "cpu", "threads": 1}
PASSAGE = "Ann rang the bell in 1924. It cost $300, and the fishermen of Zqx went home."
ASKED = {
    "Who rang the bell?": "Ann",
    "When did Ann ring it?": "in 1924",
    "What did it cost?": "$300",
    "Who went home?": "the fishermen of Zqx",
    "Why did Bob sing?": "",
}
TEXTS = st.lists(st.sampled_from(PASSAGE.split()), max_size=30).map(" ".join)


@pytest.fixture(scope="module")
def model(words):
    encoder = Bidaf(load_settings(changes=TINY | {"words": words}))
    return encoder, Patch("adapter", replacements=encoder.replaceable(torch.Generator().manual_seed(0)))


def pair(encoder, question="Who rang?", passage=PASSAGE):
    return encoder.tokenizer.pair(encoder.tokenizer.ids(question), encoder.tokenizer.ids(passage))


def write_rows(path, passages):
    rows = (
        {"passage": passage, "question": question, "answer": answer}
        for passage in passages
        for question, answer in ASKED.items()
    )
    path.write_text("\n".join(map(json.dumps, rows)))
    return str(path)


@torch.no_grad()
def test_features_owe_nothing_to_batch_mates_even_where_a_text_is_empty(model):
    encoder, patch = model

    @settings(max_examples=25)
    @given(st.lists(st.tuples(TEXTS, TEXTS), min_size=2, max_size=4))
    @example([("", ""), ("", "Ann"), ("Who", ""), (PASSAGE, PASSAGE)])
    def holds(texts):
        inputs = [pair(encoder, *two) for two in texts]
        for tokens, features in zip(inputs, encoder.encode(inputs, patch), strict=True):
            assert features.shape == (len(tokens), 96)
            assert_close(features, encoder.encode([tokens], patch)[0])

    holds()


@torch.no_grad()
def test_tokens_that_are_not_kept_are_not_read(model):
    encoder, patch = model
    [kept] = encoder.encode([pair(encoder)], patch, [np.arange(11)])
    assert kept.equal(encoder.encode([pair(encoder, passage="Ann rang the bell in 1924.")], patch)[0])


def test_every_weight_has_a_gradient_and_none_is_the_size_of_a_vocabulary(model):
    encoder, patch = model
    weights = {name: value.clone().requires_grad_() for name, value in patch.replacements.items()}
    encoder.encode([pair(encoder)], Patch("adapter", replacements=weights))[0].square().sum().backward()
    assert all(value.grad.any() for value in weights.values())
    assert sum(map(torch.numel, weights.values())) == 13_344


def test_dropout_acts_in_training_and_where_a_seed_asks_for_it(model):
    encoder, patch = model
    tokens = pair(encoder)
    assert not encoder.encode([tokens], patch)[0].equal(encoder.encode([tokens], patch)[0])
    with torch.no_grad():
        assert encoder.encode([tokens], patch)[0].equal(encoder.encode([tokens], patch)[0])
        first, again, other = (encoder.encode_with_dropout(tokens, patch, 0.1, seed) for seed in (1, 1, 2))
    assert first.equal(again) and not first.equal(other)


@torch.no_grad()
def test_bf16_is_close_to_fp32(model, words):
    encoder, patch = model
    rounded = Bidaf(load_settings(changes=TINY | {"words": words, "precision": "bf16"}))
    exact, close = (one.encode([pair(one)], patch)[0] for one in (encoder, rounded))
    assert 0 < (exact - close).norm() / exact.norm() < 0.03


@pytest.mark.parametrize(
    ("change", "serves"),
    [
        ({"method": "local", "seed": 1}, True),
        ({"bidaf.matches": False}, False),
        ({"precision": "bf16"}, False),
    ],
)
def test_it_serves_the_settings_that_would_build_it(model, words, change, serves):
    assert model[0].serves(load_settings(changes=TINY | {"words": words} | change)) == serves


def test_it_overfits_and_its_export_answers_without_the_pipeline(words, tmp_path, monkeypatch):
    monkeypatch.setattr("strategies.loop.write_run_report", lambda folder: None)
    file, own = write_rows(tmp_path / "bell.jsonl", [PASSAGE]), shutil.copytree(words, tmp_path / "words")
    changes = {f"data.clients.bell.{split}": file for split in ("train", "val", "test")}
    changes |= {"words": own, "rounds": 1, "train.epochs": 130, "bidaf.dropout": 0, "bidaf.hidden": 16}
    changes |= {"train.learning_rate": 0.01, "train.head_learning_rate": 0.003}
    assert fedqa.run(out=tmp_path / "run", set=TINY | changes)["macro_f1"] == 100

    folder = fedqa.export(tmp_path / "run", "bell", tmp_path / "model", with_backbone=True)
    shutil.rmtree(own)
    reader = fedqa.Reader.load(folder)
    assert {question: reader.conversation(PASSAGE).ask(question).text for question in ASKED} == ASKED


def test_vectors_other_than_those_it_was_trained_on_are_refused(words):
    with pytest.raises(InputError, match=r"trained on the word vectors of en_tiny-0\.9.*is en_tiny-1\.0\.0"):
        Bidaf(load_settings(changes=TINY | {"words": words}), "en_tiny-0.9")


def test_vectors_without_a_vocabulary_are_refused(tmp_path):
    pipeline = spacy.blank("en")
    pipeline.vocab.vectors = Vectors(data=np.ones((8, 4), np.float32), mode="floret", minn=2, maxn=3)
    pipeline.to_disk(tmp_path)
    with pytest.raises(InputError, match="needs a table of whole words"):
        Bidaf(load_settings(changes=TINY | {"words": tmp_path}))


def test_the_preset_keeps_the_copies_of_a_passage_in_one_split_of_one_client(tmp_path):
    passages = [f"{PASSAGE} Page {number}." for number in range(12)]
    files = [
        write_rows(tmp_path / "plain.jsonl", passages),
        write_rows(tmp_path / "spaced.jsonl", [passage.replace(". ", " .  ") for passage in passages]),
    ]
    shards = load_shards(resolve_settings("bidaf", files).data)
    splits = [split for shard in shards for split in (shard.train, shard.val, shard.test)]
    held = [{"".join(dialogue.passage.split()) for dialogue in split} for split in splits]
    assert list(map(len, held)) == [2, 1, 1] * 3 and len(set().union(*held)) == 12
