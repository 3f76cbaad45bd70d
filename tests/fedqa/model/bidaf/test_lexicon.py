from fedqa.model.words import load_pipeline


def test_a_word_outside_the_vocabulary_has_its_spelling_alone(lexicon):
    vectors, spellings, _ = lexicon.look_up(["the", "The", "Zqxé", "abcdefgh-----stuvwxyz"])
    assert vectors[0].any() and (vectors[0] == vectors[1]).all()
    assert not vectors[2:].any()
    spelt = [bytes(row).rstrip(b"\0").decode() for row in spellings.tolist()]
    assert spelt == ["the", "The", "Zqxé", "abcdefghstuvwxyz"]


def test_two_codings_of_a_word_are_one_word(lexicon):
    for column in lexicon.look_up(["café", "cafe\u0301", "'s", "’s"]):
        assert (column[::2] == column[1::2]).all()


def test_the_vocabulary_keeps_no_word_of_a_client(lexicon, words):
    lexicon.look_up(["zqxprivate"])
    assert "zqxprivate" not in load_pipeline(words).vocab.strings
