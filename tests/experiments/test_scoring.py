import pytest

from experiments.scoring import score_file
from fedqa.data.read import read_dialogues
from fedqa.data.sources import SAMPLE_CORPUS
from fedqa.errors import InputError
from fedqa.files import read_json, write_json, write_json_lines
from fedqa.scores.submission import submission_text

GOLD = SAMPLE_CORPUS / "vet.json"
OUR_NAMES = {
    "exact": "em",
    "total": "turns",
    "HEQ": "heq_q",
    "DHEQ": "heq_d",
    "yes/no": "yes_no_accuracy",
    "followup": "followup_accuracy",
    "unanswerable_acc": "unanswerable_accuracy",
}


def perfect_rows(dialogues):
    return [
        {"dialogue": dialogue.id, "turn": place, "id": turn.id, "question": turn.question}
        | {"kind": turn.answer.kind, "answer": turn.answer.text}
        for dialogue in dialogues
        for place, turn in enumerate(dialogue.turns, 1)
    ]


@pytest.mark.parametrize(
    "name",
    [
        "coqa-dev.synthetic.json",
        "coqa-dev.public.json",
        "coqa-multiref.synthetic.json",
        "doqa-cooking-test.synthetic.jsonl",
        "doqa-cooking-test.marcqap.jsonl",
        "doqa-travel-test.marcqap.jsonl",
        "squad2-half.synthetic.json",
        "squad2-half.bert.json",
    ],
)
def test_every_figure_of_the_official_scripts_is_matched(shared_data, name):
    entry = read_json(shared_data / "scoring" / "expected.json")[name]
    figures = score_file(shared_data / entry["gold"], shared_data / entry["predictions"])
    assert figures["gold_turns"] - figures["covered_turns"] == entry.get("missing_predictions", 0)
    if entry["scorer"] == "coqa":
        groups = figures["domains"] | {"overall": figures}
        assert groups.keys() == entry["unrounded"].keys()
        for domain, expected in entry["unrounded"].items():
            assert {key: groups[domain][key] for key in expected} == pytest.approx(expected, abs=1e-6)
        for domain, expected in entry.get("human_unrounded", {}).items():
            human = groups[domain]["human_f1"], groups[domain]["human_em"]
            assert human == pytest.approx((expected["f1"], expected["em"]), abs=1e-6)
        return
    for official_name, expected in entry["official"].items():
        prefix, _, rest = official_name.partition("Ans_")
        group = figures[{"Has": "answerable", "No": "unanswerable"}[prefix]] if rest else figures
        key = rest or official_name
        assert group[OUR_NAMES.get(key, key)] == pytest.approx(expected, abs=1e-6), official_name


def test_our_rows_are_scored_on_what_they_cover_and_a_submission_on_everything(tmp_path):
    rows = perfect_rows(read_dialogues(GOLD).dialogues[:2])
    assert any(row["kind"] == "unanswerable" for row in rows)
    write_json_lines(tmp_path / "ours.jsonl", [*rows, rows[0] | {"dialogue": "from another file"}])
    (tmp_path / "theirs.json").write_text(submission_text("coqa", rows))
    ours, theirs = score_file(GOLD, tmp_path / "ours.jsonl"), score_file(GOLD, tmp_path / "theirs.json")
    assert (ours["f1"], ours["turns"], ours["gold_turns"], ours["unmatched_predictions"]) == (100, 12, 108, 1)
    assert (theirs["f1"], theirs["turns"], theirs["covered_turns"]) == pytest.approx(
        (100 * 12 / 108, 108, 12)
    )


def test_a_repeated_id_is_told_apart_by_its_question_or_else_by_order(tmp_path):
    gold = tmp_path / "gold.csv"
    gold.write_text("id,passage,question,reply\nq,A fox met a hen.,Who?,fox\nq,A fox met a hen.,Whom?,hen\n")
    columns = {"answer": "reply"}
    rows = perfect_rows(read_dialogues(gold, columns).dialogues)
    for kept in (rows[1:], [row | {"question": None} for row in rows]):
        write_json_lines(tmp_path / "ours.jsonl", kept)
        figures = score_file(gold, tmp_path / "ours.jsonl", columns)
        assert (figures["f1"], figures["turns"]) == (100, len(kept))


def test_predictions_for_another_file_are_refused(tmp_path):
    write_json(tmp_path / "other.json", {"elsewhere": "fox"})
    with pytest.raises(InputError, match=r"other\.json: no prediction has the id of a turn in .*vet\.json"):
        score_file(GOLD, tmp_path / "other.json")


def test_gold_without_answers_is_refused(tmp_path):
    (tmp_path / "gold.csv").write_text("id,passage,question\nq,A fox.,Who?\n")
    write_json(tmp_path / "answers.json", {"q": "fox"})
    with pytest.raises(InputError, match=r"gold\.csv: holds no gold answers"):
        score_file(tmp_path / "gold.csv", tmp_path / "answers.json")
