"""The report in real Chromium."""

import random
import re
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from spacy_absa.insights.tables import all_tables
from spacy_absa.report import page_data
from spacy_absa.report.page import build_page
from tests.report.reviews import CAFE, alike, review, summary_of
from tests.samples import label, without

CHROMIUM = shutil.which("chromium")
pytestmark = pytest.mark.skipif(not CHROMIUM, reason="needs chromium on PATH")

# The targets of each theme, how often it comes up, and how often it is then a complaint.
THEMES = {
    "service": (["waiter", "service"], 0.7, 0.6),
    "food": (["biryani", "rice"], 0.6, 0.1),
    "mood": (["ambience", "ambience", "ambiance"], 0.5, 0.3),
    **{f"theme {n}": ([f"thing {n}"], 0.2, 0.3) for n in range(7)},
    "hygiene": (["toilets"], 0.1, 1),
}
COLUMNS = {"by": ["shop", "channel"], "date": "day", "rating": "stars"}


def visit(number, chance):
    """Hygiene costs two stars, and the food gets worse in July."""
    month, sentences, opinions, stars = number % 12 + 1, [f"Visit {number} 😀."], [], 5
    for theme, (targets, often, blamed) in THEMES.items():
        if chance.random() < often:
            bad = chance.random() < (0.6 if theme == "food" and month > 6 else blamed)
            target, word = chance.choice(targets), "poor" if bad else "fine"
            start = len(" ".join(sentences)) + 1
            sentences.append(f"The {target} was {word}.")
            text = " ".join(sentences)
            spans = [
                {"start": (at := text.index(part, start)), "end": at + len(part), "text": part}
                for part in (target, word)
            ]
            opinion = label(spans[0], theme, "negative" if bad else "positive", spans[1])
            where = {"start": start, "end": len(text)}
            opinions.append(opinion | {"sentence": where, "request": bad and theme == "mood"})
            stars -= bad * {"hygiene": 2, "service": 1}.get(theme, 0)
    meta = {
        "shop": chance.choice(["North", "South & Co"]),
        "channel": chance.choice(["app", "web"]),
    }
    meta |= {"day": f"2024-{month:02}-15", "stars": stars - chance.randrange(2)}
    text = " ".join([*sentences, "Biryani next time!" if number == 7 else "The price is listed."])
    return review(text, *opinions, **meta) | {"question": chance.choice(["Why?", "What else?"])}


VISITS = [visit(number, random.Random(number)) | {"id": f"v{number}"} for number in range(300)]
del VISITS[7]["id"]
VISITS[7]["opinions"] = []


def said(theme, polarity=None, records=VISITS):
    labels = [each for record in records for each in record["opinions"]]
    return [x for x in labels if x["aspect"] == theme and polarity in (None, x["polarity"])]


@pytest.fixture(scope="module")
def browser():
    expect.set_options(timeout=30_000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM)


@pytest.fixture(scope="module")
def visits_page():
    return build_page(summary_of(VISITS, **COLUMNS), "results.jsonl")


@pytest.fixture
def show(browser, tmp_path, visits_page):
    """Opens a report. Whatever a test does, the page must request nothing and log no error."""
    path = tmp_path / "report.html"
    page = browser.new_page(offline=True, has_touch=True)
    requests, errors = set(), []
    page.on("request", lambda request: requests.add(request.url.split("#")[0]))
    page.on("pageerror", lambda error: errors.append(error))
    page.on("console", lambda message: errors.append(message.text))

    def show(records=None, width=1200, **columns):
        own = records is not None and build_page(summary_of(records, **columns), "results.jsonl")
        path.write_bytes(own or visits_page)
        page.set_viewport_size({"width": width, "height": 800})
        page.goto(path.as_uri())
        expect(page.locator("body.ready")).to_be_attached()
        return page

    yield show
    page.close()
    assert requests == {path.as_uri()}
    assert errors == []


def overflows(locator):
    return locator.evaluate("element => element.scrollWidth > element.clientWidth")


