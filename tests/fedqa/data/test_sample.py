import pytest

from fedqa.data.read import read_dialogues
from fedqa.data.sources import SAMPLE_CORPUS
from fedqa.files import read_json


@pytest.mark.parametrize("domain", ["helpdesk", "tales", "vet"])
def test_a_sample_file_needs_no_repair_and_has_every_kind_of_answer(domain):
    path = SAMPLE_CORPUS / f"{domain}.json"
    file = read_dialogues(path)
    turns = [turn for dialogue in file.dialogues for turn in dialogue.turns]
    assert not file.notes
    assert {dialogue.fields["domain"] for dialogue in file.dialogues} == {domain}
    assert {turn.answer.kind for turn in turns} == {"span", "yes", "no", "unanswerable"}
    for story in read_json(path)["data"]:
        for answer in story["answers"]:
            if answer["input_text"] != "unknown":
                assert story["story"][answer["span_start"] : answer["span_end"]] == answer["span_text"]
                assert answer["input_text"] in ("yes", "no") or answer["input_text"] in answer["span_text"]
