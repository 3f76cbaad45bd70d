import csv
import gzip
import io
import json

import openpyxl
import pyarrow
import pyarrow.parquet
import pytest

from fedqa.data import limits
from fedqa.data.read import read_dialogues
from fedqa.errors import InputError

PASSAGE = "Zoë’s café; stock is NA, the field is null.\nAgent 007 paid €1.10, <b>=1+1</b>."
ANSWERS = ["NA", "null", "007", "1.10", "=1+1", "Zoë’s café", ""]
HEADER = ["passage", "question", "answer"]
ROWS = [[PASSAGE, f"Question {number}?", answer] for number, answer in enumerate(ANSWERS)]
OBJECTS = [dict(zip(HEADER, row, strict=True)) for row in ROWS]
UNTIDY = [["Survey, 2024"], [], ["Context ", "QUESTION", "Answer"], *ROWS[:2], ["", "", ""], *ROWS[2:], []]


def delimited(rows=(HEADER, *ROWS), delimiter=","):
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter, lineterminator="\n").writerows(rows)
    return text.getvalue()


def workbook(*sheets, formats=()):
    book, content = openpyxl.Workbook(), io.BytesIO()
    for sheet, rows in zip([book.active, *(book.create_sheet() for _ in sheets[1:])], sheets, strict=True):
        for row in rows:
            sheet.append(row)
    for cell, number_format in formats:
        book.active[cell].number_format = number_format
    book.save(content)
    return content.getvalue()


def parquet(objects):
    content = io.BytesIO()
    pyarrow.parquet.write_table(pyarrow.Table.from_pylist(objects), content)
    return content.getvalue()


def read(tmp_path, name, content):
    (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return read_dialogues(tmp_path / name)


def assert_same_as_the_clean_file(file):
    assert [
        (dialogue.id, dialogue.passage, turn.question, turn.answer.text, turn.references)
        for dialogue in file.dialogues
        for turn in dialogue.turns
    ] == [(str(number), *row, (row[2],)) for number, row in enumerate(ROWS, 1)]


TEXTS = {
    "commas.csv": delimited(),
    "semicolons.CSV": "sep=;\n" + delimited(delimiter=";"),
    "tabs.tsv": delimited(delimiter="\t"),
    "untidy.csv": delimited(UNTIDY, ";"),
    "list.json": json.dumps(OBJECTS, ensure_ascii=False, indent=1).replace('"1.10"', "1.10"),
    "wrapped.json": json.dumps({"data": OBJECTS}),
    "lines.jsonl": "\n\n".join(
        json.dumps({k.title(): v for k, v in o.items()}, ensure_ascii=False) for o in OBJECTS
    ),
}


@pytest.mark.parametrize("name", TEXTS)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_text_files_read_the_same_however_they_were_saved(tmp_path, name, encoding, newline):
    assert_same_as_the_clean_file(read(tmp_path, name, TEXTS[name].replace("\n", newline).encode(encoding)))


BINARIES = {
    "plain.xlsx": workbook([HEADER, *ROWS]),
    "untidy.xlsx": workbook(UNTIDY),
    "two-sheets.xlsx": workbook([HEADER, *ROWS[:3]], UNTIDY[:3] + ROWS[3:]),
    "numbers.xlsx": workbook(
        [HEADER, *([*row[:2], {"007": 7, "1.10": 1.1}.get(row[2], row[2])] for row in ROWS)],
        formats=[("C4", "000"), ("C5", "0.00")],
    ),
    "plain.parquet": parquet(OBJECTS),
    "packed.csv.gz": gzip.compress(delimited().encode()),
}


@pytest.mark.parametrize("name", BINARIES)
def test_binary_files_read_the_same(tmp_path, name):
    assert_same_as_the_clean_file(read(tmp_path, name, BINARIES[name]))


def test_a_sheet_without_a_header_is_listed(tmp_path):
    file = read(tmp_path, "a.xlsx", workbook([["Title", "Survey"]], [HEADER, *ROWS]))
    assert_same_as_the_clean_file(file)
    assert [(note.outcome, note.place) for note in file.notes] == [("skipped", "sheet 'Sheet'")]


def test_a_short_utf_8_file_is_not_taken_for_windows_1252(tmp_path):
    file = read(tmp_path, "a.csv", "passage,question,answer\nTickets are sold for€5,Price?,5\n")
    assert file.dialogues[0].passage == "Tickets are sold for€5"


def test_an_unquoted_tsv_keeps_its_quotes(tmp_path):
    file = read(tmp_path, "a.tsv", 'passage\tquestion\tanswer\n"Stop" said Ann.\tWho?\tAnn\n')
    assert file.dialogues[0].passage == '"Stop" said Ann.'


def test_a_row_shifted_by_an_unquoted_comma_is_dropped_and_not_misread(tmp_path):
    file = read(tmp_path, "a.csv", delimited() + "Ann left, Bo stayed,Ann,Ann\n")
    assert [(note.outcome, note.place) for note in file.notes] == [("dropped", "row 9")]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", " \n", "the file is empty"),
        ("a.csv", "passage,question,answer\n", "holds no questions"),
        ("a.csv", "x,y\n1,2\n", "none of the first 30 rows is a header"),
        ("a.csv", "passage,question,answer,answer\nA,B,A,B\n", "could both be the answer"),
        ("a.csv", 'passage,question,answer\nA,B,A\n"A,B,A\nA,B,A\n', "row 3: a quoted cell is not closed"),
        ("a.csv", b"\x81\x8d\xff", "not text in UTF-8"),
        ("a.jsonl", '{}\n{"passage": \n', "line 3, column 1: invalid JSON"),
        ("a.json", '\n{"passage": "\\ud83d"}', "line 2, column 14: invalid JSON: Half of a surrogate pair"),
        ("a.json", "[" * 200_000, "nested more deeply"),
        ("a.json", "[1]", "record 1: expected a JSON object"),
        ("a.json", '{"data": [{"paragraphs": [{"qas": []}]}]}', r"record 1, paragraphs\[0\].context"),
        ("a.json.gz", gzip.compress(b"{}" * 99)[:-9], "damaged or cut short"),
        ("a.xlsx", "text", "not an xlsx workbook"),
        ("a.parquet", "text", "not a Parquet file"),
        ("a.docx", "text", "unknown type of file"),
    ],
    ids=lambda value: value[:20] if isinstance(value, str) else "bytes",
)
def test_a_bad_file_gives_its_name_and_the_cause(tmp_path, name, content, message):
    with pytest.raises(InputError, match=f"{name}: .*{message}"):
        read(tmp_path, name, content)


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(InputError, match=r"absent\.csv: No such file"):
        read_dialogues(tmp_path / "absent.csv")


@pytest.mark.parametrize("name", ["a.csv.gz", "a.xlsx", "a.parquet"])
def test_the_size_limit_is_on_the_unpacked_file(tmp_path, monkeypatch, name):
    rows = [["word " * 5000, "Which?", "word"]] * 3
    content = {
        "a.csv.gz": gzip.compress(delimited([HEADER, *rows]).encode()),
        "a.xlsx": workbook([HEADER, *rows]),
        "a.parquet": parquet([dict(zip(HEADER, row, strict=True)) for row in rows]),
    }[name]
    monkeypatch.setattr(limits, "FILE_BYTES", 2 * len(content))
    with pytest.raises(InputError, match="unpacked, it is over the limit"):
        read(tmp_path, name, content)
