import pytest

from fedqa.data.template.question import Question
from fedqa.data.wording import wording


@pytest.mark.parametrize(
    "spellings",
    [
        ("What is COVID-19?", "what is COVID 19", "What is (COVID-19)?", "What is “covid\u201319” ?"),
        ("What's an e-mail?", "What\u2019s an email…", "What\u00b4s an e\u200bmail", "Whats - an e mail."),
        ("Is 1,000 due on May 5, 2020?", "Is 1000 due on May 5 2020"),
        ("Open 9-5 and/or late?", "Open 9\u20135 and / or late"),
    ],
)
def test_case_spacing_and_punctuation_make_no_other_question(spellings):
    assert len(set(map(wording, spellings))) == 1
    assert len({Question("", text).group for text in spellings}) == 1


def test_symbols_and_numbers_tell_questions_apart():
    written = "C|C++|C#|C--|1.5|15|1,5|1/5|1-5|1:30|1 30|130|5|-5|.5|5%|$5|A|A-|A+|A*|v|-v|कम|काम"
    names = written.split("|")
    assert len({wording(f"What is {name}?") for name in names}) == len(names)
    assert wording("?") != wording("!")
