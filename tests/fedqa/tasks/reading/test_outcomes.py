import numpy as np
import pytest
import torch
from transformers import AutoTokenizer

from fedqa.model.head import PLACES, Head
from fedqa.model.tokenizer import Tokenizer
from fedqa.tasks.reading.outcomes import outcome_logits, scan_windows, token_places
from fedqa.tasks.reading.passage import tokenize_passage


def test_windows_make_one_distribution():
    polar_bias, place_bias = torch.tensor([0.25, 0.8]).logit(), torch.tensor([0.0, 10.0])
    head = Head(torch.ones(2, 1), torch.zeros(2), torch.zeros(2, 1), polar_bias, place_bias, torch.ones(1, 1))
    windows = [torch.tensor([[5.0], [9], [1], [2], [9]]), torch.tensor([[4.0], [9], [9], [3], [9]])]
    scan = scan_windows(head, windows, [slice(2, 4), slice(3, 4)], question_place=1)
    logits = outcome_logits(head, scan, np.array([0, 1, 0]))
    assert logits[0, 0, [0, 3, 4, 5]].tolist() == [4, 1, 12, 3]
    assert logits[0, 1].softmax(-1)[1:3].tolist() == pytest.approx([0.25 * 0.8, 0.25 * 0.2], rel=1e-4)


def test_places_tell_the_answer_from_its_sentence_and_its_neighbours(backbone_of):
    tokenizer = Tokenizer(AutoTokenizer.from_pretrained(backbone_of("bert")), 512)
    passage = tokenize_passage(tokenizer, "a. a the a. a. a.")
    assert token_places(passage, (5, 8)).tolist() == [4, 4, 5, PLACES, 10, 10, 6, 6, 7, 7]
    assert not token_places(passage, None).any()
