from fedqa.report.analyses.evaluations import by_history, by_masks
from fedqa.report.analyses.tested import read_evaluations
from fedqa.report.client import write_client_report

ROWS = [{}, {}]


def lines(section):
    return {head: [(line.label, line.f1) for line in table] for head, table in section.tables.items()}


def test_only_tests_of_one_model_that_differ_in_one_setting_share_a_table(tested_with):
    own = tested_with(ROWS, selection={"masks": 10})
    tested_with(ROWS, {}, selection={"masks": 10})
    for masks, f1 in ((20, 56), (3, 54)):
        tested_with(ROWS, {"selection.masks": masks}, selection={"masks": masks}, f1=f1)
    tested_with(ROWS, {"history": "gold"}, history="gold", f1=60)
    tested_with(ROWS, {"history": "none"}, history="none", round=1)
    tested_with(ROWS, {"history": "all", "data.max_test": 9}, history="all", f1=30)
    tested_with(ROWS, {"data.max_test": 9}, f1=33)
    evaluations = read_evaluations(own)
    assert lines(by_masks(own, evaluations)) == {"Masks": [("3", 54), ("10 (this run)", 55), ("20", 56)]}
    assert lines(by_history(own, evaluations)) == {
        "History": [("combined (this run)", 55), ("gold (unrealistic)", 60)],
        "History, data.max_test=9": [("all", 30), ("combined", 33)],
    }


def test_the_page_gives_the_command_until_it_has_been_run(tested_with):
    def page(tested):
        return write_client_report(tested.folder).read_text(encoding="utf-8")

    own = tested_with(ROWS)
    assert "fedqa evaluate DIR --analyses" in page(own)
    tested_with(ROWS, {"history": "all"}, history="all")
    assert "--analyses" not in page(tested_with(ROWS, {"selection.masks": 3}, selection={"masks": 3}))
    assert "--analyses" not in page(own)


def test_a_run_that_keeps_every_answer_shows_selection_from_its_evaluation(tested_with):
    own = tested_with(ROWS, history="soft")
    tested_with([{"kept": False}, {"kept": True}], {"history": "combined"})
    page = write_client_report(own.folder).read_text(encoding="utf-8")
    assert "Under the policy “combined”, the model kept 1 of 2 answers" in page
