from pathlib import Path

import pytest

from fedqa.report.terminal import print_summary


@pytest.fixture
def shown(capsys):
    def text(summary):
        print_summary(summary, Path("runs", "[red]one"))
        return " ".join(capsys.readouterr().out.split())

    return text


def test_the_table_has_each_client_and_the_cost_of_the_target(shown, summary):
    text = shown(summary)
    assert "history: combined" in text
    assert "news 55.0 48.0 to 62.0 40.0 5.0 41.0 40" in text
    assert "mean 50.0 45.0 to 55.0 40.0 5.0" in text
    assert "round 1, for 900.0 kB and 6 models" in text
    assert str(Path("runs", "[red]one", "report.html")) in text


def test_a_missed_target_is_said(shown, zero_shot):
    assert "not reached" in shown(zero_shot)


def test_names_carry_no_markup_or_escapes(shown, summary, client_scores):
    text = shown(summary | {"clients": {"[/b]:cat:\x1b[2J": client_scores}})
    assert r"[/b]:cat:\x1b[2J" in text


def test_many_clients_do_not_flood_the_terminal(shown, summary, client_scores):
    text = shown(summary | {"clients": {f"site-{number}": client_scores for number in range(1000)}})
    assert text.count("site-") == 20
    assert "and 980 more" in text


def test_the_table_has_the_scores_of_the_task(shown, summary, for_task):
    text = shown(for_task(summary, "rank"))
    assert "client MAP 95% interval untrained floor MRR P@1 questions" in text
    assert "news 55.0 48.0 to 62.0 40.0 5.0 41.0 33.0 40" in text and "history" not in text


def test_the_precision_reached_is_said(shown, summary, client_scores):
    reached = {"asked": 0.9, "precision": 0.95, "coverage": 0.5, "answers": 20}
    text = shown(summary | {"clients": {"news": client_scores | {"selective": reached}}})
    assert "answered 20 of 40 test questions (coverage 50%) and got 19 right" in text
