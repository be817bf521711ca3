"""Separators, quotes and encodings: the same rows or a refusal, and never other rows."""

import csv
import io
import random

import pytest

from spacy_absa.errors import UsageError
from tests.formats.tables.reading import REVIEWS, as_csv, notes, records, texts

LETTERS = {
    **dict.fromkeys(["utf-8", "utf-8-sig", "utf-16", "utf-16-be"], "é’😀汉ł"),
    **{"cp1252": "é’€", "cp1250": "łřś", "cp1251": "жя", "mac_roman": "é’", "cp932": "表ソ"},
}
PIECES = [*("good", "slow", "tea", "5", "it's") * 3, ", ", ",", "; ", ";", "|", "\t", "\n", "\r\n"]
PIECES += ['"', '"hot"', "\\", "C:\\", ".", "?", "Feedback"]


def random_table(rng, letters):
    def text():
        pieces = rng.choices([*PIECES, *letters], k=rng.randint(0, 9))
        return "We had " + rng.choice(["", " "]).join(pieces)

    makers = {
        "n": lambda: str(rng.randint(0, 999)),
        "day": lambda: f"2025-0{rng.randint(1, 9)}-11",
        "shop": lambda: rng.choice(["North", "Old Town", ""]),
        "title": text,
    }
    names = [*rng.sample(list(makers), rng.randint(0, 4)), "review"]
    rng.shuffle(names)
    return [{name: makers.get(name, text)() for name in names} for _ in range(rng.randint(1, 8))]


def saved(rng, table):
    stream = io.StringIO()
    separator, ending = rng.choice(",;\t|"), rng.choice(["\n", "\r\n"])
    rows = [list(table[0]), *(list(row.values()) for row in table)]
    # Backslashes are an escape only if a quote inside a cell shows it.
    if rng.random() < 0.3 and any('"hot"' in cell for row in rows for cell in row):
        style = {"quoting": csv.QUOTE_ALL, "doublequote": False, "escapechar": "\\"}
    else:
        style = {"quoting": rng.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL])}
    stream.write(rng.choice(["", "", "Export of March" + ending * 2]))
    csv.writer(stream, delimiter=separator, lineterminator=ending, **style).writerows(rows)
    return stream.getvalue()


def test_random_tables_come_back_or_are_refused(read):
    refused = 0
    for seed in range(400):
        rng = random.Random(seed)
        encoding = rng.choice(list(LETTERS))
        table = random_table(rng, LETTERS[encoding])
        content = saved(rng, table)
        try:
            rows = read(content.encode(encoding), encoding=encoding)
        except UsageError:
            refused += 1
        else:
            found = [{"review": each["text"], **each.get("meta", {})} for each in records(rows)]
            assert found == table, (seed, content)
    assert refused < 8


@pytest.mark.parametrize("separator", ",\t")
def test_random_stray_quotes_never_join_rows(read, separator):
    for seed in range(100):
        rng = random.Random(seed)
        reviews = [rng.choice(['"Top tea', 'A pie of 9"', 'So "new"', "Fine"]) for _ in range(6)]
        lines = [f"{number}{separator}{text}{separator}3\n" for number, text in enumerate(reviews)]
        try:
            rows = read(f"id{separator}text{separator}stars\n" + "".join(lines))
        except UsageError as error:
            assert_names_a_stray_quote(str(error), reviews)
        else:
            assert [row.record["text"] for row in rows] == reviews


def assert_names_a_stray_quote(message, reviews):
    line = reviews.index('"Top tea') + 2
    assert f"line {line}: a quote opens a cell" in message


@pytest.mark.parametrize(
    "cell",
    ["Good, hot\nSlow, dear", "Good\nslow,dear", "a,b\n\nc, d\ne,f", "Hot,\nwet,\nok", "Hot\n,wet"],
)
def test_true_cells_of_several_lines_still_work(read, cell):
    assert texts(read(as_csv([["id", "text"], [1, cell]]))) == [cell]
    assert texts(read(as_csv([["text", "stars"], [cell, 1]]))) == [cell]
    assert texts(read(as_csv([["id", "text", "stars"], [1, cell, 5]]))) == [cell]
    assert texts(read(as_csv([["shop", "text"], ["Inn", cell]]))) == [cell]


def test_stray_quotes_around_short_rows(read):
    with pytest.raises(UsageError, match="line 2: a quote opens a cell that runs to line 4"):
        read('id,text,reply\n1,"Top tea\n2,Slow\n3,A pie of 9",Sorry\n')


def test_stray_quotes_in_one_column(read):
    lines = '"Top tea\nSo called"\nHot, wet'
    with pytest.raises(UsageError, match="line 3: a quote opens a cell that runs to line"):
        read(f"text\nFine\n{lines}\nGood\n")


@pytest.mark.parametrize(
    ("cells", "separator"),
    [
        (["Fine", "Hot\nand wet"], ","),
        (["Fine", "Tea\nI give it 5"], ","),
        (["Hot, wet", "Tea\r\nI give it 9"], ","),
        (["Hot, wet", "Tea\nI give it 9"], ";"),
    ],
)
def test_true_cells_of_several_lines_in_one_column(read, cells, separator):
    assert texts(read(as_csv(zip(["text", *cells]), separator))) == cells


