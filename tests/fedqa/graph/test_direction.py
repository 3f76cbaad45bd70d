import pytest


@pytest.mark.parametrize(
    "fact, question",
    [
        (":Bob :parent :Ann", "Is {} the parent of {}?"),
        (":Bob :parent :Ann", "Is {} {}'s parent?"),
        (":Bob :parent :Ann", "Is the parent of {1} {0}?"),
        (":Bob :parent :Ann", "Does {1} have the parent {0}?"),
        (":Ann :parentOf :Bob", "Is {} the parent of {}?"),
        (":Ann :influenced :Bob", "Did {} influence {}?"),
        (":Ann :influenced :Bob", "Was {1} influenced by {0}?"),
        (":Bob :influencedBy :Ann", "Did {} influence {}?"),
        (":Bob :mentor :Ann", "Did {} mentor {}?"),
        (":Ann :worksFor :Bob", "Does {} work for {}?"),
        (":Ann :locatedIn :Bob", "Is {} located in {}?"),
    ],
)
def test_a_fact_holds_only_the_way_round_that_is_asked(ask, fact, question):
    facts = f":Ann a :Thing . :Bob a :Thing . {fact}"
    for names, truth in ((("Ann", "Bob"), "yes"), (("Bob", "Ann"), "no")):
        assert ask(facts, question.format(*names), 151)[0] == [truth]


KIN = ":Ann a :Thing . :Bob a :Thing . "


@pytest.mark.parametrize(
    "facts, question",
    [
        (":Bob :manager :Ann", "Who is the manager of {}?"),
        (":Bob :manager :Ann", "Who is {}'s manager?"),
        (":Bob :manager :Ann", "Which managers does {} have?"),
        (":Bob :manager :Ann", "Who manages {}?"),
        (":Bob :manager :Ann", "By the way, who manages {}?"),
        (":Bob :manager :Ann", "By whom is {} managed?"),
        (":Bob :managedBy :Ann", "Who is the manager of {}?"),
        (":Ann :managed :Bob", "Who is the manager of {}?"),
        (":Ann :manager :Bob", "Whose manager is {}?"),
        (":Ann :manager :Bob", "Who is {} the manager of?"),
        (":Ann :manager :Bob", "Whom does {} manage?"),
        (":Ann :parentOf :Bob", "Who is the parent of {}?"),
        (KIN + ":Ann :mentor :Bob", "Who has the mentor {}?"),
        (KIN + ":Ann :mentor :Bob", "Who has {} as a mentor?"),
        (KIN + ":Ann :influenced :Bob", "Who has influenced {}?"),
        (KIN + ":Bob :influenced :Ann", "Who was influenced by {}?"),
        (KIN + ":Bob :influencedBy :Ann", "Who was {} influenced by?"),
        (KIN + ":Bob :worksFor :Ann", "Who does {} work for?"),
    ],
)
def test_a_list_runs_only_the_way_round_that_is_asked(ask, facts, question):
    for numbers in ((1, 2, 11, 5, 3), (2, 1, 11, 5, 3)):
        assert ask(facts, question.format("Bob"), *numbers) == (["Ann"], [])
        assert ask(facts, question.format("Ann"), *numbers) is None


def test_so_do_a_count_and_a_path(ask):
    facts = ":Ann :manager :Bob ; :birthplace :Rome . :Cy :manager :Bob"
    assert ask(facts, "How many managers does Bob have?", 101, 111, 105) is None
    assert ask(facts, "How many does Bob manage?", 101) == (["2"], [])
    assert ask(facts, "What is the birthplace of the manager of Bob?", 5, 3) is None
