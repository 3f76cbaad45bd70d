import json

import pytest

from fedqa.data.template.read import read_questions
from fedqa.errors import InputError

WHO, ORDERED = "SELECT ?a { e:Dune e:by ?a }", "SELECT ?b { ?b e:pages ?n } ORDER BY ?n"


@pytest.fixture
def read(tmp_path):
    def written(content, **options):
        path = tmp_path / ("own.csv" if isinstance(content, str) else "own.json")
        path.write_text(content if isinstance(content, str) else json.dumps(content))
        return read_questions(path, **options)

    return written


def seen(file):
    return [(one.id, one.text, one.fields["template"]) for one in file.dialogues]


def test_a_table_is_labelled_by_the_shape_of_its_queries(read):
    file = read(
        f"Our questions\n\nAsked;SPARQL\n Who  wrote Dune? ;{WHO}\nThinnest?;{ORDERED}",
        columns={"question": "Asked"},
    )
    assert seen(file) == [("1", "Who wrote Dune?", "2"), ("2", "Thinnest?", "none")]


def test_the_rows_that_fit_no_template_are_named(read):
    file = read(f"question,query\nWho?,{WHO}\nThinnest?,{ORDERED}\nWhat?,SELECT ?a {{ e:Dune }}")
    assert [(note.outcome, note.place) for note in file.notes] == [("weak", "row 3"), ("weak", "row 4")]


def test_lcquad_keeps_its_own_numbers(read):
    row = {"corrected_question": "Who?", "intermediary_question": "<who>", "sparql_query": WHO}
    file = read(
        [row | {"_id": "7", "sparql_template_id": 302}, row | {"_id": "8", "sparql_template_id": 601}]
    )
    assert seen(file) == [("7", "Who?", "2"), ("8", "Who?", "none")]


def test_qald_is_read_in_english(read):
    wordings = [{"language": "de", "string": "Wer?"}, {"language": "en", "string": "Who?"}]
    entries = [{"id": number, "question": wordings, "query": {"sparql": WHO}} for number in range(4)]
    file = read({"dataset": {}, "questions": [*entries, {"id": 9, "question": wordings, "query": {}}]})
    assert seen(file) == [(str(number), "Who?", "2") for number in range(4)]
    assert [(note.place, note.cause) for note in file.notes] == [("question 5", "there is no SPARQL query")]


def test_questions_to_answer_need_no_query(read):
    assert [one.query for one in read("question\nWho?", need_answers=False).dialogues] == [""]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("question,answer\nWho?,Ann", "own.csv: there is no query column"),
        ("question,query\nWho?,Ann", r"no SPARQL query \(row 2\)"),
        (f"question,query\n,{WHO}", r"no question \(row 2\)"),
        (f"question,query,template_id\nWho?,{WHO},two", "not one of LC-QuAD's numbers"),
        (f"question,query\n{'o' * 1001},{WHO}", "row 2: the question has 1,001 characters"),
        (f"question,query\nWho?,{WHO}{'.' * 20_000}", "row 2: the query has"),
        ("question,query\n", "holds no questions"),
        ({"questions": [1]}, "question 1: expected a JSON object"),
    ],
    ids=range(8),
)
def test_a_bad_file_is_refused_with_its_place(read, content, message):
    with pytest.raises(InputError, match=message):
        read(content)


@pytest.mark.parametrize(
    ("name", "counts"),
    [("lcquad/test-data.json", (1000, 974)), ("qald7/qald-7-train-multilingual.json", (215, 160))],
)
def test_the_public_files(shared_data, name, counts):
    questions = read_questions(shared_data / name).dialogues
    assert (len(questions), sum(bool(one.template) for one in questions)) == counts