def cells(page, table):
    rows = page.get_by_role("table", name=table, exact=True).locator("tbody tr")
    return rows.evaluate_all("rows => rows.map(row => [...row.cells].map(c => c.textContent))")


class Reader:
    """Works the page by mouse, by keyboard alone, or by touch on a phone."""

    def __init__(self, page, means):
        self.page, self.means = page, means
        self.dialog = page.get_by_role("dialog")

    def reach(self, control):
        """One step back and one forward shows that the Tab key stops here."""
        control.focus()
        self.page.keyboard.press("Shift+Tab")
        self.page.keyboard.press("Tab")
        focused = "e => e === document.activeElement && getComputedStyle(e).outlineStyle"
        assert control.evaluate(focused) == "solid"

    def use(self, control):
        if self.means == "keyboard":
            self.reach(control)
            self.page.keyboard.press("Enter")
        else:
            control.tap() if self.means == "phone" else control.click()

    def choose(self, name, option):
        control = self.page.get_by_role("combobox", name=name)
        if self.means == "keyboard":
            self.reach(control)
            self.page.keyboard.type(option)
        else:
            control.select_option(label=option)

    def open(self, place, name):
        self.use(self.page.locator(place).get_by_role("button", name=name, exact=True).first)
        assert not overflows(self.dialog)

    def close(self):
        if self.means == "keyboard":
            self.page.keyboard.press("Escape")
        else:
            self.use(self.dialog.get_by_role("button", name="Close"))
        expect(self.dialog).to_be_hidden()

    def sees(self, place, text):
        expect(self.page.locator(place)).to_contain_text(text, use_inner_text=True)


def what_to_fix_first(reader):
    complaints = said("service", "negative")
    reader.sees("#fix .top > li:first-child", f"service {len(complaints)} complaints")
    reader.open("#fix", "service")
    reader.sees("#quotes", f"{len(complaints)} quotes")
    named = sum(each["target"]["text"] == "service" for each in complaints)
    reader.open("dialog", f"the word “service” {named}")
    reader.sees("#quotes", f"{named} quotes")
    assert set(reader.page.locator("#quotes blockquote").all_inner_texts()) == {
        "The service was poor."
    }
    reader.close()


def what_costs_stars(reader):
    reader.sees("#costs", re.compile("about hygiene is (1.9|2.0|2.1) stars worse"))
    reader.sees("#costs", re.compile("This is association.*5 is best"))
    assert reader.page.locator("#costs circle").count() == len(THEMES)
    reader.open("#costs", "hygiene")
    reader.sees("#quotes", f"{len(said('hygiene'))} quotes")
    reader.close()


def what_people_ask_for(reader):
    count = len(said("mood", "negative"))
    reader.sees("#requests .top", f"mood {count} requests")
    reader.open("#requests", "mood")
    reader.sees("#quotes", f"{count} quotes")
    reader.close()


def what_changed(reader):
    reader.sees("#changes", re.compile(r"Got worse\s+food: net from \+\d+ to −\d+ since Jul 2024"))
    reader.open("#changes", "food")
    late = [record for record in VISITS if record["meta"]["day"] > "2024-07"]
    reader.sees("#quotes", f"{len(said('food', 'negative', late))} quotes")
    reader.close()


def and_for_this_branch(reader):
    def complaints(test):
        records = [record for record in VISITS if test(**record["meta"])]
        return f"service {len(said('service', 'negative', records))} complaints"

    for name, option in (("shop", "North"), ("stars", "3"), ("Period", "Q4 2024")):
        reader.choose(name, option)
    narrow = complaints(
        lambda shop, stars, day, **_: (shop, stars) == ("North", 3) and day > "2024-10"
    )
    reader.sees("#fix", narrow)
    for section in ("#costs", "#changes"):
        reader.sees(section, "does not follow the filters")
    reader.use(reader.page.get_by_role("link", name="Trend"))
    reader.page.reload()
    reader.sees("#fix", narrow)
    assert [row[0] for row in cells(reader.page, "Trend")] == ["Oct 2024", "Nov 2024", "Dec 2024"]
    reader.use(reader.page.get_by_role("button", name="Clear filters"))
    reader.sees("#fix", complaints(lambda **_: True))
    reader.page.go_back()
    reader.sees("#fix", narrow)
    reader.use(reader.page.get_by_role("button", name="Clear filters"))


