"""Aspects and terms, as people type and save them."""

import json

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from spacy_absa.data.aspects import Aspect, as_aspects
from spacy_absa.errors import UsageError
from spacy_absa.formats.aspects import read_aspects, read_terms, write_aspects
from tests.formats.tables.reading import as_csv, as_xlsx

SOUND = Aspect("sound", "speaker, bass", ("too quiet", "it hums, loudly"))
BOTH = [SOUND, Aspect("café")]
YAML = """\
# Ours
sound:
  description: speaker, bass
  examples:
    - too quiet
    - it hums, loudly
café:
"""
ROWS = [
    ["name", "description", "examples"],
    ["sound", "speaker, bass", "too quiet; it hums, loudly"],
    ["café", "", ""],
]


@pytest.fixture
def saved(tmp_path):
    def saved(content, name="aspects.yaml"):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return str(tmp_path / name)

    return saved


def names(value):
    return [aspect.name for aspect in read_aspects(value)]


@pytest.mark.parametrize(
    "value",
    [
        BOTH,
        json.loads(json.dumps(BOTH)),
        [aspect._asdict() for aspect in BOTH],
        {"sound": {"description": "speaker, bass", "examples": SOUND.examples}, "café": None},
        [SOUND, " café "],
    ],
)
def test_from_python(value):
    assert read_aspects(value) == BOTH


@pytest.mark.parametrize(
    "content",
    [
        YAML,
        YAML.replace("\n", "\r\n").encode("utf-8-sig"),
        YAML.encode("utf-16"),
        YAML.encode("cp1252"),
        YAML.replace("  ", "\t").replace(": ", ":\t"),
        YAML.replace(" ", "\xa0"),
        YAML.replace("examples", "Examples").replace("café:", "café: ~"),
        "aspects:\n" + "".join(f"  {line}\n" for line in YAML.splitlines()),
        "- name: sound\n  description: [speaker, bass]\n  examples: |\n    too quiet\n"
        "    it hums, loudly\n-\n- café\n",
        "- sound: {description: 'speaker, bass', examples: 'too quiet; it hums, loudly'}\n- café:",
        json.dumps([aspect._asdict() for aspect in BOTH], indent="\t"),
    ],
)
def test_from_yaml(saved, content):
    assert read_aspects(saved(content)) == BOTH


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", as_csv(ROWS)),
        ("a.csv", as_csv([["Our list"], [], *ROWS, ["", "", ""]], ";").encode("cp1252")),
        ("a.tsv", as_csv([["Aspect", "Descripton", "Example phrases"], *ROWS[1:]], "\t")),
        ("a.csv", as_csv([row[::-1] for row in ROWS])),
        ("a.xlsx", as_xlsx(Notes=[["Made in March"]], List=ROWS)),
    ],
)
def test_from_a_sheet(saved, name, content):
    assert read_aspects(saved(content, name)) == BOTH


@pytest.mark.parametrize("line", ["{}: yes", "- {}", "{}", "- name: {}"])
def test_names_stay_text(saved, line):
    typed = ["no", "on", "5G", "2024", "null", "007", "1.50", "2024-01-01", "=", "<<"]
    assert names(saved("\n".join(map(line.format, typed)))) == typed


@pytest.mark.parametrize("header", ["", "name\n"])
def test_one_column_loses_no_name(saved, header):
    assert names(saved(header + "sound\nlook, feel\n2024\n", "a.csv")) == [
        "sound",
        "look, feel",
        "2024",
    ]


def test_a_name_that_could_be_a_header_is_kept(saved):
    assert names(saved("plot\nthemes\npace\n", "a.csv")) == ["plot", "themes", "pace"]


def test_names_between_commas():
    typed = 'sound, "look, feel",price/value,15" screen,Node.js,'
    assert names(typed) == ["sound", "look, feel", "price/value", '15" screen', "Node.js"]
    assert names("price/value") == ["price/value"]
    assert names("Node.js,") == read_terms("Node.js") == ["Node.js"]


def test_the_users_own_other_is_ours():
    assert names("sound,Other") == ["sound"]
    assert read_aspects({"OTHER": "weather", "a": ""})[0] == Aspect("other", "weather")


