import numpy as np
import pytest
import torch

from fedqa.errors import InputError
from fedqa.experiment import load_settings
from fedqa.model.patch import Patch
from fedqa.model.tree_lstm.encoder import TreeLstm


@pytest.fixture(scope="module")
def settings(words):
    return load_settings(changes={"task": "template", "backbone": "tree-lstm", "words": words})


def test_any_text_becomes_one_tree(settings):
    for tree in TreeLstm(settings).parse(("?", "Who is it? And who was it.  Tell me!", "誰 🙂 \x00")):
        (root,) = np.flatnonzero(tree.parents < 0)
        others = tree.parents >= 0
        assert tree.depths[root] == 0
        assert (tree.depths[others] == tree.depths[tree.parents[others]] + 1).all()
        assert np.isfinite(tree.inputs).all()


def test_a_name_has_no_word_vector_but_the_first_word_has(settings):
    (tree,) = TreeLstm(settings).parse(("Who directed Winter",))
    assert tree.inputs[:, :16].any(1).tolist() == [True, True, False]


def test_a_bundled_pipeline_gives_the_same_states(settings, tmp_path):
    encoder = TreeLstm(settings)
    TreeLstm.bundle(settings, encoder.revision, tmp_path / "words")
    elsewhere = settings.model_copy(update={"words": "not_installed"})
    patch = Patch.of("adapter", encoder.replaceable(torch.Generator().manual_seed(0)))
    states = (
        one.encode(one.parse(("Who directed Ember Road?",)), patch)
        for one in (encoder, TreeLstm(elsewhere, encoder.revision, None, tmp_path / "words"))
    )
    assert torch.equal(*states)


def test_other_word_vectors_are_refused(settings):
    with pytest.raises(InputError, match="word vectors of en_other-2"):
        TreeLstm(settings, "en_other-2")