def who_said_that(reader):
    reader.open("#fix", "food")
    quote = reader.page.locator("#quotes li").first
    source = quote.get_by_role("button", name="The whole review")
    reader.use(source if reader.means == "keyboard" else quote.locator("blockquote"))
    number = int(source.inner_text().removeprefix("id v"))
    expect(quote.locator(".whole p").last).to_have_text(VISITS[number]["text"])
    reader.close()


def what_about_biryani(reader):
    def search(query, reviews, opinions):
        box = reader.page.get_by_role("searchbox")
        reader.use(box)
        box.fill(query)
        reader.page.keyboard.press("Enter")
        reader.sees("#found", f"Found in {reviews} reviews, with {opinions} opinions")

    search("Ambiance", len(said("mood")), len(said("mood")))
    # Not in "price", which every review has.
    rice = sum(each["target"]["text"] == "rice" for each in said("food"))
    search("rice", sum(" rice " in record["text"] for record in VISITS), rice)
    search("biryani", len(said("food")) - rice + 1, len(said("food")) - rice)
    reader.sees("#found", re.compile(r"Biryani next time!.*row 9 \(review 8\)", re.S))


@pytest.mark.parametrize("means", ["mouse", "keyboard", "phone"])
def test_the_owners_questions(show, means):
    page = show(width=320 if means == "phone" else 1200)
    for question in (
        *(what_to_fix_first, what_costs_stars, what_people_ask_for, what_changed),
        *(and_for_this_branch, who_said_that, what_about_biryani),
    ):
        question(Reader(page, means))
        assert not overflows(page.locator("html"))


@pytest.mark.parametrize(
    ("address", "passes"),
    [
        ("", lambda **_: True),
        (
            "by.shop=South+%26+Co&by.channel=web&question=Why%3F",
            lambda shop, channel, question, **_: (
                (shop[0], channel, question) == ("S", "web", "Why?")
            ),
        ),
        (
            "from=2024-03-15&to=2024-11-15&rating=4&polarity=negative",
            lambda day, stars, **_: "2024-03" < day < "2024-12" and stars == 4,
        ),
    ],
)
def test_the_page_counts_as_python_does(show, address, passes):
    summary = summary_of(VISITS, **COLUMNS)
    kept = [n for n, r in enumerate(VISITS) if passes(**r["meta"], question=r["question"])]
    opinions = summary.opinions[summary.opinions.review.isin(kept)]
    summary.opinions = opinions[opinions.sign < 0] if "polarity" in address else opinions
    summary.survey.mentions = [summary.survey.mentions[at] for at in summary.opinions.index]
    tables = all_tables(summary)
    page = show()
    page.evaluate("address => { location.hash = address }", address)
    expect(page.locator("body.filtered")).to_have_count(1 if address else 0)

    def numbers(row):
        return pytest.approx([row.mentions, row.negative, row.positive, row.net], abs=0.501)

    def read(texts):
        return [int(text.replace("−", "-").replace(",", "").rstrip("*")) for text in texts]

    shown = {row[0]: read(row[2:]) for row in cells(page, "Themes")}
    assert shown == {row.theme: numbers(row) for row in tables["Themes"].itertuples()}
    ranges = page.evaluate("[...view.themes].map(([at, part]) => [themeName(at), part.range])")
    assert dict(ranges) == {
        row.theme: pytest.approx([row.net_low, row.net_high], abs=1e-3)
        for row in tables["Themes"].itertuples()
    }
    shops = tables["Groups"].query("column == 'shop'").rename(columns={"group": "name"})
    for name, table in (
        ("By shop", shops),
        ("Trend", tables["Trend"].rename(columns={"period": "name"})),
    ):
        rows = [row for row in cells(page, name) if row[1] != "0"]
        totals = table[table.theme == "(all)"].itertuples()
        assert {row[0]: read(row[1:5]) for row in rows} == {t.name: numbers(t) for t in totals}
        themes = page.get_by_role("table", name=name).locator("thead th").all_text_contents()[5:]
        assert {
            (row[0], theme): read(cell.split())
            for row in rows
            for theme, cell in zip(themes, row[5:], strict=True)
            if cell != "–"
        } == {
            (row.name, row.theme): pytest.approx([row.net, row.mentions], abs=0.501)
            for row in table[table.theme.isin(themes)].itertuples()
        }


