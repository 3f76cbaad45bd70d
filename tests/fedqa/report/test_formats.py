from hypothesis import given
from hypothesis import strategies as st

from fedqa.report.formats import interval, number, printable, size


def test_the_unmeasured_differs_from_zero():
    assert (number(None), interval(None), size(None)) == ("–", "–", "–")
    assert (number(0), interval((0, 0)), size(0)) == ("0.0", "0.0 to 0.0", "0 bytes")


@given(st.text(st.characters(), max_size=40))
def test_any_name_fits_one_harmless_line(name):
    assert printable(name).isprintable()
    assert len(printable(name)) <= 28
    assert printable(name) == name or len(name) > 28 or not name.isprintable()


def test_long_names_in_a_series_stay_apart():
    assert printable("department" * 5 + "-1") != printable("department" * 5 + "-2")
