"""Our tasks go into a real Label Studio, through its interface in a browser, and back."""

import json
import re
from copy import deepcopy

import pytest
from typer.testing import CliRunner

from spacy_absa.cli import app
from spacy_absa.errors import UsageError
from spacy_absa.formats import read_labelled
from tests.formats.exports import at


def opinion(text, target, aspect, polarity, *words):
    return {
        "target": target and at(text, target),
        "aspect": aspect,
        "polarity": polarity,
        "opinion_words": [at(text, string) for string in words],
    }


EMOJI = "😍😍 The curry was tasty but pricey, and the porter rude."
LINES = "Stale  bread,\r\nsoggy and\nbland <b>rice</b> & tea. Never again."
RECORDS = [
    {
        "id": "007",
        "text": EMOJI,
        "meta": {"stars": 4, "order": 1234567890123456789, "tags": ["é", None]},
        "opinions": [
            opinion(EMOJI, "curry", "food", "positive", "tasty"),
            opinion(EMOJI, "curry", "$price & <value>", "negative", "pricey"),
        ],
    },
    {
        "id": 1234567890123456789,
        "text": LINES,
        "opinions": [
            opinion(LINES, "bread", "food", "negative", "Stale"),
            opinion(LINES, "rice", "food", "negative", "soggy and\nbland"),
            opinion(LINES, "tea", "drinks", "neutral", "Stale", "soggy and\nbland"),
            opinion(LINES, None, "staff", "negative", "Never again")
            | {"sentence": {"start": LINES.index("Never"), "end": len(LINES)}},
        ],
    },
    {"text": "Awful.", "opinions": [opinion("Awful.", None, "food", "negative")]},
    {"id": "quiet", "text": "We came on a Monday.", "opinions": []},
]

MIDDLE_OF_WORD = """(element, word) => {
    const nodes = document.createTreeWalker(element, NodeFilter.SHOW_TEXT);
    while (nodes.nextNode() && !nodes.currentNode.data.includes(word));
    const range = new Range(), start = nodes.currentNode.data.indexOf(word);
    range.setStart(nodes.currentNode, start);
    range.setEnd(nodes.currentNode, start + word.length);
    const box = range.getBoundingClientRect();
    return [box.x + box.width / 2, box.y + box.height / 2];
}"""


def convert(*arguments):
    result = CliRunner().invoke(app, ["convert", *map(str, arguments)], catch_exceptions=False)
    assert result.exit_code == 0, result.stderr
    return result


class Project:
    def __init__(self, page, folder, records):
        self.page, self.folder = page, folder
        predicted = deepcopy(records)
        for label in (label for record in predicted for label in record.get("opinions", [])):
            label["score"] = 0.75
        source, tasks = folder / "predicted.jsonl", folder / "tasks.json"
        source.write_text("".join(json.dumps(record) + "\n" for record in predicted))
        convert(source, tasks, "--to", "label-studio")
        settings = {
            "title": folder.name[:40],
            "label_config": (folder / "tasks.config.xml").read_text("utf-8"),
        }
        self.id = self.call("post", "/api/projects/", data=settings).json()["id"]
        upload = {"name": tasks.name, "mimeType": "application/json", "buffer": tasks.read_bytes()}
        self.call("post", f"/api/projects/{self.id}/import", multipart={"file": upload})

    def call(self, method, url, **options):
        response = getattr(self.page.request, method)(url, **options)
        assert response.ok, response.text()
        return response

    def export(self, kind):
        query = {"exportType": kind, "download_all_tasks": "true"}
        return self.call("get", f"/api/projects/{self.id}/export", params=query)

    def start_labelling(self):
        self.page.goto(f"/projects/{self.id}/data")
        self.page.get_by_role("button", name="Label All Tasks").click()

    def wait_for(self, record):
        shown = self.page.locator(".lsf-htx-richtext", has_text=record["text"][-6:])
        shown.wait_for()
        # The text shows a moment before its predictions do.
        if record["opinions"]:
            self.page.locator(".lsf-outliner-item").first.wait_for()
        return shown

    def press(self, button):
        with self.page.expect_response(
            lambda response: "/annotations" in response.url and response.request.method == "POST"
        ) as saved:
            self.page.get_by_role("button", name=button).first.click()
        assert saved.value.ok

    def save(self, kind):
        path = self.folder / f"{kind}.json"
        path.write_bytes(self.export(kind).body())
        return path

    def read_back(self):
        return [json.loads(line) for line in convert(self.save("JSON"), "-").stdout.splitlines()]


def test_accepted_predictions_come_back_the_same(page, tmp_path):
    project = Project(page, tmp_path, RECORDS)
    project.start_labelling()
    for record in RECORDS:
        project.wait_for(record)
        project.press("submit")
    assert project.read_back() == RECORDS
    with pytest.raises(UsageError, match="JSON-MIN export, which has no relations"):
        read_labelled(project.save("JSON_MIN"))
    assert "from_id" not in (tmp_path / "JSON_MIN.json").read_text("utf-8")


def test_a_span_drawn_after_emoji_and_a_skipped_task(page, tmp_path):
    records = [RECORDS[0], RECORDS[2], {"text": "Left for later."}]
    project = Project(page, tmp_path, records)
    project.start_labelling()
    shown = project.wait_for(records[0])
    page.locator(".lsf-label", has_text=re.compile("^Target")).click()
    page.mouse.dblclick(*shown.evaluate(MIDDLE_OF_WORD, "porter"))
    page.locator(".lsf-outliner-item", has_text="porter").click()
    page.get_by_role("checkbox", name="food").check()
    page.get_by_role("checkbox", name="neutral").check()
    project.press("submit")
    project.wait_for(records[1])
    project.press("skip")
    added = opinion(EMOJI, "porter", "food", "neutral")
    assert project.read_back() == [
        {**records[0], "opinions": [*records[0]["opinions"], added]},
        {"text": "Awful."},
        {"text": "Left for later."},
    ]