def test_the_weakest_theme_is_a_column_and_any_column_sorts(show):
    page = show()
    expect(page.locator(".findings")).to_contain_text("Weakest themehygiene")
    trend = page.get_by_role("table", name="Trend")
    headings = trend.locator("thead th").all_text_contents()
    assert (len(headings), headings[-1]) == (13, "hygiene")
    for heading, descending in (("Mentions", True), ("food", False), ("food", True)):
        trend.get_by_role("button", name=heading, exact=True).click()
        column = [row[headings.index(heading)].split()[0] for row in cells(page, "Trend")]
        values = [int(text.replace("−", "-")) for text in column if "*" not in text]
        assert len(values) > 9
        assert values == sorted(values, reverse=descending)


def test_a_double_click_or_a_drag_does_not_close_the_quotes(show):
    page = show()
    dialog = page.get_by_role("dialog")
    page.locator("#fix .top b button").first.dblclick()
    expect(dialog).to_be_visible()
    box = page.locator("#quotes blockquote").first.bounding_box()
    page.mouse.move(box["x"] + 80, box["y"] + 8)
    page.mouse.down()
    page.mouse.move(20, box["y"] + 8, steps=2)
    page.mouse.up()
    expect(dialog).to_be_visible()
    page.get_by_role("button", name="Show more").last.press("Enter")
    expect(page.locator("#quotes li").nth(50)).to_be_focused()
    page.mouse.click(20, 300)
    expect(dialog).to_be_hidden()


def test_every_count_opens_as_many_quotes(show):
    page = show(CAFE, by=["shop"], date="day")
    pairs = page.locator("main :is(.opens, .chip)").evaluate_all("""all => all.map(button => {
        const dialog = document.querySelector("dialog");
        button.click();
        dialog.close();
        const count = (button.querySelector("small") ?? button).textContent;
        return [count, dialog.querySelectorAll("#quotes li").length];
    })""")
    counts = [(int(text), quotes) for text, quotes in pairs if text.isdigit()]
    assert len(counts) > 35
    assert all(count == quotes for count, quotes in counts)
    assert all(quotes for _, quotes in pairs)


def test_the_top_list_and_its_quote(show):
    long = "filler " * 500 + "the 🍞 bread was stale" + " filler" * 500
    records = alike(1, "soup", "soup", "negative", "cold") * 20
    records += alike(9, "tea", "other", "negative", "odd")
    records += [review(long, label("bread", "bakery", "negative", "stale") | {"score": 0.9})]
    records += [review("Too hard.", label(None, "bakery", "negative", "Too hard") | {"score": 0.5})]
    page = show(records)
    expect(page.locator("#fix .top b")).to_have_text(["bakery", "soup"])
    expect(page.locator("#fix")).to_contain_text(
        "20 complaints, in 65% of reviews (1 different text)"
    )
    expect(page.locator("#fix")).to_contain_text("Too general to rank: other (9 complaints)")
    quote = page.locator("#fix blockquote").first
    expect(quote.locator("mark")).to_have_text(["bread", "stale"])
    expect(quote).to_have_text(
        re.compile(r"^…(filler ){9,20}the 🍞 bread was stale( filler){9,20}…$")
    )


def test_past_the_limit_counts_stay_exact_and_texts_are_named_as_left_out(show, monkeypatch):
    monkeypatch.setattr(page_data, "MOST_TEXTS", 10)
    records = alike(39, "tea", "drinks", "negative", "weak")
    page = show(records + alike(1, "bill", "cost", "negative", "high"))
    expect(page.locator("#rows")).to_contain_text("30 of the 40 texts are left out")
    expect(page.locator("#fix")).to_contain_text(re.compile("39 complaints.*The bill was high"))
    page.locator("#fix .top b button").first.click()
    expect(page.locator("#quotes blockquote")).to_have_count(9)
    left_out = page.locator("#quotes li", has_text=re.compile(r"tea, weak.*row \d+.*text left out"))
    expect(left_out).to_have_count(30)


