import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from fedqa.config import DataSettings
from fedqa.data.corpus import read_corpus
from fedqa.data.rank.links import linked
from fedqa.data.rank.read import read_answers, read_questions
from fedqa.data.shards import load_shards
from fedqa.errors import InputError
from fedqa.scores.ranking import best_first, score_ranking

ROWS = [("Who?", '"Ann', 1), ("Who?", 'Bob"', 0), ("Who?", "Cy, too", 0), ("When?", "Never", 0)]
EXPECTED = {"Who?": ({'"Ann', 'Bob"', "Cy, too"}, ('"Ann',)), "When?": ({"Never"}, ())}


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tables")

    def read(text, name="table.csv", **options):
        (folder / name).write_text(text)
        return read_questions(folder / name, **options)

    return read


def tabbed(rows):
    return "".join("\t".join(map(str, row)) + "\n" for row in rows)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("wikiqa.txt", tabbed(ROWS)),
        ("blank.txt", "\n" + tabbed(ROWS)),
        ("title.txt", "My data, 2024\n\t\t\n" + tabbed(ROWS)),
        ("synonym.tsv", tabbed([("question", "answer", "isRelevant"), *ROWS])),
        ("wikiqa.tsv", tabbed([("Question", "Sentence", "Label"), *ROWS])),
        (
            "trecqa.csv",
            'qtext,label,atext\nWho?,TRUE,"""Ann"\nWhen?,-1.0E+00,Never\nwho,0.0,"Bob"""\nWho?,no,"Cy,  too"',
        ),
    ],
)
def test_each_shape_gives_the_same_questions(read, name, text):
    questions = read(text, name).dialogues
    assert {one.text: (set(one.candidates), one.right) for one in questions} == EXPECTED
    assert [one.counts for one in questions] == [True, False]


@given(st.permutations(ROWS))
def test_the_order_of_the_rows_changes_no_question(read, rows):
    def questions(rows):
        return {(one.text, one.candidates, one.right) for one in read(tabbed(rows), "any.tsv").dialogues}

    assert questions(rows) == questions(ROWS)


def test_a_constant_scorer_gains_nothing_where_correct_candidates_come_first(read):
    rows = [
        (f"q{number}", f"answer {number}.{place}", int(not place))
        for number in range(400)
        for place in range(4)
    ]
    scores = [
        score_ranking(one.labels[best_first(np.zeros(4))])["map"]
        for one in read(tabbed(rows), "a.tsv").dialogues
    ]
    assert np.mean(scores) == pytest.approx(100 * (1 + 1 / 2 + 1 / 3 + 1 / 4) / 4, abs=4)


def test_a_faq_merges_duplicates_and_groups_questions_that_share_an_answer(read):
    file = read("Question,Answer\nWhere?,Here\nWHERE,There\nWhich place?,There\nWhy?,Because\n")
    where, which, why = linked(file.dialogues)
    assert (set(where.right), which.right) == ({"Here", "There"}, ("There",))
    assert where.group == which.group != why.group
    assert set(why.candidates) == {"Here", "There", "Because"}
    assert [(note.outcome, note.place) for note in file.notes] == [("merged", "row 3")]


@pytest.mark.parametrize("dealing", [{}, {"partition": "iid", "client_count": 2}])
def test_duplicates_and_shared_answers_in_two_files_stay_in_one_split(tmp_path, dealing):
    tables = {
        "first": "How do I do task {0}?,Answer {0},hr\n",
        "second": "how do I do task {0},Reply {0},hr\nCan I do task {0}?,Reply {0},hr\n",
        "third": "About task {0},Answer {0},hr\n" * 2,
    }
    for name, rows in tables.items():
        (tmp_path / f"{name}.csv").write_text(
            "question,answer,domain\n" + "".join(map(rows.format, range(20)))
        )
    data = DataSettings(paths=[str(tmp_path)], **dealing)
    splits = [split for shard in load_shards(data, "rank") for split in (shard.train, shard.val, shard.test)]
    assert sum(len({one.right[0].split()[1] for one in split}) for split in splits) == 20
    assert sum(map(len, read_corpus(data, "rank").notes.values())) == 20


def test_each_domain_is_a_faq_of_its_own(read):
    questions = read("domain,question,answer\na,1?,A\nA,2?,B\nb,1?,C\nb,2?,D").dialogues
    assert ["".join(sorted(one.candidates)) for one in questions] == ["AB", "AB", "CD", "CD"]


