import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fedqa.data.names import safe_names


@pytest.mark.parametrize(
    ("label", "name"),
    [
        ("Human Resources", "Human Resources"),
        ("Köln", "Köln"),
        ("../x", "x"),
        ("C:\\sales", "C-sales"),
        ("..", "client"),
        ("=SUM(A1)", "SUM(A1)"),
        ("CON", "_CON"),
        ("lpt1.old", "_lpt1.old"),
        ("Acme Inc.", "Acme Inc"),
    ],
)
def test_a_label_becomes_a_safe_name(label, name):
    assert safe_names([label]) == {label: name}


def test_names_differ_even_where_case_is_ignored():
    assert safe_names(["hr", "../hr", "HR"]) == {"HR": "HR", "hr": "hr-2", "../hr": "hr-3"}


@settings(max_examples=150)
@given(st.sets(st.text("aA./\\-2 \0é:", max_size=4) | st.text(max_size=80), max_size=8))
def test_any_labels_give_distinct_single_folders(labels):
    names = safe_names(labels).values()
    assert len({name.casefold() for name in names}) == len(labels)
    for name in names:
        assert re.fullmatch(r'[^<>:"/\\|?*\x00-\x1f]+', name)
        assert name == name.strip(". ")
        assert len(name.encode()) <= 255
