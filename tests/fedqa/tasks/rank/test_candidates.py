from fedqa.data.rank.question import Question, in_tie_order
from fedqa.tasks.rank.candidates import against_whole_faq, shortlisted, training_lists
from fedqa.tasks.rank.keywords import Keywords

ANSWERS = ["red apples", "red wine", "green tea", "black coffee", "white bread", "red roses"]


def asked(text, *right, group=None, answers=ANSWERS, in_faq=True):
    return Question(text, text, in_tie_order(answers), right, group or text, in_faq)


TAUGHT = [asked("which red fruit", ANSWERS[0]), *(asked(f"q{n}", ANSWERS[n]) for n in range(1, 5))]


def test_a_faq_trains_against_its_hardest_negative_and_never_against_a_held_out_answer():
    lists = training_lists(TAUGHT, negatives=2)
    assert [len(one.candidates) for one in lists] == [3] * 5
    assert {"red apples", "red wine"} < set(lists[0].candidates)
    assert not any("red roses" in one.candidates for one in training_lists(TAUGHT, negatives=9))


def test_the_answer_of_a_question_that_says_the_same_is_no_negative():
    questions = [asked("a", *ANSWERS[:2], group="a"), asked("b", ANSWERS[0], group="a"), TAUGHT[2]]
    assert set(training_lists(questions, negatives=9)[1].candidates) == {"red apples", "green tea"}


def test_a_long_table_is_dealt_into_lists_without_repeating_a_negative():
    texts = list(map(str, range(50)))
    lists = training_lists(
        [asked("q", *texts[:5], answers=texts, in_faq=False), asked("none", in_faq=False)], 7
    )
    assert [(len(one.right), len(one.candidates)) for one in lists] == [(3, 10)] * 3
    assert len({text for one in lists for text in one.candidates}) == 5 + 21


def test_a_shortlist_keeps_the_answer_and_what_looks_like_the_question():
    (short,) = shortlisted([asked("anything red", "green tea")], 3)
    assert set(short.candidates) == {"green tea", "red apples", "red wine", "red roses"}


def test_a_test_file_of_its_own_is_ranked_against_the_other_files_answers_too():
    tested = [asked("new", "blue sky", answers=["blue sky"])]
    assert set(against_whole_faq(tested, [*TAUGHT, *tested])[0].candidates) == {*ANSWERS, "blue sky"}


def test_keywords_cope_without_words():
    for question in (asked("the?"), asked("zebra"), asked("red", answers=["!", "a"])):
        assert not Keywords([question]).scores(question).any()


def test_a_question_of_two_faq_files_has_the_correct_answers_of_both():
    held = [
        Question("1", "Where?", ("Here", "Now"), ("Here",), in_faq=True),
        Question("1", "where", ("There", "Then"), ("There",), in_faq=True),
    ]
    (asked,) = against_whole_faq(held[:1], held)
    assert (len(asked.candidates), set(asked.right)) == (4, {"Here", "There"})
