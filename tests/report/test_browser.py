"""The report in real Chromium."""

import shutil
from itertools import pairwise

import pytest
from playwright.sync_api import expect, sync_playwright

from spacy_absa.report.page import build_page
from tests.report.reviews import CAFE, alike, review, survey_of
from tests.samples import label

CHROMIUM = shutil.which("chromium")
pytestmark = pytest.mark.skipif(not CHROMIUM, reason="needs chromium on PATH")

ASPECTS = ["quality", "performance", "cleanliness", "appearance", "usability", "location", "price"]
LARGE = [
    record
    for n in range(1, 21)
    for record in alike(
        60 if n == 1 else 3,
        f"item {n}" if n > 1 else "unbreakable" * 8,
        ASPECTS[n % 7],
        ["negative", "neutral", "positive"][n % 3],
        "unspeakable" * (1 + n % 2 * 7),
        shop=f"The shop at number {n} in a street with a long name",
        day=f"2024-{n % 12 + 1}-15",
    )
]


@pytest.fixture(scope="module")
def browser():
    expect.set_options(timeout=30_000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM)


@pytest.fixture
def show(browser, tmp_path):
    """Opens a report. Whatever a test does, the page must request nothing and log no error."""
    path = tmp_path / "report.html"
    page = browser.new_page(offline=True)
    requests, errors = [], []
    page.on("request", lambda request: requests.append(request.url))
    page.on("pageerror", lambda error: errors.append(error))
    page.on("console", lambda message: errors.append(message.text))

    def show(records, width=1200, by="shop"):
        path.write_bytes(build_page(survey_of(records, by, "day"), "results.jsonl"))
        page.set_viewport_size({"width": width, "height": 800})
        page.goto(path.as_uri())
        return page

    yield show
    page.close()
    assert requests == [path.as_uri()]
    assert errors == []


def tab_to(page, text):
    for _ in range(40):
        page.keyboard.press("Tab")
        if page.evaluate("document.activeElement.textContent") == text:
            return page.evaluate_handle("document.activeElement")
    pytest.fail(f"The Tab key does not reach {text!r}")


def overflows(locator):
    return locator.evaluate("element => element.scrollWidth > element.clientWidth")


def test_quotes_by_keyboard_alone(show):
    page = show(CAFE)
    tab_to(page, "Targets")
    page.keyboard.press("Enter")
    pizza = tab_to(page, "pizza")
    assert pizza.evaluate("button => getComputedStyle(button).outlineStyle") == "solid"
    page.keyboard.press("Enter")
    expect(page.get_by_role("dialog", name="pizza").locator("li")).to_have_count(4)
    tab_to(page, "negative 1")
    page.keyboard.press("Space")
    expect(page.locator("#quotes blockquote")).to_have_text(["The pizza was cold."])
    expect(page.locator("#quotes mark")).to_have_text(["pizza", "cold"])
    expect(page.locator("#quotes p")).to_have_text("negative · food · South · 5 Mar 2024 · line 3")
    page.keyboard.press("Escape")
    expect(page.get_by_role("dialog")).to_be_hidden()
    assert pizza.evaluate("button => button === document.activeElement")


def test_every_count_opens_as_many_quotes(show):
    page = show(CAFE)
    pairs = page.locator("[data-figure]").evaluate_all("""async figures => {
        const dialog = document.querySelector("dialog"), pairs = [];
        for (const figure of figures) {
            figure.dispatchEvent(new MouseEvent("click", {bubbles: true}));
            while (!dialog.open) await new Promise(resume => setTimeout(resume));
            const count = (figure.querySelector("small") ?? figure).textContent;
            pairs.push([count, dialog.querySelectorAll("li").length]);
            dialog.close();
        }
        return pairs;
    }""")
    counts = [(int(text), quotes) for text, quotes in pairs if text.isdigit()]
    assert len(counts) > 40
    assert all(count == quotes for count, quotes in counts)
    assert all(quotes for _, quotes in pairs)


def test_long_lists_can_be_ordered_searched_and_extended(show):
    page = show(LARGE + alike(12, "gem", "price", "positive", "good", shop="A", day=""))
    targets = page.locator("#targets")
    names = targets.locator("tbody:visible th")
    expect(names).to_have_count(12)
    targets.get_by_label("Order").select_option("Most positive")
    expect(names.first).to_have_text("gem")
    targets.get_by_role("button", name="Show all").press("Enter")
    expect(names).to_have_count(21)
    targets.get_by_label("Find").fill("ITEM 2")
    expect(names).to_have_text(["item 2", "item 20"])
    page.get_by_role("button", name="129 opinions").press("Enter")
    page.get_by_role("button", name="Show more").press("Enter")
    expect(page.locator("#quotes li")).to_have_count(100)
    expect(page.locator("#quotes li").nth(50)).to_be_focused()


def test_markup_in_any_field_stays_text(show):
    markup = """</script><!--<script>"'><img src=x onerror=alert(1)>&amp;{{ 7*7 }}"""
    opinion = label(markup, markup, markup, markup)
    hostile = review(f"A {markup} b", opinion, **{markup: markup, "day": markup}) | {"id": markup}
    page = show([*CAFE, hostile, {"text": "?", "error": markup}], by=markup)
    page.locator("#targets").get_by_role("button", name=markup, exact=True).click()
    expect(page.locator("#quotes-title")).to_have_text(markup)
    expect(page.locator("#quotes blockquote")).to_have_text(f"A {markup} b")
    expect(page.locator("#groups h2")).to_have_text(f"By {markup}")
    assert (page.locator("img").count(), page.locator("script").count()) == (0, 2)


def test_on_a_phone_nothing_sticks_out_or_overlaps(show):
    page = show(LARGE, width=320)
    assert not overflows(page.locator("html"))
    numbers = page.locator("#targets tbody tr:first-child").first.locator("td button, .nothing")
    boxes = [number.bounding_box() for number in numbers.all()]
    assert len(boxes) == 5
    assert all(left["x"] + left["width"] <= right["x"] for left, right in pairwise(boxes))
    numbers.first.click()
    expect(page.get_by_role("dialog")).to_be_visible()
    assert not overflows(page.get_by_role("dialog"))


def test_print_has_the_figures_and_no_controls(show):
    a4_between_margins = 718
    page = show(LARGE, width=a4_between_margins)
    page.get_by_role("button", name="117 opinions").click()
    expect(page.get_by_role("dialog")).to_be_visible()
    page.emulate_media(media="print")
    expect(page.locator("nav, select, input, dialog, .more").locator("visible=true")).to_have_count(
        0
    )
    expect(page.locator("#targets")).to_contain_text("12 of 20 shown.", use_inner_text=True)
    expect(page.locator(".chart")).to_be_visible()
    assert not any(map(overflows, page.locator("html, .grid").all()))
    assert page.pdf(format="A4").count(b"/Type /Page\n") in range(2, 7)


def test_polarity_does_not_rest_on_colour(show):
    page = show(CAFE)
    style = "(element, [name, part]) => getComputedStyle(element, part)[name]"
    assert "stripes" in page.locator("rect.negative").first.evaluate(style, ["fill"])
    signs = [
        page.locator(f".chip.{polarity}").first.evaluate(style, ["content", "::before"])
        for polarity in ("negative", "positive")
    ]
    assert signs == ['"− "', '"+ "']