def test_sections_follow_what_the_model_predicts(show):
    odd = review("Odd tea.", label("tea", "food", "puzzled", "Odd"), shop="A", day="2024-01-02")
    for records, shown, absent in [
        (without(CAFE[:7], "aspect"), "fix first? waiters 2 complaints", "food"),
        (without(CAFE[:7], "target"), "fix first? service 2 complaints", "“pizza”"),
        (without(CAFE[:7], "polarity"), "Most mentioned food 4 mentions", "Net"),
        (without(CAFE[:7], "opinion_words"), "food 4 1 2 1 +25*", "“great”"),
        (without(CAFE[:7], "target", "aspect"), "57% are negative", "ask for"),
        ([CAFE[6]], "No opinions were found", "Trend"),
        ([], "No opinions were found", "Trend"),
        ([odd], "Most often “puzzled” food", "Net"),
    ]:
        text = " ".join(show(records, by=["shop"], date="day").inner_text("main").split())
        assert shown in text
        assert absent not in text


def test_markup_in_any_field_stays_text(show):
    markup = """</script><!--<script>"'><img src=x onerror=alert(1)>&amp;{{ 7*7 }}"""
    opinion = label(markup, markup, markup, markup)
    odd = review(f"A {markup} b", opinion, **{markup: markup, "day": markup}) | {"id": markup}
    page = show([*CAFE, odd, {"text": "?", "error": markup}], by=[markup], date="day")
    page.get_by_role("combobox").first.select_option(label=markup)
    page.get_by_role("searchbox").fill(markup)
    expect(page.locator("#found h2")).to_have_text(f"What about “{markup}”?")
    page.locator("#themes").get_by_role("button", name=markup, exact=True).last.click()
    expect(page.locator("#quotes-title")).to_have_text(markup)
    expect(page.locator("#quotes blockquote")).to_have_text(f"A {markup} b")
    expect(page.locator("#groups-1 h2")).to_have_text(f"By {markup}")
    assert (page.locator("img").count(), page.locator("script").count()) == (0, 2)


def test_long_names_do_not_stick_out_on_a_phone(show):
    long = "unbreakable" * 8
    page = show(alike(12, long, long, "negative", long, shop=long), width=320, by=["shop"])
    assert not overflows(page.locator("html"))
    page.locator("#fix .top b button").tap()
    assert not overflows(page.get_by_role("dialog"))


def test_dark_mode_print_and_polarity_without_colour(show):
    a4_between_margins = 718
    page = show(width=a4_between_margins)
    style = "(element, [name, part]) => getComputedStyle(element, part)[name]"

    def brightness(name):
        return sum(map(int, re.findall(r"\d+", page.locator("html").evaluate(style, [name]))[:3]))

    assert "stripes" in page.locator("rect.negative").first.evaluate(style, ["fill"])
    chips = (page.locator(f".chip.{polarity}").first for polarity in ("negative", "positive"))
    assert [chip.evaluate(style, ["content", "::before"]) for chip in chips] == ['"− "', '"+ "']
    page.emulate_media(color_scheme="dark")
    assert brightness("backgroundColor") < 150 < 600 < brightness("color")
    page.get_by_role("combobox", name="shop").select_option("North")
    page.locator("#fix .top b button").first.click()
    page.emulate_media(media="print")
    assert brightness("color") < 150
    expect(
        page.locator("nav, select, input, dialog, .plain").locator("visible=true")
    ).to_have_count(0)
    expect(page.locator("#showing")).to_contain_text(
        "of 300 reviews. shop: North", use_inner_text=True
    )
    expect(page.locator(".chart").locator("visible=true")).to_have_count(2)
    assert not any(map(overflows, page.locator("html, .table").all()))