def test_the_whole_faq_survives_partitions_and_splits():
    shards = load_shards(DataSettings(partition="iid", client_count=4), "rank")
    questions = [question for shard in shards for question in shard.items]
    assert len(questions) == 72 and {len(question.candidates) for question in questions} == {24}


def test_candidates_to_rank_need_no_labels(read):
    for header in ("question,candidate", "question,answer", "question,answer,label"):
        questions = read(f"{header}\nWho?,Ann\nWho?,Bob\nWhy?,So\nWhy?,As", need_answers=False).dialogues
        assert [(len(one.candidates), one.right) for one in questions] == [(2, None)] * 2


def test_a_question_to_rank_is_scored_only_if_all_its_candidates_have_labels(read):
    text = "question,candidate,label\nA?,a,1\nA?,b,0\nB?,c,\nB?,d,\nC?,e,1\nC?,f,"
    questions = read(text, need_answers=False).dialogues
    assert [(len(one.candidates), one.right) for one in questions] == [(2, ("a",)), (2, None), (2, None)]


@pytest.mark.parametrize(
    ("name", "right", "wrong"),
    [("score", 1, 0), ("Grade", 3, 0), ("target", "TRUE", "FALSE"), ("ok", "Y", "N")],
)
def test_labels_under_an_unknown_name_do_not_pass_for_a_faq(read, name, right, wrong):
    text = f"question,answer,{name}\nWho?,Ann,{right}\nWho?,Bob,{wrong}\nWhy?,So,{wrong}"
    with pytest.raises(InputError, match=f"add --column label={name},"):
        read(text)
    assert [one.right for one in read(text, columns={"label": name}).dialogues] == [("Ann",), ()]


def test_a_faq_may_have_flags_and_counts(read):
    text = "question,answer,public,views\nWho?,Ann,1,340\nWho?,Bob,1,25\nWhy?,So,0,7\nHow?,Thus,1,90"
    assert all(one.in_faq for need in (True, False) for one in read(text, need_answers=need).dialogues)


@pytest.mark.parametrize(
    "text",
    [
        'answer\n"At nine, daily"\nFree',
        "Answer\nAt nine, daily\nFree",
        'question,answer,labels\n,"At nine, daily",x\nCost?,Free,y',
    ],
)
def test_answers_to_choose_from_need_no_questions(write, text):
    assert read_answers(write("faq.csv", text)) == (["At nine, daily", "Free"], [])


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("question,candidate\nWho?,Ann", "there is no label column"),
        ("question,answer,label\nWho?,Ann,maybe\nWho?,Bo,1\nWho?,Cy,0", r"not 1 or 0.*\(row 2\)"),
        ("question,answer,label\nWho?,Ann,\nWho?,Bo,1\nWho?,Cy,0", r"the label is empty \(row 2\)"),
        ("Question,Answer,Labels\nWho?,Ann,staff\nWhy?,So,", "'Labels' is taken .* rename or remove"),
        ("Question,Answer,Labels\nWho?,Ann,\nWhy?,So,", "'Labels' is taken .* rename or remove"),
        ("a,b,c\nAnn,Who?,1\nBob,Who?,0", "none of the first 30 rows is a header"),
        ("question,answer,label\nWho?,Ann,1\nWhy?,So,2", "no question has both"),
        ("question,answer\nWho?,\nWhy?,So", r"the answer is empty \(row 2\)"),
        ("question,answer\n", "holds no questions"),
        ("a,b\nc,d", "name the columns question and answer, or"),
        pytest.param(
            "question,answer\n" + "".join(f"{n}?,{n}\n" for n in range(2001)), "limit of 2,000", id="big"
        ),
    ],
)
def test_bad_files_are_refused_with_the_cause(read, text, cause):
    with pytest.raises(InputError, match=f"table.csv: .*{cause}"):
        read(text)


@pytest.mark.parametrize(
    ("name", "counts"),
    [
        ("trecqa/test.csv", (95, 89, 68)),
        ("wikiqa/WikiQA-test.tsv", (633, 243, 237)),
        ("exports/covid-faq.csv", (208, 208, 208)),
    ],
)
def test_public_files_give_the_published_counts(shared_data, name, counts):
    questions = read_questions(shared_data / name).dialogues
    assert (
        len(questions),
        sum(bool(q.right) for q in questions),
        sum(q.counts for q in questions),
    ) == counts
