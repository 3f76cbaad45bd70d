import pytest

from fedqa.config import ClientFiles, DataSettings
from fedqa.data.shards import load_shards, shard_digest
from fedqa.errors import InputError


def table(*domains, answer="blue"):
    rows = [
        [f"Box {n} of {domain} is blue.", "Colour?", answer, domain] for domain in domains for n in range(5)
    ]
    return [["passage", "question", "answer", "domain"], *rows]


def names(*paths):
    return [shard.name for shard in load_shards(DataSettings(paths=tuple(map(str, paths))))]


def test_without_data_the_sample_corpus_loads_cleanly(caplog):
    assert len(names()) == 3
    assert not caplog.records


def test_a_file_is_a_client_unless_its_records_name_domains(write, tmp_path, caplog):
    write("sales.csv", table(""))
    write("mixed.csv", table("legal", "../x"))
    write("~$sales.xlsx", "a lock file")
    write("scan.pdf", "")
    assert names(tmp_path, tmp_path / "sales.csv") == ["legal", "sales", "x"]
    assert caplog.messages == [f"{tmp_path}: not read: scan.pdf"]


def test_files_of_one_name_stay_apart(write):
    assert names(write("hr/data.csv", table("")), write("it/data.csv", table(""))) == ["hr-data", "it-data"]


def test_a_named_client_keeps_all_its_domains_and_its_official_test(write):
    files = ClientFiles(train=str(write("a.csv", table("p", "q"))), test=str(write("b.csv", table("r"))))
    [shard] = load_shards(DataSettings(clients={"north": files}))
    assert (shard.name, len(shard.train), len(shard.val), len(shard.test)) == ("north", 8, 2, 5)


def test_a_folder_without_data_is_refused(tmp_path):
    with pytest.raises(InputError, match="holds no file"):
        names(tmp_path)


def test_a_file_with_repairs_or_drops_gets_one_warning(write, caplog):
    path = write("hr.csv", [*table("", answer="BLUE"), ["", "Colour?", "blue"]])
    names(path)
    assert caplog.messages == [
        f"{path}: turns dropped: 1, answers repaired: 5; `fedqa data check` lists them"
    ]


def test_the_digest_follows_the_content_and_not_the_path(write):
    def digest(name, rows):
        return shard_digest(load_shards(DataSettings(paths=(str(write(name, rows)),)))[0])

    assert (
        digest("a.csv", table(""))
        == digest("other/b.csv", table(""))
        != digest("a.csv", table("", answer="Box"))
    )


@pytest.mark.parametrize("dealing", [{}, {"client_count": 2}])
def test_a_domain_is_one_client_however_it_is_spelt(write, dealing):
    def shards(first, second, third):
        rows = [
            [f"Red {n}", "Colour?", "Red", domain]
            for n, domain in enumerate([first, second, "it", third] * 3)
        ]
        header = ["passage", "question", "answer", "domain"]
        paths = [write("a.csv", [header, *rows[:7]]), write("b.csv", [header, *rows[7:]])]
        loaded = load_shards(DataSettings(paths=list(map(str, paths)), **dealing))
        return {shard.name: [one.passage for one in shard.items] for shard in loaded}

    assert shards("hr dept", "HR Dept", "Hr  dept") == shards("HR Dept", "HR Dept", "HR Dept")


@pytest.mark.parametrize(("split", "word"), [("val", "validation"), ("test", "test")])
@pytest.mark.parametrize(
    ("task", "counted", "other", "cause"),
    [
        ("rank", "question,answer,label\nA?,a,1\nA?,b,0", "B?,c,0\nC?,d,1", "both a correct and a wrong"),
        ("template", "question,query\nA?,ASK { a:b a:c a:d }", "B?,ASK { }", "a query that fits"),
    ],
)
def test_a_split_in_which_no_question_counts_is_refused(write, task, counted, other, cause, split, word):
    files = dict.fromkeys(("train", "val", "test"), str(write("good.csv", counted)))
    files[split] = str(write("idle.csv", f"{counted}\n{other}"))
    clients = {"north": ClientFiles(**files)}
    assert load_shards(DataSettings(clients=clients), task)
    causes = []
    for seed in range(8):
        try:
            load_shards(DataSettings(clients=clients, split_seed=seed, **{f"max_{split}": 1}), task)
        except InputError as error:
            causes.append(str(error))
    assert causes and all(f"'north' has no {word} question with {cause}" in one for one in causes)