@pytest.mark.parametrize(
    "details", ["Survey,Spring\nMade by,Ann Lee\n", "Title:,Reviews\nResponses:,6\n"]
)
@pytest.mark.parametrize("header", ["guest,review", "\nid,What did you think?"])
def test_details_above_the_table(read, details, header):
    rows = as_csv(("Bob", review) for review in REVIEWS)
    assert texts(read(f"{details}{header}\n{rows}")) == REVIEWS


def test_short_answers_under_a_header_are_no_details(read):
    answers = ["Slow", "Great staff", "Why so cold?", *REVIEWS]
    kinds = ["Complaint", "Praise", "Feedback", *["Other"] * len(REVIEWS)]
    rows = [["Type", "Message"], *zip(kinds, answers, strict=True)]
    assert texts(read(as_csv(rows))) == answers


def test_an_answer_below_an_empty_row_is_no_header(read):
    answers = ["Lovely", "Too hot", "", "Feedback", *REVIEWS]
    rows = [["Guest", answer] if answer else [] for answer in answers]
    assert texts(read(as_csv([["name", "review"], *rows]))) == answers


def test_quotes_after_backslashes_may_come_late(read):
    content = "id,text\n" + "1,See C:\\new\n" * 300 + '2,"A \\"hot\\" tub, 6\\""\n3,""\n'
    assert texts(read(content))[-3:] == ["See C:\\new", 'A "hot" tub, 6"', ""]


def test_missing_last_cells_are_empty_and_shifted_ones_are_an_error(read):
    short, whole, _, shifted = read(
        "id,text,reply\n1,Hot tea\n2,Cold tea,Oh\n3,Weak\nand cold,No\n"
    )
    assert records([short, whole]) == [
        {"id": "1", "text": "Hot tea", "meta": {"reply": ""}},
        {"id": "2", "text": "Cold tea", "meta": {"reply": "Oh"}},
    ]
    assert shifted.problem == "it has 2 cells, and the table has 3 columns"


def test_a_stated_delimiter(read):
    assert texts(read("id~text\n1~a,b;c\n", delimiter="~")) == ["a,b;c"]
    assert texts(read("id\ttext\n1\ta,b\n", "in.txt", delimiter="tab")) == ["a,b"]


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("Łóżko było za miękkie, a śniadanie skromne i późno podane.", "cp1250"),
        ("Večeře byla příšerná, číšník nepříjemný a účet špatně spočítaný.", "cp1250"),
        ("Kahvaltı çok güzeldi ama odalar küçük ve gürültülüydü, değmez.", "cp1254"),
        ("The purée wasn’t warm and we didn’t get the “free” rosé.", "mac_roman"),
        ("The purée wasn’t warm.", "cp1252"),
        ("The purée wasn’t warm.", "utf-8"),
        ("上面不好", "utf-16"),
        ("The purée wasn’t warm.", "utf-16-le"),
    ],
)
def test_the_encoding_is_told(read, text, encoding):
    rows = [["id", "review"], *[[1, REVIEWS[0]]] * 10, *[[2, text]] * 3]
    assert texts(read(as_csv(rows).encode(encoding)))[-1] == text


@pytest.mark.parametrize("encoding", ["cp1252", "utf-8", "utf-16", "utf-16-le"])
@pytest.mark.parametrize("before", [1, 30, 2500])
def test_one_accent_on_the_last_line(read, monkeypatch, encoding, before):
    monkeypatch.setattr("spacy_absa.formats.lines._BLOCK_BYTES", 2**14)
    for text in ["A nice café.", "It wasn’t clean.", "It cost £40.", "Only ½ a pint."]:
        rows = [["id", "review"], *[[1, REVIEWS[0]]] * before, [2, text]]
        assert texts(read(as_csv(rows).encode(encoding)))[-1] == text


def test_plain_ascii_gets_no_note(read):
    assert not notes(read("Hot tea\n", "in.txt"))


def test_one_nul_does_not_hide_later_utf8(read):
    assert texts(read("text\nTea\0\n" + "Plain tea\n" * 3000 + "It isn’t\n"))[-1] == "It isn’t"


@pytest.mark.parametrize(
    ("name", "form"), [("in.csv", "{}\n"), ("in.txt", "{}\n"), ("in.jsonl", '{{"text": "{}"}}\n')]
)
def test_one_bad_byte_fails_only_its_row(read, name, form):
    good = form.format("The bath wasn’t clean.").encode()
    content = good * 3 + form.format("A nice café.").encode("cp1252") + good
    if name != "in.jsonl":
        assert "--encoding" in notes(read(content, name))
    *before, bad, after = read(content, name, encoding="utf-8")
    assert texts([*before, after]) == ["The bath wasn’t clean."] * 4
    assert "not UTF-8" in bad.problem
    assert "caf\\\\xe9" in repr(bad.record)


def test_doubled_carriage_returns_add_no_rows(read):
    content = as_csv([["id", "review"], *enumerate(REVIEWS)])
    assert records(read(content.replace("\r", "\r\r"))) == records(read(content))