@pytest.mark.parametrize(
    ("value", "message"),
    [
        ([], "is empty"),
        (" , ", "is empty"),
        ("", "is empty"),
        (["a", " "], "A name is empty"),
        (["Other"], "Name at least one beside it"),
        ("Sound  quality,price,sound quality", "'Sound quality' is named twice, once as 'sound q"),
        (range(501), "more than 500 aspects"),
        (["a" * 201], "more than 200 characters"),
        ({"a": {"exampels": ["b"]}}, "has the key 'exampels'"),
        ([{"description": "a", "examples": []}], "has no 'name'"),
        (7, "a list of names or a mapping"),
        ("aspects.yaml", "There is no file aspects.yaml"),
        ("my, own aspects.XLSX", "There is no file"),
        ("aspects.ymal", "There is no file"),
        ("./aspects", "There is no file"),
        ("./", "is a folder"),
    ],
)
def test_mistaken_values(value, message):
    with pytest.raises(UsageError, match=message):
        read_aspects(value)


def test_a_file_named_without_its_extension(saved, tmp_path, monkeypatch):
    saved(YAML, "ours.yaml")
    monkeypatch.chdir(tmp_path)
    with pytest.raises(UsageError, match="There is no file ours"):
        read_aspects("ours")


def bomb():
    lines = (f"a{n}: &a{n} [{', '.join([f'*a{n - 1}'] * 9)}]" for n in range(1, 30))
    return "\n".join(["a0: &a0 [ha]", *lines])


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.yaml", "", "is empty"),
        ("a.yaml", "# Later\n---\n", "is empty"),
        ("a.yaml", "aspects:\n", "is empty"),
        ("a.yaml", "a: b\nc:\na: d\n", "Line 3 gives 'a' a second time"),
        ("a.yaml", "a: b\nA: d\n", "named twice"),
        ("a.yaml", "a:\n  examples: b\n  examples: c\n", "Line 3 gives 'examples'"),
        ("a.yaml", "a: b\nc: d: e\n", "Line 2 is not sound YAML"),
        ("a.yaml", "a:b\nc:d\n", "'a:b' is neither"),
        ("a.yaml", "-a\n-b\n", "'-a' is neither"),
        ("a.yaml", "a:\n  b: c\n", "aspects do not nest"),
        ("a.yaml", "a:\n  examples:\n  - Verdict: bad\n", "colon in quotes"),
        ("a.yaml", "a: \x01", "not YAML|not hold text"),
        ("a.yaml", bomb(), "stands for more than"),
        ("a.yaml", "&a [*a]", "nested too deeply"),
        ("a.yaml", "- " * 2000 + "a", "nested too deeply"),
        ("a.yaml", "a: b\n" * 500_000, "more than 2,000,000 characters"),
        ("a.csv", "id,text\n1,Nice\n", "no column 'name' among 'id', 'text'"),
        ("a.csv", "name,description\n", "is empty"),
        ("a.csv", "name,description\na,b\n,c\n", "row 3: it has no name"),
        ("a.csv", "name,description\na,b\nc,d,e\n", "row 3: it has 3 cells"),
        ("a.xlsx", "name\na\n", "is not a workbook"),
    ],
    ids=lambda value: value[:20],
)
def test_mistaken_files(saved, name, content, message):
    path = saved(content, name)
    with pytest.raises(UsageError, match=message) as error:
        read_aspects(path)
    assert str(error.value).count(path) == 1


def test_terms(saved):
    terms = ["C#", "#fail", "wi-fi", "other", "Smith, Jones"]
    assert read_terms(saved("\n".join([*terms, "", "WI-FI"]), "terms.txt")) == terms
    assert read_terms(saved(as_csv([["Term"], *zip(terms)]), "terms.csv")) == terms
    assert read_terms(saved(yaml.safe_dump({"terms": terms}))) == terms
    assert read_terms(saved("a, b\n", "terms.txt")) == read_terms("a, b,A") == ["a", "b"]
    with pytest.raises(UsageError, match="terms is empty"):
        read_terms(",")
    with pytest.raises(UsageError, match=r"no file terms\.txt"):
        read_terms("terms.txt")


WORDS = st.one_of(
    st.sampled_from(["no", "~", "null", "aspects", "name", "a: b", "#1", "- a", "a; b", "${x}"]),
    st.text(max_size=12),
)


@given(st.dictionaries(WORDS, st.tuples(WORDS, st.lists(WORDS, max_size=2)), max_size=3), WORDS)
def test_a_written_file_reads_back(tmp_path_factory, entries, quote):
    try:
        aspects = as_aspects([(name, *rest) for name, rest in entries.items()])
    except UsageError:
        return
    path = tmp_path_factory.mktemp("written") / "aspects.yaml"
    comments = {aspect.name: [f"{quote}\nnew: {quote}\u2028more: é"] for aspect in aspects}
    write_aspects(aspects, path, comments, [quote])
    assert read_aspects(path) == aspects
    assert list(yaml.safe_load(path.read_bytes())) == [aspect.name for aspect in aspects]
